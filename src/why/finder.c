#include "why/finder.h"

#include "rounds/roles.h"

/* With --every, the candidates are gathered for about so many events at a time. */
#define EVENTS_AT_ONCE 4000000
#define WEIGHED_AT_ONCE 64
#define CANDIDATES_WORTH_SHARING 512

bool finder_has_windows(const struct query *query)
{
	return query->every_ns && (query->kinds & KINDS_OF_ROUNDS);
}

kind_set finder_kinds(const struct query *query)
{
	return ((query->kinds | query->round_kinds) & KINDS_OF_ROUNDS) ?: KINDS_OF_ROUNDS;
}

bool finder_chooses(const struct finder *finder, const struct round *round, int64_t *window)
{
	const struct query *query = finder->selection->query;
	struct interval interval = rounds_interval(finder->rounds, round);

	*window = finder_has_windows(query) ? selection_window_of(finder->selection, &interval) : 0;
	return kind_is_in(interval.kind, finder_kinds(query)) &&
	       selection_has_interval(finder->selection, &interval, true);
}

bool next_late_round(const struct rounds *rounds, struct round_cursor *at)
{
	const struct baseline *baseline = &rounds->baselines.items[at->thread];

	while (rounds_next(rounds, at,
			   at->track >= TRACK_OF_FRAMES ? -1 :
							  lateness_floor(&rounds->rule, baseline)))
		if ((at->round.flags & ROUND_IS_WAIT) || rounds_is_late(rounds, &at->round))
			return true;
	return false;
}

/* A thread that hardly ever sleeps has no late round to speak of, but it can still be starved. */
static struct round_cursor late_rounds_of(const struct rounds *rounds, uint32_t thread)
{
	struct round_cursor at = { thread };
	bool by_waits = !baseline_is_known(&rounds->baselines.items[thread]) &&
			!rounds->rule.deadline_ns &&
			store_end(rounds->store, TRACK_OF_LONG_WAITS, thread) &&
			!next_late_round(rounds, &at);

	return (struct round_cursor){ thread, by_waits ? TRACK_OF_LONG_WAITS : TRACK_OF_ROUNDS };
}

/* A thread's longest rounds are looked at first. `first` is its first in this window. */
static void keep_if_long(struct finder *finder, size_t first, struct candidate candidate)
{
	if (finder->candidates.count - first < LONGEST_ROUNDS_KEPT) {
		ARRAY_PUSH(&finder->candidates, candidate);
		return;
	}
	struct candidate *shortest = finder->candidates.items + first;
	for (size_t i = first; i < finder->candidates.count; i++)
		if (round_length(&finder->candidates.items[i].round) <
		    round_length(&shortest->round))
			shortest = &finder->candidates.items[i];
	if (round_length(&candidate.round) > round_length(&shortest->round))
		*shortest = candidate;
}

bool query_narrows_rounds(const struct query *query)
{
	return query_has_times(query) || query->cpus.count || query->prios.count ||
	       query->min_ns != TIME_NONE || query->max_ns != TIME_NONE ||
	       finder_kinds(query) != KINDS_OF_ROUNDS;
}

/* Whether it could choose some of a thread's late rounds, and not its longest. Names can change. */
static bool chooses_among_rounds(const struct query *query)
{
	return query_narrows_rounds(query) || finder_has_windows(query) || query->comms.count ||
	       query->excluded.count;
}

static void gather_thread(struct finder *finder, uint32_t thread)
{
	const struct thread *late = model_thread(finder->model, thread);
	const bool may_be_chosen = ranges_allow(&finder->selection->query->tids, late->tid);
	size_t first = finder->candidates.count;
	bool is_late = false;
	int64_t window;
	struct round_cursor at = late_rounds_of(finder->rounds, thread);

	if ((!chooses_among_rounds(finder->selection->query) || !may_be_chosen) &&
	    at.track == TRACK_OF_ROUNDS &&
	    store_end(finder->rounds->store, TRACK_OF_LONGEST, thread))
		at.track = TRACK_OF_LONGEST;
	while (next_late_round(finder->rounds, &at)) {
		is_late = true;
		if (!may_be_chosen || at.round.end_ns > finder->until_ns)
			break;
		at.after_ns =
			MAX(at.after_ns, MAX(finder->selection->begin_ns - 1, finder->after_ns));
		if (at.round.end_ns <= finder->after_ns ||
		    !finder_chooses(finder, &at.round, &window))
			continue;
		if (first < finder->candidates.count &&
		    finder->candidates.items[first].window != window)
			first = finder->candidates.count;
		keep_if_long(finder, first, (struct candidate){ at.round, window });
	}
	if (is_late && !finder->after_ns && !thread_is_tracer(finder->model, late) &&
	    !selection_excludes(finder->selection, late->comm))
		ARRAY_PUSH(&finder->late_threads, thread);
	if (finder->candidates.count - first == LONGEST_ROUNDS_KEPT)
		ARRAY_PUSH(&finder->often_late, thread);
}

