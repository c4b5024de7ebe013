#include "report/diff.h"

#include "aggregate/comparison.h"
#include "output/escape.h"
#include "output/units.h"
#include "session/columns.h"
#include "session/overview.h"
#include "session/requirements.h"

#define PAIRS_SHOWN 10
#define CULPRITS_SHOWN 6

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

static void add_change(struct row *row, struct text *words, const char *key, const char *title,
		       int64_t change_ns)
{
	words->count = 0;
	text_add(words, change_ns > 0 ? "+" : "");
	if (change_ns != TIME_NONE)
		units_duration(words, change_ns);
	row_duration(row, key, NULL, change_ns);
	row_text(row, NULL, title, change_ns == TIME_NONE ? NULL : text_string(words));
}

static void add_maximum(struct row *row, struct text *words, const struct pair *pair, size_t side)
{
	int64_t max_ns = pair->figures[side].max_ns;
	struct cell *shown;

	row_duration(row, side ? "after_max_ns" : "before_max_ns", NULL, max_ns);
	shown = row_duration(row, NULL, side ? "after" : "Max", max_ns);
	if (!pair->max_is_open[side])
		return;
	words->count = 0;
	text_add(words, "at least ");
	units_duration(words, max_ns);
	shown->type = CELL_TEXT;
	shown->text = text_string(words);
}

static void add_pair(struct row *row, struct diff_writer *writer, const struct pair *pair)
{
	static const char *const verdicts[] = { "no clear change", "too few to tell", "better",
						"worse",	   "mixed",	      "only before",
						"only after" };
	static const char *const keys[][SIDE_COUNT] = { { "before_p50_ns", "after_p50_ns" },
							{ "before_p99_ns", "after_p99_ns" },
							{ "before_p999_ns", "after_p999_ns" } };
	static const char *const titles[] = { "p50", "p99", NULL };
	const struct groups *groups = &writer->comparison->stats.groups;
	uint32_t group = MIN(pair->groups[BEFORE], pair->groups[AFTER]);
	const struct figures *figures = pair->figures;

	row->count = 0;
	columns_group(row, groups->by & ~(unsigned)BY_TRACE, groups,
		      group == GROUP_NONE ? NULL : &groups->keys.items[group], PLACE_IN_COLUMNS);
	row_count(row, "before_count", "Count", figures[BEFORE].count);
	row_count(row, "after_count", "after", figures[AFTER].count);
	for (size_t p = 0; p < PERCENTILE_COUNT; p++)
		for (size_t side = 0; side < SIDE_COUNT; side++)
			row_duration(row, keys[p][side], side && titles[p] ? "after" : titles[p],
				     figures[side].percentiles_ns[p])
				->approximate = !figures[side].exact;
	for (size_t side = 0; side < SIDE_COUNT; side++)
		add_maximum(row, &writer->words[side], pair, side);
	row_duration(row, "change_ns", NULL, pair->change_ns);
	row_text(row, "verdict", "Verdict", verdicts[pair->change]);
	row_flag(row, "before_max_at_least", pair->max_is_open[BEFORE]);
	row_flag(row, "after_max_at_least", pair->max_is_open[AFTER]);
}

static void write_pairs(struct diff_writer *writer, size_t limit)
{
	const struct comparison *comparison = writer->comparison;
	struct row row;

	for (size_t i = 0; i < MIN(comparison->pairs.count, limit); i++) {
		add_pair(&row, writer, &comparison->pairs.items[i]);
		table_row(&writer->table, &row);
	}
	if (writer->table.grid && comparison->pairs.count > limit) {
		writer->words[0].count = 0;
		text_add(&writer->words[0], "and ");
		units_count(&writer->words[0], comparison->pairs.count - limit);
		text_add(&writer->words[0], " more; --limit shows them");
		grid_note(writer->table.grid, text_string(&writer->words[0]));
	}
	table_close(&writer->table);
}

static void open_part(struct diff_writer *writer, const char *key, const char *heading,
		      bool has_rows)
{
	if (writer->session->out->format == FORMAT_TEXT && has_rows)
		overview_write_section(writer->session->out, heading);
	table_open_nested(&writer->table, writer->session->out, key);
}

