/*
 * Threads that share a sequence of jobs. Each job goes through the steps below, and the serial
 * steps see the jobs in order, so the result is the same for any number of threads.
 *
 * A worker takes its own job through every step, so that the data stays in one core's cache. Where
 * cores share none, helping with another's job costs more than waiting. If its turn has not come,
 * it starts another job. With nothing to do it sleeps, and never spins.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A job keeps its data in a slot, which is a number below the count of workers times this. */
#define SLOTS_PER_WORKER 4
/* Data that different workers write should lie this far apart. */
#define CACHE_LINE_SIZE 64
#define JOB_LIMIT 64
#define SLOT_LIMIT ((size_t)JOB_LIMIT * SLOTS_PER_WORKER)

/* Takes a line from another core's cache before it is written. */
static inline void prefetch_for_writing(const void *address)
{
#ifdef __x86_64__
	/* The builtin would only prefetch for reading, unless built for a later processor. */
	__asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
	__builtin_prefetch(address, 1);
#endif
}

struct work_plan {
	void *owner;
	unsigned workers; /* the caller among them */
	/* Serial. Sets up the next job; false when there are no more. */
	bool (*claim)(void *owner, size_t slot);
	/* Optional, and parallel. No two calls at once have the same `worker`. */
	void (*work)(void *owner, size_t slot, unsigned worker);
	/* Serial. */
	void (*take_turn)(void *owner, size_t slot);
	/* Optional, and serial. It runs while later jobs have their turns. */
	void (*after_turn)(void *owner, size_t slot);
	bool has_long_claims; /* so a worker that finds another asleep hands its job over */
};

/* Returns when every job that was claimed is done. */
void workers_run(const struct work_plan *plan);
/*
 * Calls the function in so many threads at once, the caller among them. It must take its work from
 * a common stock, as a thread that cannot be started makes no call.
 */
void workers_share(unsigned workers, void (*work)(void *owner, unsigned worker), void *owner);
