/* A diagnosis as people and scripts get it. */
#pragma once

#include "session/common_columns.h"
#include "why/findings.h"
#include "why/main_slices.h"

enum why_mode { ASK_WORST, ASK_AT, ASK_PATH, ASK_ROUNDS };
enum {
	NOTE_PHASES,
	NOTE_STUCK_STACK,
	NOTE_LAST_STACK,
	NOTE_CULPRIT_STACK,
	NOTE_TRACER_STACK,
	NOTE_VICTIMS,
	NOTE_CIRCUMSTANCES,
	NOTE_RECURRENCE,
	NOTE_REMEDY,
	NOTE_EVENTS,
	NOTE_COUNT
};

struct answer {
	size_t number;
	enum why_mode mode;
	const struct finding *finding; /* with ASK_ROUNDS */
	struct part_taker *observer;   /* optional, for answer_make() */
	bool is_in_part_of_trace;      /* so having no peer there says nothing */
	struct diagnosis diagnosis;
	struct phases phases;	      /* of a launch */
	struct diagnosis before;      /* of a frame that began late, the time until then */
	struct recurrence recurrence; /* with no delays, if it was not counted */
	struct text verdict;
	size_t cause_at; /* where a finding's verdict goes on from the lateness to the cause */
	struct text notes[NOTE_COUNT];
};

/* Diagnoses a delay that is not empty, in words. With a cache, it counts how often it recurs. */
void answer_make(struct answer *answer, const struct history *history, const struct delay *delay,
		 struct diagnosis_cache *cache);
/* The same for a finding, which must outlive the answer. It takes over the diagnosis. */
void answer_make_of_finding(struct answer *answer, const struct history *history,
			    struct finding *finding);
void answer_clear(struct answer *answer);

static inline enum path_detail why_mode_detail(enum why_mode mode)
{
	return mode == ASK_WORST  ? PATH_OF_WAITING :
	       mode == ASK_ROUNDS ? PATH_OF_ROUND :
				    PATH_OF_ALL;
}

/* A line of the timeline. Its words are not escaped yet. */
struct answer_line {
	const struct part_total *total; /* NULL for the rest, and for the sum */
	int64_t length_ns;
	int64_t usual_ns; /* TIME_NONE unless it was compared with a usual round */
	const char *what;
};

typedef void line_taker(void *owner, const struct answer_line *line);

/* The largest totals from the oldest, then the rest by cause, then the sum. */
void answer_list_lines(const struct session *session, const struct diagnosis *diagnosis,
		       line_taker *take, void *owner);

/* advice.c: sets the notes of an answer that has its diagnosis. */
void answer_make_notes(struct answer *answer, const struct model *model);

/* For people: the verdict alone, and the verdict with the timeline and the advice. */
void answer_write_verdict(const struct session *session, struct answer *answer, const char *lead);
void answer_write(const struct session *session, struct answer *answer);

/* verdict.c: a diagnosis in words. Nothing here is escaped yet. */

void verdict_write(struct answer *answer, const struct model *model);
/* What the total's thread did, such as "waited for CPU 2 while blocker (194), RT 50, ran". */
void verdict_describe(struct text *out, const struct model *model, const struct part_total *total,
		      size_t other_culprits);
/* The same for a sentence, with its length. */
void verdict_add_total(struct text *out, const struct model *model, const struct part_total *total);

/* The main cause, for a sentence that has named its thread. */
void verdict_add_cause(struct text *out, const struct model *model,
		       const struct diagnosis *diagnosis);

/* What a closer look has found, and the code, in sentences that follow that one. */
void verdict_add_insight(struct text *out, const struct model *model,
			 const struct diagnosis *diagnosis);

/* Whether the main cause is told by only the largest of several threads' parts. */
bool verdict_is_of_many_parts(const struct diagnosis *diagnosis);

/* finding_words.c: sets a finding's verdict and its notes on victims and recurrence. */
void finding_put_in_words(struct answer *answer, const struct model *model);
/* What goes before the length of its worst round: "at least ", "up to " or nothing. */
const char *finding_length_words(const struct finding *finding, bool is_lower_bound);
/* ", usually 100 us", if that is known. */
void finding_add_usual(struct text *out, const struct finding *finding);
/* Warns if the search was cut short, unless the next sentence says so. */
void findings_note_cut(struct session *session, const struct findings *findings);
/* The sentence that stands in for findings if there are none. */
void findings_describe_none(struct text *out, const struct model *model,
			    const struct findings *findings, const struct query *query);

/* stated_words.c: for rounds that the trace itself states. False for any other. */
bool finding_add_stated_lateness(struct text *out, const struct model *model,
				 const struct answer *answer);
void phases_describe(struct text *out, const struct model *model, const struct phases *phases);

/* answer_rows.c: answers and their causes as rows, for scripts. */

struct cause_cells {
	const char *name;
	struct holder_cells by;
};

void cause_columns(struct column *columns, size_t offset);
struct cause_cells cause_cells(const struct model *model, const struct cause *cause, actor by);

void answer_columns(struct column *columns, const struct session *session, enum why_mode mode);
/* The row is laid out as answer_columns() says, and lasts only during the call. */
void answer_give_row(const struct session *session, struct answer *answer,
		     void (*take)(void *owner, const void *row), void *owner);
void answer_write_row(const struct session *session, struct answer *answer);
