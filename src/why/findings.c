#include "why/findings.h"

#include "output/actor_text.h"
#include "rounds/roles.h"

/* Other victims are looked for in this many of a finding's rounds. */
#define INCIDENTS_KEPT 16
/*
 * The searching of the history that one step may take, in store_work()'s measure. A round of a
 * thread on a crowded CPU can have a million parts.
 */
#define WORK_OF_A_STEP 100000

struct candidate {
	struct round round;
	int64_t window;
	double importance;
};

struct finder {
	struct findings *findings;
	struct selection *selection;
	const struct rounds *rounds;
	const struct model *model;
	bool is_asked_for; /* the query names its threads */
	ARRAY(struct candidate) candidates;
	ARRAY(uint32_t) late_threads; /* whatever the filters, but for --exclude */
	ARRAY(uint32_t) often_late;   /* those that may have more late rounds than candidates */
};

static uint64_t work_done(const struct finder *finder)
{
	return history_work(&finder->rounds->history) + store_work(finder->rounds->store);
}

/* Frames are counted by cause, and each is short, so that work may grow with the trace. */
static uint64_t limit_of_step(const struct finder *finder, const struct round *round)
{
	return work_done(finder) + WORK_OF_A_STEP +
	       (round->app ? model_survey(finder->model)->events : 0);
}

/* The summary's windows are for its table of waits. */
static bool has_windows(const struct query *query)
{
	return query->every_ns && (query->kinds & KINDS_OF_ROUNDS);
}

static kind_set kinds_of(const struct query *query)
{
	return ((query->kinds | query->round_kinds) & KINDS_OF_ROUNDS) ?: KINDS_OF_ROUNDS;
}

/* A round that reaches into the chosen time is chosen, as the user may point at its middle. */
static bool is_chosen(const struct finder *finder, const struct round *round, int64_t *window)
{
	const struct query *query = finder->selection->query;
	struct interval interval = rounds_interval(finder->rounds, round);

	*window = has_windows(query) ? selection_window_of(finder->selection, &interval) : 0;
	return kind_is_in(interval.kind, kinds_of(query)) &&
	       selection_has_interval(finder->selection, &interval, true);
}

static bool next_late(const struct rounds *rounds, struct round_cursor *at)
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
	bool by_waits =
		!baseline_is_known(&rounds->baselines.items[thread]) && !rounds->rule.deadline_ns &&
		store_end(rounds->store, TRACK_OF_LONG_WAITS, thread) && !next_late(rounds, &at);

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

static bool narrows_rounds(const struct query *query)
{
	return query_has_times(query) || query->cpus.count || query->prios.count ||
	       query->min_ns != TIME_NONE || query->max_ns != TIME_NONE ||
	       kinds_of(query) != KINDS_OF_ROUNDS;
}

/* Whether it could choose some of a thread's late rounds, and not its longest. Names can change. */
static bool chooses_among_rounds(const struct query *query)
{
	return narrows_rounds(query) || has_windows(query) || query->comms.count ||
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
	while (next_late(finder->rounds, &at)) {
		is_late = true;
		if (!may_be_chosen)
			break;
		at.after_ns = MAX(at.after_ns, finder->selection->begin_ns - 1);
		if (!is_chosen(finder, &at.round, &window))
			continue;
		if (first < finder->candidates.count &&
		    finder->candidates.items[first].window != window)
			first = finder->candidates.count;
		keep_if_long(finder, first, (struct candidate){ at.round, window });
	}
	if (is_late && !thread_is_tracer(finder->model, late) &&
	    !selection_excludes(finder->selection, late->comm))
		ARRAY_PUSH(&finder->late_threads, thread);
	if (finder->candidates.count - first == LONGEST_ROUNDS_KEPT)
		ARRAY_PUSH(&finder->often_late, thread);
}

static void gather_app(struct finder *finder, uint32_t thread, const struct app_thread *own)
{
	int64_t window;

	for (enum round_track track = TRACK_OF_FRAMES; track <= TRACK_OF_LAUNCHES; track++)
		for (struct round_cursor at = { thread, track }; next_late(finder->rounds, &at);)
			if (is_chosen(finder, &at.round, &window))
				ARRAY_PUSH(&finder->candidates,
					   (struct candidate){ at.round, window });
	if (!selection_has_thread(finder->selection, model_thread(finder->model, thread)))
		return;
	finder->findings->frames += own->frames.count;
	finder->findings->rounds += own->frames.count + own->launches.count;
	finder->findings->threads += !finder->rounds->baselines.items[thread].rounds;
	finder->findings->baselines += own->frames.count > 0;
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *left = a;
	const struct candidate *right = b;

	return COMPARE(left->window, right->window)			?:
		       COMPARE(right->importance, left->importance)	?:
		       COMPARE(left->round.end_ns, right->round.end_ns) ?:
		       COMPARE(left->round.thread, right->round.thread);
}

