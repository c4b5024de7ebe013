/* The parts of a summary that have a row of figures for each group. */
#include "report/summary_parts.h"

#include "output/paragraph.h"
#include "session/common_columns.h"

static const char *const headings[SUBJECT_COUNT] = {
	[SUBJECT_CALLS] = "Calls that took the most time",
	[SUBJECT_IRQS] = "Handlers that took the most time",
	[SUBJECT_POWER] = "Power states with the most time"
};

struct group_row {
	struct group_cells group;
	struct figure_cells figures;
};

static void write_rows(const struct session *session, const struct stats *stats,
		       const uint32_t *order, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct group_row row = { group_cells(&stats->groups, order[i]),
					 figure_cells(stats_figures(stats, &order[i], 1)) };

		if (model_info(session->model)->time_unit == TIME_ABSENT)
			row.figures.of.max_at_ns = TIME_NONE;
		table_row(session->out, &row);
	}
	table_close(session->out);
}

void windows_write(const struct session *session, const struct stats *windows)
{
	uint32_t *order = groups_in_order(&windows->groups);
	struct column columns[COLUMN_LIMIT] = { 0 };

	group_columns(columns, session->question, BY_WINDOW, PLACE_IN_COLUMNS);
	for (size_t i = 0; columns[i].size; i++)
		columns[i].heading = false;
	columns_add(columns, figure_columns, offsetof(struct group_row, figures));
	columns_hide(columns, "period_name window_end_ns min_ns stdev_ns p999_ns");
	table_open_part(session->out, columns, "windows", "Waits in each window");
	write_rows(session, windows, order, windows->groups.keys.count);
	free(order);
}

/* Recursion counts once. */
static int64_t total_of(const struct tally *tally)
{
	return tally->outer_ns ? tally->outer_ns : tally->total_ns;
}

static int compare_totals(const void *a, const void *b, void *data)
{
	const struct stats *stats = data;
	uint32_t left = *(const uint32_t *)a;
	uint32_t right = *(const uint32_t *)b;
	int order = COMPARE(total_of(&stats->tallies.items[right]),
			    total_of(&stats->tallies.items[left]));

	return order ? order : groups_compare(&stats->groups, left, right);
}

static void write_sentence(const struct session *session, const struct subject *subject,
			   const struct stats *stats, uint32_t group)
{
	const struct tally *tally = &stats->tallies.items[group];
	struct group_cells cells = group_cells(&stats->groups, group);
	bool by_kind = stats->groups.by & BY_KIND;

	paragraph_printf(&session->out->text, "",
			 "Of %s, the most time went to %s%s%s: %s in all, at most %s at once.",
			 subject->name, by_kind ? cells.kind : "", by_kind ? " " : "",
			 cells.name ? cells.name : "?", DURATION_TEXT(total_of(tally)),
			 DURATION_TEXT(tally->max_ns));
}

static void write_largest(const struct session *session, const struct subject *subject,
			  struct stats *stats, bool is_brief, size_t limit)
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
	if (!is_brief) {
		table_open_part(session->out, columns, subject->name, headings[subject - subjects]);
		write_rows(session, stats, order, MIN(count, limit));
	} else if (count) {
		write_sentence(session, subject, stats, order[0]);
	}
	free(order);
}

bool largest_write(const struct session *session, const struct subject *subject, kind_set kinds,
		   bool is_brief, size_t limit, struct error *err)
{
	/* What chooses among waits says nothing of these, but for its time and CPUs. */
	struct query query = { .cpus = session->query.cpus,
			       .min_ns = TIME_NONE,
			       .max_ns = TIME_NONE,
			       .begin = session->query.begin,
			       .end = session->query.end,
			       .gmt = session->query.gmt };
	struct selection selection;
	struct stats stats;
	bool ok;

	if (subject == session->question->subject)
		query = session->query;
	query.kinds = kinds;
	selection_init(&selection, session->model, &query);
	stats_init(&stats, &selection, subject->stats_by);
	ok = selection_run(&selection, &stats.analysis, err);
	if (ok)
		write_largest(session, subject, &stats, is_brief, limit);
	stats_clear(&stats);
	selection_clear(&selection);
	return ok;
}
