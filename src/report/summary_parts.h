/* What a summary is made of. */
#pragma once

#include "aggregate/stats.h"
#include "aggregate/top.h"
#include "session/session.h"
#include "why/delays.h"

/* All that it needs to know of the waits, gathered in one pass. */
struct digest {
	struct analysis analysis;
	struct stats stats;   /* by thread and kind */
	struct stats windows; /* of the waits, if the query has windows */
	struct top wake_ups;  /* the longest waits of each sort */
	struct top preemptions;
	struct top open;      /* that the trace ends in */
	struct delays delays; /* each thread's worst, if the analysis has an observer */
};

/* `limit` is how many of the worst waits to keep, of each sort. */
void digest_init(struct digest *digest, struct selection *selection, size_t limit,
		 bool with_delays);
void digest_clear(struct digest *digest);

/* The figures of each kind of interval, each window, and the threads with the longest waits. */
void kinds_write(const struct session *session, const struct stats *stats);
void windows_write(const struct session *session, struct stats *windows);
void threads_write(const struct session *session, const struct stats *stats, size_t limit);
/*
 * The calls, handlers or power states that took the most time, as a table or briefly as a sentence.
 * `kinds` are some of the subject's. It takes a pass of its own.
 */
bool largest_write(const struct session *session, const struct subject *subject, kind_set kinds,
		   bool is_brief, size_t limit, struct error *err);
/* The last part: commands that look into this wait, which may be NULL. */
void next_steps_write(const struct session *session, const struct interval *worst);
