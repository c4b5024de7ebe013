#include "rounds/rounds.h"

#include "base/sample.h"
#include "model/tracker.h"
#include "rounds/sleeps.h"

static void forget(struct rounds *rounds)
{
	habit_tracker_clear(&rounds->habits);
	store_free(rounds->store);
	rounds->slices.count = rounds->baselines.count = 0;
}

static void reset(struct analysis *analysis)
{
	struct rounds *rounds = (struct rounds *)analysis;

	forget(rounds);
	history_reset(analysis);
	rounds->store = store_new();
}

static void on_state(struct analysis *analysis, const struct interval *interval,
		     const struct wake_origin *origin)
{
	habits_on_state(&((struct rounds *)analysis)->habits, interval, origin);
}

static void on_wait(struct analysis *analysis, const struct interval *interval, struct route route,
		    const struct wait_times *times)
{
	habits_on_wait(&((struct rounds *)analysis)->habits, interval, route, times);
}

static void end_slice(struct rounds *rounds, uint32_t thread, int64_t end_ns, uint8_t flags)
{
	struct open_slice *slice = &rounds->slices.items[thread];

	round_store(rounds->store, TRACK_OF_ROUNDS,
		    &(struct round){ slice->start_ns, end_ns, .thread = thread, .name = slice->name,
				     .flags = ROUND_STATED | flags });
	slice->depth = 0;
}

static void follow_slice(struct rounds *rounds, const struct clue *clue)
{
	uint32_t depth = habits_of(&rounds->habits, clue->subject)->slice_depth;

	ARRAY_EXTEND(&rounds->slices, (size_t)clue->subject + 1);
	struct open_slice *slice = &rounds->slices.items[clue->subject];
	if (depth < slice->depth)
		end_slice(rounds, clue->subject, clue->time_ns,
			  tracker_has_gap_since(rounds->history.model, slice->start_ns) ? ROUND_CUT :
											  0);
	else if (clue->value && !slice->depth &&
		 rounds->states_round(rounds->owner, (name_id)clue->value))
		*slice = (struct open_slice){ clue->time_ns, (name_id)clue->value, depth };
}

static void on_clue(struct analysis *analysis, const struct clue *clue)
{
	struct rounds *rounds = (struct rounds *)analysis;

	habits_on_clue(&rounds->habits, clue);
	if (clue->kind == CLUE_SLICE && rounds->states_round)
		follow_slice(rounds, clue);
}

struct rounds *rounds_new(const struct model *model, bool with_holders)
{
	struct rounds *rounds = NEW(struct rounds);
	struct analysis *analysis = &rounds->history.analysis;

	history_init(&rounds->history, model);
	rounds->habits.history = &rounds->history;
	analysis->wants_holders = with_holders;
	analysis->flush = with_holders ? history_flush : NULL;
	analysis->reset = reset;
	analysis->on_state = on_state;
	analysis->on_wait = on_wait;
	analysis->on_clue = on_clue;
	reset(analysis);
	return rounds;
}

void rounds_free(struct rounds *rounds)
{
	if (!rounds)
		return;
	forget(rounds);
	history_clear(&rounds->history);
	free(rounds->slices.items);
	free(rounds->baselines.items);
	free(rounds);
}

static void sample_stated(struct rounds *rounds, uint32_t thread, struct sample *sample)
{
	struct baseline *baseline = &rounds->baselines.items[thread];

	for (struct round_cursor at = { thread }; rounds_next(rounds, &at, -1);) {
		baseline->longest_ns = MAX(baseline->longest_ns, round_length(&at.round));
		if (!(at.round.flags & ROUND_INCOMPLETE))
			sample_add(sample,
				   (struct sampled){ round_length(&at.round), at.round.end_ns });
	}
}

/* A long burst is even too, so a beat must be a timer's, or last for much of the trace. */
static bool is_regular(const struct rhythm *rhythm, uint64_t rounds)
{
	const struct survey *survey = model_survey(rhythm->history->model);
	const struct wake_source *beat = rhythm->beat;

	return beat->beats + 2 >= rounds / 5 * 4 &&
	       (beat->timed > beat->sleeps / 2 ||
		beat->beats_ns >= (survey->end_ns - survey->start_ns) / 4);
}

