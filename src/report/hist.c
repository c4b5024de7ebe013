#include "report/reports.h"

#include "output/escape.h"
#include "session/common_columns.h"

#include <inttypes.h>

#define HOLDERS_SHOWN 4

struct group_row {
	struct group_cells group;
	struct hist_group whole;
};

/* What --sort orders the groups by. */
static const struct column whole_columns[] = {
	{ "count", NULL, CELL_COUNT, AT(group_row, whole.count) },
	{ "total_ns", NULL, CELL_DURATION, AT(group_row, whole.total_ns) },
	{ "min_ns", NULL, CELL_DURATION, AT(group_row, whole.min_ns) },
	{ "max_ns", NULL, CELL_DURATION, AT(group_row, whole.max_ns) },
	{ 0 },
};

struct bucket_row {
	struct group_cells group;
	struct bucket bucket;
	struct cell low;
	struct cell high;
	int64_t shown_ns;
	double of_all;
	double of_heaviest;
	struct holder_cells holder;
};

/* It sorts the groups, and writes the buckets of each. */
struct hist_listing {
	struct listing listing;
	const struct session *session;
	const struct hist *hist;
	struct group_row row;
};

void hist_columns(const struct question *question, struct column *columns)
{
	group_columns(columns, question, question_groups(question, 0), PLACE_IN_HEADING);
	columns_add(columns, whole_columns, 0);
}

static void bucket_columns(const struct question *question, struct column *columns)
{
	const struct column all[] = {
		{ "low_ns", "From", CELL_EDGE, AT(bucket_row, low) },
		{ "high_ns", "To", CELL_EDGE, AT(bucket_row, high) },
		{ "count", "Count", CELL_COUNT, AT(bucket_row, bucket.count) },
		{ "total_ns", NULL, CELL_DURATION, AT(bucket_row, bucket.total_ns) },
		{ NULL, "Total", CELL_DURATION, AT(bucket_row, shown_ns), .blank = true },
		{ NULL, question->weight == WEIGH_TIME ? "Of time" : "Of count", CELL_SHARE,
		  AT(bucket_row, of_all), .blank = true },
		{ NULL, "", CELL_BAR, AT(bucket_row, of_heaviest) },
		{ 0 },
	};

	group_columns(columns, question, question_groups(question, 0), PLACE_IN_HEADING);
	columns_add(columns, all, 0);
	if (question->hist.blame)
		columns_hide(holder_columns(columns, offsetof(struct bucket_row, holder), NULL),
			     "share");
}

static int64_t weight_of(const struct question *question, uint64_t count, int64_t total_ns)
{
	return question->weight == WEIGH_TIME ? total_ns : (int64_t)count;
}

/* Scripts get a row for each holder. */
static void write_share_rows(struct output *out, const struct model *model, struct bucket_row *row)
{
	const struct bucket *bucket = &row->bucket;
	int64_t bucket_ns = shares_total(bucket->shares, bucket->share_count);

	for (size_t i = 0; i < bucket->share_count; i++) {
		row->holder = holder_cells(model, bucket->shares[i].holder);
		row->holder.held_ns = bucket->shares[i].held_ns;
		row->holder.share = share_of(bucket->shares[i].held_ns, bucket_ns);
		table_row(out, row);
	}
}

/* People get the largest holders, and then the rest as one, so that the shares add up. */
static void write_share_notes(struct output *out, const struct model *model,
			      const struct bucket *bucket)
{
	int64_t bucket_ns = shares_total(bucket->shares, bucket->share_count);
	size_t count = bucket->share_count;

	for (size_t i = 0; i < MIN(count, HOLDERS_SHOWN + 1); i++) {
		bool rest = i == HOLDERS_SHOWN && count > HOLDERS_SHOWN + 1;
		int64_t held_ns = shares_total(bucket->shares + i, rest ? count - i : 1);

		table_note(out, "%26s behind %s", PHRASE(units_share, share_of(held_ns, bucket_ns)),
			   rest ? COUNT_OF_TEXT(count - i, "other", "others") :
				  actor_label(model, bucket->shares[i].holder, NAME_NONE));
	}
}

static const void *group_at(struct listing *listing, size_t index)
{
	struct hist_listing *groups = (struct hist_listing *)listing;
	uint32_t group = groups->hist->groups.order[index];

	groups->row = (struct group_row){ group_cells(&groups->hist->groups, group),
					  groups->hist->by_group.items[group] };
	return &groups->row;
}

