/*
 * Who held each CPU, as far back as any open wait reaches.
 *
 * A starved thread would keep the whole log alive, so the log is compacted: between two times at
 * which an open wait started or moved, only each holder's total matters, and the slices there are
 * replaced with one for each holder.
 */
#pragma once

#include "model/interval.h"

/* It lasts until the next one starts. */
struct slice {
	int64_t start_ns;
	actor holder;
};

struct slice_log {
	ARRAY(struct slice); /* empty, or starting at time 0 */
};

/* Zeroed is empty. */
struct holders {
	struct slice_log cpus[CPU_LIMIT + 1];
	size_t slices;	  /* since the last compaction */
	size_t kept;	  /* by it */
	size_t postponed; /* by so many more slices */
	uint64_t edition; /* it counts the changes to earlier slices */
};

void holders_free(struct holders *holders);

void slice_log_start(struct slice_log *log);

static inline void holders_set(struct holders *holders, unsigned cpu, int64_t time_ns, actor holder)
{
	struct slice_log *log = &holders->cpus[cpu];

	if (UNLIKELY(!log->count))
		slice_log_start(log);
	ARRAY_PUSH(log, (struct slice){ time_ns, holder });
	holders->slices++;
}

/* Corrects the past: from `since_ns` on, it was `actual` wherever the log says `assumed`. */
void holders_correct(struct holders *holders, unsigned cpu, int64_t since_ns, actor assumed,
		     actor actual);
/* Adds a handler that is logged only when it ends. */
void holders_insert(struct holders *holders, unsigned cpu, int64_t start_ns, int64_t end_ns,
		    actor holder);

/* The index of the slice that holds the time. The log must not be empty. */
size_t slice_log_find(const struct slice_log *log, int64_t time_ns);

/* `threads` is how many threads must be looked at to find the pins. */
bool holders_want_compaction(const struct holders *holders, size_t threads);
/* True until there are many slices for each pin. */
bool holders_postpone_compaction(struct holders *holders, size_t pins);
/*
 * Keeps the totals between any two pins, and from the last pin on. Each CPU's `recent` last slices
 * stay as they are. Sorts the pins.
 */
void holders_compact(struct holders *holders, int64_t *pins, size_t count, size_t recent);
