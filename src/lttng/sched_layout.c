/* Goes through the windows, and hands each one's tables to the text or LAMI form. */
#include "aggregate/log.h"
#include "lttng/sched_report.h"
#include "output/actor_text.h"

#include <stdio.h>

struct layout {
	struct log_taker taker;
	struct lttng_report *report;
	const struct model *model;
	struct sched_writer writer;
	/* How many groups of each analysis have been written, in their order. */
	size_t stats_done[GROUPINGS];
	size_t freqs_done[GROUPINGS];
	size_t top_done;
	int64_t window; /* the one that is open; -1 before the first */
	size_t limit;	/* for tables other than the top */
	size_t log_rows;
};

/* The window's groups, which then count as written. */
static uint32_t *take_groups(struct groups *groups, size_t *done, int64_t window, size_t *count)
{
	uint32_t *next = (groups->order ?: groups_in_order(groups)) + *done;

	*count = *done < groups->keys.count && groups->keys.items[*next].window == window ?
			 groups_end_of_window(groups, *done) - *done :
			 0;
	*done += *count;
	return next;
}

static void open_table(struct layout *layout, enum sched_table table)
{
	layout->writer.table = table;
	layout->writer.form->open_table(&layout->writer);
}

static void close_table(struct layout *layout)
{
	if (layout->writer.form->close_table)
		layout->writer.form->close_table(&layout->writer);
}

/* As in lttng-analyses, a log has a thread's last name. */
static struct sched_process process_of(const struct model *model, uint32_t id)
{
	const struct thread *thread = model_thread(model, id);

	return (struct sched_process){ model_name(model, thread->comm) ?: "", thread->tid,
				       thread->pid };
}

static void write_latency(struct layout *layout, const struct interval *interval)
{
	struct sched_latency row = { interval->start_ns, interval->end_ns,
				     interval->prio - PRIO_LTTNG_SHIFT, interval->cpu,
				     process_of(layout->model, interval->thread) };
	struct waker waker = interval->waker;

	if (actor_kind(waker.who) == ACTOR_THREAD)
		row.waker = process_of(layout->model, actor_id(waker.who));
	else if (actor_is_handler(waker.who))
		row.waker =
			(struct sched_process){ actor_label(layout->model, waker.who, NAME_NONE),
						TID_NONE, TID_NONE };
	layout->writer.form->latency(&layout->writer, &row);
	output_drain(layout->writer.out);
}

static void describe_prios(struct text *out, const struct prio_history *history, uint32_t thread)
{
	text_add_char(out, '[');
	if (thread < history->by_thread.count) {
		foreach (use, &history->by_thread.items[thread]) {
			text_printf(out, "%s%d", out->count > 1 ? ", " : "",
				    use->prio - PRIO_LTTNG_SHIFT);
			if (use->times > 1)
				text_printf(out, " (%u times)", use->times);
		}
	}
	text_add_char(out, ']');
}

static const char *first_name(const struct layout *layout, uint32_t group)
{
	return model_name(layout->model, layout->report->first_names.items[group]) ?: "";
}

static int compare_by_name(const void *a, const void *b, void *layout)
{
	uint32_t left = *(const uint32_t *)a;
	uint32_t right = *(const uint32_t *)b;

	return strcasecmp(first_name(layout, left), first_name(layout, right)) ?:
										 COMPARE(left, right);
}

static void write_stats(struct layout *layout, size_t grouping)
{
	static const enum sched_table tables[GROUPINGS] = { TABLE_TOTAL, TABLE_PER_TID,
							    TABLE_PER_PRIO };
	struct stats *stats = &layout->report->stats[grouping];
	size_t count;
	uint32_t *groups =
		take_groups(&stats->groups, &layout->stats_done[grouping], layout->window, &count);

	if (!count && !grouping && layout->report->has_total_stats) {
		open_table(layout, TABLE_TOTAL);
		layout->writer.form->stats(&layout->writer, &(struct sched_stats){ 0 });
		close_table(layout);
	}
	if (!count || !layout->limit)
		return;
	if (stats->groups.by & BY_THREAD)
		qsort_r(groups, count, sizeof(*groups), compare_by_name, layout);
	open_table(layout, tables[grouping]);
	for (size_t i = 0; i < MIN(count, layout->limit); i++) {
		const struct group_key *key = &stats->groups.keys.items[groups[i]];
		SCOPED(text) prios = { 0 };

		describe_prios(&prios, &layout->report->history, key->thread);
		struct sched_stats row = { stats_figures(stats, &groups[i], 1),
					   process_of(layout->model, key->thread),
					   key->prio - PRIO_LTTNG_SHIFT, text_string(&prios) };
		row.wakee.pid = TID_NONE;
		if (stats->groups.by & BY_THREAD)
			row.wakee.name = first_name(layout, groups[i]);
		layout->writer.form->stats(&layout->writer, &row);
	}
	close_table(layout);
}

