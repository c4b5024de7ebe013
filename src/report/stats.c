#include "report/stats.h"

#include "session/columns.h"
#include "session/requirements.h"

struct stats_listing {
	const struct question *question;
	const struct stats *stats;
	uint32_t *order;
	struct figures *figures; /* in that order */
	size_t count;
};

static unsigned grouping(const struct question *question)
{
	return question_groups(question, question->subject->stats_by);
}

static void add_handler_cells(struct row *row, const struct figures *figures)
{
	struct delay_tally delays = figures ? figures->delays : (struct delay_tally){ 0 };

	row_hide(row, "min_ns max_at_ns stdev_ns p50_ns p999_ns");
	row_duration(row, "self_ns", "Self", figures ? figures->self_ns : 0);
	row_count(row, "delay_count", NULL, delays.count);
	row_duration(row, "delay_avg_ns", NULL,
		     delays.count ? (int64_t)(((uint64_t)delays.total_ns + delays.count / 2) /
					      delays.count) :
				    TIME_NONE);
	row_duration(row, "delay_max_ns", "Max delay", delays.count ? delays.max_ns : TIME_NONE);
}

static void add_call_cells(struct row *row, const struct groups *groups,
			   const struct figures *figures)
{
	row_hide(row, "max_at_ns stdev_ns p50_ns p999_ns");
	row_duration(row, "outer_ns", "Outer", figures ? figures->outer_ns : 0);
	row_duration(row, "self_ns", "Self", figures ? figures->self_ns : 0);
	if (groups && model_info(groups->selection->model)->time_unit == TIME_ABSENT)
		row->cells[row_find(row, "max_at_ns") - row->cells].missing = true;
}

static void add_cells(struct row *row, const struct question *question, const struct groups *groups,
		      const struct group_key *key, const struct figures *figures)
{
	const struct thread *thread = key && !key->threadless ? groups_thread(groups, key) : NULL;
	unsigned by = grouping(question);

	columns_group(row, by, groups, key, PLACE_IN_COLUMNS);
	columns_figures(row, figures);
	if (question->paths.count > 1 && !(by & BY_TRACE))
		columns_trace(row, "max_in", "Max in", figures ? groups->selection : NULL,
			      figures ? figures->max_trace : 0);
	if (question->subject->kinds & KIND_BIT(KIND_RUNNING))
		row_duration(row, "self_ns", NULL, figures ? figures->self_ns : 0);
	else if (question->subject == &subjects[SUBJECT_IRQS])
		add_handler_cells(row, figures);
	else if (question->subject == &subjects[SUBJECT_CALLS])
		add_call_cells(row, groups, figures);
	else if (question->subject == &subjects[SUBJECT_POWER])
		row_hide(row, "stdev_ns p999_ns max_at_ns");
	if (!(by & BY_THREAD))
		return;
	row_add(row, "prios", "Prios", CELL_PRIOS, !thread || !thread->prio_count,
		thread ? thread->prio_count : 0)
		->prios = thread ? thread->prios : NULL;
	if (!(by & BY_PROCESS))
		row_id(row, "pid", NULL, thread ? thread->pid : TID_NONE, TID_NONE);
}

void stats_columns(const struct question *question, struct row *row)
{
	add_cells(row, question, NULL, NULL, NULL);
}

static const struct group_key *key_at(const struct stats_listing *listing, size_t index)
{
	return &listing->stats->groups.keys.items[listing->order[index]];
}

static void fill(void *data, size_t index, struct row *row)
{
	const struct stats_listing *listing = data;

	if (index == listing->count)
		add_cells(row, listing->question, &listing->stats->groups, NULL, NULL);
	else
		add_cells(row, listing->question, &listing->stats->groups, key_at(listing, index),
			  &listing->figures[index]);
}

static uint64_t window_of(void *data, size_t index)
{
	return (uint64_t)key_at(data, index)->window;
}

/* People get a last row for all the groups together, unless it would add up unlike things. */
static void add_total(void *data, struct table *table, size_t first, size_t end)
{
	const struct stats_listing *listing = data;
	kind_set kinds = listing->question->query.kinds;
	struct figures total;
	struct row row = { 0 };
	size_t label = SIZE_MAX;

	if (!table->grid || end - first < 2 || (kinds & KINDS_OF_CALLS) ||
	    ((kinds & ~KINDS_OF_WAITS) && (kinds & (kinds - 1))))
		return;
	total = stats_figures(listing->stats, listing->order + first, end - first);
	add_cells(&row, listing->question, &listing->stats->groups, key_at(listing, first), &total);
	for (size_t i = 0; strcmp(row.cells[i].key, "count") != 0; i++) {
		row.cells[i].blank = !row.cells[i].heading;
		if (row.cells[i].blank && (label == SIZE_MAX || row.cells[i].type == CELL_TEXT))
			label = i;
	}
	for (size_t i = 0; i < row.count; i++)
		row.cells[i].blank |= row.cells[i].type == CELL_PRIOS;
	if (label != SIZE_MAX)
		row.cells[label] = (struct cell){ .title = "", .type = CELL_TEXT, .text = "all" };
	table_row(table, &row);
}

/* Threads go from the worst; states and numbers such as priorities stay in their own order. */
static const char *default_sort(const struct question *question)
{
	unsigned by = grouping(question);

	if (by & BY_KIND && question->subject->kinds == KINDS_OF_STATES)
		return NULL;
	if (question->subject == &subjects[SUBJECT_CALLS] && (by & BY_NAME))
		return "outer_ns";
	if (question->subject == &subjects[SUBJECT_POWER])
		return (by & BY_CPU) ? NULL : "total_ns";
	return (by & (BY_PROCESS | BY_THREAD | BY_COMM | BY_NAME)) ? "max_ns" : NULL;
}

bool report_stats(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct stats_listing listing = { .question = question };
	struct stats stats;
	bool ok;

	stats_init(&stats, session_select(session), grouping(question));
	ok = session_view(session, &stats.view, err);
	if (ok) {
		if (question->all && (grouping(question) & BY_THREAD))
			stats_add_idle_threads(&stats, &session->selection);
		listing.stats = &stats;
		listing.count = stats.groups.keys.count;
		listing.order = groups_in_order(&stats.groups);
		listing.figures = alloc_zeroed(listing.count, sizeof(*listing.figures));
		for (size_t i = 0; i < listing.count; i++)
			listing.figures[i] = stats_figures(&stats, &listing.order[i], 1);
		session_list(
			session,
			&(struct listing){ listing.count, fill, window_of, add_total, &listing },
			question->sort ? question->sort : default_sort(question), question->limit);
	}
	free(listing.order);
	free(listing.figures);
	stats_clear(&stats);
	return ok;
}
