#include "cli/columns.h"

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

static void add_cells(struct row *row, const struct request *request, struct top_listing *listing,
		      const struct top_row *item)
{
	const struct groups *groups = listing ? &listing->top->groups : NULL;
	const struct top_entry *entry = item ? item->entry : NULL;
	uint32_t trace = entry ? entry->trace : 0;
	const struct model *model = groups ? selection_model(groups->selection, trace) : NULL;
	unsigned by = request_groups(request, 0);
	struct labels *labels = listing ? &listing->labels : NULL;
	bool held = entry && entry->held_ns;

	columns_group(row, by, groups, groups && item ? &groups->keys.items[item->group] : NULL,
		      PLACE_IN_HEADING_ONLY);
	if (request->paths.count > 1 || (by & BY_TRACE))
		columns_trace(row, "trace", (by & BY_TRACE) ? NULL : "Trace",
			      groups ? groups->selection : NULL, trace);
	columns_interval(row, request, model, entry ? &entry->interval : NULL, labels);
	if (!subject_is_of_threads(request->subject))
		return;
	columns_holder(row, model, held ? &entry->holder : NULL, "Mostly behind", labels);
	row_duration(row, "held_ns", NULL, held ? entry->held_ns : TIME_NONE);
	row_share(row, NULL, "Share", held ? entry->held_ns : 0,
		  held ? interval_length(&entry->interval) : 0);
}

static void top_columns(const struct request *request, struct row *row)
{
	add_cells(row, request, NULL, NULL);
}

static void fill(void *data, size_t index, struct row *row)
{
	struct top_listing *listing = data;

	add_cells(row, listing->session->request, listing,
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
		     session->request->sort, NO_LIMIT);
	labels_clear(&listing.labels);
	free(listing.rows.items);
	free(order);
}

static bool run_top(struct session *session, struct error *err)
{
	const struct request *request = session->request;
	struct top top;
	bool ok;

	top_init(&top, session_select(session), request_groups(request, 0),
		 request->has_limit ? request->limit : DEFAULT_LIMIT);
	ok = session_view(session, &top.view, err);
	if (ok)
		write_top(session, &top);
	top_clear(&top);
	return ok;
}

const struct command top_command = {
	.name = "top",
	.answers = "the longest intervals, with waker and holder",
	.description =
		"Lists the ten longest intervals, or as many as --limit says, in each group. "
		"For a wait it names the waker, and who held the CPU for most of it.",
	.examples = { { "top --prio 0-98 trace.dat", "the worst real-time waits" },
		      { "top --by cpu --limit 3 trace.dat", "the three worst on each CPU" },
		      { "top --of states --kind blocked trace.dat",
			"the longest sleeps in state D" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_GROUPS | OPTIONS_ORDER,
	.operands = MANY_TRACES,
	.columns = top_columns,
	.run = run_top,
};
