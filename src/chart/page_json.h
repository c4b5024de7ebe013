/* What the page is told in JSON (viewer/src/chart.ts). Times count from the trace's start. */
#pragma once

#include "chart/viewer.h"

/* All but the tracks' pieces. `detail` is what a file has in full; NULL if all is at hand. */
void view_write_chart(struct text *out, struct viewer *viewer, const struct grain *detail);

/*
 * The answer for a thread's segment at the time: the delay that a wait ends, or else its time off
 * the CPU. With a start that is not TIME_NONE, it is for the path up to and including the time.
 * "null" if there is none.
 */
void view_write_answer(struct text *out, struct viewer *viewer, uint32_t thread, int64_t start_ns,
		       int64_t time_ns);