static void find_baseline(struct baseline *baseline, const struct sample *sample,
			  const struct rhythm *rhythm)
{
	struct sampled median = sample->items[sample_quartile(sample, 2)];
	int64_t first_ns = INT64_MAX;
	int64_t last_ns = 0;

	foreach (round, sample) {
		first_ns = MIN(first_ns, round->end_ns);
		last_ns = MAX(last_ns, round->end_ns);
	}
	baseline->rounds = sample->seen;
	baseline->usual_ns = median.length_ns;
	baseline->usual_end_ns = median.end_ns;
	baseline->upper_ns = sample->items[sample_quartile(sample, 3)].length_ns;
	baseline->is_steady = rhythm->beat;
	baseline->is_regular = rhythm->beat && is_regular(rhythm, sample->seen);
	baseline->period_ns = rhythm->beat ?
				      rhythm->period_ns :
				      (last_ns - first_ns) / (int64_t)MAX(sample->seen - 1, 1);
}

void rounds_finish(struct rounds *rounds)
{
	const struct model *model = rounds->history.model;
	AUTO_FREE struct sample sample = { 0 };

	for (uint32_t id = 1; id < rounds->slices.count; id++)
		if (rounds->slices.items[id].depth)
			end_slice(rounds, id, model_survey(model)->end_ns, ROUND_OPEN);
	ARRAY_EXTEND(&rounds->baselines, (size_t)model_threads(model)->limit);
	rounds->rule.is_excerpt = true;
	for (uint32_t id = 1; id < rounds->baselines.count; id++) {
		struct rhythm rhythm = { 0 };

		sample.count = sample.seen = 0;
		if (rounds->are_stated) {
			sample_stated(rounds, id, &sample);
		} else {
			rhythm = rhythm_of(&rounds->history, habits_of(&rounds->habits, id));
			rounds_split(rounds, id, &sample);
		}
		if (sample.count)
			find_baseline(&rounds->baselines.items[id], &sample, &rhythm);
		rounds->rule.is_excerpt &= !baseline_is_known(&rounds->baselines.items[id]);
	}
}

bool rounds_check(const struct rounds *rounds, struct error *err)
{
	return history_check(&rounds->history, err) && store_check(rounds->store, err);
}

bool rounds_next(const struct rounds *rounds, struct round_cursor *cursor, int64_t floor_ns)
{
	const struct segment *segment;

	for (size_t count; (count = store_find_run(rounds->store, cursor->track, cursor->thread,
						   cursor->after_ns, &segment));) {
		for (const struct segment *end = segment + count; segment < end; segment++) {
			cursor->after_ns = segment->end_ns;
			if (((segment->flags & ROUND_STATED) ?
				     segment->amount :
				     segment->end_ns - segment->start_ns) <= floor_ns)
				continue;
			cursor->round = round_of_segment(&rounds->history, cursor->thread, segment);
			return true;
		}
	}
	return false;
}

int16_t rounds_prio(const struct rounds *rounds, const struct round *round)
{
	return history_prio(&rounds->history, round->thread,
			    round->start_ns + round_length(round) / 2);
}

bool rounds_is_late(const struct rounds *rounds, const struct round *round)
{
	const struct baseline *baseline = &rounds->baselines.items[round->thread];

	return round_length(round) > lateness_floor(&rounds->rule, baseline) &&
	       round_is_late(&rounds->rule, baseline, round,
			     class_of_prio(rounds_prio(rounds, round)));
}

struct interval rounds_interval(const struct rounds *rounds, const struct round *round)
{
	const struct thread *thread =
		threads_at(model_threads(rounds->history.model), round->thread);
	struct segment renamed;

	return (struct interval){
		round->start_ns,
		round->end_ns,
		round_length(round),
		round->thread,
		store_find(rounds->history.store, TRACK_NAMES, round->thread, round->end_ns - 1,
			   &renamed) ?
			renamed.who :
			thread->comm,
		round->name,
		{ round->waker, .certain = !(round->flags & ROUND_UNSURE_WAKER) },
		.round = { (uint64_t)rounds->baselines.items[round->thread].usual_ns,
			   rounds_is_late(rounds, round) },
		.prio = rounds_prio(rounds, round),
		.cpu = round->cpu,
		.kind = round->is_periodic ? KIND_PERIODIC : KIND_EVENT,
	};
}