static void write_group(struct listing *listing, size_t index)
{
	const struct hist_listing *groups = (const struct hist_listing *)listing;
	const struct hist *hist = groups->hist;
	const uint32_t group = groups->hist->groups.order[index];
	const struct hist_group *whole = &hist->by_group.items[group];
	const struct question *question = groups->session->question;
	const struct model *model =
		selection_model(hist->groups.selection, hist->groups.keys.items[group].trace);
	const int64_t whole_weight = weight_of(question, whole->count, whole->total_ns);
	struct output *out = groups->session->out;
	int64_t heaviest = 0;
	struct bucket_range range = hist_range(hist, group);

	for (uint32_t i = range.first; i < range.end; i++) {
		struct bucket bucket = hist_bucket(hist, group, i);

		heaviest = MAX(heaviest, weight_of(question, bucket.count, bucket.total_ns));
	}
	for (uint32_t i = range.first; i < range.end; i++) {
		struct bucket bucket = hist_bucket(hist, group, i);
		int64_t weight = weight_of(question, bucket.count, bucket.total_ns);
		bool is_overflow = bucket.high_ns == TIME_NONE;
		int64_t width_ns = is_overflow ? bucket.low_ns : bucket.high_ns - bucket.low_ns;
		struct bucket_row row = {
			group_cells(&hist->groups, group),
			bucket,
			cell_edge(bucket.low_ns, width_ns),
			is_overflow ? (struct cell){ CELL_EDGE, true } :
				      cell_edge(bucket.high_ns, width_ns),
			bucket.count ? bucket.total_ns : TIME_NONE,
			bucket.count ? share_of(weight, whole_weight) : SHARE_NONE,
			share_of(weight, heaviest),
			NO_HOLDER,
		};

		if (bucket.share_count && out->format != FORMAT_TEXT) {
			write_share_rows(out, model, &row);
		} else {
			table_row(out, &row);
			write_share_notes(out, model, &bucket);
		}
	}
	table_note(out, "%s, %s in all, the longest %s",
		   COUNT_OF_TEXT(whole->count, question->subject->one, question->subject->many),
		   DURATION_TEXT(whole->total_ns), DURATION_TEXT(whole->max_ns));
}

static void add_globs(struct text *out, const struct globs *globs, const char *lead)
{
	const char *whole = NULL;

	foreach (glob, globs) {
		/* A list with commas stands whole before its items. */
		if (whole && strstr(whole, *glob))
			continue;
		escape_printf(out, "%s%s", whole ? ", " : lead, *glob);
		whole = *glob;
	}
}

static void add_ids(struct text *out, const struct ranges *ids, const char *lead)
{
	foreach (range, ids) {
		text_printf(out, "%s%" PRId64, range == ids->items ? lead : ",", range->low);
		if (range->high > range->low)
			text_printf(out, "-%" PRId64, range->high);
	}
}

/* Groups have headings of their own, but what a filter chose would go unnamed. */
static void write_heading(const struct session *session)
{
	const struct query *query = &session->question->query;
	SCOPED(text) heading = { 0 };

	text_printf(&heading, "Lengths of %s", session->question->subject->many);
	add_globs(&heading, &query->names, " of ");
	add_globs(&heading, &query->comms, query->names.count ? " in " : " of ");
	add_ids(&heading, &query->tids, ", thread ");
	add_ids(&heading, &query->pids, ", process ");
	add_ids(&heading, &query->cpus, ", CPU ");
	output_heading(session->out, text_string(&heading));
}

static void note_left_out(struct session *session)
{
	const struct question *question = session->question;
	uint64_t count = session->selection.matched_but_for_length;
	bool has_max = question->query.max_ns != TIME_NONE;

	if (count)
		notes_add(&session->notes, "%s left out %s%s",
			  !has_max			      ? "--min" :
			  question->query.min_ns == TIME_NONE ? "--max" :
								"--min and --max",
			  COUNT_OF_TEXT(count, question->subject->one, question->subject->many),
			  has_max && !question->hist.overflow_ns ?
				  "; --overflow keeps the longest in a last bucket" :
				  "");
}

static void init_volume(void *hist, const void *owner)
{
	const struct session *session = owner;

	hist_init(hist, &session->selection, question_groups(session->question, 0),
		  &session->question->hist);
}

static void finish_volume(void *hist)
{
	hist_finish(hist);
}

static void move_volume(void *hist, struct shelf *shelf)
{
	hist_move(hist, shelf);
}

static void clear_volume(void *hist)
{
	hist_clear(hist);
}

static void write_volumes(const struct session *session, struct volumes *volumes)
{
	const struct question *question = session->question;
	struct column sorted_by[COLUMN_LIMIT] = { 0 };
	struct hist_listing groups = {
		{ sorted_by, group_at, question->sort, question->limit, write_group }, session
	};
	struct hist_group overall = { 0 };
	struct hist *hist;

	hist_columns(question, sorted_by);
	for (size_t i = 0; question->hist.uniform && (hist = volumes_at(volumes, i)); i++)
		hist_take_in_extremes(&overall, hist);
	for (size_t i = 0; (groups.hist = hist = volumes_at(volumes, i)); i++) {
		hist->overall = overall;
		groups_in_order(&hist->groups);
		for (size_t first = 0, end; first < hist->groups.keys.count; first = end) {
			end = groups_end_of_window(&hist->groups, first);
			table_list(session->out, &groups.listing, first, end);
		}
	}
}

bool report_hist(struct session *session, struct error *err)
{
	static const struct volume_type type = { sizeof(struct hist), init_volume, finish_volume,
						 move_volume, clear_volume };
	const struct question *question = session->question;
	struct selection *selection = session_select(session);
	struct column columns[COLUMN_LIMIT] = { 0 };
	SCOPED(volumes) volumes;

	volumes_init(&volumes, selection, &type, session);
	/* A linear scale keeps each group's extremes from one pass to the next. */
	volumes.stays_whole |= !question->hist.ratio;
	if (!hist_measure(volumes_at(&volumes, 0), selection, err) ||
	    !volumes_run(&volumes, selection, err) || !session_check(session, err))
		return false;
	bucket_columns(question, columns);
	if (session->out->format == FORMAT_TEXT && selection->matched)
		write_heading(session);
	note_left_out(session);
	session_open_table(session, columns);
	write_volumes(session, &volumes);
	table_close(session->out);
	return volumes_check(&volumes, err);
}
