#include "report/hist.h"

#include "output/escape.h"
#include "output/units.h"
#include "session/columns.h"
#include "session/requirements.h"

#define HOLDERS_SHOWN 4

struct hist_writer {
	const struct session *session;
	const struct hist *hist;
	const struct model *model; /* of the group at hand */
	struct table table;
	struct labels labels;
};

/* What --sort orders the groups by. */
static void add_group_cells(struct row *row, const struct question *question,
			    const struct hist *hist, uint32_t group)
{
	struct hist_group figures = hist ? hist->by_group.items[group] : (struct hist_group){ 0 };

	columns_group(row, question_groups(question, 0), hist ? &hist->groups : NULL,
		      hist ? &hist->groups.keys.items[group] : NULL, PLACE_IN_HEADING);
	row_count(row, "count", NULL, figures.count);
	row_duration(row, "total_ns", NULL, figures.total_ns);
	row_duration(row, "min_ns", NULL, figures.min_ns);
	row_duration(row, "max_ns", NULL, figures.max_ns);
}

void hist_columns(const struct question *question, struct row *row)
{
	add_group_cells(row, question, NULL, 0);
}

static int64_t weight_of(const struct question *question, uint64_t count, int64_t total_ns)
{
	return question->weigh_time ? total_ns : (int64_t)count;
}

static void add_bucket_cells(struct row *row, const struct hist_writer *writer,
			     const struct group_key *key, const struct bucket *bucket)
{
	int64_t width_ns = bucket->high_ns - bucket->low_ns;

	row->count = 0;
	columns_group(row, writer->hist->groups.by, &writer->hist->groups, key, PLACE_IN_HEADING);
	row_add(row, "low_ns", "From", CELL_EDGE, false, bucket->low_ns)->apart_ns = width_ns;
	row_add(row, "high_ns", "To", CELL_EDGE, false, bucket->high_ns)->apart_ns = width_ns;
	row_count(row, "count", "Count", bucket->count);
	row_duration(row, "total_ns", "Total", bucket->total_ns)->blank = !bucket->count;
}

static void add_share_cells(struct row *row, struct hist_writer *writer, const struct share *share,
			    int64_t bucket_ns)
{
	columns_holder(row, writer->model, share ? &share->holder : NULL, NULL, NULL);
	row_duration(row, "held_ns", NULL, share ? share->held_ns : TIME_NONE);
	row_share(row, "share", NULL, share ? share->held_ns : 0, bucket_ns);
}

static void write_share_rows(struct hist_writer *writer, struct row *row,
			     const struct bucket *bucket)
{
	int64_t bucket_ns = shares_total(bucket->shares, bucket->share_count);
	size_t bucket_cells = row->count;

	for (size_t i = 0; i < MAX(bucket->share_count, 1); i++) {
		row->count = bucket_cells;
		add_share_cells(row, writer, bucket->share_count ? &bucket->shares[i] : NULL,
				bucket_ns);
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
	int64_t heaviest = 0;
	uint32_t first;
	uint32_t end;

	writer->model = selection_model(&writer->session->selection,
					writer->hist->groups.keys.items[group].trace);
	hist_range(writer->hist, group, &first, &end);
	for (uint32_t i = first; i < end; i++) {
		struct bucket bucket = hist_bucket(writer->hist, group, i);

		heaviest = MAX(heaviest, weight_of(question, bucket.count, bucket.total_ns));
	}
	for (uint32_t i = first; i < end; i++) {
		struct bucket bucket = hist_bucket(writer->hist, group, i);
		int64_t weight = weight_of(question, bucket.count, bucket.total_ns);
		struct row row;

		add_bucket_cells(&row, writer, &writer->hist->groups.keys.items[group], &bucket);
		if (question->hist.blame && !writer->table.grid) {
			write_share_rows(writer, &row, &bucket);
			continue;
		}
		row_share(&row, NULL, question->weigh_time ? "Of time" : "Of all", weight,
			  weight_of(question, whole->count, whole->total_ns))
			->blank = !bucket.count;
		row_bar(&row, weight, heaviest);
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
};

static void fill_group(void *data, size_t index, struct row *row)
{
	const struct group_listing *listing = data;

	add_group_cells(row, listing->writer->session->question, listing->writer->hist,
			listing->order[index]);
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
	struct listing listing = { hist->groups.keys.count, fill_group, window_of, NULL, &groups };
	struct row columns;

	add_bucket_cells(&columns, &writer, NULL, &(struct bucket){ 0 });
	if (question->hist.blame)
		add_share_cells(&columns, &writer, NULL, 0);
	session_open_table(session, &writer.table, &columns);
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
