/* Who held a lock at a time: whoever next woke one of its waiters. */
#pragma once

#include "timeline/history.h"

struct lock_owner {
	uint32_t thread; /* 0 if it is not known, or the sleep is for no lock */
	int64_t until_ns;
};

/* `sleep` is a run if the waiter spins. One that polls for the lock must have got it by `by_ns`. */
struct lock_owner lock_owner_at(const struct history *history, uint32_t waiter,
				const struct segment *sleep, int64_t time_ns, int64_t by_ns);
/* "a mutex", "a file lock" */
const char *lock_type_words(enum lock_type type);
