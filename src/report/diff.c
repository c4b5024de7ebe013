#include "report/diff.h"

#include "aggregate/comparison.h"
#include "output/escape.h"
#include "output/units.h"
#include "session/common_columns.h"
#include "session/overview.h"
#include "session/requirements.h"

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
	{ "before_count", "Count", CELL_COUNT, AT(pair_row, sides[BEFORE].of.count) },
	{ "after_count", "after", CELL_COUNT, AT(pair_row, sides[AFTER].of.count) },
	{ "before_p50_ns", "p50", CELL_DURATION, AT(pair_row, sides[BEFORE].percentiles[0]) },
	{ "after_p50_ns", "after", CELL_DURATION, AT(pair_row, sides[AFTER].percentiles[0]) },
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

struct diff_writer {
	const struct session *session;
	const struct comparison *comparison;
	struct table table;
	struct text words[2];
};

/* Tids differ between runs, so a thread goes by its name. */
static unsigned grouping(const struct question *question)
{
	unsigned by = question->has_by ? question->query.by : question->subject->stats_by;

	return (by & BY_THREAD) ? (by & ~(unsigned)BY_THREAD) | BY_COMM : by;
}

static void write_pair(struct diff_writer *writer, const struct pair *pair)
{
	static const char *const verdicts[] = { "no clear change", "too few to tell", "better",
						"worse",	   "mixed",	      "only before",
						"only after" };
	const struct groups *groups = &writer->comparison->stats.groups;
	uint32_t group = MIN(pair->groups[BEFORE], pair->groups[AFTER]);
	struct pair_row row = { group_cells(groups, &groups->keys.items[group]), *pair,
				.verdict = verdicts[pair->change] };

	for (size_t side = 0; side < SIDE_COUNT; side++) {
		struct text *words = &writer->words[side];

		row.sides[side] = figure_cells(pair->figures[side]);
		row.shown_max[side] = cell_estimate(pair->figures[side].max_ns, true);
		if (!pair->max_is_open[side])
			continue;
		words->count = 0;
		text_add(words, "at least ");
		units_duration(words, pair->figures[side].max_ns);
		row.shown_max[side] = (struct cell){ CELL_TEXT, .text = text_string(words) };
	}
	table_row(&writer->table, &row);
}

static void write_pairs(struct diff_writer *writer, size_t limit)
{
	const struct comparison *comparison = writer->comparison;

	for (size_t i = 0; i < MIN(comparison->pairs.count, limit); i++)
		write_pair(writer, &comparison->pairs.items[i]);
	if (writer->table.grid && comparison->pairs.count > limit) {
		writer->words[0].count = 0;
		text_add(&writer->words[0], "and ");
		units_count(&writer->words[0], comparison->pairs.count - limit);
		text_add(&writer->words[0], " more; --limit shows them");
		grid_note(writer->table.grid, text_string(&writer->words[0]));
	}
	table_close(&writer->table);
}

/* Each side's bars are shares of its own count, on one scale, and narrow enough for two. */
static void write_histograms(struct diff_writer *writer)
{
	const struct hist *hist = &writer->comparison->hist;
	uint32_t first = 0;
	uint32_t end = 0;

	if (hist->by_group.count)
		hist_range(hist, 0, &first, &end);
	table_open_part(&writer->table, writer->session->out, histogram_columns, "histogram",
			"All of them together");
	for (uint32_t place = first; place < end; place++) {
		struct bucket edges = hist_bucket(hist, 0, place);
		struct histogram_row row = { cell_edge(edges.low_ns, edges.high_ns - edges.low_ns),
					     edges.high_ns };

		for (uint32_t side = 0; side < SIDE_COUNT; side++) {
			uint32_t group = hist->groups.keys.items->trace == side ? 0 : 1;
			bool is_there = group < hist->by_group.count;
			uint64_t count = is_there ? hist_bucket(hist, group, place).count : 0;

			row.counts[side] = count;
			row.bars[side] = share_of(
				(int64_t)count * 3,
				is_there ? (int64_t)hist->by_group.items[group].count * 4 : 0);
		}
		table_row(&writer->table, &row);
	}
	table_close(&writer->table);
}

