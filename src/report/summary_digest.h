/* All that a summary needs, gathered in one pass. */
#pragma once

#include "aggregate/stats.h"
#include "aggregate/top.h"
#include "why/delays.h"

struct digest {
	struct analysis analysis;
	struct stats stats;   /* by thread and kind */
	struct stats windows; /* of the waits, if the query has windows */
	struct top worst;     /* waits, by kind */
	struct delays delays; /* each thread's worst, if the analysis has an observer */
	struct top open;      /* waits that the trace ends in */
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
/* The worst waits of these kinds, longest first. The caller frees the items. */
struct top_list digest_worst(const struct top *top, kind_set kinds);
