#include "lttng/sched_tables.h"
#include "output/escape.h"

#include <inttypes.h>
#include <stdio.h>

#define PROCESS_WIDTH 25
#define BAR_WIDTH 72
#define RULE_WIDTH 80
#define STATS_HEADINGS "   Count           Min           Avg           Max         Stdev"

const char *const sched_table_titles[] = {
	[TABLE_LOG] = "Scheduling log",
	[TABLE_TOP] = "Scheduling top",
	[TABLE_TOTAL] = "Scheduling latency stats (total)",
	[TABLE_PER_TID] = "Scheduling latency stats (per-TID)",
	[TABLE_PER_PRIO] = "Scheduling latency stats (per-prio)",
};

double sched_freq_edge(const struct sched_freq *freq, size_t bucket)
{
	return (double)freq->scale.low_ns + (double)(freq->scale.high_ns - freq->scale.low_ns) /
						    (double)freq->scale.buckets * (double)bucket;
}

static void add_time(const struct sched_writer *writer, int64_t time_ns, bool with_date)
{
	struct tm calendar = time_calendar(time_ns, writer->out->gmt);
	char text[40];

	strftime(text, sizeof(text), with_date ? "%Y-%m-%d %H:%M:%S" : "%H:%M:%S", &calendar);
	text_printf(&writer->out->text, "%s.%09" PRId64, text, time_ns % NS_PER_S);
}

static void add_range(const struct sched_writer *writer, int64_t start_ns, int64_t end_ns,
		      bool with_dates)
{
	text_add_char(&writer->out->text, '[');
	add_time(writer, start_ns, with_dates);
	text_add(&writer->out->text, ", ");
	add_time(writer, end_ns, with_dates);
	text_add_char(&writer->out->text, ']');
}

static void open_window(struct sched_writer *writer)
{
	text_add(&writer->out->text, "Timerange: ");
	add_range(writer, writer->start_ns, writer->end_ns, true);
	text_add_char(&writer->out->text, '\n');
}

static void open_table(struct sched_writer *writer)
{
	struct text *out = &writer->out->text;
	bool lists_waits = writer->table == TABLE_LOG || writer->table == TABLE_TOP;

	text_printf(out, "\n%s%s\n", sched_table_titles[writer->table], lists_waits ? "" : " (us)");
	if (lists_waits)
		text_printf(out, "%-20s %-19s %15s %10s  %3s   %-25s  %-25s\n", "Wakeup", "Switch",
			    "Latency (us)", "Priority", "CPU", "Wakee", "Waker");
	else if (writer->table == TABLE_TOTAL)
		text_printf(out, "%-12s %-12s %-12s %-12s %-12s\n", "Count", "Min", "Avg", "Max",
			    "Stdev");
	else if (writer->table == TABLE_PER_TID)
		text_printf(out, "%-*s " STATS_HEADINGS "   Priorities\n", PROCESS_WIDTH,
			    "Process");
	else
		text_add(out, "Prio " STATS_HEADINGS "\n");
}

static void add_process(struct text *out, const struct sched_process *process)
{
	size_t start = out->count;

	escape_for_terminal(out, process->name ? process->name : "Unknown");
	if (process->name && process->tid != TID_NONE)
		text_printf(out, " (%d)", process->tid);
	else
		text_add(out, " (N/A)");
	size_t width = terminal_width(span_at(out->items + start, out->count - start));
	text_add_repeated(out, " ", PROCESS_WIDTH - MIN(width, PROCESS_WIDTH));
}

static void write_latency(struct sched_writer *writer, const struct sched_latency *row)
{
	struct text *out = &writer->out->text;

	add_range(writer, row->wake_ns, row->switch_ns, writer->with_dates);
	text_printf(out, " %15.3f %10d  ", (double)(row->switch_ns - row->wake_ns) / NS_PER_US,
		    row->prio);
	if (row->cpu == CPU_NONE)
		text_add(out, "  ?   ");
	else
		text_printf(out, "%3d   ", row->cpu);
	add_process(out, &row->wakee);
	text_add(out, "  ");
	add_process(out, &row->waker);
	text_add_char(out, '\n');
}

static void write_stats(struct sched_writer *writer, const struct sched_stats *row)
{
	const struct figures *figures = &row->figures;
	const double values_ns[] = { (double)figures->min_ns,
				     (double)figures->total_ns / (double)MAX(figures->count, 1),
				     (double)figures->max_ns, figures->exact_stdev_ns };
	bool is_total = writer->table == TABLE_TOTAL;
	struct text *out = &writer->out->text;

	if (writer->table == TABLE_PER_TID)
		add_process(out, &row->wakee);
	else if (!is_total)
		text_printf(out, "%4d", row->prio);
	text_printf(out, "%*" PRIu64, is_total ? -12 : 9, figures->count);
	for (size_t i = 0; i < COUNT_OF(values_ns); i++) {
		text_add(out, is_total ? " " : "  ");
		if (!figures->count || (i + 1 == COUNT_OF(values_ns) && figures->count < 2))
			text_printf(out, "%*s", is_total ? -12 : 12, "?");
		else
			text_printf(out, "%*.3f", is_total ? -12 : 12, values_ns[i] / NS_PER_US);
	}
	if (writer->table == TABLE_PER_TID)
		text_printf(out, "   %s", row->prios);
	text_add_char(out, '\n');
}

static void write_freq(struct text *out, const struct sched_freq *freq)
{
	uint64_t most = 1;

	for (size_t i = 0; i < freq->scale.buckets; i++)
		most = MAX(most, sched_freq_count(freq, i));
	int digits = snprintf(NULL, 0, "%" PRIu64, most);
	text_printf(out, "Scheduling latency frequency distribution - %s (µs)\n",
		    *freq->label ? freq->label : "Total");
	text_add_repeated(out, "#", RULE_WIDTH);
	for (size_t i = 0; i < freq->scale.buckets; i++) {
		size_t bar = (size_t)(sched_freq_count(freq, i) * BAR_WIDTH / most);

		text_printf(out, "\n%.3f ", sched_freq_edge(freq, i) / NS_PER_US);
		text_add_repeated(out, "█", bar);
		text_printf(out, "%*s %*" PRIu64, (int)(BAR_WIDTH - bar), "", digits,
			    sched_freq_count(freq, i));
	}
	text_add(out, "\n\n");
}

static void write_freqs(struct sched_writer *writer, const struct sched_freq *freqs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		write_freq(&writer->out->text, &freqs[i]);
}

const struct sched_form sched_text_form = { .open_window = open_window,
					    .open_table = open_table,
					    .latency = write_latency,
					    .stats = write_stats,
					    .freqs = write_freqs };
