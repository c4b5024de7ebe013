/* The data of the page in viewer/, served or in a file. Times count from the trace's start. */
#pragma once

#include "base/replacement.h"
#include "chart/json_values.h"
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
	size_t rank;	/* among the worst delays, from 1; or 0 */
	kind_set kinds; /* of the round, with ASK_ROUNDS */
};

/*
 * About a thread's segment at the time: the delay that a wait ends, or else its time off the CPU.
 * With a start that is not TIME_NONE, it is about the path up to and including the time.
 */
struct page_question page_question_at(const struct chart *chart, uint32_t thread, int64_t start_ns,
				      int64_t time_ns);
/* About the round that is that stretch of the track. */
struct page_question page_question_of_round(const struct chart *chart, uint32_t track,
					    struct time_range stretch);

/* Whether its answer uses the viewer's shared state, so that only one can be made at a time. */
static inline bool page_question_is_serial(const struct page_question *question)
{
	return question->rank || question->mode == ASK_ROUNDS;
}

/* The answer for one of the viewer's findings. */
json_object *page_answer_of_finding(struct viewer *viewer, size_t place);
/* As JSON, which may be "null". `history` is the chart's, or a view of it. */
void page_write_answer(struct text *out, struct viewer *viewer, const struct history *history,
		       const struct page_question *question);

/* page_stacks.c: as JSON. The frames of one of the chart's stacks, with semicolons between. */
void page_write_stack(struct text *out, const struct chart *chart, uint32_t stack);
/* The rows of the flame graph of a stretch, for one thread, or with 0 for all. */
void page_write_flame(struct text *out, struct viewer *viewer, uint32_t thread,
		      struct time_range stretch);

struct time_ranges {
	ARRAY(struct time_range);
};

/* detailed_stretches.c: adds stretches with about so many events in all, in order and apart. */
void page_choose_detail(struct time_ranges *stretches, const struct viewer *viewer, double events);

/* page_answers.c: the chunks of a file that hold answers. */
void page_add_answers(struct chunk_writer *chunks, struct viewer *viewer, const struct grain *grain,
		      bool is_whole);
/* page_events.c: the one that holds the events of the grain's exact stretches. */
bool page_add_events(struct chunk_writer *chunks, struct session *session,
		     const struct grain *grain, struct error *err);

/* Answers a call of viewer/src/server-source.ts. Its owner is a struct viewers. */
void page_api_handle(struct call *call);
/* Writes the page with its data. Afterwards, the model can no longer answer for the chart. */
bool page_write_file(struct viewers *viewers, struct replacement *file, struct error *err);
