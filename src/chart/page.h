/* What the page in viewer/ is given, by the server or in a file. Times count from the trace's
 * start. */
#pragma once

#include "base/replacement.h"
#include "chart/page_chunks.h"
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

struct page_question {
	struct delay delay; /* with no thread, if there is nothing to explain */
	enum why_mode mode;
	bool is_ranked; /* its answer uses the viewer's cache, so it cannot be made beside another
			   such */
};

/*
 * About a thread's segment at the time: the delay that a wait ends, or else its time off the CPU.
 * With a start that is not TIME_NONE, it is about the path up to and including the time.
 */
struct page_question page_question_at(const struct chart *chart, uint32_t thread, int64_t start_ns,
				      int64_t time_ns);
/* As JSON, which may be "null". `history` is the chart's, or a view of it. */
void page_write_answer(struct text *out, struct viewer *viewer, const struct history *history,
		       const struct page_question *question);

/* page_answers.c: the chunks of a file that hold answers. */
void page_add_answers(struct chunk_writer *chunks, struct viewer *viewer,
		      const struct grain *grain);
/* page_events.c: the one that holds the events of the grain's exact stretches. */
bool page_add_events(struct chunk_writer *chunks, struct session *session,
		     const struct grain *grain, struct error *err);

/* Answers a call of viewer/src/server-source.ts. Its owner is a struct viewer. */
void page_api_handle(struct call *call);
/* The page with its data in it. It leaves the model unfit for further questions of the chart. */
bool page_write_file(struct viewer *viewer, struct replacement *file, struct error *err);