static void write_freqs(struct layout *layout, size_t grouping)
{
	struct hist *hist = &layout->report->freqs[grouping];
	size_t count;
	const uint32_t *groups =
		take_groups(&hist->groups, &layout->freqs_done[grouping], layout->window, &count);
	AUTO_FREE struct sched_freq *freqs = alloc_zeroed(count, sizeof(*freqs));

	for (size_t i = 0; i < count; i++) {
		const struct group_key *key = &hist->groups.keys.items[groups[i]];

		freqs[i] = (struct sched_freq){ "", hist, groups[i],
						hist->by_group.items[groups[i]].linear };
		if (hist->groups.by & BY_THREAD)
			snprintf(freqs[i].label, sizeof(freqs[i].label), "TID: %d",
				 process_of(layout->model, key->thread).tid);
		else if (hist->groups.by & BY_PRIO)
			snprintf(freqs[i].label, sizeof(freqs[i].label), "Priority: %d",
				 key->prio - PRIO_LTTNG_SHIFT);
	}
	if (count)
		layout->writer.form->freqs(&layout->writer, freqs, count);
}

static void close_window(struct layout *layout)
{
	struct top *top = &layout->report->top;
	size_t count;
	const uint32_t *group =
		take_groups(&top->groups, &layout->top_done, layout->window, &count);
	struct top_list list = top_of_group(top, count ? *group : NO_GROUP);

	if (layout->log_rows)
		close_table(layout);
	layout->log_rows = 0;
	if (!list.count)
		return;
	open_table(layout, TABLE_TOP);
	foreach (entry, &list)
		write_latency(layout, &entry->interval);
	close_table(layout);
}

static void open_window(struct layout *layout)
{
	const struct lttng_report *report = layout->report;
	const struct selection *selection = &report->session->selection;
	struct window_span span = { report->start_ns, report->end_ns };

	if (query_has_windows(selection->query))
		span = selection_window(selection, layout->window);
	layout->writer.start_ns = span.start_ns;
	layout->writer.end_ns = MIN(span.end_ns, report->end_ns);
	if (layout->writer.form->open_window)
		layout->writer.form->open_window(&layout->writer);
	for (size_t grouping = 0; grouping < GROUPINGS; grouping++)
		write_stats(layout, grouping);
	for (size_t grouping = 0; grouping < GROUPINGS; grouping++)
		write_freqs(layout, grouping);
	output_drain(layout->writer.out);
}

static void advance_to(struct layout *layout, int64_t window)
{
	while (layout->window < window && !layout->writer.out->failure) {
		close_window(layout);
		layout->window++;
		open_window(layout);
	}
}

static bool write_log_row(struct log_taker *taker, const struct interval *interval, int64_t window)
{
	struct layout *layout = (struct layout *)taker;

	advance_to(layout, window);
	if (layout->log_rows < layout->limit) {
		if (!layout->log_rows++)
			open_table(layout, TABLE_LOG);
		write_latency(layout, interval);
	}
	return !layout->writer.out->failure;
}

static int64_t last_window(const struct lttng_report *report)
{
	const struct selection *selection = &report->session->selection;

	if (selection->query->periods)
		return (int64_t)selection->periods.all.count - 1;
	return selection->query->every_ns ?
		       (report->end_ns - report->start_ns) / selection->query->every_ns :
		       0;
}

bool lttng_report_write(struct lttng_report *report, struct error *err)
{
	struct session *session = report->session;
	struct layout layout = {
		{ write_log_row },
		report,
		session->model,
		{ session->out, report->options->mi ? &sched_lami_form : &sched_text_form,
		  !times_share_date(report->start_ns, report->end_ns, session->query.gmt),
		  report->options->series },
		.window = -1,
		.limit = report->options->mi ? session->question->limit : NO_LIMIT
	};
	bool ok = !report->options->log || log_run(&session->selection, &layout.taker, err);

	advance_to(&layout, last_window(report));
	close_window(&layout);
	if (layout.writer.form->finish)
		layout.writer.form->finish(&layout.writer);
	return ok;
}
