/* Whether a cgroup's period timer is what ended a wait. On a busy CPU, nothing else shows a quota.
 */
#pragma once

#include "timeline/history.h"

struct quota_release {
	int64_t time_ns;
	int64_t period_start_ns; /* when that timer fired before, or else as early as it can have */
	bool is_telling;	 /* more than chance speaks for it */
	bool is_proved;
};

/* False if no such timer fired just before the wait ended. */
bool quota_find_release(const struct history *history, uint32_t thread, const struct segment *wait,
			struct quota_release *release);
/* Whether the thread, too, had long been waiting when the timer fired, and ran just after. */
bool quota_releases(const struct history *history, uint32_t thread, int64_t timer_ns);
