/* What a switch's prev_state says of the thread that leaves. */
#pragma once

#include "model/state.h"

enum leaving {
	LEAVES_RUNNABLE,
	LEAVES_RUNNABLE_OR_ASLEEP,
	LEAVES_ASLEEP,
	LEAVES_BLOCKED,
	LEAVES_STOPPED,
	LEAVES_DEAD,
	LEAVES_DEAD_OR_ASLEEP,
};

/* Only kernel threads sleep in state I, and these are the ones that do it all day. */
static inline bool is_kernel_worker(const struct model *model, const struct thread *thread)
{
	return thread_name_starts(model, thread, "kworker/") ||
	       thread_name_starts(model, thread, "rcu_");
}

/* old_states.c: for the kernels that logged the state wrongly. */
enum leaving leaving_of_shifted(unsigned state);
/* False unless the kernel has shown itself to log an index, and the state may be one. */
bool leaving_of_index(struct model *model, const struct thread *thread, unsigned state,
		      enum leaving *leaving);
