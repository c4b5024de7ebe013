/* Compares two rounds by where their critical paths are at one moment that both share. */
#include "why/findings.h"
#include "why/path_rule.h"

/* A chain of wakers that is longer than this is not followed to its end. */
#define DEPTH_LIMIT 32

struct spot {
	uint32_t thread;
	struct segment state;
};

/* Sets `passes` if the path goes through that thread. */
static struct spot spot_of(const struct history *history, uint32_t thread, int64_t time_ns,
			   uint32_t through, bool *passes)
{
	struct spot spot = { thread };

	for (unsigned depth = 0; thread && depth < DEPTH_LIMIT; depth++) {
		*passes |= thread == through;
		spot.thread = thread;
		if (!history_at(history, TRACK_STATES, thread, time_ns, &spot.state) ||
		    !segment_is_sleep(&spot.state))
			break;
		thread = path_predecessor(thread, spot.state.kind, spot.state.who);
	}
	return spot;
}

static bool wants_cpu(const struct spot *spot)
{
	return spot->state.cpu != CPU_NONE && !segment_is_sleep(&spot->state);
}

enum relation incident_relation(const struct history *history, const struct round *round,
				const struct round *other)
{
	int64_t start_ns = MAX(round->start_ns, other->start_ns);
	int64_t shared_ns = MIN(round->end_ns, other->end_ns) - start_ns;
	int64_t time_ns = start_ns + shared_ns / 2;
	bool are_linked = false;

	if (shared_ns <= MIN(round_length(round), round_length(other)) / 2)
		return UNRELATED;
	struct spot ours = spot_of(history, round->thread, time_ns, other->thread, &are_linked);
	struct spot theirs = spot_of(history, other->thread, time_ns, round->thread, &are_linked);
	if (!are_linked && ours.thread != theirs.thread &&
	    !(wants_cpu(&ours) && wants_cpu(&theirs) && ours.state.cpu == theirs.state.cpu))
		return UNRELATED;
	/* Two threads that share a CPU hold each other up. */
	if (theirs.thread == other->thread && theirs.state.kind != SEGMENT_DUE &&
	    !segment_is_sleep(&theirs.state) && other->waiting_ns < round_length(other) / 3)
		return CAUSES_INCIDENT;
	return SHARES_INCIDENT;
}
