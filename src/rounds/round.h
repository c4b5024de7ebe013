/* One unit of a thread's work, and the store that holds every thread's. */
#pragma once

#include "timeline/history.h"

enum round_flag {
	ROUND_UNSEEN_START = 1, /* it was under way when the trace began to show the thread */
	ROUND_OPEN = 2,		/* the trace ends in it */
	ROUND_CUT = 4,		/* the trace stops showing the thread in it */
	ROUND_INHERITED = 8,	/* it starts with the chain of wakes that brought its work */
	ROUND_ONE_OFF = 16,	/* it has the thread's birth or end, so it is unlike the others */
	ROUND_STATED = 32,	/* by a period or a slice */
	ROUND_IS_WAIT = 64,	/* it is one long wait of a thread that has too few rounds */
	ROUND_UNSURE_WAKER = 128,
};

#define ROUND_INCOMPLETE (ROUND_UNSEEN_START | ROUND_OPEN | ROUND_CUT)

struct round {
	int64_t start_ns;
	int64_t end_ns;
	int64_t waiting_ns; /* for a CPU, a softirq or, if real-time, a lock; also its wakers' */
	uint32_t thread;
	actor waker;
	name_id name;
	uint16_t cpu; /* that it mostly ran on */
	uint8_t flags;
	bool is_periodic;
	uint8_t sample; /* enum sample_type, if a latency tracer has measured it */
	uint32_t app;	/* its place in rounds/apps.h plus one, if it is a frame or a launch */
};

/* The tracer logs only what it has judged to be too long. */
static inline bool sample_is_noise(enum sample_type sample)
{
	return sample > SAMPLE_OF_TIMERLAT;
}

static inline int64_t round_length(const struct round *round)
{
	return round->end_ns - round->start_ns;
}

/* Lost events may join the start of one stated round to the end of another. */
static inline bool round_is_lower_bound(const struct round *round)
{
	return !((round->flags & ROUND_STATED) || round->app) || !(round->flags & ROUND_CUT);
}

#define LONGEST_ROUNDS_KEPT 16

enum round_track {
	TRACK_OF_ROUNDS,
	TRACK_OF_LONGEST, /* of those, if the thread has more, to spare a search through them all */
	TRACK_OF_LONG_WAITS,
	TRACK_OF_FRAMES, /* these two are in rounds/apps.h, and not in the store */
	TRACK_OF_LAUNCHES,
};

/* Between them, these hold each round once. */
static const enum round_track whole_tracks[] = { TRACK_OF_ROUNDS, TRACK_OF_FRAMES,
						 TRACK_OF_LAUNCHES };

/* A thread's rounds must come in the order of their ends. Only stated ones may overlap. */
void round_store(struct store *store, enum round_track track, const struct round *round);
/* A stated round's waiting and CPU are taken from the history. */
struct round round_of_segment(const struct history *history, uint32_t thread,
			      const struct segment *segment);

/* How a stretch of a thread's own time divides. */
struct own_time {
	int64_t running_ns;
	int64_t waiting_ns;
	uint16_t cpu;
};

struct own_time own_time_of(const struct history *history, uint32_t thread, int64_t start_ns,
			    int64_t end_ns);

/* A late timer is not counted, as every timer is late by its slack. */
static inline bool segment_is_waiting(const struct segment *segment)
{
	return segment_is_wait(segment) ||
	       (segment->kind == SEGMENT_DUE && (segment->flags & SEGMENT_SOFTIRQ));
}
