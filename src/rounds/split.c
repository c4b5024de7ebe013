/* Splits a thread's history into rounds, at its idle sleeps. */
#include "rounds/rounds.h"

#include <stdatomic.h>

/* More would only wait for the temporary file. */
#define WORKER_LIMIT 8

/* One for each worker. Its rounds have no thread until they are published. */
struct splitter {
	struct rounds *rounds;
	struct history history; /* a view */
	struct store *states;	/* another, so that no search drops the block at hand */
	struct store *draft;
	uint32_t thread;
	struct sample sample;
	struct rhythm rhythm;
	struct round round;	/* the one under way, up to its end so far */
	struct cpu_vote ran_on; /* in that round */
	bool has_round;
	bool is_of_app;				   /* the thread has frames or launches */
	struct round longest[LONGEST_ROUNDS_KEPT]; /* in order of time */
	size_t longest_count;
	size_t shortest; /* of those */
};

NOINLINE static void keep_among_longest(struct splitter *splitter)
{
	struct round *kept = splitter->longest;

	if (splitter->longest_count == LONGEST_ROUNDS_KEPT)
		memmove(&kept[splitter->shortest], &kept[splitter->shortest + 1],
			(--splitter->longest_count - splitter->shortest) * sizeof(*kept));
	kept[splitter->longest_count++] = splitter->round;
	splitter->shortest = 0;
	for (size_t i = 1; i < splitter->longest_count; i++)
		if (round_length(&kept[i]) <= round_length(&kept[splitter->shortest]))
			splitter->shortest = i;
}

static inline void end_round(struct splitter *splitter, uint8_t flags)
{
	struct round *round = &splitter->round;

	if (splitter->has_round &&
	    !(UNLIKELY(splitter->is_of_app) &&
	      apps_cover(&splitter->rounds->apps, splitter->thread, round))) {
		round->flags |= flags;
		round_store(splitter->draft, TRACK_OF_ROUNDS, round);
		if (splitter->longest_count < LONGEST_ROUNDS_KEPT ||
		    round_length(round) > round_length(&splitter->longest[splitter->shortest]))
			keep_among_longest(splitter);
		if (!(round->flags & ROUND_INCOMPLETE))
			sample_add(&splitter->sample,
				   (struct sampled){ round_length(round), round->end_ns,
						     round->waiting_ns });
	}
	splitter->has_round = false;
}

static inline void expect_round(struct splitter *splitter, int64_t start_ns, uint8_t flags)
{
	splitter->ran_on.lead_ns = 0;
	splitter->round = (struct round){ start_ns, start_ns, .cpu = CPU_NONE, .flags = flags };
}

/* The chain of wakes that ended the sleep, if that was held up. */
static inline bool find_chain(const struct splitter *splitter, const struct segment *sleep,
			      struct segment *chain)
{
	return UNLIKELY(sleep->flags & SLEEP_HAS_CHAIN) &&
	       history_at(&splitter->history, TRACK_CHAINS, splitter->thread, sleep->end_ns - 1,
			  chain);
}