/* Each side's bars are shares of its own count, on one scale, and narrow enough for two. */
static void write_histograms(struct diff_writer *writer)
{
	static const char *const keys[SIDE_COUNT] = { "before_count", "after_count" };
	static const char *const titles[SIDE_COUNT] = { "Before", "After" };
	const struct hist *hist = &writer->comparison->hist;
	uint32_t first = 0;
	uint32_t end = 0;

	if (hist->by_group.count)
		hist_range(hist, 0, &first, &end);
	open_part(writer, "histogram", "All of them together", end);
	for (uint32_t place = first; place < end; place++) {
		struct bucket edges = hist_bucket(hist, 0, place);
		struct row row = { 0 };

		row_add(&row, "low_ns", "From", CELL_EDGE, false, edges.low_ns)->apart_ns =
			edges.high_ns - edges.low_ns;
		row_duration(&row, "high_ns", NULL, edges.high_ns);
		for (uint32_t side = 0; side < SIDE_COUNT; side++) {
			uint32_t group = hist->groups.keys.items->trace == side ? 0 : 1;
			bool is_there = group < hist->by_group.count;
			uint64_t count = is_there ? hist_bucket(hist, group, place).count : 0;

			row_count(&row, keys[side], titles[side], count);
			row_bar(&row, (int64_t)count * 3,
				is_there ? (int64_t)hist->by_group.items[group].count * 4 : 0);
		}
		table_row(&writer->table, &row);
	}
	table_close(&writer->table);
}

static void write_culprits(struct diff_writer *writer, size_t limit)
{
	const struct comparison *comparison = writer->comparison;
	const struct names *names = model_info(writer->session->model)->names;

	open_part(writer, "culprits", "Who held the CPU meanwhile",
		  comparison->culprits.count && limit);
	for (size_t i = 0; i < MIN(comparison->culprits.count, limit); i++) {
		const struct culprit *culprit = &comparison->culprits.items[i];
		const char *name = names_text(names, culprit->name);
		bool needs_kind = culprit->kind != ACTOR_THREAD || !name;
		struct row row = { 0 };

		writer->words[1].count = 0;
		text_printf(&writer->words[1], "%s%s%s",
			    needs_kind ? actor_kind_name(culprit->kind) : "",
			    needs_kind && name ? " " : "", name ? name : "");
		row_text(&row, NULL, "Culprit", text_string(&writer->words[1]));
		row_text(&row, "holder", NULL, actor_kind_name(culprit->kind));
		row_text(&row, "by_name", NULL, name);
		row_duration(&row, "before_held_ns", "Before", culprit->held_ns[BEFORE]);
		row_duration(&row, "after_held_ns", "After", culprit->held_ns[AFTER]);
		add_change(&row, &writer->words[0], "change_ns_per_s", "Change in each second",
			   culprit->change_ns);
		table_row(&writer->table, &row);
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
	struct row row = { 0 };

	if (out->format == FORMAT_CSV || out->format == FORMAT_JSONL) {
		add_pair(&row, writer, &(struct pair){ { GROUP_NONE, GROUP_NONE } });
		session_open_table(session, &writer->table, &row);
		write_pairs(writer, question->limit);
		return;
	}
	if (out->format == FORMAT_JSON) {
		session_add_facts(session, &row);
		row_duration(&row, "before_ns", NULL, session->members[BEFORE].length_ns);
		row_duration(&row, "after_ns", NULL, session->members[AFTER].length_ns);
		text_add_char(&out->text, '{');
		row_write_members(&out->text, &row);
	} else {
		write_sides(session);
	}
	open_part(writer, "rows", "The largest changes", writer->comparison->pairs.count);
	write_pairs(writer, is_brief ? PAIRS_SHOWN : question->limit);
	write_histograms(writer);
	write_culprits(writer, is_brief ? CULPRITS_SHOWN : question->limit);
	text_add(&out->text, out->format == FORMAT_JSON ? "}\n" : "");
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
