#include "report/top.h"

#include "session/columns.h"
#include "session/requirements.h"

#define DEFAULT_LIMIT 10

struct top_row {
	uint32_t group;
	const struct top_entry *entry;
};

struct top_listing {
	const struct session *session;
	const struct top *top;
	ARRAY(struct top_row) rows;
	struct labels labels;
};

static void add_cells(struct row *row, const struct question *question, struct top_listing *listing,
		      const struct top_row *item)
{
	const struct groups *groups = listing ? &listing->top->groups : NULL;
	const struct top_entry *entry = item ? item->entry : NULL;
	uint32_t trace = entry ? entry->trace : 0;
	const struct model *model = groups ? selection_model(groups->selection, trace) : NULL;
	unsigned by = question_groups(question, 0);
	struct labels *labels = listing ? &listing->labels : NULL;
	bool held = entry && entry->held_ns;

	columns_group(row, by, groups, groups && item ? &groups->keys.items[item->group] : NULL,
		      PLACE_IN_HEADING_ONLY);
	if (question->paths.count > 1 || (by & BY_TRACE))
		columns_trace(row, "trace", (by & BY_TRACE) ? NULL : "Trace",
			      groups ? groups->selection : NULL, trace);
	columns_interval(row, question, model, entry ? &entry->interval : NULL, labels);
	if (!subject_is_of_threads(question->subject))
		return;
	columns_holder(row, model, held ? &entry->holder : NULL, "Mostly behind", labels);
	row_duration(row, "held_ns", NULL, held ? entry->held_ns : TIME_NONE);
	row_share(row, NULL, "Share", held ? entry->held_ns : 0,
		  held ? interval_length(&entry->interval) : 0);
}

void top_columns(const struct question *question, struct row *row)
{
	add_cells(row, question, NULL, NULL);
}

static void fill(void *data, size_t index, struct row *row)
{
	struct top_listing *listing = data;

	add_cells(row, listing->session->question, listing,
		  index < listing->rows.count ? &listing->rows.items[index] : NULL);
}

static uint64_t group_of(void *data, size_t index)
{
	return ((const struct top_listing *)data)->rows.items[index].group;
}

static void write_top(const struct session *session, struct top *top)
{
	struct top_listing listing = { .session = session, .top = top };
	uint32_t *order = groups_in_order(&top->groups);

	for (size_t i = 0; i < top->groups.keys.count; i++) {
		struct top_list *list = &top->lists.items[order[i]];

		top_list_sort(list);
		for (size_t rank = 0; rank < list->count; rank++)
			ARRAY_PUSH(&listing.rows, (struct top_row){ order[i], &list->items[rank] });
	}
	session_list(session,
		     &(struct listing){ listing.rows.count, fill, group_of, NULL, &listing },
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
	ok = session_view(session, &top.view, err);
	if (ok)
		write_top(session, &top);
	top_clear(&top);
	return ok;
}
