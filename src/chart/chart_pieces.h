/*
 * A track's pieces as the page reads them (viewer/src/pieces.ts): varints, with times counted from
 * the end of the piece before, or from the trace's start.
 */
#pragma once

#include "base/text.h"
#include "chart/chart.h"

/* The size in bytes, and then the pieces. */
void chart_write_pieces(struct text *out, struct chart *chart, uint32_t track,
			struct time_range stretch, const struct grain *grain);
