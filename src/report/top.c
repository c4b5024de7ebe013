#include "report/top.h"

#include "session/common_columns.h"
#include "session/requirements.h"

#define DEFAULT_LIMIT 10

struct top_item {
	uint32_t group;
	const struct top_entry *entry;
};

struct top_row {
	struct group_cells group;
	const char *trace;
	struct interval_cells interval;
	struct holder_cells holder;
	int64_t held_ns;
	double share;
};

static const struct column held_columns[] = {
	{ "held_ns", NULL, CELL_DURATION, AT(top_row, held_ns) },
	{ NULL, "Share", CELL_SHARE, AT(top_row, share) },
	{ 0 },
};

struct top_listing {
	const struct session *session;
	const struct top *top;
	ARRAY(struct top_item) rows;
	struct top_row row;
	struct labels labels;
};

void top_columns(const struct question *question, struct column *columns)
{
	unsigned by = question_groups(question, 0);
	const struct column trace[] = {
		{ "trace", by & BY_TRACE ? NULL : "Trace", CELL_TEXT, AT(top_row, trace) },
		{ 0 },
	};

	group_columns(columns, question, by, PLACE_IN_HEADING_ONLY);
	if (question->paths.count > 1 || (by & BY_TRACE))
		columns_add(columns, trace, 0);
	interval_columns(columns, offsetof(struct top_row, interval), question->subject);
	if (!subject_is_of_threads(question->subject))
		return;
	holder_columns(columns, offsetof(struct top_row, holder), "Mostly behind");
	columns_add(columns, held_columns, 0);
}

static const void *row_at(void *data, size_t index)
{
	struct top_listing *listing = data;
	const struct groups *groups = &listing->top->groups;
	const struct top_entry *entry = listing->rows.items[index].entry;
	const struct member *member = &listing->session->members[entry->trace];

	listing->row = (struct top_row){
		group_cells(groups, &groups->keys.items[listing->rows.items[index].group]),
		member->name,
		interval_cells(listing->session, entry->trace, &entry->interval, &listing->labels),
		holder_cells(member->model, entry->held_ns ? &entry->holder : NULL,
			     &listing->labels.holder),
		entry->held_ns ? entry->held_ns : TIME_NONE,
		entry->held_ns ? share_of(entry->held_ns, interval_length(&entry->interval)) :
				 SHARE_NONE,
	};
	return &listing->row;
}

static uint64_t group_of(void *data, size_t index)
{
	return ((const struct top_listing *)data)->rows.items[index].group;
}

static void write_top(const struct session *session, struct top *top)
{
	struct top_listing listing = { .session = session, .top = top };
	struct column columns[COLUMN_LIMIT] = { 0 };
	uint32_t *order = groups_in_order(&top->groups);

	for (size_t i = 0; i < top->groups.keys.count; i++) {
		struct top_list *list = &top->lists.items[order[i]];

		top_list_sort(list);
		for (size_t rank = 0; rank < list->count; rank++)
			ARRAY_PUSH(&listing.rows,
				   (struct top_item){ order[i], &list->items[rank] });
	}
	top_columns(session->question, columns);
	session_list(
		session,
		&(struct listing){ columns, listing.rows.count, row_at, group_of, NULL, &listing },
		session->question->sort, NO_LIMIT);
	labels_clear(&listing.labels);
	free(listing.rows.items);
	free(order);
}

bool report_top(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct top top;
	bool ok;

	top_init(&top, session_select(session), question_groups(question, 0),
		 question_limit(question, DEFAULT_LIMIT));
	ok = session_analyse(session, &top.analysis, err);
	if (ok)
		write_top(session, &top);
	top_clear(&top);
	return ok;
}
