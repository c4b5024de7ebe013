/* The parts of a summary that have a row of figures for each group. */
#include "report/summary_parts.h"

#include "session/common_columns.h"

static const char *const headings[SUBJECT_COUNT] = {
	[SUBJECT_ROUNDS] = "Threads with the most time in rounds",
	[SUBJECT_CALLS] = "Calls that took the most time",
	[SUBJECT_IRQS] = "Handlers that took the most time",
	[SUBJECT_POWER] = "Power states with the most time",
	[SUBJECT_SYSCALLS] = "System calls that took the most time",
	[SUBJECT_DISK] = "Disks with the most time in requests",
	[SUBJECT_LOCKS] = "Locks with the most waiting",
	[SUBJECT_BINDER] = "Binder servers with the most time in transactions",
};

struct group_row {
	struct group_cells group;
	struct figure_cells figures;
};

struct kind_row {
	const char *kind;
	const char *title;
	struct figure_cells figures;
};

struct thread_row {
	uint32_t id;
	const char *comm;
	int32_t tid;
	int16_t prio; /* in its worst wait */
	uint64_t wake_ups;
	uint64_t preemptions;
	int64_t worst_wake_up_ns; /* TIME_NONE if it had none */
	int64_t worst_preemption_ns;
	int64_t total_ns;
};

static const struct column thread_columns[] = {
	{ "tid", "TID", CELL_TID, AT(thread_row, tid) },
	{ "comm", "Thread", CELL_TEXT, AT(thread_row, comm) },
	{ "prio", "Prio", CELL_PRIO, AT(thread_row, prio), .spare = 3 },
	{ "wake_ups", "Wake-ups", CELL_COUNT, AT(thread_row, wake_ups) },
	{ "worst_wake_up_ns", "Worst", CELL_DURATION, AT(thread_row, worst_wake_up_ns) },
	{ "preemptions", "Preemptions", CELL_COUNT, AT(thread_row, preemptions) },
	{ "worst_preemption_ns", "Worst", CELL_DURATION, AT(thread_row, worst_preemption_ns) },
	{ "total_ns", "Waited in all", CELL_DURATION, AT(thread_row, total_ns), .spare = 1 },
	{ 0 },
};

static struct figures figures_of_kinds(const struct stats *stats, kind_set kinds)
{
	AUTO_FREE ARRAY(uint32_t) chosen = { 0 };

	for (uint32_t group = 0; group < stats->groups.keys.count; group++)
		if (KIND_BIT(stats->groups.keys.items[group].kind) & kinds)
			ARRAY_PUSH(&chosen, group);
	return stats_figures(stats, chosen.items, chosen.count);
}

void kinds_write(const struct session *session, const struct stats *stats)
{
	static const struct {
		const char *key;
		const char *title;
		kind_set kinds;
	} sorts[] = {
		{ "wake-up", "after a wake-up", KINDS_OF_WAKE_UPS },
		{ "preempted", "after preemption", KIND_BIT(KIND_PREEMPTED) },
		{ "running", "running", KIND_BIT(KIND_RUNNING) },
		{ "sleeping", "sleeping", KIND_BIT(KIND_SLEEPING) },
		{ "blocked", "blocked", KIND_BIT(KIND_BLOCKED) },
		{ "stopped", "stopped", KIND_BIT(KIND_STOPPED) },
	};
	struct column columns[COLUMN_LIMIT] = { { "kind", NULL, CELL_TEXT, AT(kind_row, kind) },
						{ NULL, "", CELL_TEXT, AT(kind_row, title) } };

	columns_hide(columns_add(columns, figure_columns, offsetof(struct kind_row, figures)),
		     "min_ns max_at_ns stdev_ns");
	table_open_part(session->out, columns, "kinds",
			session->query.kinds & ~KINDS_OF_WAITS ? "Waits and other states" :
								 "Waits for a CPU");
	for (size_t i = 0; i < COUNT_OF(sorts); i++) {
		struct kind_row row = { sorts[i].key, sorts[i].title };

		if (!(sorts[i].kinds & session->query.kinds))
			continue;
		row.figures = figure_cells(session->model, figures_of_kinds(stats, sorts[i].kinds));
		/* Not measured is not the same as none. */
		if (!row.figures.of.count && sorts[i].kinds == KINDS_OF_WAKE_UPS &&
		    !survey_has_wakes(model_survey(session->model))) {
			row.figures.of.count = COUNT_NONE;
			row.figures.of.total_ns = TIME_NONE;
			row.figures.exact.missing = true;
		}
		table_row(session->out, &row);
	}
	table_close(session->out);
}

static int compare_threads(const void *a, const void *b)
{
	const struct thread_row *left = a;
	const struct thread_row *right = b;
	int64_t left_ns = MAX(left->worst_wake_up_ns, left->worst_preemption_ns);
	int64_t right_ns = MAX(right->worst_wake_up_ns, right->worst_preemption_ns);

	return COMPARE(right_ns, left_ns) ?: COMPARE(left->id, right->id);
}

