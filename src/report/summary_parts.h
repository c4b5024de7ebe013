/* What a summary is made of. */
#pragma once

#include "aggregate/stats.h"
#include "aggregate/top.h"
#include "aggregate/volumes.h"
#include "base/workers.h"
#include "session/session.h"

/* The waits of one thread. Each array has those after a wake-up, then those after preemption. */
struct thread_waits {
	uint64_t counts[2];
	int64_t worst_ns[2];
	int64_t total_ns;
	int16_t prio; /* in its worst wait */
};

/* What the figures need of an interval. They are added up after the turn. */
struct noted_interval {
	int64_t length_ns;
	int64_t end_ns;
	uint32_t thread;
	int16_t prio;
	uint8_t kind;
};

struct noted_intervals {
	ARRAY(struct noted_interval);
	char apart[CACHE_LINE_SIZE];
};

/* A volume of the table of windows. */
struct window_figures {
	struct stats stats;
	ARRAY(struct figures) figures; /* by group, once it is finished */
};

/* All that it needs to know of the waits, gathered in one pass. */
struct digest {
	struct analysis analysis;
	struct stats stats;	/* by kind */
	struct volumes windows; /* of the waits, if the query has windows */
	struct top wake_ups;	/* the longest waits of each sort */
	struct top preemptions;
	struct top open; /* that the trace ends in */
	ARRAY(struct thread_waits) threads;
	size_t slot; /* of the turn under way */
	struct noted_intervals noted[SLOT_LIMIT];
};

/* `limit` is how many of the worst waits to keep, of each sort. */
void digest_init(struct digest *digest, struct selection *selection, size_t limit);
void digest_clear(struct digest *digest);

/* The figures of each kind of interval, each window, and the threads with the longest waits. */
void kinds_write(const struct session *session, const struct stats *stats);
void windows_write(const struct session *session, struct volumes *windows);
void threads_write(const struct session *session, const struct digest *digest, size_t limit);
/*
 * The calls, handlers or power states that took the most time. `kinds` are some of the subject's.
 * It takes a pass of its own.
 */
bool largest_write(const struct session *session, const struct subject *subject, kind_set kinds,
		   size_t limit, struct error *err);

/* The thread that the next steps are about. Zeroed is none. */
struct next_thread {
	uint32_t id;
	bool was_late;
};

/* The last part: commands that look further. */
void next_steps_write(const struct session *session, struct next_thread thread);
