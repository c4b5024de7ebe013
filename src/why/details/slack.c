/* The timer was allowed to be late, so that the kernel could fire it together with others. */
#include "why/details/detail.h"

static bool examine(const struct inquiry *inquiry, struct insight *insight)
{
	const struct segment *due = &inquiry->state;
	struct segment callback;

	if (!history_within(inquiry->history, TRACK_CALLBACKS, due->cpu, due->end_ns - 1,
			    due->end_ns + 1, &callback) ||
	    callback.amount < (due->end_ns - due->start_ns) / 2)
		return false;
	insight_blame(insight, 0);
	insight->activity_ns = inquiry->diagnosis->thread_ns;
	insight->activity =
		label_printf(inquiry->model, "asleep past its timer, which had %s of slack",
			     DURATION_TEXT(callback.amount));
	insight->remedy =
		label_printf(inquiry->model,
			     "Lower its timer slack, with PR_SET_TIMERSLACK%s, or give it a "
			     "real-time policy, which has none.",
			     kernel_is_before(inquiry->model, 4, 6) ?
				     "" :
				     label_printf(inquiry->model, " or /proc/%d/timerslack_ns",
						  inquiry->thread->tid));
	return true;
}

const struct cause_detail slack_detail = { "slack", &timer_late_cause, examine };
