#include "rounds/rounds.h"

#include "base/sort.h"
#include "model/tracker.h"

static void forget(struct rounds *rounds)
{
	signs_clear(&rounds->signs);
	apps_clear(&rounds->apps);
	rounds->habits.threads.count = 0;
	store_free(rounds->store);
	rounds->slices.count = rounds->baselines.count = 0;
}

static void reset(struct analysis *analysis)
{
	struct rounds *rounds = (struct rounds *)analysis;

	forget(rounds);
	history_reset(analysis);
	rounds->store = store_new();
	store_allow_memory(rounds->store, HISTORY_SIDE_MEMORY);
}

static void on_state(struct analysis *analysis, const struct interval *interval,
		     const struct wake_origin *origin)
{
	signs_on_state(&((struct rounds *)analysis)->signs, interval, origin);
}

static void after_turn(struct analysis *analysis, size_t slot)
{
	struct rounds *rounds = (struct rounds *)analysis;

	habits_follow(&rounds->habits, store_backlog(rounds->history.store, slot),
		      rounds->signs.wakers[slot].items);
	rounds->signs.wakers[slot].count = 0;
	history_after_turn(analysis, slot);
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
	uint32_t depth = signs_of(&rounds->signs, clue->subject)->slice_depth;

	ARRAY_EXTEND(&rounds->slices, (size_t)clue->subject + 1);
	struct open_slice *slice = &rounds->slices.items[clue->subject];
	if (depth < slice->depth)
		end_slice(rounds, clue->subject, clue->time_ns,
			  tracker_has_gap_since(rounds->history.model, slice->start_ns) ?
				  ROUND_CUT :
				  0);
	else if (clue->value && !slice->depth &&
		 rounds->states_round(rounds->owner, (name_id)clue->value))
		*slice = (struct open_slice){ clue->time_ns, (name_id)clue->value, depth };
}

/* All of a sample is waiting, but for a section, which makes others wait. */
static void take_sample(struct rounds *rounds, const struct clue *clue)
{
	ARRAY_EXTEND(&rounds->baselines, (size_t)clue->subject + 1);
	rounds->baselines.items[clue->subject].sample = clue->type;
	round_store(rounds->store, TRACK_OF_ROUNDS,
		    &(struct round){ MAX(clue->time_ns - clue->length_ns, 0), clue->time_ns,
				     clue->type == SAMPLE_OF_SECTION ? 0 : clue->length_ns,
				     clue->subject, .cpu = (uint16_t)clue->value,
				     .flags = clue->amount == SAMPLE_IS_OPEN ? ROUND_OPEN : 0,
				     .sample = clue->type });
}

NOINLINE static void follow_clue(struct rounds *rounds, const struct clue *clue)
{
	signs_on_clue(&rounds->signs, clue);
	if (clue->kind == CLUE_SLICE && rounds->states_round)
		follow_slice(rounds, clue);
	if (rounds->are_stated)
		return;
	if (clue->event)
		apps_on_clue(&rounds->apps, clue,
			     signs_of(&rounds->signs, clue->subject)->slice_depth);
	else if (clue->kind == CLUE_TRACER_SAMPLE)
		take_sample(rounds, clue);
}

/* There can be a stack at every switch. */
static void on_clue(struct analysis *analysis, const struct clue *clue)
{
	struct rounds *rounds = (struct rounds *)analysis;

	if (clue->kind == CLUE_STACK)
		signs_on_stack(&rounds->signs, clue);
	else
		follow_clue(rounds, clue);
}

struct rounds *rounds_new(const struct model *model, bool with_holders)
{
	struct rounds *rounds = NEW(struct rounds);
	struct analysis *analysis = &rounds->history.analysis;

	history_init(&rounds->history, model);
	rounds->signs.history = rounds->habits.history = rounds->apps.history = &rounds->history;
	analysis->wants_holders = with_holders;
	analysis->flush = with_holders ? history_flush : NULL;
	analysis->reset = reset;
	analysis->on_state = on_state;
	analysis->after_turn = after_turn;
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
	free(rounds->habits.threads.items);
	free(rounds->slices.items);
	free(rounds->baselines.items);
	free(rounds);
}

struct rounds *rounds_open_view(const struct rounds *whole)
{
	struct rounds *view = NEW(struct rounds);

	*view = *whole;
	history_open_view(&view->history, &whole->history);
	view->store = store_new_view(whole->store);
	return view;
}

void rounds_close_view(struct rounds *view)
{
	history_close_view(&view->history);
	store_free(view->store);
	free(view);
}

