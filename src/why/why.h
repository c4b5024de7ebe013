/* whylate why: finds what the question points to, explains it, and writes the answers. */
#pragma once

#include "session/session.h"
#include "why/delays.h"

bool why_report(struct session *session, struct error *err);
/* chosen_stretch.c: the stretch of one thread that --at or --path asks about. */
bool stretch_find(struct session *session, const struct delays *delays, struct delay *stretch,
		  struct error *err);

/*
 * The question about one wait, sleep or call, as `check` and the flight recorder ask it. It points
 * into itself, so it is not to be copied or cleared.
 */
struct interval_question {
	struct question question;
	struct range tid;
	char *name;
};

/* `name` is a call's, and must outlive it. False if why has nothing to say of such an interval. */
bool interval_question_init(struct interval_question *about, const struct question *asked,
			    const struct interval *interval, int32_t tid, const char *name);
/* Asks for a finding, in place of the plain path. */
void interval_question_as_round(struct interval_question *about);

/* Whether its longest intervals are followed along their paths. */
static inline bool why_takes_longest(const struct subject *subject)
{
	return subject->kinds & (KINDS_OF_CALLS | KINDS_OF_LOCKS | KIND_BIT(KIND_SYSCALL) |
				 KIND_BIT(KIND_TRANSACTION));
}
