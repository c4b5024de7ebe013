#include "report/stats.h"

#include "session/common_columns.h"
#include "session/requirements.h"

struct stats_row {
	struct group_cells group;
	struct figure_cells figures;
	const char *max_in;
	int64_t delay_avg_ns;
	int64_t delay_max_ns;
	struct cell prios;
	int32_t pid;
	const char *label;
};

static const struct column further_columns[] = {
	{ "max_in", "Max in", CELL_TEXT, AT(stats_row, max_in) },
	{ "outer_ns", "Outer", CELL_DURATION, AT(stats_row, figures.of.outer_ns) },
	{ "self_ns", "Self", CELL_DURATION, AT(stats_row, figures.of.self_ns) },
	{ "delay_count", NULL, CELL_COUNT, AT(stats_row, figures.of.delays.count) },
	{ "delay_avg_ns", NULL, CELL_DURATION, AT(stats_row, delay_avg_ns) },
	{ "delay_max_ns", "Max delay", CELL_DURATION, AT(stats_row, delay_max_ns) },
	{ "prios", "Prios", CELL_LIST, AT(stats_row, prios) },
	{ "pid", NULL, CELL_TID, AT(stats_row, pid) },
	{ 0 },
};

struct stats_listing {
	const struct question *question;
	const struct stats *stats;
	uint32_t *order;
	struct figures *figures;
	bool has_total; /* of all the groups, after their own figures */
	size_t count;
	struct stats_row row;
};

static unsigned grouping(const struct question *question)
{
	return question_groups(question, question->subject->stats_by);
}

void stats_columns(const struct question *question, struct column *columns)
{
	const struct subject *subject = question->subject;
	unsigned by = grouping(question);
	struct column *further;

	group_columns(columns, question, by, PLACE_IN_COLUMNS);
	columns_add(columns, figure_columns, offsetof(struct stats_row, figures));
	further = columns_add(columns, further_columns, 0);
	if (question->paths.count < 2 || (by & BY_TRACE))
		columns_drop(further, "max_in");
	if (subject == &subjects[SUBJECT_CALLS])
		columns_hide(columns, "max_at_ns stdev_ns p50_ns p999_ns");
	else
		columns_drop(further, "outer_ns");
	if (subject == &subjects[SUBJECT_IRQS])
		columns_hide(columns, "min_ns max_at_ns stdev_ns p50_ns p999_ns");
	else
		columns_drop(further, "delay_count delay_avg_ns delay_max_ns");
	if (subject == &subjects[SUBJECT_POWER])
		columns_hide(columns, "stdev_ns p999_ns max_at_ns");
	if (subject->kinds & KIND_BIT(KIND_RUNNING))
		columns_hide(further, "self_ns");
	else if (!(subject->kinds & (KINDS_OF_IRQS | KINDS_OF_CALLS)))
		columns_drop(further, "self_ns");
	if (!(by & BY_THREAD))
		columns_drop(further, "prios pid");
	if (by & BY_PROCESS)
		columns_drop(further, "pid");
}

/* With NULL for the key, it is a row of no one group. */
static struct stats_row row_of(const struct groups *groups, const struct group_key *key,
			       struct figures figures)
{
	const struct thread *thread = key && !key->threadless ? groups_thread(groups, key) : NULL;
	struct delay_tally delays = figures.delays;

	if (model_info(groups->selection->model)->time_unit == TIME_ABSENT)
		figures.max_at_ns = TIME_NONE;
	return (struct stats_row){
		group_cells(groups, key),
		figure_cells(figures),
		groups->selection->members[figures.max_trace].name,
		delays.count ?
			(int64_t)(((uint64_t)delays.total_ns + delays.count / 2) / delays.count) :
			TIME_NONE,
		delays.count ? delays.max_ns : TIME_NONE,
		{ CELL_LIST, !thread || !thread->prio_count,
		  .number = thread ? thread->prio_count : 0,
		  .list = thread ? thread->prios : NULL },
		thread ? thread->pid : TID_NONE,
	};
}

static const struct group_key *key_at(const struct stats_listing *listing, size_t index)
{
	return &listing->stats->groups.keys.items[listing->order[index]];
}

static const void *row_at(void *data, size_t index)
{
	struct stats_listing *listing = data;

	listing->row =
		row_of(&listing->stats->groups, key_at(listing, index), listing->figures[index]);
	return &listing->row;
}

static uint64_t window_of(void *data, size_t index)
{
	return (uint64_t)key_at(data, index)->window;
}

static bool adds_up(kind_set kinds)
{
	return !(kinds & KINDS_OF_CALLS) && !((kinds & ~KINDS_OF_WAITS) && (kinds & (kinds - 1)));
}

/* People get a last row for all the groups together, unless it would add up unlike things. */
static void add_total(void *data, struct table *table, size_t first, size_t end)
{
	const struct stats_listing *listing = data;
	const struct groups *groups = &listing->stats->groups;
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct column *label = NULL;
	struct group_cells group;
	struct stats_row row;

	if (!table->grid || end - first < 2 || !adds_up(listing->question->query.kinds))
		return;
	columns_add(columns, table->columns, 0);
	for (struct column *column = columns; strcmp(column->key, "count") != 0; column++) {
		column->blank |= !column->heading;
		if (!column->heading && (!label || column->type == CELL_TEXT))
			label = column;
	}
	if (columns_find(columns, "prios"))
		columns_find(columns, "prios")->blank = true;
	if (label)
		*label = (struct column){ NULL, "", CELL_TEXT, AT(stats_row, label) };
	group = group_cells(groups, key_at(listing, first));
	row = row_of(groups, NULL,
		     listing->has_total && end - first == listing->count ?
			     listing->figures[listing->count] :
			     stats_figures(listing->stats, listing->order + first, end - first));
	row.group.trace = groups->by & BY_WINDOW ? group.trace : NULL;
	row.group.window = group.window;
	row.label = "all";
	grid_row(table->grid, columns, &row);
}

/* Threads go from the worst; states and numbers such as priorities segment in their own order. */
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
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct stats stats;
	bool ok;

	stats_init(&stats, session_select(session), grouping(question));
	/* A thread with no interval may first appear after --end. */
	if (question->all)
		session->selection.analysis.needed_until = NULL;
	ok = session_analyse(session, &stats.analysis, err);
	if (ok) {
		if (question->all && (grouping(question) & BY_THREAD))
			stats_add_idle_threads(&stats, &session->selection);
		stats_columns(question, columns);
		listing.stats = &stats;
		listing.count = stats.groups.keys.count;
		listing.order = groups_in_order(&stats.groups);
		listing.has_total = session->out->format == FORMAT_TEXT &&
				    !(stats.groups.by & BY_WINDOW) &&
				    adds_up(question->query.kinds);
		listing.figures = stats_figures_of_each(&stats, listing.order, listing.count,
							listing.has_total, question->jobs);
		session_list(session,
			     &(struct listing){ columns, listing.count, row_at, window_of,
						add_total, &listing },
			     question->sort ? question->sort : default_sort(question),
			     question->limit);
	}
	free(listing.order);
	free(listing.figures);
	stats_clear(&stats);
	return ok;
}
