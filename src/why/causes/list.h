/* The causes. `unknown` stands for none. */
#pragma once

#include "why/causes/cause.h"

/* Where several match a part, the last wins, so a cause comes after those that it refines. */
/* clang-format off */
#define EACH_CAUSE(X) \
	X(outranked) \
	X(shared) \
	X(not_preempted) \
	X(inversion) \
	X(irq) \
	X(softirq) \
	X(idle_exit) \
	X(throttled) \
	X(timer_late) \
	X(running) \
	X(sleeping) \
	X(blocked) \
	X(stopped) \
	X(paused) \
	X(unknown)
/* clang-format on */

#define DECLARE_CAUSE(name) extern const struct cause name##_cause;
EACH_CAUSE(DECLARE_CAUSE)

#define CAUSE_ADDRESS(name) &name##_cause,
#define CAUSE_COUNT COUNT_OF(((const struct cause *const[]){ EACH_CAUSE(CAUSE_ADDRESS) }))

extern const struct cause *const causes[CAUSE_COUNT];

/* Its place in the list. Of two causes with the same time, the earlier is shown first. */
size_t cause_index(const struct cause *cause);
/* The index of the largest total. */
size_t cause_largest(const int64_t totals_ns[CAUSE_COUNT]);
/* Sets the part's cause. If none matches, it is unknown and has no culprit. */
void cause_recognise(const struct evidence *evidence, enum part_activity activity,
		     struct part *part);
/* The cause that claims the earliest piece of `rest`. Without one, that piece never starts. */
const struct cause *cause_find_claim(const struct evidence *evidence, enum part_activity activity,
				     const struct part *rest, struct claim_on_time *first);
