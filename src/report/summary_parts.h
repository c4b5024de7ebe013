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

/* A thread's waits. */
struct thread_waits {
	uint32_t thread;
	uint64_t wake_ups;
	uint64_t preemptions;
	int64_t worst_wake_up_ns; /* TIME_NONE if it had none */
	int64_t worst_preemption_ns;
	int64_t total_ns;
};

struct thread_waits_list {
	struct thread_waits *items;
	size_t count;
	size_t capacity;
};

/* `limit` is how many of the worst waits to keep, of each sort. */
void digest_init(struct digest *digest, struct selection *selection, size_t limit,
		 bool with_delays);
void digest_clear(struct digest *digest);

struct figures digest_figures(const struct digest *digest, kind_set kinds);
/* The threads that waited, with the longest single wait first. The caller frees the items. */
struct thread_waits_list digest_thread_waits(const struct digest *digest);

/* The figures of each window. */
void windows_write(const struct session *session, const struct stats *windows);
/*
 * The calls, handlers or power states that took the most time, as a table or briefly as a sentence.
 * `kinds` are some of the subject's. It takes a pass of its own.
 */
bool largest_write(const struct session *session, const struct subject *subject, kind_set kinds,
		   bool is_brief, size_t limit, struct error *err);
/* The last part: commands that look into this wait, which may be NULL. */
void next_steps_write(const struct session *session, const struct interval *worst);
