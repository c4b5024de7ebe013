/* The wrong encodings of prev_state in Linux 4.14 to 4.19. */
#include "event/task_state.h"
#include "model/sched/sched.h"

/* 4.14.64 to 4.19.8 logged each state as the next bit up, which made I and R+ the same. */
enum leaving leaving_of_shifted(unsigned state)
{
	switch (state & ~(unsigned)STATE_UNSURE) {
	case STATE_SLEEPING:
		return LEAVES_RUNNABLE;
	case STATE_BLOCKED:
	case STATE_IDLE:
		return LEAVES_ASLEEP;
	case STATE_STOPPED:
		return LEAVES_BLOCKED;
	case STATE_TRACED:
		return LEAVES_STOPPED;
	case STATE_DEAD:
	case STATE_ZOMBIE:
		return LEAVES_DEAD_OR_ASLEEP; /* t and X, which libtraceevent swaps */
	case STATE_PARKED:
		return LEAVES_DEAD;
	default:
		return LEAVES_RUNNABLE_OR_ASLEEP;
	}
}

/* 4.14.0 to 4.14.63 logged an index: 3 is T, 5 X, 6 Z, 7 P, 8 I. No mask is 3, 5, 6 or 7. */
bool leaving_of_index(struct model *model, const struct thread *thread, unsigned state,
		      enum leaving *leaving)
{
	if (state == 3 || (state >= 5 && state <= 7) ||
	    (state == STATE_TRACED && is_kernel_worker(model, thread)))
		model->index_states = true;
	*leaving = state <= 4 ? LEAVES_STOPPED : state <= 6 ? LEAVES_DEAD : LEAVES_ASLEEP;
	return model->index_states && state >= 3 && state <= 8;
}