static void write_culprits(struct diff_writer *writer, size_t limit)
{
	const struct comparison *comparison = writer->comparison;
	struct text *change = &writer->words[0];
	const struct names *names = model_info(writer->session->model)->names;

	table_open_part(&writer->table, writer->session->out, culprit_columns, "culprits",
			"Who held the CPU meanwhile");
	for (size_t i = 0; i < MIN(comparison->culprits.count, limit); i++) {
		const struct culprit *culprit = &comparison->culprits.items[i];
		const char *name = names_text(names, culprit->name);
		bool needs_kind = culprit->kind != ACTOR_THREAD || !name;

		writer->words[1].count = 0;
		text_printf(&writer->words[1], "%s%s%s",
			    needs_kind ? actor_kind_name(culprit->kind) : "",
			    needs_kind && name ? " " : "", name ? name : "");
		change->count = 0;
		text_add(change, culprit->change_ns > 0 ? "+" : "");
		if (culprit->change_ns != TIME_NONE)
			units_duration(change, culprit->change_ns);
		table_row(&writer->table,
			  &(struct culprit_row){ *culprit, text_string(&writer->words[1]),
						 actor_kind_name(culprit->kind), name,
						 change->count ? text_string(change) : NULL });
	}
	table_close(&writer->table);
}

static void write_sides(const struct session *session)
{
	struct text *out = &session->out->text;

	for (size_t side = 0; side < SIDE_COUNT; side++) {
		const struct member *member = &session->members[side];

		text_add(out, side == BEFORE ? "Before: " : "After:  ");
		escape_for_terminal(out, member->name);
		text_add(out, ", ");
		units_count_of(out, member->matched, session->question->subject->one,
			       session->question->subject->many);
		text_add(out, " in ");
		units_duration(out, MAX(member->length_ns, 0));
		text_add_char(out, '\n');
	}
}

static void write_diff(struct diff_writer *writer)
{
	const struct session *session = writer->session;
	const struct question *question = session->question;
	struct output *out = session->out;
	bool is_brief = out->format == FORMAT_TEXT && !question->has_limit;
	struct column columns[COLUMN_LIMIT] = { 0 };

	group_columns(columns, question, writer->comparison->stats.groups.by & ~(unsigned)BY_TRACE,
		      PLACE_IN_COLUMNS);
	columns_add(columns, pair_columns, 0);
	if (out->format == FORMAT_CSV || out->format == FORMAT_JSONL) {
		session_open_table(session, &writer->table, columns);
		write_pairs(writer, question->limit);
		return;
	}
	session_open_document(session, true);
	if (out->format == FORMAT_TEXT)
		write_sides(session);
	table_open_part(&writer->table, out, columns, "rows", "The largest changes");
	/* With --limit 0, the heading stands over the count of what is left out. */
	if (out->format == FORMAT_TEXT && writer->comparison->pairs.count && !question->limit)
		output_section(out, writer->table.heading);
	write_pairs(writer, is_brief ? PAIRS_SHOWN : question->limit);
	write_histograms(writer);
	write_culprits(writer, is_brief ? CULPRITS_SHOWN : question->limit);
	document_close(out);
}

bool report_diff(struct session *session, struct error *err)
{
	struct comparison comparison;
	struct diff_writer writer = { session, &comparison };
	bool ok = comparison_run(&comparison, session_select(session), grouping(session->question),
				 err) &&
		  session_check(session, err);

	if (ok)
		write_diff(&writer);
	comparison_clear(&comparison);
	text_clear(&writer.words[0]);
	text_clear(&writer.words[1]);
	return ok;
}
