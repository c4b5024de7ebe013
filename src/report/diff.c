#include "report/reports.h"

#include "aggregate/comparison.h"
#include "output/escape.h"
#include "report/changed_findings.h"
#include "session/common_columns.h"

#define PAIRS_SHOWN 10
#define CULPRITS_SHOWN 6

struct pair_row {
	struct group_cells group;
	struct pair pair;
	struct figure_cells sides[SIDE_COUNT];
	struct cell shown_max[SIDE_COUNT];
	const char *verdict;
};

static const struct column pair_columns[] = {
	{ "before_count", "Count", CELL_COUNT, AT(pair_row, sides[BEFORE].of.count), .spare = 2 },
	{ "after_count", "after", CELL_COUNT, AT(pair_row, sides[AFTER].of.count), .spare = 2 },
	{ "before_p50_ns", "p50", CELL_DURATION, AT(pair_row, sides[BEFORE].percentiles[0]),
	  .spare = 1 },
	{ "after_p50_ns", "after", CELL_DURATION, AT(pair_row, sides[AFTER].percentiles[0]),
	  .spare = 1 },
	{ "before_p99_ns", "p99", CELL_DURATION, AT(pair_row, sides[BEFORE].percentiles[1]) },
	{ "after_p99_ns", "after", CELL_DURATION, AT(pair_row, sides[AFTER].percentiles[1]) },
	{ "before_p999_ns", NULL, CELL_DURATION, AT(pair_row, sides[BEFORE].percentiles[2]) },
	{ "after_p999_ns", NULL, CELL_DURATION, AT(pair_row, sides[AFTER].percentiles[2]) },
	{ "before_max_ns", NULL, CELL_DURATION, AT(pair_row, sides[BEFORE].of.max_ns) },
	{ "after_max_ns", NULL, CELL_DURATION, AT(pair_row, sides[AFTER].of.max_ns) },
	{ NULL, "Max", CELL_DURATION, AT(pair_row, shown_max[BEFORE]) },
	{ NULL, "after", CELL_DURATION, AT(pair_row, shown_max[AFTER]) },
	{ "change_ns", NULL, CELL_DURATION, AT(pair_row, pair.change_ns) },
	{ "verdict", "Verdict", CELL_TEXT, AT(pair_row, verdict) },
	{ "before_max_at_least", NULL, CELL_FLAG, AT(pair_row, pair.max_is_open[BEFORE]) },
	{ "after_max_at_least", NULL, CELL_FLAG, AT(pair_row, pair.max_is_open[AFTER]) },
	{ 0 },
};

struct histogram_row {
	struct cell low;
	int64_t high_ns;
	uint64_t counts[SIDE_COUNT];
	double bars[SIDE_COUNT];
};

static const struct column histogram_columns[] = {
	{ "low_ns", "From", CELL_EDGE, AT(histogram_row, low) },
	{ "high_ns", NULL, CELL_DURATION, AT(histogram_row, high_ns) },
	{ "before_count", "Before", CELL_COUNT, AT(histogram_row, counts[BEFORE]) },
	{ NULL, "", CELL_BAR, AT(histogram_row, bars[BEFORE]) },
	{ "after_count", "After", CELL_COUNT, AT(histogram_row, counts[AFTER]) },
	{ NULL, "", CELL_BAR, AT(histogram_row, bars[AFTER]) },
	{ 0 },
};

struct culprit_row {
	struct culprit culprit;
	const char *label;
	const char *kind;
	const char *name;
	const char *change;
};

static const struct column culprit_columns[] = {
	{ NULL, "Culprit", CELL_TEXT, AT(culprit_row, label) },
	{ "holder", NULL, CELL_TEXT, AT(culprit_row, kind) },
	{ "by_name", NULL, CELL_TEXT, AT(culprit_row, name) },
	{ "before_held_ns", "Before", CELL_DURATION, AT(culprit_row, culprit.held_ns[BEFORE]) },
	{ "after_held_ns", "After", CELL_DURATION, AT(culprit_row, culprit.held_ns[AFTER]) },
	{ "change_ns_per_s", NULL, CELL_DURATION, AT(culprit_row, culprit.change_ns) },
	{ NULL, "Change in each second", CELL_TEXT, AT(culprit_row, change) },
	{ 0 },
};

static void write_pair(const struct session *session, const struct groups *groups,
		       const struct pair *pair)
{
	static const char *const verdicts[] = {
		[CHANGE_NONE] = "no clear change", [CHANGE_TOO_FEW] = "too few to tell",
		[CHANGE_BETTER] = "better",	   [CHANGE_WORSE] = "worse",
		[CHANGE_MIXED] = "mixed",	   [CHANGE_GONE] = "only before",
		[CHANGE_NEW] = "only after",
	};
	struct pair_row row = { group_cells(groups, pair->group), *pair,
				.verdict = verdicts[pair->change] };

	for (size_t side = 0; side < SIDE_COUNT; side++) {
		int64_t max_ns = pair->figures[side].max_ns;

		row.sides[side] = figure_cells(session->model, pair->figures[side]);
		row.shown_max[side] = cell_estimate(max_ns, true);
		if (pair->max_is_open[side])
			row.shown_max[side] =
				(struct cell){ CELL_TEXT,
					       .text = label_printf(session->model, "at least %s",
								    DURATION_TEXT(max_ns)) };
	}
	table_row(session->out, &row);
}

static void write_pairs(const struct session *session, const struct comparison *comparison,
			size_t limit)
{
	size_t count = comparison->pairs.count;
	bool is_unsure = false;

	for (size_t i = 0; i < MIN(count, limit); i++) {
		write_pair(session, &comparison->stats.groups, &comparison->pairs.items[i]);
		is_unsure |= comparison->pairs.items[i].change == CHANGE_TOO_FEW;
	}
	if (count > limit)
		table_note(session->out, "and %s more; --limit shows them",
			   COUNT_TEXT(count - limit));
	if (is_unsure)
		table_note(session->out, "Where there are too few to tell, %s.",
			   session->count > SIDE_COUNT ? "give more runs on each side" :
							 "record for longer");
	table_close(session->out);
}

