/* Puts each sort of interval in its tracks of a timechart. */
#pragma once

#include "chart/chart_tracks.h"

#define CHART_DEPTH_LIMIT 256

/* Of the track that is its own, or the first of them if it may lie in several. */
struct track_key chart_key_of(struct chart_tracks *chart, const struct interval *interval);
/* `wake_cpu` is that of a wait's waker. */
void chart_add_state(struct chart_tracks *chart, const struct interval *interval,
		     uint16_t wake_cpu);
/* A handler's run, a power state or a call. `caller` is the thread that took a wake lock. */
void chart_add_other(struct chart_tracks *chart, const struct interval *interval, uint32_t caller);
