/*
 * An analysis that gathers all that a timechart shows. Its tracks hold the whole trace; the query
 * chooses only what is ranked and counted beside them.
 */
#pragma once

#include "aggregate/hist.h"
#include "aggregate/top.h"
#include "chart/chart_tracks.h"
#include "why/delays.h"

#define OVERVIEW_STEPS 2048

struct overview_step {
	uint64_t events;
	int64_t longest_ns; /* of the chosen intervals that end in it */
};

struct chart {
	struct analysis analysis;
	struct selection *selection;
	bool of_waits;
	struct history *history;      /* that of the selection's rounds */
	struct delays delays;	      /* ranks waits, and passes on to that */
	struct top top;		      /* ranks all else */
	ARRAY(struct interval) worst; /* from either, after the run; a delay is given as a wait */
	struct hist hist;
	ARRAY(struct interval) longest; /* by bucket */
	struct chart_tracks tracks;
	struct chart_events events;
	struct queues queues;
	struct time_range whole;
	int64_t step_ns;
	int64_t latest_step;
	struct overview_step steps[OVERVIEW_STEPS];
	int64_t *quiet_ns; /* for each track, two times between which it has no activity */
};

/*
 * `asked` is the user's query, and `query` the selection's copy of it. The model must be settled.
 * The chart starts zeroed. Clear it whether or not this succeeds.
 */
bool chart_make(struct chart *chart, struct selection *selection, const struct query *asked,
		struct query *query, size_t limit, struct error *err);
/* False if a temporary file has failed. */
bool chart_check(const struct chart *chart, struct error *err);
void chart_clear(struct chart *chart);

/*
 * For each step, from 0 to 1: how busy the CPUs were, and then it is true; or else how dense the
 * events were.
 */
bool chart_measure_load(struct chart *chart, double loads[OVERVIEW_STEPS]);
bool chart_is_active(struct chart *chart, uint32_t track, struct time_range stretch);
/* The delay that ends with the thread's wait at that time. False if it did not wait then. */
bool chart_delay_at(const struct chart *chart, uint32_t thread, int64_t time_ns,
		    struct delay *delay);

/* A wait or a handler's run that is over a limit, or a late round. */
struct spike {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t track;
};

struct spike_search {
	int64_t wait_limit_ns;
	int64_t handler_limit_ns;
	struct spike after; /* in the order of starts, and then of tracks */
	bool backward;
	/* With these, it is for late rounds instead: of the track's row, or of all. */
	bool of_rounds;
	const struct track_key *row;
};

/* The next ones, up to `limit`, in the order in which they are met. Gives their number. */
size_t chart_find_spikes(struct chart *chart, const struct spike_search *search,
			 struct spike *spikes, size_t limit);
