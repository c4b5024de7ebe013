#include "why/lock_owners.h"

#include "rounds/signs.h"

#define POLL_LIMIT 4096

/* The end of a series of waits that time out, each of which is begun again at once. */
static int64_t end_of_polling(const struct history *history, uint32_t waiter, struct segment wait,
			      int64_t by_ns)
{
	struct segment next;

	for (unsigned i = 0;
	     i < POLL_LIMIT && wait.end_ns < by_ns &&
	     history_within(history, TRACK_LOCK_WAITS, waiter, wait.end_ns,
			    wait.end_ns + (wait.end_ns - wait.start_ns) / 2, &next) &&
	     next.amount == wait.amount;
	     i++)
		wait = next;
	return MIN(wait.end_ns, by_ns);
}

struct lock_owner lock_owner_at(const struct history *history, uint32_t waiter,
				const struct segment *sleep, int64_t time_ns, int64_t by_ns)
{
	bool spins = sleep->kind == KIND_RUNNING;
	bool timed_out =
		!spins && (sleep_sign(sleep) == SIGN_TIMER || actor_is_handler(sleep->who));
	struct segment release;
	struct segment wait;

	if (store_end(history->store, TRACK_LOCK_WAITS, waiter) <= time_ns ||
	    sleep->kind == KIND_STOPPED ||
	    !history_at(history, TRACK_LOCK_WAITS, waiter, time_ns, &wait))
		return (struct lock_owner){ 0 };
	/* A monitor's slice names its first owner. A wake by another thread shows a later one. */
	if (wait.kind == LOCK_MONITOR)
		return (struct lock_owner){ actor_kind(sleep->who) == ACTOR_THREAD && !spins ?
						    actor_id(sleep->who) :
						    (uint32_t)wait.amount,
					    sleep->end_ns };
	if (!wait.amount || (wait.kind == LOCK_CONDITION && !timed_out) ||
	    !store_find(history->store, TRACK_RELEASES, (uint32_t)wait.amount, time_ns + 1,
			&release))
		return (struct lock_owner){ 0 };
	if (release.start_ns > (timed_out ? end_of_polling(history, waiter, wait, by_ns) :
				spins	  ? wait.end_ns :
					    sleep->end_ns))
		return (struct lock_owner){ 0 };
	return (struct lock_owner){ release.who, release.start_ns };
}

const char *lock_type_words(enum lock_type type)
{
	static const char *const words[] = {
		[LOCK_FUTEX] = "a mutex",
		[LOCK_PI_FUTEX] = "a mutex with priority inheritance",
		[LOCK_CONDITION] = "a futex",
		[LOCK_MUTEX] = "a kernel mutex",
		[LOCK_RWSEM] = "a kernel rwsem",
		[LOCK_RT_MUTEX] = "an rt_mutex",
		[LOCK_FILE] = "a file lock",
		[LOCK_MONITOR] = "a monitor",
		[LOCK_OTHER] = "a lock",
	};

	return words[type];
}
