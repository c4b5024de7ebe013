#include "aggregate/top.h"

static int compare_entries(const void *a, const void *b)
{
	const struct top_entry *left = a;
	const struct top_entry *right = b;

	return COMPARE(interval_length(&right->interval), interval_length(&left->interval)) ?:
		       COMPARE(left->order, right->order);
}

/* Puts the entry at that place in the heap, or as far below it as it belongs. */
static void sift_down(struct top_list *list, size_t at, struct top_entry entry)
{
	for (size_t child = 2 * at + 1; child < list->count; at = child, child = 2 * at + 1) {
		if (child + 1 < list->count &&
		    compare_entries(&list->items[child + 1], &list->items[child]) > 0)
			child++;
		if (compare_entries(&list->items[child], &entry) < 0)
			break;
		list->items[at] = list->items[child];
	}
	list->items[at] = entry;
}

static void find_holder(struct top *top, struct top_entry *entry, struct route route)
{
	const struct model *model = top->groups.selection->model;
	struct share largest =
		main_holder_find(&top->finder, top->groups.selection, &entry->interval, route);

	entry->holder = largest.holder;
	entry->held_ns = largest.held_ns;
	if (actor_kind(entry->holder) == ACTOR_THREAD)
		entry->holder_prio =
			threads_at(model_threads(model), actor_id(entry->holder))->prio;
}

static void top_add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct top *top = (struct top *)analysis;
	uint32_t group = groups_find(&top->groups, interval);

	ARRAY_EXTEND(&top->lists, (size_t)group + 1);
	struct top_list *list = &top->lists.items[group];
	if (!top_may_take(top, group, interval))
		return;
	struct top_entry entry = (struct top_entry){ .interval = *interval,
						     .order = top->arrivals++,
						     .trace = top->groups.selection->trace,
						     .holder_prio = PRIO_NONE };
	if (analysis->wants_holders && kind_is_in(interval->kind, KINDS_WITH_HOLDERS))
		find_holder(top, &entry, route);
	if (list->count == top->limit) {
		sift_down(list, 0, entry);
		return;
	}
	ARRAY_PUSH(list, entry);
	for (size_t at = list->count / 2; list->count == top->limit && at--;)
		sift_down(list, at, list->items[at]);
}

static void top_reset(struct analysis *analysis)
{
	top_clear((struct top *)analysis);
}

void top_init(struct top *top, const struct selection *selection, unsigned by, size_t limit)
{
	*top = (struct top){ .analysis = { .wants_holders =
						   selection->query->kinds & KINDS_WITH_HOLDERS,
					   .add_batch = analysis_add_each,
					   .reset = top_reset,
					   .add = top_add },
			     .limit = limit };
	groups_init(&top->groups, selection, by);
}

void top_clear(struct top *top)
{
	foreach (list, &top->lists)
		free(list->items);
	free(top->lists.items);
	memset(&top->lists, 0, sizeof(top->lists));
	groups_clear(&top->groups);
	holder_finder_clear(&top->finder);
}

struct top_list top_of_group(struct top *top, uint32_t group)
{
	if (group >= top->lists.count)
		return (struct top_list){ 0 };
	ARRAY_SORT(&top->lists.items[group], compare_entries);
	return top->lists.items[group];
}
