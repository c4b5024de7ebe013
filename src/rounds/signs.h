/*
 * What the model shows of each sleep at its wake. This runs in the turn, and writes the sleep into
 * the history. rounds/habits.h adds to it after the turn.
 */
#pragma once

#include "base/workers.h"
#include "timeline/history.h"

/* The strongest sign of what a sleep was for. It lies in the top bits of the segment's flags. */
enum sleep_sign {
	SIGN_NONE,
	SIGN_TIMER,
	SIGN_CHILD,    /* the end of a thread, or a child's exec, woke it */
	SIGN_ASKED,    /* it had just woken a thread of its waker's name */
	SIGN_EXCHANGE, /* it was the last to wake its waker */
	SIGN_REPLY,    /* its waker was working on its request */
	SIGN_LOCK,     /* for a stopped thread: the freezer holds it */
	SIGN_PIPE,     /* a full pipe or socket */
};

#define SIGN_SHIFT 5

/* Beside SEGMENT_UNSURE_WAKER. A sleep's `amount` is its waking thread's name, if linked. */
enum sleep_flag {
	SLEEP_WAKER_WAS_BUSY = 2, /* from before the sleep began */
	SLEEP_POLLS = 4,	  /* it had a timeout, or its stack is that of an event loop */
	SLEEP_IN_SLICE = 8,
	SLEEP_HAS_CHAIN = 16, /* TRACK_CHAINS has a segment that ends with it */
};

static inline enum sleep_sign sleep_sign(const struct segment *sleep)
{
	return sleep->flags >> SIGN_SHIFT;
}

/* Of a sleep that a thread ended. The model has moved on by the time that these are used. */
struct waker_facts {
	int64_t running_since_ns; /* or TIME_NONE */
	uint32_t id;		  /* 0 if no thread ended it */
	name_id comm;
	name_id sleeper_comm;
	bool is_exiting;
	bool is_child;
	bool is_own_thread; /* it is known to be of the sleeper's process */
};

struct waker_list {
	ARRAY(struct waker_facts);
	char apart[CACHE_LINE_SIZE];
};

struct thread_signs {
	name_id comm;
	uint32_t slice_depth;
	uint8_t site; /* enum sleep_site */
};

/* Zeroed but for `history`, it is empty. */
struct signs {
	struct history *history;
	ARRAY(struct thread_signs) threads;
	ARRAY(uint8_t) name_classes; /* what each function's or handler's name means, plus one */
	struct waker_list wakers[SLOT_LIMIT]; /* one for each sleep in the history's backlog */
};

static inline struct thread_signs *signs_of(struct signs *signs, uint32_t thread)
{
	ARRAY_EXTEND(&signs->threads, (size_t)thread + 1);
	return &signs->threads.items[thread];
}

/* These stand in for the history's callbacks. */
void signs_on_state(struct signs *signs, const struct interval *interval,
		    const struct wake_origin *origin);
void signs_on_stack(struct signs *signs, const struct clue *clue);
void signs_on_clue(struct signs *signs, const struct clue *clue); /* of any other kind */
void signs_clear(struct signs *signs);