/* Weighs those from `first` on, and drops the unimportant. */
static void weigh_candidates(struct finder *finder, size_t first)
{
	size_t kept = first;

	for (size_t i = first; i < finder->candidates.count; i++) {
		struct candidate *candidate = &finder->candidates.items[i];

		candidate->importance =
			round_importance(finder->rounds, &candidate->round, finder->is_asked_for);
		if (candidate->importance > 0)
			finder->candidates.items[kept++] = *candidate;
	}
	finder->candidates.count = kept;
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

static void gather(struct finder *finder)
{
	const struct rounds *rounds = finder->rounds;

	foreach_thread (thread, model_threads(finder->model)) {
		const struct baseline *baseline = &rounds->baselines.items[thread->id];
		size_t first = finder->candidates.count;

		if (baseline->longest_ns && selection_has_thread(finder->selection, thread))
			count_thread(finder, thread, baseline);
		if (baseline->longest_ns > lateness_floor(&rounds->rule, baseline))
			gather_thread(finder, thread->id);
		if (apps_thread(&rounds->apps, thread->id))
			gather_app(finder, thread->id, apps_thread(&rounds->apps, thread->id));
		weigh_candidates(finder, first);
	}
	finder->findings->janky_elsewhere = rounds->apps.janky_elsewhere;
	ARRAY_SORT(&finder->candidates, compare_candidates);
}

/* A thread's longest rounds may all be harmless, or have one cause, and hide its others. */
static void gather_more(struct finder *finder)
{
	uint64_t work_limit = work_done(finder) + WORK_OF_A_STEP;
	int64_t window;

	finder->candidates.count = 0;
	foreach (thread, &finder->often_late)
		for (struct round_cursor at = late_rounds_of(finder->rounds, *thread);
		     work_done(finder) < work_limit && next_late(finder->rounds, &at);)
			if (is_chosen(finder, &at.round, &window))
				ARRAY_PUSH(&finder->candidates, (struct candidate){ at.round });
	weigh_candidates(finder, 0);
	ARRAY_SORT(&finder->candidates, compare_candidates);
}

static void add_incident(struct finding *finding, const struct finding *like)
{
	const struct part_total *main = like->diagnosis.main;
	struct incident incident = { like->round, like->round };

	if (main->longest.end_ns - main->longest.start_ns > like->diagnosis.cause_ns / 2) {
		incident.core.start_ns = main->longest.start_ns;
		incident.core.end_ns = main->longest.end_ns;
	}
	finding->late_rounds++;
	finding->incomplete += (like->round.flags & (ROUND_INCOMPLETE | ROUND_IS_WAIT)) != 0;
	if (finding->incidents.count < INCIDENTS_KEPT)
		ARRAY_PUSH(&finding->incidents, incident);
}

static void count_recurrences(const struct finder *finder, struct finding *finding)
{
	uint64_t work_limit = limit_of_step(finder, &finding->round);
	struct round_cursor at = { finding->round.thread,
				   rounds_track(finder->rounds, &finding->round) };
	int64_t window = 0;

	if (has_windows(finder->selection->query))
		at.after_ns = selection_window(finder->selection, finding->window).start_ns - 1;
	while (window <= finding->window && next_late(finder->rounds, &at)) {
		if (!is_chosen(finder, &at.round, &window) || window != finding->window)
			continue;
		finding->all_late_rounds++;
		if (at.round.end_ns == finding->round.end_ns &&
		    at.round.start_ns == finding->round.start_ns)
			continue;
		if (work_done(finder) > work_limit) {
			finding->unexplained++;
			continue;
		}
		SCOPED(finding) other;
		finding_init(&other, finder->rounds, &at.round);
		if (finding_is_like(finding, finder->model, &other))
			add_incident(finding, &other);
	}
}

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
	uint64_t work_limit = work_done(finder) + WORK_OF_A_STEP;
	AUTO_FREE bool *is_found = alloc_zeroed(finder->late_threads.count, sizeof(bool));

	foreach (incident, &finding->incidents) {
		for (size_t i = 0; i < finder->late_threads.count; i++) {
			uint32_t thread = finder->late_threads.items[i];

			if (!is_found[i] && was_late_with(finder, &incident->core, thread)) {
				is_found[i] = true;
				finding_add_victim(finding, thread);
			}
		}
		if (work_done(finder) > work_limit)
			return;
	}
}

