/* A stretch of a thread's time along its critical path: while it slept, that of its waker. */
#pragma once

#include "why/delays.h"
#include "why/parts.h"

enum path_detail {
	PATH_OF_WAITING, /* a thread that runs just runs, as when delays are ranked */
	PATH_OF_ALL,	 /* the handlers that interrupt it are parts too */
	PATH_OF_ROUND,	 /* the same, but a waker that may be there by chance is not followed */
};

/* Gives parts that tile the stretch, oldest first. Neighbours that are alike are joined. */
void path_walk(const struct history *history, const struct delay *stretch, enum path_detail detail,
	       struct part_taker *taker);
/* False unless the path is sure to give all that the thread runs in the stretch to its own work. */
bool path_has_plain_runs(const struct history *history, uint32_t thread, int64_t start_ns,
			 int64_t end_ns);
/* The thread's time off the CPU around the moment. False if it ran then, or nothing is known. */
bool path_off_cpu_around(const struct history *history, uint32_t thread, int64_t time_ns,
			 struct delay *stretch);
