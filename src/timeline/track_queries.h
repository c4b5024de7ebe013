/* The questions that a timechart asks of a track. A stretch excludes its end. */
#pragma once

#include "timeline/tracks.h"

struct time_range {
	int64_t start_ns;
	int64_t end_ns;
};

/* How closely a track is to be told. */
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
/* The first, or the last, that starts in the stretch and could be a longest segment of at least
 * that length.
 */
bool track_find_long(struct tracks *tracks, uint32_t track, struct time_range stretch, bool last,
		     int64_t limit_ns, struct segment *segment);
/* The segment that holds the time. */
bool track_segment_at(struct tracks *tracks, uint32_t track, int64_t time_ns,
		      struct segment *segment);
