#include "report/reports.h"

#include "aggregate/window_stats.h"
#include "base/sort.h"
#include "session/common_columns.h"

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
	{ "usual_ns", NULL, CELL_DURATION, AT(stats_row, figures.percentiles[0]) },
	{ "late", "Late", CELL_COUNT, AT(stats_row, figures.of.late) },
	{ "prios", "Prios", CELL_LIST, AT(stats_row, prios) },
	{ "pid", NULL, CELL_TID, AT(stats_row, pid) },
	{ 0 },
};

struct stats_listing {
	struct listing listing;
	const struct stats *stats;
	struct figures *figures; /* in the order of the groups */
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

	group_columns(columns, question, by, PLACE_IN_COLUMNS);
	columns_add(columns, figure_columns, offsetof(struct stats_row, figures));
	struct column *further = columns_add(columns, further_columns, 0);
	if (question->paths.count < 2 || (by & BY_TRACE))
		columns_drop(further, "max_in");
	if (subject == &subjects[SUBJECT_CALLS])
		columns_hide(columns, "max_at_ns stdev_ns p50_ns p999_ns");
	else
		columns_drop(further, "outer_ns");
	if (subject == &subjects[SUBJECT_IRQS] || subject == &subjects[SUBJECT_DISK])
		columns_hide(columns, "min_ns max_at_ns stdev_ns p50_ns p999_ns");
	else
		columns_drop(further, "delay_count delay_avg_ns delay_max_ns");
	if (subject == &subjects[SUBJECT_ROUNDS])
		columns_hide(columns, "stdev_ns");
	else
		columns_drop(further, "usual_ns late");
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

static struct stats_row row_of(const struct groups *groups, uint32_t group, struct figures figures)
{
	const struct group_key *key = group == NO_GROUP ? NULL : &groups->keys.items[group];
	const struct thread *thread = key && !key->threadless ? groups_thread(groups, key) : NULL;
	struct delay_tally delays = figures.delays;

