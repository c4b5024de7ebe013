/* Diagnoses the most important late rounds, and makes findings of them. */
#include "why/finder.h"

#include "output/actor_text.h"
#include "rounds/roles.h"

static bool was_late_with(const struct finder *finder, const struct round *incident,
			  uint32_t thread)
{
	const struct rounds *rounds = finder->rounds;
	struct round_cursor at = { thread, TRACK_OF_ROUNDS, incident->start_ns };

	while (rounds_next(rounds, &at, -1) && at.round.start_ns < incident->end_ns)
		if (round_length(&at.round) > round_length(incident) / 8 &&
		    rounds_is_late(rounds, &at.round) &&
		    incident_relation(&rounds->history, incident, &at.round) == SHARES_INCIDENT)
			return true;
	return false;
}

static void find_other_victims(const struct finder *finder, struct finding *finding)
{
	uint64_t work_limit = finder_work(finder) + WORK_OF_A_STEP;
	AUTO_FREE bool *is_found = alloc_zeroed(finder->late_threads.count, sizeof(bool));

	foreach (incident, &finding->incidents) {
		for (size_t i = 0; i < finder->late_threads.count; i++) {
			uint32_t thread = finder->late_threads.items[i];

			if (!is_found[i] && was_late_with(finder, &incident->core, thread)) {
				is_found[i] = true;
				finding_add_victim(finding, thread);
			}
		}
		if (finder_work(finder) > work_limit)
			return;
	}
}

static bool is_told_by(const struct rounds *rounds, const struct finding *finding,
		       const struct round *round)
{
	/* Each launch, and each app's frames, are told for themselves. */
	bool is_stated = round->app || round->sample;

	foreach (incident, &finding->incidents)
		if (is_stated || incident->round.thread == round->thread ?
			    incident->round.thread == round->thread &&
				    incident->round.end_ns == round->end_ns :
			    incident_relation(&rounds->history, &incident->round, round) !=
				    UNRELATED)
			return true;
	return false;
}

struct judgement finder_judge(const struct finder *finder, const struct rounds *rounds,
			      size_t first, const struct round *round, struct finding *finding)
{
	const struct findings *findings = finder->findings;

	*finding = (struct finding){ 0 };
	for (size_t i = first; i < findings->count; i++)
		if (is_told_by(rounds, &findings->items[i], round))
			return (struct judgement){ 0 };
	if (!finder->is_asked_for && round_is_own_burst(rounds, round))
		return (struct judgement){ 0 };
	finding_init(finding, rounds, round);
	if (!finder->is_asked_for && !finding_matters(finding, rounds))
		return (struct judgement){ 0 };
	for (size_t i = first; i < findings->count; i++)
		if (finding_is_like(&findings->items[i], finder->model, finding))
			return (struct judgement){ .like = &findings->items[i] };
	return (struct judgement){ .is_new = true };
}

static void consider(struct finder *finder, size_t first, const struct candidate *candidate)
{
	struct finding finding;
	struct judgement judgement =
		finder_judge(finder, finder->rounds, first, &candidate->round, &finding);

	if (judgement.like)
		finding_add_victim(judgement.like, candidate->round.thread);
	if (!judgement.is_new) {
		finding_clear(&finding);
		return;
	}
	finding.window = candidate->window;
	finding.importance = candidate->importance;
	finding_add_incident(&finding, &finding);
	finder_count_recurrences(finder, &finding);
	find_other_victims(finder, &finding);
	map_clear(&finding.diagnosis.totals.index);
	ARRAY_PUSH(finder->findings, finding);
}

/* The search for a first finding may grow with the trace, and that for each further one may not. */
static void choose(struct finder *finder, size_t limit)
{
	struct findings *findings = finder->findings;
	size_t first = findings->count;
	uint64_t wasted_work = 0;

	for (size_t at = 0; at < finder->candidates.count; at++) {
		const struct candidate *candidate = &finder->candidates.items[at];
		const size_t count = findings->count;
		const uint64_t work = finder_work(finder);

		if (first < count && findings->items[first].window != candidate->window)
			first = count;
		if (count - first >= limit)
			continue;
		uint64_t work_limit =
			MAX(count > first ? 0 : finder->first_limit, finder->work_limit);
		if (work > work_limit) {
			findings->is_cut_short = true;
			continue;
		}
		size_t dismissed = wasted_work > WORK_WORTH_SHARING ?
					   finder_dismiss(finder, first, candidate, work_limit) :
					   0;
		if (dismissed) {
			at += dismissed - 1;
			wasted_work = 0;
			continue;
		}
		consider(finder, first, candidate);
		wasted_work =
			findings->count > count ? 0 : wasted_work + finder_work(finder) - work;
		if (findings->count > count)
			finder->work_limit = finder_limit_of_step(finder, &candidate->round);
	}
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a;
	const struct finding *right = b;

	return candidates_compare(&(struct candidate){ left->round, 0, left->importance },
				  &(struct candidate){ right->round, 0, right->importance });
}

