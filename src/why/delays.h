/* An analysis that finds the worst delays, and fills the history that it takes to explain them. */
#pragma once

#include "query/selection.h"
#include "timeline/history.h"
#include "why/wakeup_chain.h"

#define RECURRENCE_RATIO 10

/* A stretch of a thread's time, usually one that ends with a wait. */
struct delay {
	int64_t start_ns;
	int64_t end_ns;
	int64_t waiting_ns; /* on its path */
	uint32_t thread;
	bool open;	/* the trace ends in it */
	int64_t window; /* that holds its end */
	/* Of a frame: from then on, the path is that of its RenderThread. */
	uint32_t successor;
	int64_t handover_ns;
	/* Of a latency tracer's sample, whose parts are the noise that it logged on that CPU. */
	uint8_t sample;
	uint16_t cpu;
};

struct delay_list {
	ARRAY(struct delay);
};

struct delays {
	struct analysis analysis;
	struct history *history; /* which it passes on all that it observes to */
	struct selection *selection;
	/* Its times and lengths are applied here, to whole delays, so the selection need not. */
	const struct query *query;
	size_t limit; /* for each window */
	/* Those within RECURRENCE_RATIO of the worst go in TRACK_CHOSEN, with their waiting. */
	bool keeps_peers;
	struct wakeup_chain wakeup_chain;
	struct delay_list worst;
	size_t sorted;	  /* how many were left by the latest sort */
	int64_t floor_ns; /* what a delay must exceed to be among them */
	struct wait_times latest;
	/* These are not delays, but may be what the user is looking for. */
	struct delay latest_timer;
	struct delay longest_block;
};

void delays_init(struct delays *delays, struct selection *selection, struct history *history,
		 const struct query *query, size_t limit);
/* Where the delay starts that ends with the wait, which the observer has just been told. */
struct mark delays_start_of(const struct delays *delays, const struct interval *wait);
/* After the run. */
void delays_sort(struct delays *delays);
void delays_clear(struct delays *delays);
/*
 * A short or late wait may end a delay that is long, or that reaches into the window, so the
 * selection lets those through. `query` is the selection's.
 */
void delays_take_over_limits(struct selection *selection, struct query *query);