static bool is_told_by(const struct finder *finder, const struct finding *finding,
		       const struct round *round)
{
	/* Each launch, and each app's frames, are told for themselves. */
	bool is_stated = round->app || round->sample;

	foreach (incident, &finding->incidents)
		if (is_stated || incident->round.thread == round->thread ?
			    incident->round.thread == round->thread &&
				    incident->round.end_ns == round->end_ns :
			    incident_relation(&finder->rounds->history, &incident->round, round) !=
				    UNRELATED)
			return true;
	return false;
}

/* `first` is the place of the window's first finding. */
static void consider(struct finder *finder, size_t first, const struct candidate *candidate)
{
	struct findings *findings = finder->findings;
	struct finding finding;

	for (size_t i = first; i < findings->count; i++)
		if (is_told_by(finder, &findings->items[i], &candidate->round))
			return;
	finding_init(&finding, finder->rounds, &candidate->round);
	bool is_new = finder->is_asked_for || finding_matters(&finding, finder->rounds);
	for (size_t i = first; is_new && i < findings->count; i++) {
		is_new = !finding_is_like(&findings->items[i], finder->model, &finding);
		if (!is_new)
			finding_add_victim(&findings->items[i], candidate->round.thread);
	}
	if (!is_new) {
		finding_clear(&finding);
		return;
	}
	finding.window = candidate->window;
	finding.importance = candidate->importance;
	add_incident(&finding, &finding);
	count_recurrences(finder, &finding);
	find_other_victims(finder, &finding);
	map_clear(&finding.diagnosis.totals.index);
	ARRAY_PUSH(findings, finding);
}

/* The search for a first finding may grow with the trace, and that for each further one may not. */
static void choose(struct finder *finder, size_t limit)
{
	struct findings *findings = finder->findings;
	uint64_t first_limit = work_done(finder) + (uint64_t)10 * WORK_OF_A_STEP +
			       model_survey(finder->model)->events;
	uint64_t work_limit = 0;
	size_t first = 0;

	foreach (candidate, &finder->candidates) {
		size_t count = findings->count;

		if (first < count && findings->items[first].window != candidate->window)
			first = count;
		if (count - first >= limit)
			continue;
		if (work_done(finder) >
		    (count > first ? work_limit : MAX(first_limit, work_limit))) {
			findings->is_cut_short = true;
			continue;
		}
		consider(finder, first, candidate);
		if (findings->count > count)
			work_limit = limit_of_step(finder, &candidate->round);
	}
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a;
	const struct finding *right = b;

	return compare_candidates(&(struct candidate){ left->round, 0, left->importance },
				  &(struct candidate){ right->round, 0, right->importance });
}

static void choose_more(struct finder *finder, size_t limit)
{
	gather_more(finder);
	uint64_t work_limit = work_done(finder) + WORK_OF_A_STEP;
	foreach (candidate, &finder->candidates)
		if (finder->findings->count < limit && work_done(finder) < work_limit)
			consider(finder, 0, candidate);
	ARRAY_SORT(finder->findings, compare_findings);
}

static void consider_unjudged(struct finder *finder, size_t limit)
{
	const struct rounds *rounds = finder->rounds;
	uint64_t work_limit =
		work_done(finder) + WORK_OF_A_STEP + model_survey(finder->model)->events;
	struct finding finding;
	int64_t window;

	foreach_thread (thread, model_threads(finder->model)) {
		const struct baseline *baseline = &rounds->baselines.items[thread->id];
		struct round_cursor at = { thread->id };

		if (finder->findings->count >= limit || work_done(finder) > work_limit)
			return;
		if (baseline_is_known(baseline) || baseline->longest_ns < NOTICEABLE_NS ||
		    !rounds_next(rounds, &at, baseline->longest_ns - 1) ||
		    !is_chosen(finder, &at.round, &window) || rounds_is_late(rounds, &at.round) ||
		    (!finder->is_asked_for && !thread_may_be_victim(rounds, &at.round)) ||
		    !finding_init_if_disk_bound(&finding, rounds, &at.round))
			continue;
		add_incident(&finding, &finding);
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
				    is_chosen(finder, &at.round, &window)) {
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

	findings->is_narrowed = narrows_rounds(selection->query);
	gather(&finder);
	choose(&finder, limit);
	if (findings->count < limit && !findings->is_cut_short && !has_windows(selection->query))
		choose_more(&finder, limit);
	if (survey_has(model_survey(finder.model), EVENT_DISK_COMPLETE) &&
	    !finder.rounds->rule.deadline_ns && !finder.rounds->are_stated &&
	    !has_windows(selection->query))
		consider_unjudged(&finder, limit);
	if (!findings->count && limit && explains_routine &&
	    (finder.is_asked_for || survey_has_samples(model_survey(finder.model)) ||
	     !(kinds_of(selection->query) & ~KINDS_OF_APP_ROUNDS)))
		explain_routine(&finder);
	foreach (finding, findings)
		finding_sort_victims(finding, &finder.rounds->history);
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
