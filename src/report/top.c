#include "report/reports.h"

#include "session/common_columns.h"

#define DEFAULT_LIMIT 10

struct top_row {
	struct group_cells group;
	struct top_cells top;
};

struct top_listing {
	struct listing listing;
	const struct session *session;
	struct top_list list; /* of the group at hand */
	struct top_row row;
};

void top_columns(const struct question *question, struct column *columns)
{
	unsigned by = question_groups(question, 0);

	group_columns(columns, question, by, PLACE_IN_HEADING_ONLY);
	if (question->paths.count > 1 || (by & BY_TRACE))
		column_add(columns, (struct column){ "trace", by & BY_TRACE ? NULL : "Trace",
						     CELL_TEXT, AT(top_row, top.interval.trace) });
	interval_columns(columns, offsetof(struct top_row, top.interval), question->subject);
	if (!subject_is_of_threads(question->subject))
		return;
	holder_columns(columns, offsetof(struct top_row, top.holder), "Mostly behind");
	columns_find(columns, "share")->key = NULL;
}

static const void *row_at(struct listing *listing, size_t index)
{
	struct top_listing *top = (struct top_listing *)listing;

	top->row.top = top_cells(top->session, &top->list.items[index]);
	return &top->row;
}

bool report_top(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct top_listing rows = { { columns, row_at, question->sort, NO_LIMIT }, session };
	SCOPED(top) top;

	top_init(&top, session_select(session), question_groups(question, 0),
		 question_limit(question, DEFAULT_LIMIT));
	if (!session_analyse(session, &top.analysis, err))
		return false;
	top_columns(question, columns);
	session_open_table(session, columns);
	const uint32_t *order = groups_in_order(&top.groups);
	for (size_t i = 0; i < top.groups.keys.count; i++) {
		rows.row.group = group_cells(&top.groups, order[i]);
		rows.list = top_of_group(&top, order[i]);
		table_list(session->out, &rows.listing, 0, rows.list.count);
	}
	table_close(session->out);
	return true;
}
