#include "report/log.h"

#include "aggregate/log.h"
#include "session/columns.h"
#include "session/requirements.h"

struct log_writer {
	struct session *session;
	struct groups windows;
	struct table table;
	struct labels labels;
	int64_t window;
	size_t rows_in_window;
};

static void add_cells(struct log_writer *writer, const struct interval *interval,
		      const struct group_key *key, struct row *row)
{
	const struct session *session = writer->session;

	row->count = 0;
	columns_group(row, writer->windows.by, &writer->windows, key, PLACE_IN_HEADING);
	columns_interval(row, session->question, session->model, interval, &writer->labels);
}

static bool write_interval(void *owner, const struct interval *interval, int64_t window)
{
	struct log_writer *writer = owner;
	struct group_key key = { .window = window };
	struct row row;

	if (key.window != writer->window)
		writer->rows_in_window = 0;
	writer->window = key.window;
	if (writer->rows_in_window++ < writer->session->question->limit) {
		add_cells(writer, interval, &key, &row);
		table_row(&writer->table, &row);
	}
	return !writer->session->out->failure;
}

static void ignore(struct view *view, const struct interval *interval, struct route route)
{
	(void)view;
	(void)interval;
	(void)route;
}

bool report_log(struct session *session, struct error *err)
{
	struct log_writer writer = { .session = session };
	struct row columns;
	bool ok;

	/* Rows cannot be taken back, so a first pass finds the gaps and whether there is an answer.
	 */
	groups_init(&writer.windows, session_select(session), BY_WINDOW);
	if (!session_view(session, &(struct view){ .add = ignore }, err))
		return false;
	session->quiet = true;
	add_cells(&writer, NULL, NULL, &columns);
	session_open_table(session, &writer.table, &columns);
	ok = log_run(&session->selection, write_interval, &writer, err);
	table_close(&writer.table);
	labels_clear(&writer.labels);
	return ok;
}
