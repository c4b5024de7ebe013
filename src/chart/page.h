/* What the page in viewer/ is given, by the server or in a file. Times count from the trace's
 * start. */
#pragma once

#include "base/replacement.h"
#include "chart/server.h"
#include "chart/viewer.h"

/* The viewer, built into the program by tools/embed_page.py. A file's data goes between the two. */
extern const char page_head[];
extern const char page_tail[];

/* All but the pieces, as JSON. `detail` is what a file has in full; NULL if all is at hand. */
void page_write_chart(struct text *out, struct viewer *viewer, const struct grain *detail);
/* A size in bytes, and then varints with times counted from the end of the piece before. */
void page_write_pieces(struct text *out, struct chart *chart, uint32_t track,
		       struct time_range stretch, const struct grain *grain);
/*
 * The answer for a thread's segment at the time, as JSON: the delay that a wait ends, or else its
 * time off the CPU. With a start that is not TIME_NONE, it is for the path up to and including the
 * time. "null" if there is none.
 */
void page_write_answer(struct text *out, struct viewer *viewer, uint32_t thread, int64_t start_ns,
		       int64_t time_ns);

/* Answers a call of viewer/src/server-source.ts. Its owner is a struct viewer. */
void page_api_handle(struct call *call);
/* The page with its data in it. It leaves the model unfit for further questions of the chart. */
bool page_write_file(struct viewer *viewer, struct replacement *file, struct error *err);
