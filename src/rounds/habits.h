/*
 * How each thread sleeps and who wakes it. This follows the history as it is written, after each
 * turn, and notes in each sleep how the sleeper and its waker were linked.
 */
#pragma once

#include "rounds/signs.h"

#define CALLER_LIMIT 3
#define SOURCE_LIMIT 4

/* The wakes that a thread got from timers, from one handler, or from threads of one name. */
struct wake_source {
	actor key;
	uint32_t sleeps;
	uint32_t replies;
	uint32_t from_busy; /* sleeps with SLEEP_WAKER_WAS_BUSY */
	uint32_t timed;	    /* sleeps with a timeout, or that a timer ended */
	uint32_t beats;	    /* wakes that came about as long after the last as that did */
	int64_t beats_ns;
	int64_t slept_ns;
	int64_t last_ns;
	int64_t gap_ns;
	uint32_t chains;
	uint32_t chain_octaves; /* the sum of the logarithms of their lengths */
};

struct habits {
	int64_t end_ns;			/* of its latest interval */
	int64_t busy_since_ns;		/* its critical path has had no idle sleep since then */
	int64_t chain_start_ns;		/* of the chain of wakes that brought its present work */
	int64_t chain_waited_ns;	/* for CPUs, along that */
	uint32_t callers[CALLER_LIMIT]; /* whose request it works on, from the nearest */
	uint32_t last_waker;
	name_id asked;	   /* the thread that it has woken since its own wake */
	bool has_asked;	   /* anyone, since it was last given work */
	bool has_answered; /* the request that it was last given */
	uint32_t sleeps;
	uint32_t exchanges; /* sleeps with SIGN_EXCHANGE or SIGN_REPLY */
	uint32_t sleeps_in_slices;
	int64_t first_wake_ns;
	struct wake_source sources[SOURCE_LIMIT]; /* the commonest */
};

/* Zeroed but for `history`, it is empty. Release with free(threads.items). */
struct habit_tracker {
	struct history *history;
	ARRAY(struct habits) threads;
};

static inline struct habits *habits_of(struct habit_tracker *tracker, uint32_t thread)
{
	ARRAY_EXTEND(&tracker->threads, (size_t)thread + 1);
	return &tracker->threads.items[thread];
}

/* `wakers` has an item for each sleep in the backlog. */
void habits_follow(struct habit_tracker *tracker, struct backlog backlog,
		   const struct waker_facts *wakers);

/* Nothing links the thread that logged the wake to the sleeper, and it may be an interrupt's. */
static inline bool sleep_has_unlinked_waker(const struct segment *sleep)
{
	return (sleep->flags & SEGMENT_UNSURE_WAKER) && !sleep->amount;
}

/* An interrupt that the trace does not name is most often the timer's. */
#define SOURCE_OF_TIMERS actor_of(ACTOR_IRQ, NAME_NONE)

static inline actor sleep_source_key(const struct segment *sleep)
{
	if (sleep_sign(sleep) == SIGN_TIMER || sleep_has_unlinked_waker(sleep) || !sleep->who ||
	    actor_kind(sleep->who) == ACTOR_IDLE)
		return SOURCE_OF_TIMERS;
	return actor_kind(sleep->who) == ACTOR_THREAD ?
		       actor_of(ACTOR_THREAD, (uint32_t)sleep->amount) :
		       sleep->who;
}

static inline const struct wake_source *habits_source(const struct habits *habits, actor key)
{
	for (size_t i = 0; i < SOURCE_LIMIT; i++)
		if (habits->sources[i].key == key)
			return &habits->sources[i];
	return NULL;
}

/* Fewer sleeps than this show no habit. */
#define SLEEPS_OF_A_HABIT 4

static inline bool source_replies(const struct wake_source *source)
{
	return source && source->sleeps >= SLEEPS_OF_A_HABIT &&
	       source->replies > source->sleeps / 2;
}
