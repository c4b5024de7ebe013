#include "why/wait_pool.h"

#include "base/sort.h"

#define WORTH_POOLING_NS NS_PER_MS

static void split(struct wait_pool *pool, const struct pooled_wait *wait, int64_t weight)
{
	pool->group = wait->group;
	pool->weight = weight;
	parts_split(&(struct evidence){ pool->history, &wait->segment, PRIO_NONE }, IN_WAIT,
		    &(struct part){ wait->segment.start_ns, wait->segment.end_ns, wait->thread },
		    pool->taker);
}

static int compare_queues(const struct pooled_wait *left, const struct pooled_wait *right)
{
	return COMPARE(left->group, right->group)	?:
		       COMPARE(left->prio, right->prio) ?:
		       COMPARE(left->segment.cpu, right->segment.cpu);
}

static int compare_waits(const void *a, const void *b)
{
	const struct pooled_wait *left = a;
	const struct pooled_wait *right = b;
	int by_queue = compare_queues(left, right);

	return by_queue ?: COMPARE(left->segment.start_ns, right->segment.start_ns);
}

/*
 * Under an idle CPU or a change of priority, the cause depends on when each wait began. So it does
 * if a real-time thread is passed over, as it may have been throttled.
 */
static int64_t end_of_plain_holders(const struct history *history, const struct pooled_wait *wait,
				    int64_t at_ns)
{
	const bool is_real_time = class_of_prio(wait->prio) != CLASS_NORMAL;

	for (struct segment slice, prio; at_ns < wait->segment.end_ns; at_ns = slice.end_ns) {
		history_at(history, TRACK_HOLDERS, wait->segment.cpu, at_ns, &slice);
		if (actor_kind(slice.who) == ACTOR_IDLE || (is_real_time && !slice.who))
			break;
		if (actor_kind(slice.who) != ACTOR_THREAD)
			continue;
		if (store_find(history->store, TRACK_PRIOS, actor_id(slice.who), at_ns, &prio) &&
		    prio.end_ns < slice.end_ns)
			break;
		int holder_prio =
			is_real_time ? history_prio(history, actor_id(slice.who), at_ns) : 0;
		if (is_real_time && (holder_prio == PRIO_NONE || holder_prio > wait->prio))
			break;
	}
	return at_ns;
}

/* The waits have one group, priority and CPU, and are sorted by their starts. */
static void sweep(struct wait_pool *pool, struct pooled_wait *waits, size_t count)
{
	AUTO_FREE int64_t *ends_ns = alloc_resize(NULL, count, sizeof(*ends_ns));
	struct pooled_wait stretch = waits[0];
	int64_t plain_until_ns = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		plain_until_ns = end_of_plain_holders(
			pool->history, &waits[i], MAX(plain_until_ns, waits[i].segment.start_ns));
		if (plain_until_ns < waits[i].segment.end_ns) {
			split(pool, &waits[i], 1);
		} else {
			ends_ns[kept] = waits[i].segment.end_ns;
			waits[kept++] = waits[i];
		}
	}
	sort_times(ends_ns, kept);
	for (size_t started = 0, ended = 0; ended < kept;) {
		bool starts = started < kept && waits[started].segment.start_ns < ends_ns[ended];

		stretch.segment.start_ns = stretch.segment.end_ns;
		stretch.segment.end_ns = starts ? waits[started].segment.start_ns : ends_ns[ended];
		stretch.segment.amount = 0;
		if (started > ended)
			split(pool, &stretch, (int64_t)(started - ended));
		started += starts;
		ended += !starts;
	}
}

void wait_pool_flush(struct wait_pool *pool)
{
	struct pooled_wait *waits = pool->waits.items;

	ARRAY_SORT(&pool->waits, compare_waits);
	for (size_t first = 0, end = 0; first < pool->waits.count; first = end) {
		while (end < pool->waits.count && compare_queues(&waits[first], &waits[end]) == 0)
			end++;
		sweep(pool, waits + first, end - first);
	}
	free(waits);
	memset(&pool->waits, 0, sizeof(pool->waits));
}

void wait_pool_add(struct wait_pool *pool, const struct segment *wait, uint32_t thread,
		   uint32_t group)
{
	const struct thread *waiter = model_thread(pool->history->model, thread);
	struct pooled_wait entry = { *wait, thread, group, waiter->prio };

	if (wait->end_ns - wait->start_ns < WORTH_POOLING_NS || waiter->prio_count > 1) {
		split(pool, &entry, 1);
		return;
	}
	ARRAY_PUSH(&pool->waits, entry);
	if (pool->waits.count == WAIT_POOL_LIMIT)
		wait_pool_flush(pool);
}
