/* A diagnosis as people and scripts get it. */
#pragma once

#include "session/common_columns.h"
#include "why/diagnosis.h"

enum why_mode { ASK_WORST, ASK_AT, ASK_PATH };
enum { NOTE_CIRCUMSTANCES, NOTE_RECURRENCE, NOTE_REMEDY, NOTE_EVENTS, NOTE_COUNT };

struct answer {
	size_t number;
	enum why_mode mode;
	struct diagnosis diagnosis;
	struct recurrence recurrence; /* with no delays, if it was not counted */
	struct text verdict;
	struct text notes[NOTE_COUNT];
};

/* Diagnoses the delay, and puts that in words. With a cache, it counts how often it recurs. */
void answer_make(struct answer *answer, const struct history *history, const struct delay *delay,
		 struct diagnosis_cache *cache);
void answer_clear(struct answer *answer);

static inline enum path_detail why_mode_detail(enum why_mode mode)
{
	return mode == ASK_WORST ? PATH_OF_WAITING : PATH_OF_ALL;
}

/* A line of the timeline. Its words are not escaped yet. */
struct answer_line {
	const struct finding *finding; /* NULL for the rest, and for the total */
	int64_t length_ns;
	const char *what;
};

typedef void line_taker(void *owner, const struct answer_line *line);

/* The largest findings from the oldest, then the rest as one, then the total. */
void answer_list_lines(const struct session *session, const struct diagnosis *diagnosis,
		       line_taker *take, void *owner);

/* advice.c: sets the notes of an answer that has its diagnosis. */
void answer_make_notes(struct answer *answer, const struct model *model);

/* For people: the verdict, the timeline and the advice. */
void answer_write(const struct session *session, struct answer *answer);

/* verdict.c: a diagnosis in words. Nothing here is escaped yet. */

/* One sentence. */
void verdict_write(struct answer *answer, const struct model *model);
/* What the finding's thread did, such as "waited on CPU 2 behind blocker (194), RT 50". */
void verdict_describe(struct text *out, const struct model *model, const struct finding *finding);

/* answer_rows.c: answers and their causes as rows, for scripts. */

struct cause_cells {
	const char *name;
	struct holder_cells by;
};

void cause_columns(struct column *columns, size_t offset);
struct cause_cells cause_cells(const struct model *model, const struct cause *cause, actor by);

void answer_columns(struct column *columns, const struct session *session);
void answer_write_row(const struct session *session, struct answer *answer);