static void choose_more(struct finder *finder, size_t limit)
{
	finder_gather_more(finder);
	uint64_t work_limit = finder_work(finder) + WORK_OF_A_STEP;
	foreach (candidate, &finder->candidates)
		if (finder->findings->count < limit && finder_work(finder) < work_limit)
			consider(finder, 0, candidate);
	ARRAY_SORT(finder->findings, compare_findings);
}

static void consider_unjudged(struct finder *finder, size_t limit)
{
	const struct rounds *rounds = finder->rounds;
	uint64_t work_limit =
		finder_work(finder) + WORK_OF_A_STEP + model_survey(finder->model)->events;
	struct finding finding;
	int64_t window;

	foreach_thread (thread, model_threads(finder->model)) {
		const struct baseline *baseline = &rounds->baselines.items[thread->id];
		struct round_cursor at = { thread->id };

		if (finder->findings->count >= limit || finder_work(finder) > work_limit)
			return;
		if (baseline_is_known(baseline) || baseline->longest_ns < NOTICEABLE_NS ||
		    !rounds_next(rounds, &at, baseline->longest_ns - 1) ||
		    !finder_chooses(finder, &at.round, &window) ||
		    rounds_is_late(rounds, &at.round) ||
		    (!finder->is_asked_for && !thread_may_be_victim(rounds, &at.round)) ||
		    !finding_init_if_disk_bound(&finding, rounds, &at.round))
			continue;
		finding_add_incident(&finding, &finding);
		finding.all_late_rounds = 1;
		ARRAY_PUSH(finder->findings, finding);
	}
}

/* A round that the trace shows whole says more than a longer one that it does not. */
static bool is_worse(const struct round *round, const struct round *than)
{
	bool is_whole = !(round->flags & ROUND_INCOMPLETE);

	if (!than->thread || is_whole == !(than->flags & ROUND_INCOMPLETE))
		return round_length(round) > round_length(than);
	return is_whole ? round_length(round) > round_length(than) / 4 :
			  round_length(round) / 4 >= round_length(than);
}

static void explain_routine(struct finder *finder)
{
	struct round worst = { 0 };
	struct finding finding;
	int64_t worst_window = 0;
	int64_t window;

	foreach_thread (thread, model_threads(finder->model))
		for (size_t i = 0; i < COUNT_OF(whole_tracks); i++)
			for (struct round_cursor at = { thread->id, whole_tracks[i] };
			     rounds_next(finder->rounds, &at, round_length(&worst) / 4);)
				if ((finder->is_asked_for || at.round.sample || at.round.app) &&
				    round_is_lower_bound(&at.round) &&
				    is_worse(&at.round, &worst) &&
				    finder_chooses(finder, &at.round, &window)) {
					worst = at.round;
					worst_window = window;
				}
	if (!worst.thread)
		return;
	finding_init(&finding, finder->rounds, &worst);
	finding.routine = true;
	finding.is_narrowed = finder->findings->is_narrowed;
	finding.window = worst_window;
	ARRAY_PUSH(finder->findings, finding);
}

void findings_make(struct findings *findings, struct selection *selection, size_t limit,
		   bool explains_routine)
{
	struct finder finder = { findings, selection, selection->rounds, selection->model,
				 query_names_threads(selection->query) };

	findings->is_narrowed = query_narrows_rounds(selection->query);
	finder.first_limit = finder_work(&finder) + (uint64_t)10 * WORK_OF_A_STEP +
			     model_survey(finder.model)->events;
	while (finder_gather(&finder))
		choose(&finder, limit);
	if (findings->count < limit && !findings->is_cut_short &&
	    !finder_has_windows(selection->query))
		choose_more(&finder, limit);
	if (survey_has(model_survey(finder.model), EVENT_DISK_COMPLETE) &&
	    !finder.rounds->rule.deadline_ns && !finder.rounds->are_stated &&
	    !finder_has_windows(selection->query))
		consider_unjudged(&finder, limit);
	if (!findings->count && limit && explains_routine &&
	    (finder.is_asked_for || survey_has_samples(model_survey(finder.model)) ||
	     !(finder_kinds(selection->query) & ~KINDS_OF_APP_ROUNDS)))
		explain_routine(&finder);
	foreach (finding, findings)
		finding_sort_victims(finding, &finder.rounds->history);
	finder_close_views(&finder);
	free(finder.candidates.items);
	free(finder.late_threads.items);
	free(finder.often_late.items);
}

void findings_clear(struct findings *findings)
{
	foreach (finding, findings)
		finding_clear(finding);
	free(findings->items);
}
