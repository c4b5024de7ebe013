#include "report/reports.h"

#include "aggregate/log.h"
#include "session/common_columns.h"

struct log_row {
	struct window_cells window;
	struct interval_cells interval;
};

struct log_writer {
	struct session *session;
	int64_t window;
	size_t rows_in_window;
	struct waker_labels labels;
};

static bool write_interval(void *owner, const struct interval *interval, int64_t window)
{
	struct log_writer *writer = owner;
	const struct session *session = writer->session;

	if (window != writer->window)
		writer->rows_in_window = 0;
	writer->window = window;
	if (writer->rows_in_window++ < session->question->limit)
		table_row(session->out,
			  &(struct log_row){
				  window_cells(&session->selection, window),
				  interval_cells_of_many(session, interval, &writer->labels) });
	return !session->out->failure;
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
	struct log_writer writer = { .session = session };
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
	bool ok = log_run(&session->selection, write_interval, &writer, err);
	table_close(session->out);
	return ok;
}
