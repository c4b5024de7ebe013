/* Splits a thread's history into rounds, at its idle sleeps. */
#include "base/sample.h"
#include "rounds/rounds.h"
#include "rounds/sleeps.h"

struct splitter {
	struct rounds *rounds;
	struct sample *sample;
	struct rhythm rhythm;
	struct round round; /* the one under way, up to its end so far */
	bool has_round;
};

static inline void end_round(struct splitter *splitter, uint8_t flags)
{
	struct round *round = &splitter->round;
	int64_t *longest_ns = &splitter->rounds->baselines.items[round->thread].longest_ns;

	if (splitter->has_round) {
		round->flags |= flags;
		round_store(splitter->rounds->store, TRACK_OF_ROUNDS, round);
		*longest_ns = MAX(*longest_ns, round_length(round));
		if (!(round->flags & ROUND_INCOMPLETE))
			sample_add(splitter->sample,
				   (struct sampled){ round_length(round), round->end_ns });
	}
	splitter->has_round = false;
}

static inline void expect_round(struct splitter *splitter, int64_t start_ns, uint8_t flags)
{
	splitter->round = (struct round){ start_ns, start_ns, .thread = splitter->round.thread,
					  .cpu = CPU_NONE, .flags = flags };
}

static inline void expect_round_after(struct splitter *splitter, const struct segment *sleep)
{
	struct round *round = &splitter->round;
	const struct wake_source *beat = splitter->rhythm.beat;
	struct segment chain;

	expect_round(splitter, sleep->end_ns,
		     (sleep->flags & SEGMENT_UNSURE_WAKER) ? ROUND_UNSURE_WAKER : 0);
	round->waker = sleep->who;
	round->is_periodic = sleep_sign(sleep) == SIGN_TIMER ||
			     (beat && beat->key == SOURCE_OF_TIMERS &&
			      sleep_source_key(sleep) == SOURCE_OF_TIMERS);
	if (UNLIKELY(sleep->flags & SLEEP_HAS_CHAIN) &&
	    history_at(&splitter->rounds->history, TRACK_CHAINS, round->thread, sleep->end_ns - 1,
		       &chain)) {
		round->start_ns = chain.start_ns;
		round->waiting_ns = chain.amount;
		round->flags |= ROUND_INHERITED;
	}
}

/* The thread's first segment, or the first after a stretch that the trace does not show. */
static void find_thread_again(struct splitter *splitter, const struct segment *segment)
{
	end_round(splitter, ROUND_CUT);
	expect_round(splitter, segment->start_ns,
		     segment->kind == KIND_NEW	 ? ROUND_ONE_OFF :
		     segment->kind == KIND_WOKEN ? 0 :
						   ROUND_UNSEEN_START);
	splitter->round.waker = segment->kind == KIND_NEW ? segment->who : ACTOR_NONE;
}

static inline void take_segment(struct splitter *splitter, const struct segment *segment)
{
	struct round *round = &splitter->round;
	enum sleep_role role = SLEEP_HOLDS_UP;
	int64_t length_ns = segment->end_ns - segment->start_ns;

	if (UNLIKELY(segment->start_ns != round->end_ns))
		find_thread_again(splitter, segment);
	if (segment->kind == KIND_RUNNING) {
		round->cpu = segment->cpu;
	} else if (segment_is_sleep(segment)) {
		role = sleep_role(&splitter->rhythm, segment);
	} else if (segment_is_waiting(segment)) {
		round->waiting_ns += length_ns;
		if (UNLIKELY(length_ns >= NOTICEABLE_NS))
			round_store(splitter->rounds->store, TRACK_OF_LONG_WAITS,
				    &(struct round){ segment->start_ns, segment->end_ns, length_ns,
						     round->thread, .cpu = segment->cpu,
						     .flags = ROUND_IS_WAIT });
	}
	if (role != SLEEP_IS_IDLE) {
		round->end_ns = segment->end_ns;
		splitter->has_round = true;
	}
	if (role != SLEEP_HOLDS_UP) {
		end_round(splitter, 0);
		expect_round_after(splitter, segment);
	}
}

static uint8_t flags_at_end(const struct model *model, const struct round *round)
{
	const struct thread *thread = threads_at(model_threads(model), round->thread);

	if (thread_has_ended_at(thread, round->end_ns))
		return ROUND_ONE_OFF;
	if (thread_idles_since(thread) == round->end_ns)
		return 0;
	return round->end_ns == model_survey(model)->end_ns ? ROUND_OPEN : ROUND_CUT;
}

void rounds_split(struct rounds *rounds, uint32_t thread, struct sample *sample)
{
	struct splitter splitter = { rounds,
				     sample,
				     rhythm_of(&rounds->history, habits_of(&rounds->habits, thread)),
				     { .end_ns = TIME_NONE, .thread = thread } };
	struct segment segments[STORE_RUN_SEGMENTS];
	const struct segment *found;

	/* Looking up a chain is a search too, which would replace the run. */
	for (size_t count; (count = store_find_run(rounds->history.store, TRACK_STATES, thread,
						   splitter.round.end_ns, &found));) {
		memcpy(segments, found, count * sizeof(*found));
		for (size_t i = 0; i < count; i++)
			take_segment(&splitter, &segments[i]);
	}
	end_round(&splitter, flags_at_end(rounds->history.model, &splitter.round));
}