/* Each side's bars are shares of its own count, on one scale, and narrow enough for two. */
static void write_histograms(struct output *out, const struct comparison *comparison)
{
	const struct hist *hist = &comparison->hist;
	struct bucket_range range = hist_range(hist, 0);

	table_open_part(out, histogram_columns, "histogram", "All of them together");
	for (uint32_t place = range.first; place < range.end; place++) {
		struct bucket edges = hist_bucket(hist, 0, place);
		struct histogram_row row = { cell_edge(edges.low_ns, edges.high_ns - edges.low_ns),
					     edges.high_ns };
		uint64_t wholes[SIDE_COUNT] = { 0 };

		for (uint32_t group = 0; group < hist->by_group.count; group++) {
			enum side side =
				comparison_side(comparison, hist->groups.keys.items[group].trace);

			row.counts[side] += hist_bucket(hist, group, place).count;
			wholes[side] += hist->by_group.items[group].count;
			row.bars[side] =
				share_of((int64_t)row.counts[side] * 3, (int64_t)wholes[side] * 4);
		}
		table_row(out, &row);
	}
	table_close(out);
}

static void write_culprits(const struct session *session, const struct comparison *comparison,
			   const struct trace_list *findings, size_t limit)
{
	const struct model *model = session->model;
	bool shows_idle = false;

	table_open_part(session->out, culprit_columns, "culprits", "Who held the CPU meanwhile");
	for (size_t i = 0; i < MIN(comparison->culprits.count, limit); i++) {
		const struct culprit *culprit = &comparison->culprits.items[i];
		const char *kind = actor_kind_name(culprit->kind);
		const char *name = model_name(model, culprit->name);
		struct culprit_row row = { *culprit, name ? name : kind, kind, name };

		if (name && culprit->kind != ACTOR_THREAD)
			row.label = label_printf(model, "%s %s", kind, name);
		row.change = label_printf(model, "%s%s", culprit->change_ns > 0 ? "+" : "",
					  DURATION_TEXT(culprit->change_ns));
		table_row(session->out, &row);
		shows_idle |= culprit->kind == ACTOR_IDLE;
	}
	if (shows_idle && trace_list_has_cause(findings, &throttled_cause))
		table_note(session->out,
			   "Idle may include time in which the waiting thread was throttled; see "
			   "blame --by cause.");
	table_close(session->out);
}

static void write_side(const struct session *session, const struct comparison *comparison,
		       enum side side)
{
	const struct subject *subject = session->question->subject;
	const uint32_t first = side == BEFORE ? 0 : comparison->before_count;
	const uint32_t end = side == BEFORE ? comparison->before_count : session->count;
	struct text *out = &session->out->text;
	uint64_t matched = 0;

	if (session->out->format == FORMAT_JSON) {
		text_add(out, side == BEFORE ? ", \"before_ns\": " : ", \"after_ns\": ");
		text_add_int(out, comparison->lengths_ns[side]);
		return;
	}
	for (uint32_t trace = first; trace < end; trace++)
		matched += session->members[trace].matched;
	text_add(out, side == BEFORE ? "Before: " : "After:  ");
	escape_for_terminal(out, session->members[first].name);
	if (end - first > 1)
		text_printf(out, " and %s",
			    COUNT_OF_TEXT(end - first - 1, "more run", "more runs"));
	text_printf(out, ", %s in %s\n", COUNT_OF_TEXT(matched, subject->one, subject->many),
		    DURATION_TEXT(comparison->lengths_ns[side]));
}

static void write_diff(struct session *session, const struct comparison *comparison,
		       const struct trace_list *findings)
{
	const struct question *question = session->question;
	struct output *out = session->out;
	bool is_brief = out->format == FORMAT_TEXT && question->limit == NO_LIMIT;
	struct column columns[COLUMN_LIMIT] = { 0 };

	group_columns(columns, question, comparison->stats.groups.by & ~(unsigned)BY_TRACE,
		      PLACE_IN_COLUMNS);
	columns_add(columns, pair_columns, 0);
	if (out->format == FORMAT_CSV || out->format == FORMAT_JSONL) {
		table_open(out, columns);
		write_pairs(session, comparison, question->limit);
		return;
	}
	session_open_document(session);
	write_side(session, comparison, BEFORE);
	write_side(session, comparison, AFTER);
	if (findings->count)
		changed_findings_write(session, findings);
	table_open_part(out, columns, "rows",
			PHRASE(text_printf, "The largest changes in %s", question->subject->many));
	write_pairs(session, comparison, is_brief ? PAIRS_SHOWN : question->limit);
	write_histograms(out, comparison);
	write_culprits(session, comparison, findings, is_brief ? CULPRITS_SHOWN : question->limit);
	document_close(out);
}

bool report_diff(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct selection *selection = session_select(session);
	SCOPED(trace_list) findings = { 0 };
	SCOPED(comparison) comparison;

	if (session->out->format == FORMAT_TEXT && subject_is_of_threads(question->subject))
		changed_findings_gather(&findings, selection);
	if (!comparison_run(&comparison, selection,
			    groups_across_runs(question->has_by ? question->query.by :
								  question->subject->stats_by),
			    session->before_count, err))
		return false;
	/* Rounds alone do not make a trace fit for a comparison of waits. */
	selection->finds_rounds = false;
	if (!session_check(session, err))
		return false;
	write_diff(session, &comparison, &findings);
	return true;
}