static void find_stated_baseline(struct rounds *rounds, uint32_t thread)
{
	struct baseline *baseline = &rounds->baselines.items[thread];
	AUTO_FREE struct sample sample = { 0 };

	for (struct round_cursor at = { thread }; rounds_next(rounds, &at, -1);) {
		baseline->longest_ns = MAX(baseline->longest_ns, round_length(&at.round));
		if (!(at.round.flags & ROUND_INCOMPLETE))
			sample_add(&sample,
				   (struct sampled){ round_length(&at.round), at.round.end_ns,
						     at.round.waiting_ns });
	}
	baseline_find(baseline, &sample, &(struct rhythm){ 0 });
}

void rounds_finish(struct rounds *rounds)
{
	const struct model *model = rounds->history.model;

	for (uint32_t id = 1; id < rounds->slices.count; id++)
		if (rounds->slices.items[id].depth)
			end_slice(rounds, id, model_survey(model)->end_ns, ROUND_OPEN);
	ARRAY_EXTEND(&rounds->habits.threads, (size_t)model_threads(model)->limit);
	ARRAY_EXTEND(&rounds->baselines, (size_t)model_threads(model)->limit);
	apps_finish(&rounds->apps, &rounds->rule);
	if (!rounds->are_stated && !(rounds->only_of_apps && rounds->apps.rounds.count))
		rounds_split(rounds);
	rounds->rule.is_excerpt = true;
	for (uint32_t id = 1; id < rounds->baselines.count; id++) {
		if (rounds->are_stated || rounds->baselines.items[id].sample)
			find_stated_baseline(rounds, id);
		rounds->rule.is_excerpt &= !baseline_is_known(&rounds->baselines.items[id]);
	}
}

bool rounds_check(const struct rounds *rounds, struct error *err)
{
	return history_check(&rounds->history, err) && store_check(rounds->store, err);
}

static bool next_of_app(const struct rounds *rounds, struct round_cursor *cursor, int64_t floor_ns)
{
	const struct app_thread *own = apps_thread(&rounds->apps, cursor->thread);
	const struct app_round *all = rounds->apps.rounds.items;

	if (!own)
		return false;
	const struct app_series *series =
		cursor->track == TRACK_OF_FRAMES ? &own->frames : &own->launches;
	const size_t end = (size_t)series->first + series->count;
	for (size_t at = cursor->round.app ?:
					     FIRST_WHERE(i, series->first, end,
							 all[i].round.end_ns > cursor->after_ns);
	     at < end; at++) {
		cursor->round = all[at].round;
		if (round_length(&cursor->round) > floor_ns)
			return true;
	}
	return false;
}

bool rounds_next(const struct rounds *rounds, struct round_cursor *cursor, int64_t floor_ns)
{
	const struct segment *segment;

	if (UNLIKELY(cursor->track >= TRACK_OF_FRAMES))
		return next_of_app(rounds, cursor, floor_ns);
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

const struct baseline *rounds_baseline(const struct rounds *rounds, const struct round *round)
{
	return round->app ? &apps_series(&rounds->apps, rounds_app(rounds, round))->baseline :
			    &rounds->baselines.items[round->thread];
}

enum round_track rounds_track(const struct rounds *rounds, const struct round *round)
{
	if (round->app)
		return rounds_app(rounds, round)->kind == KIND_FRAME ? TRACK_OF_FRAMES :
								       TRACK_OF_LAUNCHES;
	return (round->flags & ROUND_IS_WAIT) ? TRACK_OF_LONG_WAITS : TRACK_OF_ROUNDS;
}

int16_t rounds_prio(const struct rounds *rounds, const struct round *round)
{
	return history_prio(&rounds->history, round->thread,
			    round->start_ns + round_length(round) / 2);
}

bool rounds_is_late(const struct rounds *rounds, const struct round *round)
{
	const struct baseline *baseline = &rounds->baselines.items[round->thread];

	if (round->app)
		return rounds_app(rounds, round)->is_late;
	if (!rounds->rule.deadline_ns && apps_is_frozen(&rounds->apps, round))
		return round_is_lower_bound(round);
	return round_is_lower_bound(round) &&
	       round_length(round) > lateness_floor(&rounds->rule, baseline) &&
	       round_is_late(&rounds->rule, baseline, round,
			     class_of_prio(rounds_prio(rounds, round)));
}

struct interval rounds_interval(const struct rounds *rounds, const struct round *round)
{
	return (struct interval){
		round->start_ns,
		round->end_ns,
		round_length(round),
		round->thread,
		history_comm(&rounds->history, round->thread, round->end_ns - 1),
		round->name,
		{ round->waker, .certain = !(round->flags & ROUND_UNSURE_WAKER) },
		.round = { (uint64_t)rounds_baseline(rounds, round)->usual_ns,
			   rounds_is_late(rounds, round) },
		.prio = rounds_prio(rounds, round),
		.cpu = round->cpu,
		.kind = (uint8_t)(round->app	     ? rounds_app(rounds, round)->kind :
				  round->is_periodic ? KIND_PERIODIC :
						       KIND_EVENT),
	};
}
