/*
 * How much waiting lay on each thread's path, worked out as the trace streams by.
 *
 * Each thread has a running total. Its own waits add to it, and a wake adds what the waker's total
 * grew by while the wakee slept. A wake by an interrupt, or a stretch that the trace does not show,
 * begins a new chain, and nothing before that is passed on.
 *
 * Totals are asked for only at the times when threads that are still off their CPUs left them, so
 * only the steps that hold such times are kept.
 */
#pragma once

#include "model/model.h"

/*
 * Between these times, a thread's total is that of a waker `length` links away, plus `total_ns`.
 * Lengths are those of a skew-binary list, so a chain of any depth is crossed in a few jumps.
 */
struct jump {
	int64_t from_ns;
	int64_t until_ns;
	int64_t total_ns;
	uint32_t thread;
	uint32_t length;
};

struct jumps {
	ARRAY(struct jump);
};

/* A stretch in which a thread's total grew. */
struct step {
	int64_t start_ns;
	int64_t end_ns;
	int64_t total_ns;	/* at its start */
	int64_t waker_total_ns; /* likewise */
	uint32_t waker;		/* 0 for the thread's own wait */
	uint32_t jump;		/* its place plus one, if it is longer than one link */
};

struct mark {
	int64_t time_ns;
	int64_t total_ns;
};

struct trail {
	struct mark now;   /* at the end of its latest interval */
	struct mark chain; /* where its chain began */
	struct mark delay; /* the later of that and its switch-out */
	ARRAY(struct step) steps;
};

/* Zeroed but for `threads`, it is empty. */
struct wakeup_chain {
	const struct threads *threads;
	ARRAY(struct trail) trails; /* by thread */
	int64_t window_ns[2];	    /* two more times that may be asked for */
	size_t added;		    /* steps, since the last compaction */
	size_t kept;		    /* by it */
	struct jumps jumps;
};

void wakeup_chain_clear(struct wakeup_chain *chains);
/* Takes every interval, as it ends. `waker` is for a sleep. */
void wakeup_chain_add(struct wakeup_chain *chains, const struct interval *interval, actor waker);
/* The time must be one of those that are kept, and within the thread's chain. */
struct mark wakeup_chain_mark_at(const struct wakeup_chain *chains, uint32_t thread,
				 int64_t time_ns);
