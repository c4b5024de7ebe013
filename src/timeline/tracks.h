/*
 * Tracks of segments with levels of detail, so that a question costs what its answer holds and not
 * what the trace does.
 *
 * Above a track's segments stands a tree of summary nodes. A summary node keeps the exact time in
 * each tone, and its longest segment: the one that must not vanish from a picture, such as its
 * worst wait.
 */
#pragma once

#include "timeline/store.h"

/* A segment's kind. The first TONE_COUNT are the tones, in which time is added up. */
enum segment_state {
	SEGMENT_STATE_BUSY,
	SEGMENT_STATE_WOKEN,
	SEGMENT_STATE_PREEMPTED,
	SEGMENT_STATE_ASLEEP,
	SEGMENT_STATE_BLOCKED,
	SEGMENT_STATE_NEW,     /* in the tone of woken */
	SEGMENT_STATE_STOPPED, /* in the tone of asleep */
	SEGMENT_STATE_INSTANT, /* it is stored with a length of 1, and has none */
};

#define TONE_COUNT (SEGMENT_STATE_BLOCKED + 1)

enum longest_rule {
	LONGEST_WAIT,
	LONGEST_BUSY,
	LONGEST_BY_VALUE, /* in `who` */
	LONGEST_BY_COUNT, /* likewise, as `who` is how many fell on one nanosecond */
};

struct summary_node {
	int64_t start_ns;
	int64_t end_ns;
	int64_t totals_ns[TONE_COUNT];
	int64_t longest_start_ns;
	uint64_t longest_length_ns : 61; /* 0 if it has no longest segment */
	uint64_t longest_state : 3;
	uint32_t longest_who;
	uint32_t count; /* 0 for an empty summary node */
};

/* `more` lies after all that `node` has. */
void summary_node_add(struct summary_node *node, const struct summary_node *more,
		      enum longest_rule rule);
struct summary_node summary_node_of(const struct segment *segment, enum longest_rule rule);

struct tracks;

struct tracks *tracks_new(void);
void tracks_free(struct tracks *tracks);
/* Tracks are numbered from 0. */
uint32_t tracks_add(struct tracks *tracks, enum longest_rule rule);
/* For its turns. */
struct store *tracks_store(const struct tracks *tracks);
/* As store_add_in_turn(). */
void tracks_put(struct tracks *tracks, uint32_t track, const struct segment *segment);
/* As store_find(). */
bool tracks_find(struct tracks *tracks, uint32_t track, int64_t time_ns, struct segment *segment);
/* Builds the summary nodes. No segment may be put afterwards, and no track walked before. */
void tracks_finish(struct tracks *tracks, unsigned jobs);
/* False if a temporary file has failed, and then walks may have missed segments. */
bool tracks_check(const struct tracks *tracks, struct error *err);

/* All of a finished track as one. */
const struct summary_node *tracks_whole(const struct tracks *tracks, uint32_t track);
/* Of its last segment so far; 0 if it has none. */
int64_t tracks_end(const struct tracks *tracks, uint32_t track);

/* It excludes its end. */
struct time_range {
	int64_t start_ns;
	int64_t end_ns;
};

/* Is given what reaches into a stretch, in order. */
struct track_walker {
	struct time_range stretch;
	/* False to be given what the summary node is made of instead. */
	bool (*take_node)(struct track_walker *walker, const struct summary_node *node);
	void (*take_segment)(struct track_walker *walker, const struct segment *segment);
	bool backward;
	bool done;		/* set it to end the walk */
	enum longest_rule rule; /* the track's, which the walk fills in */
};

void tracks_walk(struct tracks *tracks, uint32_t track, struct track_walker *walker);

/* track_queries.c: the questions that a timechart asks of a track. */

/* The level of detail that is wanted. */
struct grain {
	int64_t step_ns; /* segments are summarised where several fit in about this much */
	const struct time_range *exact; /* but never in these, which are in order and apart */
	size_t exact_count;
};

/* Is given each piece as one of the two. */
struct piece_taker {
	void (*take)(struct piece_taker *taker, const struct segment *segment,
		     const struct summary_node *node);
};

/* At most two pieces for each step, outside the exact stretches. */
void track_list_pieces(struct tracks *tracks, uint32_t track, struct time_range stretch,
		       const struct grain *grain, struct piece_taker *taker);
/* The count of the segments that reach into the stretch, and their totals within it. */
struct summary_node track_totals(struct tracks *tracks, uint32_t track, struct time_range stretch);
/* When it next does anything but sleep, from the time on; or INT64_MAX. */
int64_t track_next_activity(struct tracks *tracks, uint32_t track, int64_t time_ns);
/* The first or last segment that starts in the stretch and counts as long by the track's rule. */
bool track_find_long(struct tracks *tracks, uint32_t track, struct time_range stretch, bool last,
		     int64_t limit_ns, struct segment *segment);
