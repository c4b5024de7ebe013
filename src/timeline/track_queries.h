/* The questions that a timechart asks of a track. */
#pragma once

#include "timeline/tracks.h"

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