void threads_write(const struct session *session, const struct digest *digest, size_t limit)
{
	AUTO_FREE ARRAY(struct thread_row) rows = { 0 };

	for (uint32_t id = 1; id < digest->threads.count; id++) {
		const struct thread_waits *waits = &digest->threads.items[id];
		const struct thread *thread = model_thread(session->model, id);

		if (waits->counts[0] || waits->counts[1])
			ARRAY_PUSH(&rows, (struct thread_row){
						  id, model_name(session->model, thread->comm),
						  thread->tid, waits->prio, waits->counts[0],
						  waits->counts[1],
						  waits->counts[0] ? waits->worst_ns[0] : TIME_NONE,
						  waits->counts[1] ? waits->worst_ns[1] : TIME_NONE,
						  waits->total_ns });
	}
	ARRAY_SORT(&rows, compare_threads);
	table_open_part(session->out, thread_columns, "worst_threads",
			"Threads with the longest waits");
	for (size_t i = 0; i < MIN(rows.count, limit); i++) {
		if (!rows.items[i].wake_ups && !survey_has_wakes(model_survey(session->model)))
			rows.items[i].wake_ups = COUNT_NONE;
		table_row(session->out, &rows.items[i]);
	}
	table_close(session->out);
}

static void write_group(const struct session *session, const struct groups *groups, uint32_t group,
			struct figures figures)
{
	table_row(session->out, &(struct group_row){ group_cells(groups, group),
						     figure_cells(session->model, figures) });
}

void windows_write(const struct session *session, struct volumes *windows)
{
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct window_figures *volume;

	group_columns(columns, session->question, BY_WINDOW, PLACE_IN_COLUMNS);
	for (size_t i = 0; columns[i].size; i++)
		columns[i].heading = false;
	columns_add(columns, figure_columns, offsetof(struct group_row, figures));
	columns_hide(columns, "period_name window_end_ns min_ns stdev_ns p999_ns");
	table_open_part(session->out, columns, "windows", "Waits in each window");
	for (size_t index = 0; (volume = volumes_at(windows, index)); index++) {
		const uint32_t *order = groups_in_order(&volume->stats.groups);

		for (size_t i = 0; i < volume->figures.count; i++)
			write_group(session, &volume->stats.groups, order[i],
				    volume->figures.items[order[i]]);
	}
	table_close(session->out);
}

static int compare_totals(const void *a, const void *b, void *data)
{
	const struct stats *stats = data;
	uint32_t left = *(const uint32_t *)a;
	uint32_t right = *(const uint32_t *)b;
	const struct tally *tallies = stats->tallies.items;
	int by_total = COMPARE(tally_outer_ns(&tallies[right]), tally_outer_ns(&tallies[left]));

	return by_total ?: groups_compare(&stats->groups, left, right);
}

static void write_largest(const struct session *session, const struct subject *subject,
			  struct stats *stats, size_t limit)
{
	size_t count = stats->groups.keys.count;
	uint32_t *order = groups_in_order(&stats->groups);
	struct column columns[COLUMN_LIMIT] = { 0 };

	qsort_r(order, count, sizeof(*order), compare_totals, stats);
	group_columns(columns, session->question, stats->groups.by, PLACE_IN_COLUMNS);
	columns_add(columns, figure_columns, offsetof(struct group_row, figures));
	if (subject->kinds & KINDS_OF_CALLS)
		*columns_find(columns, "min_ns") =
			(struct column){ "outer_ns", "Outer", CELL_DURATION,
					 AT(group_row, figures.of.outer_ns) };
	columns_drop(columns, "min_ns stdev_ns p50_ns p99_ns p999_ns percentiles_exact");
	table_open_part(
		session->out, columns, subject->name,
		subject == &subjects[SUBJECT_IRQS] &&
				!(survey_kinds(model_survey(session->model)) & KINDS_OF_HANDLERS) ?
			"What took the most time from threads" :
			headings[subject - subjects]);
	for (size_t i = 0; i < MIN(count, limit); i++)
		write_group(session, &stats->groups, order[i], stats_figures(stats, &order[i], 1));
	table_close(session->out);
}

bool largest_write(const struct session *session, const struct subject *subject, kind_set kinds,
		   size_t limit, struct error *err)
{
	/* What chooses among waits says nothing of these, but for its time and CPUs. */
	struct query query = { .cpus = session->query.cpus,
			       ANY_LENGTH,
			       .begin = session->query.begin,
			       .end = session->query.end,
			       .gmt = session->query.gmt };
	SCOPED(selection) selection;
	SCOPED(stats) stats;

	if (subject == session->question->subject)
		query = session->query;
	query.kinds = kinds;
	selection_init(&selection, session->model, &query);
	stats_init(&stats, &selection, subject->stats_by);
	if (!selection_run(&selection, &stats.analysis, err))
		return false;
	write_largest(session, subject, &stats, limit);
	return true;
}
