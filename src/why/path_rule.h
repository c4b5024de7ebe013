/*
 * The rule of the critical path, for both the ranking (why/wakeup_chain.h) and the walk
 * (why/path.h). While a thread runs or waits for a CPU, the path is its own. While it sleeps, or
 * before it is born, the path is that of the thread that wakes it.
 */
#pragma once

#include "model/interval.h"

enum path_role { PATH_RUNS, PATH_WAITS, PATH_SLEEPS };

static inline enum path_role path_role(enum interval_kind kind)
{
	if (kind == KIND_RUNNING)
		return PATH_RUNS;
	return KIND_BIT(kind) & KINDS_OF_WAITS ? PATH_WAITS : PATH_SLEEPS;
}

/*
 * The thread whose path the sleeper takes over, or 0 if the path starts at this wake. A stopped
 * thread does not wait for the work of whoever lets it go on.
 */
static inline uint32_t path_predecessor(uint32_t sleeper, enum interval_kind sleep, actor waker)
{
	bool is_other_thread = actor_kind(waker) == ACTOR_THREAD && actor_id(waker) != sleeper;

	return is_other_thread && sleep != KIND_STOPPED ? actor_id(waker) : 0;
}
