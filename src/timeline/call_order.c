#include "timeline/call_order.h"

static uint64_t key_of(uint32_t thread, uint32_t depth)
{
	return (uint64_t)thread << 32 | depth;
}

void call_order_add(struct call_order *order, const struct interval *call)
{
	uint64_t key = key_of(call->thread, call->call.depth);
	uint32_t track = map_get(&order->tracks, key);

	if (!order->store)
		order->store = store_new();
	if (!track) {
		map_put(&order->tracks, key, track = (uint32_t)order->tracks.count + 1);
		ARRAY_EXTEND(&order->depths, (size_t)call->thread + 1);
		order->depths.items[call->thread] =
			MAX(order->depths.items[call->thread], call->call.depth + 1);
	}
	int64_t end_ns = MAX(call->start_ns, store_end(order->store, 0, track)) + 1;
	store_add(order->store, 0, track,
		  &(struct segment){ call->start_ns, MAX(call->end_ns, end_ns), 0, call->name,
				     call->cpu });
}

/* The next call at one depth. */
struct level {
	struct segment call; /* it starts at INT64_MAX if there is none */
	int64_t soonest_ns;  /* of the starts at this depth and below it */
	int64_t bound_ns;    /* the end of the nearest caller, which no call here may pass */
	uint32_t track;
	bool is_open;
};

static void advance(struct call_order *order, struct level *level)
{
	if (!store_find(order->store, 0, level->track, level->call.end_ns, &level->call))
		level->call.start_ns = INT64_MAX;
}

/* A caller may be missing, as one that never returned is, so a callee is found by its time. */
static void give_thread(struct call_order *order, uint32_t thread, call_taker *take, void *owner)
{
	uint32_t depths = order->depths.items[thread];
	AUTO_FREE struct level *levels = alloc_zeroed((size_t)depths + 1, sizeof(*levels));
	int64_t now_ns = 0;
	uint32_t depth = 0;

	levels->bound_ns = levels[depths].call.start_ns = levels[depths].soonest_ns = INT64_MAX;
	for (uint32_t i = depths; i-- > 0;) {
		levels[i].track = map_get(&order->tracks, key_of(thread, i));
		advance(order, &levels[i]);
		levels[i].soonest_ns = MIN(levels[i].call.start_ns, levels[i + 1].soonest_ns);
	}
	while (depth || levels->soonest_ns != INT64_MAX) {
		struct level *level = &levels[depth];
		int64_t until_ns = INT64_MAX;

		if (depth)
			until_ns =
				level[-1].is_open ? level[-1].call.end_ns : level[-1].call.start_ns;
		if (level->soonest_ns < until_ns) {
			level->is_open = level->call.start_ns <= level[1].soonest_ns;
			if (level->is_open) {
				now_ns = level->call.start_ns = MAX(level->call.start_ns, now_ns);
				take(owner, thread, &level->call, false);
			}
			level[1].bound_ns = level->is_open ?
						    MIN(level->call.end_ns, level->bound_ns) :
						    level->bound_ns;
			depth++;
			continue;
		}
		level = &levels[--depth];
		if (level->is_open) {
			struct segment call = level->call;

			now_ns = call.end_ns = MAX(MIN(call.end_ns, level->bound_ns), now_ns);
			take(owner, thread, &call, true);
			advance(order, level);
		}
		level->soonest_ns = MIN(level->call.start_ns, level[1].soonest_ns);
	}
}

bool call_order_give(struct call_order *order, call_taker *take, void *owner, struct error *err)
{
	for (uint32_t thread = 0; thread < order->depths.count; thread++)
		give_thread(order, thread, take, owner);
	return !order->store || store_check(order->store, err);
}

void call_order_clear(struct call_order *order)
{
	store_free(order->store);
	map_clear(&order->tracks);
	free(order->depths.items);
	*order = (struct call_order){ 0 };
}
