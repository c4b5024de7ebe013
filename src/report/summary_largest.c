#include "report/summary_largest.h"

#include "output/paragraph.h"
#include "output/units.h"
#include "session/common_columns.h"
#include "session/overview.h"

static const char *const headings[SUBJECT_COUNT] = {
	[SUBJECT_CALLS] = "Calls that took the most time",
	[SUBJECT_IRQS] = "Handlers that took the most time",
	[SUBJECT_POWER] = "Power states with the most time"
};

struct largest_row {
	struct group_cells group;
	struct figures figures;
};

static const struct column total_columns[] = {
	{ "count", "Count", CELL_COUNT, AT(largest_row, figures.count) },
	{ "total_ns", "Total", CELL_DURATION, AT(largest_row, figures.total_ns) },
	{ "outer_ns", "Outer", CELL_DURATION, AT(largest_row, figures.outer_ns) },
	{ "avg_ns", "Avg", CELL_DURATION, AT(largest_row, figures.avg_ns) },
	{ "max_ns", "Max", CELL_DURATION, AT(largest_row, figures.max_ns) },
	{ "max_at_ns", "Max at", CELL_TIME, AT(largest_row, figures.max_at_ns) },
	{ 0 },
};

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

static void write_line(struct session *session, const struct subject *subject,
		       const struct stats *stats, uint32_t group)
{
	const struct group_key *key = &stats->groups.keys.items[group];
	const char *name = names_text(model_info(session->model)->names, key->name);
	bool by_kind = stats->groups.by & BY_KIND;
	struct text words = { 0 };

	text_printf(&words, "Of %s, the most time went to %s%s%s: ", subject->name,
		    by_kind ? interval_kind_name(key->kind) : "", by_kind ? " " : "",
		    name ? name : "?");
	units_duration(&words, total_of(&stats->tallies.items[group]));
	text_add(&words, " in all, at most ");
	units_duration(&words, stats->tallies.items[group].max_ns);
	text_add(&words, " at once.");
	paragraph_write(&session->out->text, "", text_string(&words), SCREEN_WIDTH);
	text_clear(&words);
}

static void write_table(struct session *session, const struct subject *subject, struct stats *stats,
			enum largest_form form, size_t limit)
{
	size_t count = stats->groups.keys.count;
	uint32_t *order = groups_in_order(&stats->groups);
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct table table;

	qsort_r(order, count, sizeof(*order), compare_totals, stats);
	if (form == LARGEST_AS_SENTENCE) {
		if (count)
			write_line(session, subject, stats, order[0]);
		free(order);
		return;
	}
	group_columns(columns, session->question, stats->groups.by, PLACE_IN_COLUMNS);
	columns_drop(columns_add(columns, total_columns, 0),
		     subject->kinds & KINDS_OF_CALLS ? "" : "outer_ns");
	table_open_part(&table, session->out, columns, subject->name, headings[subject - subjects]);
	for (size_t i = 0; i < MIN(count, limit); i++) {
		struct largest_row row = { group_cells(&stats->groups,
						       &stats->groups.keys.items[order[i]]),
					   stats_figures(stats, &order[i], 1) };

		if (model_info(session->model)->time_unit == TIME_ABSENT)
			row.figures.max_at_ns = TIME_NONE;
		table_row(&table, &row);
	}
	table_close(&table);
	free(order);
}

bool largest_write(struct session *session, const struct subject *subject, kind_set kinds,
		   enum largest_form form, size_t limit, struct error *err)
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
		write_table(session, subject, &stats, form, limit);
	stats_clear(&stats);
	selection_clear(&selection);
	return ok;
}
