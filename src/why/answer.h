/* A diagnosis as people and scripts get it. */
#pragma once

#include "session/session.h"
#include "why/verdict.h"

struct answer {
	size_t number;
	enum why_mode mode;
	struct diagnosis diagnosis;
	struct recurrence recurrence; /* with no delays, if it was not counted */
};

/* Diagnoses the delay. With a cache, it also counts how often its cause recurs. */
void answer_make(struct answer *answer, const struct history *history, const struct delay *delay,
		 struct diagnosis_cache *cache);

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

enum { NOTE_CIRCUMSTANCES, NOTE_RECURRENCE, NOTE_REMEDY, NOTE_EVENTS, NOTE_COUNT };

/* Adds to texts that the caller clears. */
void answer_make_notes(const struct model *model, const struct answer *answer,
		       struct text notes[NOTE_COUNT]);

/* The verdict alone, after a lead such as "1. ". */
void answer_write_verdict(const struct session *session, const struct answer *answer,
			  const char *lead);
/* For people: the verdict, the timeline and the advice. */
void answer_write(const struct session *session, const struct answer *answer);
