/* LAMI 1.0, the JSON in which Trace Compass takes the results of an outside analysis. */
#include "lttng/sched_tables.h"
#include "output/escape.h"

#include <inttypes.h>

#define UNKNOWN_CELL "{\"class\": \"unknown\"}, "

#define FREQ_TITLE "Scheduling latency frequency distribution"
#define EDGE_COLUMNS "Duration (lower bound)=duration,Duration (upper bound)=duration"
#define COUNT_COLUMN "Scheduling count=count"
#define LATENCY_COLUMNS                                                                      \
	"Wakeup timestamp=timestamp,Switch timestamp=timestamp,Scheduling latency=duration," \
	"Priority=number,Target CPU=cpu,Wakee process=process,Waker process=process"
#define STATS_COLUMNS                                                                  \
	COUNT_COLUMN                                                                   \
	",Minimum latency=duration,Average latency=duration,Maximum latency=duration," \
	"Scheduling latency standard deviation=duration"

static const struct {
	const char *name;
	const char *columns; /* "title=class", with commas between */
} classes[] = {
	[TABLE_LOG] = { "log", LATENCY_COLUMNS },
	[TABLE_TOP] = { "top", LATENCY_COLUMNS },
	[TABLE_TOTAL] = { "total_stats", STATS_COLUMNS },
	[TABLE_PER_TID] = { "per_tid_stats", "Wakee process=process," STATS_COLUMNS
					     ",Chronological priorities=string" },
	[TABLE_PER_PRIO] = { "per_prio_stats", "Priority=number," STATS_COLUMNS },
};

static void add_class(struct text *out, const char *title, const char *columns)
{
	text_printf(out, "{\"title\": \"%s\", \"column-descriptions\": [", title);
	for (struct span rest = span_of(columns); !span_is_empty(rest);) {
		struct span class = span_split(&rest, ',');
		struct span heading = span_split(&class, '=');

		text_printf(out, "{\"title\": \"%.*s\", ", SPAN_ARGS(heading));
		if (span_equals(class, "count"))
			text_add(out, "\"class\": \"number\", \"unit\": \"schedulings\"}");
		else
			text_printf(out, "\"class\": \"%.*s\"}", SPAN_ARGS(class));
		text_add(out, span_is_empty(rest) ? "]}" : ", ");
	}
}

void lami_write_metadata(struct text *out)
{
	struct span version = span_of(WHYLATE_VERSION);

	text_add(out, "{\"mi-version\": {\"major\": 1, \"minor\": 0}, \"version\": {");
	for (struct span parts = span_of("major minor patch"); !span_is_empty(parts);) {
		struct span part = span_split(&parts, ' ');
		struct span number = span_split(&version, '.');

		text_printf(out, "\"%.*s\": %.*s, ", SPAN_ARGS(part), SPAN_ARGS(number));
	}
	text_add(out, "\"extra\": \"\"}, \"title\": \"Scheduling latencies analysis\", "
		      "\"description\": \"Wake-up latencies from whylate: statistics, "
		      "distribution, top and log\", \"authors\": [\"The whylate authors\"], "
		      "\"url\": \"man:whylate(1)\", \"tags\": [\"linux-kernel\", \"whylate\", "
		      "\"sched\", \"stats\", \"freq\", \"top\", \"log\"], \"table-classes\": {");
	for (size_t table = 0; table < COUNT_OF(classes); table++) {
		text_printf(out, "\"%s\": ", classes[table].name);
		add_class(out, sched_table_titles[table], classes[table].columns);
		text_add(out, ", ");
	}
	text_add(out, "\"freq\": ");
	add_class(out, FREQ_TITLE, EDGE_COLUMNS "," COUNT_COLUMN);
	text_add(out, "}}\n");
}

/* It must not go back, and the number of passes is not known, so each pass does half the rest. */
void lami_write_progress(struct lami_progress *progress, struct output *out, float done)
{
	if (done < progress->pass_done)
		progress->pass_start = progress->written;
	progress->pass_done = done;
	done = progress->pass_start + (1 - progress->pass_start) * done / 2;
	if (done >= progress->written + 0.01F) {
		progress->written = done;
		text_printf(&out->text, "%.2f\n", done);
		output_flush(out);
	}
}

void lami_end_progress(struct output *out)
{
	text_add(&out->text, "1.00\n");
	output_flush(out);
}

void lami_write_error(struct text *out, const char *message)
{
	text_add(out, "{\"error-message\": ");
	escape_for_json(out, message);
	text_add(out, "}\n");
}

/* Each cell is followed by a comma, which the row's end takes back. */
static void add_integer(struct text *out, const char *class, int64_t value)
{
	text_printf(out, "{\"class\": \"%s\", \"value\": %" PRId64 "}, ", class, value);
}

static void add_duration(struct text *out, double ns)
{
	text_printf(out, "{\"class\": \"duration\", \"value\": %.17g}, ", ns);
}

