/*
 * A detail refines one cause. Unlike a cause, it is looked for only once the main cause is known.
 * Each has a file in this folder and a line in the list below. docs/causes.md has the rules.
 */
#pragma once

#include "output/actor_text.h"
#include "output/units.h"
#include "rounds/roles.h"
#include "why/diagnosis.h"

/* The first that applies wins. */
/* clang-format off */
#define EACH_DETAIL(X) \
	X(memory) \
	X(page_fault) \
	X(disk) \
	X(quota) \
	X(fair_server) \
	X(rt_budget) \
	X(deadline_budget) \
	X(overload) \
	X(weight) \
	X(freezer) \
	X(signal) \
	X(slack) \
	X(slow_core)
/* clang-format on */

struct inquiry {
	const struct history *history;
	const struct model *model;
	const struct diagnosis *diagnosis;
	const struct part *part;     /* the main one */
	const struct thread *thread; /* that part's */
	struct segment state;	     /* that it lies in */
};

struct cause_detail {
	const char *name;
	const struct cause *cause;
	/* False if it does not apply. Its words are labels of output/actor_text.h. */
	bool (*examine)(const struct inquiry *inquiry, struct insight *insight);
};

#define DECLARE_DETAIL(name) extern const struct cause_detail name##_detail;
EACH_DETAIL(DECLARE_DETAIL)

/* Sets the diagnosis's insight. */
void details_examine(struct diagnosis *diagnosis, const struct history *history);

/* Whether the stack of the main part's sleep has a kernel function that matches one of them. */
bool inquiry_stack_has(const struct inquiry *inquiry, const char *const *patterns);

static inline void insight_blame(struct insight *insight, uint32_t thread)
{
	insight->names_culprit = true;
	insight->culprit = thread ? actor_of(ACTOR_THREAD, thread) : ACTOR_NONE;
}
