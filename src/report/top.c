#include "report/reports.h"

#include "aggregate/volumes.h"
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

static void init_volume(void *top, const void *owner)
{
	const struct session *session = owner;

	top_init(top, &session->selection, question_groups(session->question, 0),
		 question_limit(session->question, DEFAULT_LIMIT));
}

static void move_volume(void *volume, struct shelf *shelf)
{
	struct top *top = volume;

	SHELF_MOVE(shelf, &top->groups.keys);
	ARRAY_EXTEND(&top->lists, top->groups.keys.count);
	foreach (list, &top->lists)
		SHELF_MOVE(shelf, list);
}

static void clear_volume(void *top)
{
	top_clear(top);
}

bool report_top(struct session *session, struct error *err)
{
	static const struct volume_type type = { sizeof(struct top), init_volume, NULL, move_volume,
						 clear_volume };
	const struct question *question = session->question;
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct top_listing rows = { { columns, row_at, question->sort, NO_LIMIT }, session };
	SCOPED(volumes) volumes;
	struct top *top;

	volumes_init(&volumes, session_select(session), &type, session);
	if (!volumes_run(&volumes, &session->selection, err) || !session_check(session, err))
		return false;
	top_columns(question, columns);
	session_open_table(session, columns);
	for (size_t volume = 0; (top = volumes_at(&volumes, volume)); volume++) {
		const uint32_t *order = groups_in_order(&top->groups);

		for (size_t i = 0; i < top->groups.keys.count; i++) {
			rows.row.group = group_cells(&top->groups, order[i]);
			rows.list = top_of_group(top, order[i]);
			table_list(session->out, &rows.listing, 0, rows.list.count);
		}
	}
	table_close(session->out);
	return volumes_check(&volumes, err);
}