static void add_process(struct text *out, const struct sched_process *process)
{
	if (!process->name) {
		text_add(out, "null, ");
		return;
	}
	text_add(out, "{\"class\": \"process\", \"name\": ");
	escape_for_json(out, process->name);
	if (process->pid != TID_NONE)
		text_printf(out, ", \"pid\": %d", process->pid);
	if (process->tid != TID_NONE)
		text_printf(out, ", \"tid\": %d", process->tid);
	text_add(out, "}, ");
}

static struct text *open_row(struct sched_writer *writer)
{
	text_add(&writer->out->text, writer->rows++ ? ", [" : "[");
	return &writer->out->text;
}

static void close_row(struct text *out)
{
	out->count -= strlen(", ");
	text_add_char(out, ']');
}

static struct text *open_result(struct sched_writer *writer)
{
	text_add(&writer->out->text,
		 writer->tables++ ? ", {\"class\": " : "{\"results\": [{\"class\": ");
	return &writer->out->text;
}

static void open_data(struct sched_writer *writer)
{
	struct text *out = &writer->out->text;

	text_add(out, ", \"time-range\": {\"class\": \"time-range\", \"begin\": ");
	add_integer(out, "timestamp", writer->start_ns);
	text_printf(out,
		    "\"end\": {\"class\": \"timestamp\", \"value\": %" PRId64 "}}, \"data\": [",
		    writer->end_ns);
	writer->rows = 0;
}

static void open_table(struct sched_writer *writer)
{
	text_printf(open_result(writer), "\"%s\"", classes[writer->table].name);
	open_data(writer);
}

static void close_table(struct sched_writer *writer)
{
	text_add(&writer->out->text, "]}");
}

static void write_latency(struct sched_writer *writer, const struct sched_latency *row)
{
	struct text *out = open_row(writer);

	add_integer(out, "timestamp", row->wake_ns);
	add_integer(out, "timestamp", row->switch_ns);
	add_integer(out, "duration", row->switch_ns - row->wake_ns);
	add_integer(out, "number", row->prio);
	if (row->cpu == CPU_NONE)
		text_add(out, UNKNOWN_CELL);
	else
		text_printf(out, "{\"class\": \"cpu\", \"id\": %d}, ", row->cpu);
	add_process(out, &row->wakee);
	add_process(out, &row->waker);
	close_row(out);
}

static void write_stats(struct sched_writer *writer, const struct sched_stats *row)
{
	const struct figures *figures = &row->figures;
	struct text *out = open_row(writer);

	if (writer->table == TABLE_PER_TID)
		add_process(out, &row->wakee);
	else if (writer->table == TABLE_PER_PRIO)
		add_integer(out, "number", row->prio);
	add_integer(out, "number", (int64_t)figures->count);
	if (figures->count) {
		add_integer(out, "duration", figures->min_ns);
		add_duration(out, (double)figures->total_ns / (double)figures->count);
		add_integer(out, "duration", figures->max_ns);
	} else {
		text_add(out, UNKNOWN_CELL UNKNOWN_CELL UNKNOWN_CELL);
	}
	if (figures->count < 2)
		text_add(out, UNKNOWN_CELL);
	else
		add_duration(out, figures->exact_stdev_ns);
	if (writer->table == TABLE_PER_TID)
		text_printf(out, "{\"class\": \"string\", \"value\": \"%s\"}, ", row->prios);
	close_row(out);
}

/* The groups must have the same edges. */
static void write_freq_data(struct sched_writer *writer, const struct sched_freq *freqs,
			    size_t count)
{
	open_data(writer);
	for (size_t bucket = 0; bucket < freqs->scale.buckets; bucket++) {
		struct text *out = open_row(writer);

		add_duration(out, sched_freq_edge(freqs, bucket));
		add_duration(out, sched_freq_edge(freqs, bucket + 1));
		for (size_t i = 0; i < count; i++)
			add_integer(out, "number", (int64_t)sched_freq_count(&freqs[i], bucket));
		close_row(out);
	}
	close_table(writer);
}

static void write_freqs(struct sched_writer *writer, const struct sched_freq *freqs, size_t count)
{
	SCOPED(text) columns = { 0 };

	if (writer->series && *freqs->label) {
		text_add(&columns, EDGE_COLUMNS);
		for (size_t i = 0; i < count; i++)
			text_printf(&columns, ",%s=count", freqs[i].label);
		add_class(open_result(writer), "Scheduling latencies frequency distributions",
			  text_string(&columns));
		write_freq_data(writer, freqs, count);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		if (*freqs[i].label)
			text_printf(open_result(writer),
				    "{\"inherit\": \"freq\", \"title\": \"" FREQ_TITLE " [%s]\"}",
				    freqs[i].label);
		else
			text_add(open_result(writer), "\"freq\"");
		write_freq_data(writer, &freqs[i], 1);
	}
}

static void finish(struct sched_writer *writer)
{
	text_add(&writer->out->text, writer->tables ? "]}\n" : "{\"results\": []}\n");
}

const struct sched_form sched_lami_form = { .open_table = open_table,
					    .latency = write_latency,
					    .stats = write_stats,
					    .close_table = close_table,
					    .freqs = write_freqs,
					    .finish = finish };
