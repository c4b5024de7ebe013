#include "rounds/round.h"

/*
 * A track's segments cannot overlap, but stated rounds can. So such a segment only marks the end,
 * with the length as its `amount`. Where ends coincide, `cpu` is how far the mark had to move.
 */
inline void round_store(struct store *store, enum round_track track, const struct round *round)
{
	struct segment segment = {
		round->start_ns,
		round->end_ns,
		round->waiting_ns,
		round->waker,
		round->cpu,
		(uint8_t)(round->sample ? round->sample + 1 : round->is_periodic),
		round->flags
	};

	if (UNLIKELY(round->flags & ROUND_STATED)) {
		segment.end_ns = MAX(round->end_ns, store_end(store, track, round->thread) + 1);
		segment.start_ns = segment.end_ns - 1;
		segment.amount = round_length(round);
		segment.who = round->name;
		segment.cpu = (uint16_t)(segment.end_ns - round->end_ns);
	}
	store_add(store, track, round->thread, &segment);
}

inline struct round round_of_segment(const struct history *history, uint32_t thread,
				     const struct segment *segment)
{
	if (!(segment->flags & ROUND_STATED))
		return (struct round){ segment->start_ns,
				       segment->end_ns,
				       segment->amount,
				       thread,
				       segment->who,
				       NAME_NONE,
				       segment->cpu,
				       segment->flags,
				       segment->kind == 1 ||
					       segment->kind == SAMPLE_OF_TIMERLAT + 1,
				       (uint8_t)MAX(segment->kind - 1, SAMPLE_NONE) };
	int64_t end_ns = segment->end_ns - segment->cpu;
	struct own_time own = own_time_of(history, thread, end_ns - segment->amount, end_ns);
	return (struct round){ end_ns - segment->amount,
			       end_ns,
			       own.waiting_ns,
			       thread,
			       ACTOR_NONE,
			       segment->who,
			       own.cpu,
			       segment->flags };
}

struct own_time own_time_of(const struct history *history, uint32_t thread, int64_t start_ns,
			    int64_t end_ns)
{
	struct own_time own = { .cpu = CPU_NONE };
	struct cpu_vote ran_on = { 0 };
	const struct segment *state;

	for (size_t count;
	     start_ns < end_ns &&
	     (count = store_find_run(history->store, TRACK_STATES, thread, start_ns, &state));) {
		for (const struct segment *end = state + count; state < end; state++) {
			if (state->start_ns >= end_ns)
				return own;
			int64_t length_ns =
				MIN(state->end_ns, end_ns) - MAX(state->start_ns, start_ns);

			own.waiting_ns += segment_is_waiting(state) ? length_ns : 0;
			own.running_ns += state->kind == KIND_RUNNING ? length_ns : 0;
			if (state->kind == KIND_RUNNING) {
				cpu_vote_add(&ran_on, state->cpu, length_ns);
				own.cpu = ran_on.cpu;
			}
			start_ns = state->end_ns;
		}
	}
	return own;
}