	return (struct stats_row){
		group_cells(groups, group),
		figure_cells(groups->selection->model, figures),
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

static const void *row_at(struct listing *listing, size_t index)
{
	struct stats_listing *rows = (struct stats_listing *)listing;

	rows->row = row_of(&rows->stats->groups, rows->stats->groups.order[index],
			   rows->figures[index]);
	return &rows->row;
}

/* A total must not add up unlike things. */
static bool adds_up(kind_set kinds)
{
	return !(kinds & KINDS_OF_CALLS) && !((kinds & ~KINDS_OF_WAITS) && (kinds & (kinds - 1)));
}

/* Those of a last row, for people, of all the groups in a window. */
static void total_columns(const struct column *table, struct column *columns)
{
	struct column *label = NULL;

	columns_add(columns, table, 0);
	for (struct column *column = columns; strcmp(column->key, "count") != 0; column++) {
		column->blank |= !column->heading;
		if (!column->heading && (!label || column->type == CELL_TEXT))
			label = column;
	}
	if (columns_find(columns, "prios"))
		columns_find(columns, "prios")->blank = true;
	if (label)
		*label = (struct column){ NULL, "", CELL_TEXT, AT(stats_row, label) };
}

/* `member` has the cells of any group in the window. */
static void write_total(struct output *out, const struct column *columns,
			const struct groups *groups, struct group_cells member,
			struct figures figures)
{
	struct stats_row row = row_of(groups, NO_GROUP, figures);

	row.group.trace = groups->by & BY_WINDOW ? member.trace : NULL;
	row.group.window = member.window;
	row.label = "all";
	grid_row(out->table.grid, columns, &row);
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

static bool has_totals(const struct session *session)
{
	return session->out->format == FORMAT_TEXT && adds_up(session->question->query.kinds);
}

static void write_stats(const struct session *session, struct stats *stats)
{
	const struct question *question = session->question;
	const char *sort = question->sort ? question->sort : default_sort(question);
	const size_t count = stats->groups.keys.count;
	bool has_windows = stats->groups.by & BY_WINDOW;
	uint32_t *order = groups_in_order(&stats->groups);
	AUTO_FREE struct figures *figures = stats_figures_of_each(
		stats, order, count, has_totals(session) && !has_windows, question->jobs);
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct column of_totals[COLUMN_LIMIT] = { 0 };
	struct stats_listing rows = { { columns, row_at, sort, question->limit }, stats, figures };

	stats_columns(question, columns);
	total_columns(columns, of_totals);
	session_open_table(session, columns);
	for (size_t first = 0, end; first < count; first = end) {
		end = groups_end_of_window(&stats->groups, first);
		table_list(session->out, &rows.listing, first, end);
		if (has_totals(session) && end - first > 1)
			write_total(session->out, of_totals, &stats->groups,
				    group_cells(&stats->groups, order[first]),
				    has_windows ? stats_figures(stats, order + first, end - first) :
						  figures[count]);
	}
	table_close(session->out);
}

struct window_listing {
	struct listing listing;
	const struct groups *groups;
	struct window_rows rows;
	ARRAY(int64_t) order; /* of the rows: each is its group's rank, and then its place */
	struct window_cells window;
	struct stats_row row;
};

static const void *window_row_at(struct listing *listing, size_t index)
{
	struct window_listing *own = (struct window_listing *)listing;
	const struct window_row *row = &own->rows.items[(uint32_t)own->order.items[index]];

	own->row = row_of(own->groups, row->group, row->figures);
	own->row.group.window = own->window;
	return &own->row;
}

static bool write_windows(const struct session *session, struct window_stats *windows,
			  struct error *err)
{
	const struct question *question = session->question;
	struct groups *groups = &windows->stats.groups;
	const uint32_t *order = groups_in_order(groups);
	AUTO_FREE uint32_t *ranks = alloc_zeroed(groups->keys.count, sizeof(*ranks));
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct column of_totals[COLUMN_LIMIT] = { 0 };
	struct window_listing own = { { columns, window_row_at,
					question->sort ?: default_sort(question), question->limit },
				      groups };

	for (uint32_t rank = 0; rank < groups->keys.count; rank++)
		ranks[order[rank]] = rank;
	stats_columns(question, columns);
	total_columns(columns, of_totals);
	session_open_table(session, columns);
	while (!session->out->failure && window_stats_next(windows, &own.rows)) {
		const struct window_row *last = &own.rows.items[own.rows.count - 1];

		own.window = window_cells(&session->selection, last->window);
		own.order.count = 0;
		for (uint32_t i = 0; i < own.rows.count - (last->group == NO_GROUP); i++)
			ARRAY_PUSH(&own.order, (int64_t)ranks[own.rows.items[i].group] << 32 | i);
		sort_times(own.order.items, own.order.count);
		table_list(session->out, &own.listing, 0, own.order.count);
		if (last->group == NO_GROUP)
			write_total(session->out, of_totals, groups,
				    (struct group_cells){ .window = own.window }, last->figures);
	}
	table_close(session->out);
	free(own.rows.items);
	free(own.order.items);
	return !error_is_set(&windows->failure) || error_set(err, "%s", windows->failure.text);
}

/* False in `is_done` if all windows must be kept in memory after all. */
static bool report_windows(struct session *session, bool *is_done, struct error *err)
{
	SCOPED(window_stats) windows;

	window_stats_init(&windows, session_select(session),
			  grouping(session->question) & ~(unsigned)BY_WINDOW, has_totals(session));
	if (!session_analyse(session, &windows.analysis, err))
		return false;
	window_stats_finish(&windows);
	*is_done = !windows.is_spoiled;
	if (windows.is_spoiled)
		selection_clear(&session->selection);
	return windows.is_spoiled || write_windows(session, &windows, err);
}

static bool report_at_once(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	SCOPED(stats) stats;

	stats_init(&stats, session_select(session), grouping(question));
	/* A thread with no interval may first appear after --end. */
	if (question->all)
		session->selection.analysis.needed_until = NULL;
	if (!session_analyse(session, &stats.analysis, err))
		return false;
	if (question->all && (grouping(question) & BY_THREAD))
		stats_add_idle_threads(&stats, &session->selection);
	write_stats(session, &stats);
	return true;
}

bool report_stats(struct session *session, struct error *err)
{
	bool is_done = false;

	if (session->query.every_ns && session->count == 1 && !session->question->all &&
	    !report_windows(session, &is_done, err))
		return false;
	return is_done || report_at_once(session, err);
}
