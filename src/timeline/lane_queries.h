/* The questions that a timechart asks of a lane. A stretch excludes its end. */
#pragma once

#include "timeline/lanes.h"

struct stretch {
	int64_t start_ns;
	int64_t end_ns;
};

/* How closely a lane is to be told. */
struct grain {
	int64_t step_ns;	     /* stays are folded where several fit in about this much */
	const struct stretch *exact; /* but never in these, which are in order and apart */
	size_t exact_count;
};

/* Is given each piece as one of the two. */
struct piece_taker {
	void (*take)(struct piece_taker *taker, const struct stay *stay, const struct fold *fold);
};

/* At most two pieces for each step, outside the exact stretches. */
void lane_list_pieces(struct lanes *lanes, uint32_t lane, struct stretch stretch,
		      const struct grain *grain, struct piece_taker *taker);
/* The count of the stays that reach into the stretch, and their totals within it. */
struct fold lane_totals(struct lanes *lanes, uint32_t lane, struct stretch stretch);
/* When it next does anything but sleep, from the time on; or INT64_MAX. */
int64_t lane_next_activity(struct lanes *lanes, uint32_t lane, int64_t time_ns);
/* The first, or the last, that starts in the stretch and could be a star of at least that length.
 */
bool lane_find_long(struct lanes *lanes, uint32_t lane, struct stretch stretch, bool last,
		    int64_t limit_ns, struct stay *stay);
/* The stay that holds the time. */
bool lane_stay_at(struct lanes *lanes, uint32_t lane, int64_t time_ns, struct stay *stay);
