#include "report/reports.h"

#include "aggregate/log.h"
#include "base/workers.h"
#include "session/common_columns.h"

struct log_row {
	struct window_cells window;
	struct interval_cells interval;
};

struct slot_rows {
	ARRAY(struct log_row);
	char apart[CACHE_LINE_SIZE];
};

/* A row's cells are taken from the model in the turn, and put into words after it. */
struct log_writer {
	struct log_taker taker;
	struct session *session;
	int64_t window;
	size_t rows_in_window;
	struct waker_labels labels;
	struct slot_rows slots[SLOT_LIMIT];
	_Atomic bool has_failed;
};

static bool take_interval(struct log_taker *taker, const struct interval *interval, int64_t window)
{
	struct log_writer *writer = (struct log_writer *)taker;
	const struct session *session = writer->session;
	struct slot_rows *rows = &writer->slots[taker->slot];

	if (window != writer->window)
		writer->rows_in_window = 0;
	writer->window = window;
	if (writer->rows_in_window++ < session->question->limit)
		ARRAY_PUSH(rows, (struct log_row){ window_cells(&session->selection, window),
						   interval_cells_of_many(session, interval,
									  &writer->labels) });
	return !writer->has_failed;
}

static void write_rows(struct log_taker *taker, size_t slot)
{
	struct log_writer *writer = (struct log_writer *)taker;
	struct output *out = writer->session->out;

	foreach (row, &writer->slots[slot])
		table_row(out, row);
	writer->slots[slot].count = 0;
	if (out->failure)
		writer->has_failed = true;
}

static void ignore(struct analysis *analysis, const struct interval *interval, struct route route)
{
	(void)analysis;
	(void)interval;
	(void)route;
}

static void ignore_batch(struct analysis *analysis, const struct interval_batch *batch)
{
	(void)analysis;
	(void)batch;
}

bool report_log(struct session *session, struct error *err)
{
	struct log_writer writer = { { take_interval, write_rows }, session };
	struct column columns[COLUMN_LIMIT] = { 0 };

	/* Rows cannot be taken back, so a first pass finds the gaps and any error. */
	session_select(session);
	if (!session_analyse(session,
			     &(struct analysis){ .add = ignore, .add_batch = ignore_batch }, err))
		return false;
	session->quiet = true;
	if (query_has_windows(&session->query))
		window_columns(columns, offsetof(struct log_row, window), &session->query);
	interval_columns(columns, offsetof(struct log_row, interval), session->question->subject);
	session_open_table(session, columns);
	bool ok = log_run(&session->selection, &writer.taker, err);
	for (size_t slot = 0; slot < SLOT_LIMIT; slot++)
		free(writer.slots[slot].items);
	table_close(session->out);
	return ok;
}
