#include "report/hist.h"

#include "output/escape.h"
#include "output/units.h"
#include "session/common_columns.h"
#include "session/requirements.h"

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
	int64_t held_ns;
	double share;
};

static const struct column held_columns[] = {
	{ "held_ns", NULL, CELL_DURATION, AT(bucket_row, held_ns) },
	{ "share", NULL, CELL_SHARE, AT(bucket_row, share) },
	{ 0 },
};

struct hist_writer {
	const struct session *session;
	const struct hist *hist;
	const struct model *model; /* of the group at hand */
	struct table table;
	struct labels labels;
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
		{ NULL, question->weigh_time ? "Of time" : "Of all", CELL_SHARE,
		  AT(bucket_row, of_all), .blank = true },
		{ NULL, "", CELL_BAR, AT(bucket_row, of_heaviest) },
		{ 0 },
	};

	group_columns(columns, question, question_groups(question, 0), PLACE_IN_HEADING);
	columns_add(columns, all, 0);
	if (!question->hist.blame)
		return;
	holder_columns(columns, offsetof(struct bucket_row, holder), NULL);
	columns_add(columns, held_columns, 0);
}

static int64_t weight_of(const struct question *question, uint64_t count, int64_t total_ns)
{
	return question->weigh_time ? total_ns : (int64_t)count;
}

static void write_share_rows(struct hist_writer *writer, struct bucket_row *row)
{
	const struct bucket *bucket = &row->bucket;
	int64_t bucket_ns = shares_total(bucket->shares, bucket->share_count);

	for (size_t i = 0; i < MAX(bucket->share_count, 1); i++) {
		const struct share *share = bucket->share_count ? &bucket->shares[i] : NULL;

		row->holder = holder_cells(writer->model, share ? &share->holder : NULL, NULL);
		row->held_ns = share ? share->held_ns : TIME_NONE;
		row->share = share_of(row->held_ns, bucket_ns);
		table_row(&writer->table, row);
	}
}

/* The largest holders, and then the rest as one, so that the shares add up. */
static void write_share_notes(struct hist_writer *writer, const struct bucket *bucket)
{
	int64_t bucket_ns = shares_total(bucket->shares, bucket->share_count);
	size_t count = bucket->share_count;
	struct text *name = &writer->labels.holder;
	struct text line = { 0 };

	for (size_t i = 0; i < MIN(count, HOLDERS_SHOWN + 1); i++) {
		bool rest = i == HOLDERS_SHOWN && count > HOLDERS_SHOWN + 1;
		int64_t held_ns = shares_total(bucket->shares + i, rest ? count - i : 1);

		name->count = line.count = 0;
		units_share(name, (double)held_ns / (double)bucket_ns);
		text_printf(&line, "%26s behind ", text_string(name));
		name->count = 0;
		if (rest)
			units_count_of(name, count - i, "other", "others");
		else
			actor_describe(name, writer->model, bucket->shares[i].holder, NAME_NONE);
		escape_for_terminal(&line, text_string(name));
		grid_note(writer->table.grid, text_string(&line));
	}
	text_clear(&line);
}

static void write_group(struct hist_writer *writer, uint32_t group)
{
	const struct question *question = writer->session->question;
	const struct hist_group *whole = &writer->hist->by_group.items[group];
	const struct groups *groups = &writer->hist->groups;
	int64_t heaviest = 0;
	uint32_t first;
	uint32_t end;

	writer->model =
		selection_model(&writer->session->selection, groups->keys.items[group].trace);
	hist_range(writer->hist, group, &first, &end);
	for (uint32_t i = first; i < end; i++) {
		struct bucket bucket = hist_bucket(writer->hist, group, i);

		heaviest = MAX(heaviest, weight_of(question, bucket.count, bucket.total_ns));
	}
	for (uint32_t i = first; i < end; i++) {
		struct bucket bucket = hist_bucket(writer->hist, group, i);
		int64_t weight = weight_of(question, bucket.count, bucket.total_ns);
		struct bucket_row row = {
			group_cells(groups, &groups->keys.items[group]),
			bucket,
			cell_edge(bucket.low_ns, bucket.high_ns - bucket.low_ns),
			cell_edge(bucket.high_ns, bucket.high_ns - bucket.low_ns),
			bucket.count ? bucket.total_ns : TIME_NONE,
			bucket.count ? share_of(weight, weight_of(question, whole->count,
								  whole->total_ns)) :
				       SHARE_NONE,
			share_of(weight, heaviest),
		};

		if (question->hist.blame && !writer->table.grid) {
			write_share_rows(writer, &row);
			continue;
		}
		table_row(&writer->table, &row);
		write_share_notes(writer, &bucket);
	}
}

static void write_group_total(struct hist_writer *writer, uint32_t group)
{
	const struct subject *subject = writer->session->question->subject;
	const struct hist_group *whole = &writer->hist->by_group.items[group];
	struct text line = { 0 };

	units_count_of(&line, whole->count, subject->one, subject->many);
	text_add(&line, ", ");
	units_duration(&line, whole->total_ns);
	text_add(&line, " in all, the longest ");
	units_duration(&line, whole->max_ns);
	grid_note(writer->table.grid, text_string(&line));
	text_clear(&line);
}

struct group_listing {
	struct hist_writer *writer;
	const uint32_t *order;
	struct group_row row;
};

static const void *group_at(void *data, size_t index)
{
	struct group_listing *listing = data;
	const struct hist *hist = listing->writer->hist;
	uint32_t group = listing->order[index];

	listing->row =
		(struct group_row){ group_cells(&hist->groups, &hist->groups.keys.items[group]),
				    hist->by_group.items[group] };
	return &listing->row;
}

static uint64_t window_of(void *data, size_t index)
{
	const struct group_listing *listing = data;

	return (uint64_t)listing->writer->hist->groups.keys.items[listing->order[index]].window;
}

static void write_hist(const struct session *session, const struct hist *hist)
{
	const struct question *question = session->question;
	struct hist_writer writer = { .session = session, .hist = hist };
	uint32_t *order = groups_in_order(&hist->groups);
	struct group_listing groups = { &writer, order };
	struct column sorted_by[COLUMN_LIMIT] = { 0 };
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct listing listing = { sorted_by, hist->groups.keys.count, group_at, window_of, NULL,
				   &groups };

	hist_columns(question, sorted_by);
	bucket_columns(question, columns);
	session_open_table(session, &writer.table, columns);
	for (size_t first = 0, end; first < listing.count; first = end) {
		size_t *sorted = listing_section(&listing, first, &end, question->sort);

		for (size_t i = 0; i < MIN(end - first, question->limit); i++) {
			write_group(&writer, order[sorted[i]]);
			if (writer.table.grid)
				write_group_total(&writer, order[sorted[i]]);
		}
		free(sorted);
	}
	table_close(&writer.table);
	labels_clear(&writer.labels);
	free(order);
}

bool report_hist(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct hist hist;
	bool ok = hist_run(&hist, session_select(session), question_groups(question, 0),
			   &question->hist, err) &&
		  session_check(session, err) &&
		  (!question->hist.blame || session_check_holders(session, err));

	if (ok)
		write_hist(session, &hist);
	hist_clear(&hist);
	return ok;
}