static inline void expect_round_after(struct splitter *splitter, const struct segment *sleep,
				      bool was_idle)
{
	struct round *round = &splitter->round;
	const struct wake_source *beat = splitter->rhythm.beat;
	struct segment chain;

	expect_round(splitter, sleep->end_ns,
		     (sleep->flags & SEGMENT_UNSURE_WAKER) ? ROUND_UNSURE_WAKER : 0);
	round->waker = sleep->who;
	round->is_periodic =
		sleep_sign(sleep) == SIGN_TIMER || (beat && beat->key == SOURCE_OF_TIMERS &&
						    sleep_source_key(sleep) == SOURCE_OF_TIMERS);
	if (was_idle && find_chain(splitter, sleep, &chain)) {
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

NOINLINE static bool is_real_time(const struct splitter *splitter, const struct segment *segment)
{
	return class_of_prio(history_prio(&splitter->history, splitter->thread,
					  segment->start_ns)) != CLASS_NORMAL;
}

static inline void take_segment(struct splitter *splitter, const struct segment *segment)
{
	struct round *round = &splitter->round;
	enum sleep_role role = SLEEP_HOLDS_UP;
	int64_t length_ns = segment->end_ns - segment->start_ns;

	if (UNLIKELY(segment->start_ns != round->end_ns))
		find_thread_again(splitter, segment);
	if (segment->kind == KIND_RUNNING) {
		cpu_vote_add(&splitter->ran_on, segment->cpu, length_ns);
		round->cpu = splitter->ran_on.cpu;
	} else if (segment_is_sleep(segment)) {
		struct segment chain;

		role = sleep_role(&splitter->rhythm, segment);
		if (role != SLEEP_IS_IDLE && find_chain(splitter, segment, &chain))
			round->waiting_ns += chain.amount;
		else if (UNLIKELY(sleep_sign(segment) == SIGN_LOCK) &&
			 is_real_time(splitter, segment))
			round->waiting_ns += length_ns;
	} else if (segment_is_waiting(segment)) {
		round->waiting_ns += length_ns;
		if (UNLIKELY(length_ns >= LONG_REAL_TIME_WAIT_NS) &&
		    (length_ns >= NOTICEABLE_NS || is_real_time(splitter, segment)))
			round_store(splitter->draft, TRACK_OF_LONG_WAITS,
				    &(struct round){ segment->start_ns, segment->end_ns, length_ns,
						     .cpu = segment->cpu, .flags = ROUND_IS_WAIT });
	}
	if (role != SLEEP_IS_IDLE) {
		round->end_ns = segment->end_ns;
		splitter->has_round = true;
	}
	if (role != SLEEP_HOLDS_UP) {
		end_round(splitter, 0);
		expect_round_after(splitter, segment, role == SLEEP_IS_IDLE);
	}
}

static uint8_t flags_at_end(const struct model *model, uint32_t id, const struct round *round)
{
	const struct thread *thread = threads_at(model_threads(model), id);

	if (thread_has_ended_at(thread, round->end_ns))
		return ROUND_ONE_OFF;
	if (thread_idles_since(thread) == round->end_ns)
		return 0;
	return round->end_ns == model_survey(model)->end_ns ? ROUND_OPEN : ROUND_CUT;
}

static void end_thread(struct splitter *splitter)
{
	struct rounds *rounds = splitter->rounds;

	end_round(splitter,
		  flags_at_end(rounds->history.model, splitter->thread, &splitter->round));
	struct baseline *baseline = &rounds->baselines.items[splitter->thread];
	baseline_find(baseline, &splitter->sample, &splitter->rhythm);
	for (size_t i = 0; i < splitter->longest_count; i++) {
		baseline->longest_ns =
			MAX(baseline->longest_ns, round_length(&splitter->longest[i]));
		if (splitter->sample.seen > LONGEST_ROUNDS_KEPT)
			round_store(splitter->draft, TRACK_OF_LONGEST, &splitter->longest[i]);
	}
	store_publish(splitter->draft, splitter->thread);
	splitter->sample.count = splitter->sample.seen = splitter->longest_count = 0;
}

static void split_thread(struct splitter *splitter, uint32_t thread)
{
	const struct segment *segments;
	int64_t time_ns = 0;

	splitter->thread = thread;
	splitter->is_of_app = apps_thread(&splitter->rounds->apps, thread);
	splitter->rhythm =
		rhythm_of(&splitter->history, &splitter->rounds->habits.threads.items[thread]);
	splitter->round = (struct round){ .end_ns = TIME_NONE };
	for (size_t count;
	     (count = store_find_run(splitter->states, TRACK_STATES, thread, time_ns, &segments));
	     time_ns = segments[count - 1].end_ns)
		for (size_t i = 0; i < count; i++)
			take_segment(splitter, &segments[i]);
	end_thread(splitter);
}

struct split {
	struct splitter *splitters[WORKER_LIMIT];
	atomic_uint next_thread;
};

static void split_threads(void *owner, unsigned worker)
{
	struct split *split = owner;
	struct splitter *splitter = split->splitters[worker];

	for (uint32_t thread; (thread = split->next_thread++) < splitter->rounds->baselines.count;)
		if (store_end(splitter->states, TRACK_STATES, thread) &&
		    !splitter->rounds->baselines.items[thread].sample)
			split_thread(splitter, thread);
}

void rounds_split(struct rounds *rounds)
{
	struct store *store = rounds->history.store;
	unsigned workers =
		store_is_large(store) ? MIN(model_jobs(rounds->history.model), WORKER_LIMIT) : 1;
	struct split split = { .next_thread = 1 };

	store_seal(store);
	for (unsigned i = 0; i < workers; i++) {
		split.splitters[i] = NEW(struct splitter);
		*split.splitters[i] =
			(struct splitter){ rounds, .states = store_new_scanning_view(store),
					   store_new_draft(rounds->store) };
		history_open_view(&split.splitters[i]->history, &rounds->history);
	}
	workers_share(workers, split_threads, &split);
	for (unsigned i = 0; i < workers; i++) {
		history_close_view(&split.splitters[i]->history);
		store_free(split.splitters[i]->states);
		store_free(split.splitters[i]->draft);
		free(split.splitters[i]->sample.items);
		free(split.splitters[i]);
	}
}
