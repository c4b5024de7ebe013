/* Goes through the windows, and hands each one's tables to the text or LAMI form. */
#include "aggregate/log.h"
#include "lttng/sched_report.h"
#include "output/actor_text.h"

#include <stdio.h>

/* An analysis's groups in order, and how many of them have been written. */
struct progress {
	const struct groups *groups;
	uint32_t *order;
	size_t done;
};

struct layout {
	struct lttng_report *report;
	const struct model *model;
	struct sched_writer writer;
	struct progress stats[GROUPINGS];
	struct progress freqs[GROUPINGS];
	struct progress top;
	int64_t window; /* the one that is open; -1 before the first */
	size_t limit;	/* for tables other than the top */
	size_t log_rows;
	struct text label;
};

static struct progress progress_of(const struct groups *groups)
{
	return (struct progress){ groups, groups_in_order(groups), 0 };
}

/* The window's groups, which then count as written. */
static uint32_t *take_groups(struct progress *progress, int64_t window, size_t *count)
{
	const struct groups *groups = progress->groups;
	size_t first = progress->done;

	while (progress->done < groups->keys.count &&
	       groups->keys.items[progress->order[progress->done]].window == window)
		progress->done++;
	*count = progress->done - first;
	return progress->order + first;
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

/* As in lttng-analyses, every table has a thread's last name. */
static struct sched_process process_of(const struct model *model, uint32_t id)
{
	const struct thread *thread = threads_at(model_threads(model), id);
	const char *name = names_text(model_info(model)->names, thread->comm);

	return (struct sched_process){ name ? name : "", thread->tid, thread->pid };
}

static void write_latency(struct layout *layout, const struct interval *interval)
{
	struct sched_latency row = { interval->start_ns, interval->end_ns,
				     interval->prio - PRIO_LTTNG_SHIFT, interval->cpu,
				     process_of(layout->model, interval->thread) };
	struct waker waker = interval->waker;

	if (actor_kind(waker.who) == ACTOR_THREAD) {
		row.waker = process_of(layout->model, actor_id(waker.who));
	} else if (actor_kind(waker.who) >= ACTOR_IRQ) {
		layout->label.count = 0;
		text_add(&layout->label, actor_label(layout->model, waker.who, NAME_NONE));
		row.waker =
			(struct sched_process){ text_string(&layout->label), TID_NONE, TID_NONE };
	}
	layout->writer.form->latency(&layout->writer, &row);
	output_drain(layout->writer.out);
}

static const char *prios_of(struct layout *layout, uint32_t thread)
{
	const struct prio_history *history = &layout->report->history;
	const struct prio_list *list =
		thread < history->by_thread.count ? &history->by_thread.items[thread] : NULL;

	layout->label.count = 0;
	text_add_char(&layout->label, '[');
	for (size_t i = 0; list && i < list->count; i++) {
		text_printf(&layout->label, "%s%d", i ? ", " : "",
			    list->items[i].prio - PRIO_LTTNG_SHIFT);
		if (list->items[i].times > 1)
			text_printf(&layout->label, " (%u times)", list->items[i].times);
	}
	text_add_char(&layout->label, ']');
	return text_string(&layout->label);
}

static int compare_by_name(const void *a, const void *b, void *data)
{
	const struct groups *groups = data;
	const struct model *model = groups->selection->model;
	uint32_t left = *(const uint32_t *)a;
	uint32_t right = *(const uint32_t *)b;
	int order = strcasecmp(process_of(model, groups->keys.items[left].thread).name,
			       process_of(model, groups->keys.items[right].thread).name);

	return order ? order : COMPARE(left, right);
}

static void write_stats(struct layout *layout, size_t grouping)
{
	const struct stats *stats = &layout->report->stats[grouping];
	size_t count;
	uint32_t *groups = take_groups(&layout->stats[grouping], layout->window, &count);

	if (!count && !grouping && layout->report->has_total_stats) {
		open_table(layout, TABLE_TOTAL);
		layout->writer.form->stats(&layout->writer, &(struct sched_stats){ 0 });
		close_table(layout);
	}
	if (!count || !layout->limit)
		return;
	if (stats->groups.by & BY_THREAD)
		qsort_r(groups, count, sizeof(*groups), compare_by_name, (void *)&stats->groups);
	open_table(layout, (enum sched_table)(TABLE_TOTAL + grouping));
	for (size_t i = 0; i < MIN(count, layout->limit); i++) {
		const struct group_key *key = &stats->groups.keys.items[groups[i]];
		struct sched_stats row = { stats_figures(stats, &groups[i], 1),
					   process_of(layout->model, key->thread),
					   key->prio - PRIO_LTTNG_SHIFT,
					   prios_of(layout, key->thread) };

		row.wakee.pid = TID_NONE;
		layout->writer.form->stats(&layout->writer, &row);
	}
	close_table(layout);
}

static void write_freqs(struct layout *layout, size_t grouping)
{
	const struct hist *hist = &layout->report->freqs[grouping];
	size_t count;
	const uint32_t *groups = take_groups(&layout->freqs[grouping], layout->window, &count);
	struct sched_freq *freqs = alloc_zeroed(count, sizeof(*freqs));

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
	free(freqs);
}

static void close_window(struct layout *layout)
{
	size_t count;
	const uint32_t *group = take_groups(&layout->top, layout->window, &count);
	struct top_list *list = count ? &layout->report->top.lists.items[*group] : NULL;

	if (layout->log_rows)
		close_table(layout);
	layout->log_rows = 0;
	if (!list || !list->count)
		return;
	top_list_sort(list);
	open_table(layout, TABLE_TOP);
	for (size_t i = 0; i < list->count; i++)
		write_latency(layout, &list->items[i].interval);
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

static bool write_log_row(void *owner, const struct interval *interval, int64_t window)
{
	struct layout *layout = owner;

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
		report,
		session->model,
		{ session->out, report->options->mi ? &sched_lami_form : &sched_text_form,
		  !times_share_date(report->start_ns, report->end_ns, session->query.gmt),
		  report->options->series },
		.top = progress_of(&report->top.groups),
		.window = -1,
		.limit = report->options->mi ? session->question->limit : NO_LIMIT
	};
	bool ok;

	for (size_t grouping = 0; grouping < GROUPINGS; grouping++) {
		layout.stats[grouping] = progress_of(&report->stats[grouping].groups);
		layout.freqs[grouping] = progress_of(&report->freqs[grouping].groups);
	}
	ok = !report->options->log || log_run(&session->selection, write_log_row, &layout, err);
	advance_to(&layout, last_window(report));
	close_window(&layout);
	if (layout.writer.form->finish)
		layout.writer.form->finish(&layout.writer);
	for (size_t grouping = 0; grouping < GROUPINGS; grouping++) {
		free(layout.stats[grouping].order);
		free(layout.freqs[grouping].order);
	}
	free(layout.top.order);
	text_clear(&layout.label);
	return ok;
}
