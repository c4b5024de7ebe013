#include "report/stats_rows.h"

#include "report/reports.h"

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

unsigned stats_grouping(const struct question *question)
{
	return question_groups(question, question->subject->stats_by);
}

void stats_read_all_if_asked(struct session *session)
{
	if (session->question->all)
		session->selection.analysis.needed_until = NULL;
}

void stats_columns(const struct question *question, struct column *columns)
{
	const struct subject *subject = question->subject;
	unsigned by = stats_grouping(question);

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

struct stats_row stats_row_of(const struct groups *groups, uint32_t group, struct figures figures)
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

/* A total must not add up unlike things. */
static bool adds_up(kind_set kinds)
{
	return !(kinds & KINDS_OF_CALLS) && !((kinds & ~KINDS_OF_WAITS) && (kinds & (kinds - 1)));
}

void stats_total_columns(const struct column *table, struct column *columns)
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

void stats_write_total(struct output *out, const struct column *columns,
		       const struct groups *groups, struct group_cells member,
		       struct figures figures)
{
	struct stats_row row = stats_row_of(groups, NO_GROUP, figures);

	row.group.trace = query_has_windows(groups->selection->query) ? member.trace : NULL;
	row.group.window = member.window;
	row.label = "all";
	grid_row(out->table.grid, columns, &row);
}

/* Threads go from the worst; states and numbers such as priorities stay in their own order. */
const char *stats_default_sort(const struct question *question)
{
	unsigned by = stats_grouping(question);

	if (by & BY_KIND && question->subject->kinds == KINDS_OF_STATES)
		return NULL;
	if (question->subject == &subjects[SUBJECT_CALLS] && (by & BY_NAME))
		return "outer_ns";
	if (question->subject == &subjects[SUBJECT_POWER])
		return (by & BY_CPU) ? NULL : "total_ns";
	return (by & (BY_PROCESS | BY_THREAD | BY_COMM | BY_NAME)) ? "max_ns" : NULL;
}

bool stats_has_totals(const struct session *session)
{
	return session->out->format == FORMAT_TEXT && adds_up(session->question->query.kinds);
}
