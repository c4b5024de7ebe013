#include "query/groups.h"

void groups_init(struct groups *groups, const struct selection *selection, unsigned by)
{
	*groups = (struct groups){ selection, by };
	if (!query_has_windows(selection->query))
		groups->by &= ~(unsigned)BY_WINDOW;
}

void groups_clear(struct groups *groups)
{
	free(groups->keys.items);
	free(groups->recent.items);
	free(groups->direct.items);
	map_clear(&groups->by_hash);
	free(groups->order);
	*groups = (struct groups){ groups->selection, groups->by };
}

static struct group_key key_of(const struct groups *groups, const struct interval *interval)
{
	const struct selection *selection = groups->selection;
	unsigned by = groups->by;

	return (struct group_key){
		.window = (by & BY_WINDOW) ? selection_window_of(selection, interval) : 0,
		.trace = (by & BY_TRACE) ? selection->trace : 0,
		.thread = (by & BY_THREAD) ? interval->thread : 0,
		.pid = (by & BY_PROCESS) ?
			       threads_at(model_threads(selection->model), interval->thread)->pid :
			       0,
		.comm = (by & BY_COMM) ? interval->comm : 0,
		.name = (by & BY_NAME) ? interval->name : 0,
		.stack = (by & BY_STACK) ? stacks_folded(model_info(selection->model)->stacks,
							 interval->context.stack) :
					   0,
		.prio = (int16_t)((by & BY_PRIO) ? interval->prio : 0),
		.cpu = (by & BY_CPU) ? interval->cpu : 0,
		.kind = (by & BY_KIND) ? interval->kind : 0,
		.threadless = (by & (BY_THREAD | BY_PROCESS)) && interval->threadless,
	};
}

static bool is_group(const struct groups *groups, uint32_t found, const struct group_key *key)
{
	const struct group_key *known = &groups->keys.items[found - 1];

	return known->window == key->window && known->trace == key->trace &&
	       known->thread == key->thread && known->pid == key->pid && known->comm == key->comm &&
	       known->name == key->name && known->stack == key->stack && known->prio == key->prio &&
	       known->cpu == key->cpu && known->kind == key->kind &&
	       known->threadless == key->threadless;
}

static bool is_found_directly(const struct groups *groups, const struct interval *interval)
{
	return groups->by == BY_NAME ||
	       (!interval->threadless && !(groups->by & ~(unsigned)(BY_THREAD | BY_KIND)));
}

uint32_t groups_find_key(struct groups *groups, struct group_key key)
{
	uint64_t hash =
		hash_u64((uint64_t)key.window << 32 ^ key.thread) ^
		hash_u64(((uint64_t)key.comm << 32 | key.name) + 1) * 3 ^
		((uint64_t)(uint32_t)key.pid << 32 | (uint32_t)(uint16_t)key.prio << 16 | key.cpu) *
			31 ^
		(uint64_t)key.kind << 58 ^ hash_u64((uint64_t)key.stack << 32 | key.trace) * 5;
	uint32_t found;

	while ((found = map_get(&groups->by_hash, hash)) && !is_group(groups, found, &key))
		hash++;
	if (!found) {
		ARRAY_PUSH(&groups->keys, key);
		found = (uint32_t)groups->keys.count;
		map_put(&groups->by_hash, hash, found);
	}
	return found - 1;
}

uint32_t groups_find_slowly(struct groups *groups, const struct interval *interval)
{
	struct group_key key = key_of(groups, interval);

	/* There may be a million of these, which need no second index. */
	if (is_found_directly(groups, interval) && (key.thread || key.name)) {
		size_t place = groups_place(groups, interval);

		ARRAY_EXTEND(&groups->direct, place + 1);
		if (!groups->direct.items[place]) {
			ARRAY_PUSH(&groups->keys, key);
			groups->direct.items[place] = (uint32_t)groups->keys.count;
		}
		return groups->direct.items[place] - 1;
	}
	ARRAY_EXTEND(&groups->recent, (size_t)interval->thread + 1);
	uint32_t found = groups->recent.items[interval->thread];
	if (found && is_group(groups, found, &key))
		return found - 1;
	found = groups_find_key(groups, key) + 1;
	groups->recent.items[interval->thread] = found;
	if (is_found_directly(groups, interval)) {
		size_t place = groups_place(groups, interval);

		ARRAY_EXTEND(&groups->direct, place + 1);
		groups->direct.items[place] = found;
	}
	return found - 1;
}

int group_keys_compare(const struct groups *groups, const struct group_key *left,
		       const struct group_key *right)
{
	const struct names *names = model_info(groups->selection->model)->names;

	return COMPARE(left->window, right->window)		    ?:
		       COMPARE(left->trace, right->trace)	    ?:
		       COMPARE(left->threadless, right->threadless) ?:
		       COMPARE(left->pid, right->pid)		    ?:
		       COMPARE(groups_thread(groups, left)->tid, groups_thread(groups, right)->tid) ?:
		       COMPARE(left->thread, right->thread)	       ?:
		       names_compare(names, left->comm, right->comm)   ?:
		       names_compare(names, left->name, right->name)   ?:
		       names_compare(names, left->stack, right->stack) ?:
		       COMPARE(left->kind, right->kind)		       ?:
		       COMPARE(left->prio, right->prio)		       ?:
		       COMPARE(left->cpu, right->cpu);
}

int groups_compare(const struct groups *groups, uint32_t a, uint32_t b)
{
	return group_keys_compare(groups, &groups->keys.items[a], &groups->keys.items[b]);
}

static int compare_numbers(const void *a, const void *b, void *groups)
{
	return groups_compare(groups, *(const uint32_t *)a, *(const uint32_t *)b);
}

uint32_t *groups_in_order(struct groups *groups)
{
	groups->order = alloc_resize(groups->order, groups->keys.count, sizeof(*groups->order));
	for (uint32_t i = 0; i < groups->keys.count; i++)
		groups->order[i] = i;
	qsort_r(groups->order, groups->keys.count, sizeof(*groups->order), compare_numbers, groups);
	return groups->order;
}

size_t groups_end_of_window(const struct groups *groups, size_t first)
{
	const struct group_key *keys = groups->keys.items;
	const uint32_t *order = groups->order;
	size_t end = first;

	while (end < groups->keys.count && keys[order[end]].window == keys[order[first]].window)
		end++;
	return end;
}
