#include "report/summary_largest.h"

#include "output/paragraph.h"
#include "output/units.h"
#include "session/columns.h"
#include "session/overview.h"

static const char *const headings[SUBJECT_COUNT] = {
	[SUBJECT_CALLS] = "Calls that took the most time",
	[SUBJECT_IRQS] = "Handlers that took the most time",
	[SUBJECT_POWER] = "Power states with the most time"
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

static void add_cells(struct row *row, const struct stats *stats, const uint32_t *group)
{
	struct figures figures = group ? stats_figures(stats, group, 1) : (struct figures){ 0 };

	row->count = 0;
	columns_group(row, stats->groups.by, &stats->groups,
		      group ? &stats->groups.keys.items[*group] : NULL, PLACE_IN_COLUMNS);
	row_count(row, "count", "Count", figures.count);
	row_duration(row, "total_ns", "Total", figures.total_ns);
	if (stats->groups.selection->query->kinds & KINDS_OF_CALLS)
		row_duration(row, "outer_ns", "Outer", figures.outer_ns);
	row_duration(row, "avg_ns", "Avg", figures.avg_ns);
	row_duration(row, "max_ns", "Max", figures.max_ns);
	row_time(row, "max_at_ns", "Max at", figures.max_at_ns)->missing |=
		model_info(stats->groups.selection->model)->time_unit == TIME_ABSENT;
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
	struct output *out = session->out;
	struct table table;
	struct row row;

	qsort_r(order, count, sizeof(*order), compare_totals, stats);
	if (form == LARGEST_AS_SENTENCE) {
		if (count)
			write_line(session, subject, stats, order[0]);
		free(order);
		return;
	}
	if (out->format == FORMAT_TEXT && count && limit)
		overview_write_section(out, headings[subject - subjects]);
	add_cells(&row, stats, NULL);
	if (out->format == FORMAT_CSV)
		session_open_table(session, &table, &row);
	else
		table_open_nested(&table, out, subject->name);
	for (size_t i = 0; i < MIN(count, limit); i++) {
		add_cells(&row, stats, &order[i]);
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
	ok = selection_run(&selection, &stats.view, err);
	if (ok)
		write_table(session, subject, &stats, form, limit);
	stats_clear(&stats);
	selection_clear(&selection);
	return ok;
}
