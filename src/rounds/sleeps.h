/*
 * Tells the sleeps in which a thread waits for work from those in which its work is held up. A
 * sleep is idle unless something shows otherwise. docs/rounds.md has the rules.
 */
#pragma once

#include "rounds/habits.h"

enum sleep_role {
	SLEEP_IS_IDLE,
	SLEEP_HOLDS_UP,
	SLEEP_ENDS_ROUND, /* it holds up one round, and the next begins when it ends */
};

/* What a thread's habits come to, once the whole trace is known. */
struct rhythm {
	const struct history *history;
	const struct habits *habits;
	const struct wake_source *beat; /* that wakes it steadily, or NULL */
	int64_t period_ns;		/* of that */
	bool is_closed_loop;		/* it does nothing but trade wakes with others */
	bool marks_its_work;		/* with slices, outside which it idles */
};

struct rhythm rhythm_of(const struct history *history, const struct habits *habits);
enum sleep_role sleep_role(const struct rhythm *rhythm, const struct segment *sleep);
/* Whether the sleep, which holds up a round, is one for a reply. */
bool sleep_awaits_reply(const struct rhythm *rhythm, const struct segment *sleep);
/* Whether an interrupt probably made the wake, and the thread that logged it is there by chance. */
bool sleep_has_chance_waker(const struct history *history, const struct segment *sleep);