static void gather_app(struct finder *finder, uint32_t thread, const struct app_thread *own)
{
	int64_t window;

	for (enum round_track track = TRACK_OF_FRAMES; track <= TRACK_OF_LAUNCHES; track++)
		for (struct round_cursor at = { thread, track };
		     next_late_round(finder->rounds, &at);)
			if (at.round.end_ns > finder->after_ns &&
			    at.round.end_ns <= finder->until_ns &&
			    finder_chooses(finder, &at.round, &window))
				ARRAY_PUSH(&finder->candidates,
					   (struct candidate){ at.round, window });
	if (finder->after_ns ||
	    !selection_has_thread(finder->selection, model_thread(finder->model, thread)))
		return;
	finder->findings->frames += own->frames.count;
	finder->findings->rounds += own->frames.count + own->launches.count;
	finder->findings->threads += !finder->rounds->baselines.items[thread].rounds;
	finder->findings->baselines += own->frames.count > 0;
}

int candidates_compare(const void *a, const void *b)
{
	const struct candidate *left = a;
	const struct candidate *right = b;

	return COMPARE(left->window, right->window)			?:
		       COMPARE(right->importance, left->importance)	?:
		       COMPARE(left->round.end_ns, right->round.end_ns) ?:
		       COMPARE(left->round.thread, right->round.thread);
}

struct weighing {
	struct finder *finder;
	size_t claimed;
	size_t firsts[SEARCH_SLOT_LIMIT];
};

static bool claim_candidates(void *owner, size_t slot)
{
	struct weighing *weighing = owner;

	weighing->firsts[slot] = weighing->claimed;
	weighing->claimed += WEIGHED_AT_ONCE;
	return weighing->firsts[slot] < weighing->finder->candidates.count;
}

static void weigh(void *owner, size_t slot, const struct rounds *rounds)
{
	const struct weighing *weighing = owner;
	const struct finder *finder = weighing->finder;
	size_t end = MIN(weighing->firsts[slot] + WEIGHED_AT_ONCE, finder->candidates.count);

	for (size_t i = weighing->firsts[slot]; i < end; i++)
		finder->candidates.items[i].importance = round_importance(
			rounds, &finder->candidates.items[i].round, finder->is_asked_for);
}

/* Drops the unimportant, and puts the rest in order. */
static void rank_candidates(struct finder *finder)
{
	struct weighing weighing = { finder };
	size_t kept = 0;

	if (finder->candidates.count >= CANDIDATES_WORTH_SHARING)
		finder_share(finder, &(struct search_plan){ &weighing, claim_candidates, weigh });
	while (claim_candidates(&weighing, 0))
		weigh(&weighing, 0, finder->rounds);
	foreach (candidate, &finder->candidates)
		if (candidate->importance > 0)
			finder->candidates.items[kept++] = *candidate;
	finder->candidates.count = kept;
	ARRAY_SORT(&finder->candidates, candidates_compare);
}

static void count_thread(const struct finder *finder, const struct thread *thread,
			 const struct baseline *baseline)
{
	struct findings *findings = finder->findings;

	if (thread_is_tracer(finder->model, thread) && !finder->is_asked_for && !baseline->sample)
		return;
	findings->threads += baseline->rounds > 0;
	findings->rounds += baseline->rounds;
	findings->baselines += baseline_is_known(baseline);
	if (!baseline_is_known(baseline) &&
	    baseline->longest_ns > MAX(findings->unjudged_ns, NOTICEABLE_NS) &&
	    !thread_is_housekeeping(finder->model, thread)) {
		findings->unjudged = thread->id;
		findings->unjudged_ns = baseline->longest_ns;
	}
}

static int64_t end_of_next_windows(const struct finder *finder)
{
	const struct survey *survey = model_survey(finder->model);
	const struct selection *selection = finder->selection;
	int64_t parts = (int64_t)(survey->events / EVENTS_AT_ONCE) + 1;

	if (!finder_has_windows(selection->query) || parts == 1)
		return INT64_MAX;
	return selection_last_of_window(selection,
					MAX(finder->after_ns + 1, selection->first_window_ns) +
						(survey->end_ns - survey->start_ns) / parts);
}

bool finder_gather(struct finder *finder)
{
	const struct rounds *rounds = finder->rounds;
	const uint64_t work = finder_work(finder);

	if (finder->until_ns == INT64_MAX)
		return false;
	finder->after_ns = finder->until_ns;
	finder->until_ns = end_of_next_windows(finder);
	finder->candidates.count = 0;
	foreach_thread (thread, model_threads(finder->model)) {
		const struct baseline *baseline = &rounds->baselines.items[thread->id];

		if (!finder->after_ns && baseline->longest_ns &&
		    selection_has_thread(finder->selection, thread))
			count_thread(finder, thread, baseline);
		if (baseline->longest_ns > lateness_floor(&rounds->rule, baseline))
			gather_thread(finder, thread->id);
		if (apps_thread(&rounds->apps, thread->id))
			gather_app(finder, thread->id, apps_thread(&rounds->apps, thread->id));
	}
	finder->findings->janky_elsewhere = rounds->apps.janky_elsewhere;
	rank_candidates(finder);
	finder->gathering_work += finder_work(finder) - work;
	return true;
}

void finder_gather_more(struct finder *finder)
{
	uint64_t work_limit = finder_work(finder) + WORK_OF_A_STEP;
	int64_t window;

	finder->candidates.count = 0;
	foreach (thread, &finder->often_late)
		for (struct round_cursor at = late_rounds_of(finder->rounds, *thread);
		     finder_work(finder) < work_limit && next_late_round(finder->rounds, &at);)
			if (finder_chooses(finder, &at.round, &window))
				ARRAY_PUSH(&finder->candidates, (struct candidate){ at.round });
	rank_candidates(finder);
}
