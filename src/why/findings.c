#include "why/findings.h"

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
	ARRAY(uint32_t) late_threads; /* whatever the filters */
};

static uint64_t work_done(const struct finder *finder)
{
	return history_work(&finder->rounds->history) + store_work(finder->rounds->store);
}

/* The summary's windows are for its table of waits. */
static bool has_windows(const struct query *query)
{
	return query->every_ns && (query->kinds & KINDS_OF_ROUNDS);
}

/* A round that reaches into the chosen time is chosen, as the user may point at its middle. */
static bool is_chosen(const struct finder *finder, const struct round *round, int64_t *window)
{
	const struct query *query = finder->selection->query;
	struct interval interval = rounds_interval(finder->rounds, round);

	*window = has_windows(query) ? selection_window_of(finder->selection, &interval) : 0;
	return (!(query->kinds & KINDS_OF_ROUNDS) || kind_is_in(interval.kind, query->kinds)) &&
	       selection_has_interval(finder->selection, &interval, true);
}

static bool next_late(const struct rounds *rounds, struct round_cursor *at)
{
	const struct baseline *baseline = &rounds->baselines.items[at->thread];

	while (rounds_next(rounds, at, lateness_floor(&rounds->rule, baseline)))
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

/* Only a thread's worst rounds can lead a finding. `first` is its first in this window. */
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

/* Whether it could choose some of a thread's late rounds, and not its longest. */
static bool chooses_among_rounds(const struct query *query)
{
	kind_set kinds = query->kinds & KINDS_OF_ROUNDS;

	return has_windows(query) || query->begin.kind || query->end.kind || query->cpus.count ||
	       query->prios.count || query->comms.count || query->excluded.count ||
	       query->max_ns != TIME_NONE || (kinds && kinds != KINDS_OF_ROUNDS);
}

static void gather_thread(struct finder *finder, uint32_t thread)
{
	size_t first = finder->candidates.count;
	bool is_late = false;
	int64_t window;
	struct round_cursor at = late_rounds_of(finder->rounds, thread);

	if (!chooses_among_rounds(finder->selection->query) && at.track == TRACK_OF_ROUNDS &&
	    store_end(finder->rounds->store, TRACK_OF_LONGEST, thread))
		at.track = TRACK_OF_LONGEST;
	while (next_late(finder->rounds, &at)) {
		is_late = true;
		if (!is_chosen(finder, &at.round, &window))
			continue;
		if (first < finder->candidates.count &&
		    finder->candidates.items[first].window != window)
			first = finder->candidates.count;
		keep_if_long(finder, first, (struct candidate){ at.round, window });
	}
	if (is_late &&
	    !thread_is_tracer(finder->model, threads_at(model_threads(finder->model), thread)))
		ARRAY_PUSH(&finder->late_threads, thread);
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

static void gather(struct finder *finder)
{
	const struct rounds *rounds = finder->rounds;

	foreach_thread (thread, model_threads(finder->model)) {
		const struct baseline *baseline = &rounds->baselines.items[thread->id];

		if (baseline->rounds && selection_has_thread(finder->selection, thread)) {
			finder->findings->threads++;
			finder->findings->rounds += baseline->rounds;
			finder->findings->baselines += baseline_is_known(baseline);
		}
		if (baseline->longest_ns > lateness_floor(&rounds->rule, baseline))
			gather_thread(finder, thread->id);
	}
	foreach (candidate, &finder->candidates)
		candidate->importance =
			round_importance(rounds, &candidate->round, finder->is_asked_for);
	ARRAY_SORT(&finder->candidates, compare_candidates);
}

static void add_incident(struct finding *finding, const struct round *round)
{
	finding->late_rounds++;
	finding->incomplete += (round->flags & (ROUND_INCOMPLETE | ROUND_IS_WAIT)) != 0;
	if (finding->incidents.count < INCIDENTS_KEPT)
		ARRAY_PUSH(&finding->incidents, *round);
}

static void count_recurrences(const struct finder *finder, struct finding *finding)
{
	uint64_t work_limit = work_done(finder) + WORK_OF_A_STEP;
	struct round_cursor at = { finding->round.thread, (finding->round.flags & ROUND_IS_WAIT) ?
								  TRACK_OF_LONG_WAITS :
								  TRACK_OF_ROUNDS };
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
			add_incident(finding, &at.round);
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

			if (!is_found[i] && was_late_with(finder, incident, thread)) {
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
	foreach (incident, &finding->incidents)
		if (incident->thread == round->thread ?
			    incident->end_ns == round->end_ns :
			    incident_relation(&finder->rounds->history, incident, round) !=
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
	add_incident(&finding, &finding.round);
	count_recurrences(finder, &finding);
	find_other_victims(finder, &finding);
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
		if (candidate->importance <= 0 || count - first >= limit)
			continue;
		if (work_done(finder) >
		    (count > first ? work_limit : MAX(first_limit, work_limit))) {
			findings->is_cut_short = true;
			continue;
		}
		consider(finder, first, candidate);
		if (findings->count > count)
			work_limit = work_done(finder) + WORK_OF_A_STEP;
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
		for (struct round_cursor at = { thread->id };
		     rounds_next(finder->rounds, &at, round_length(&worst) / 4);)
			if (is_worse(&at.round, &worst) && is_chosen(finder, &at.round, &window)) {
				worst = at.round;
				worst_window = window;
			}
	if (!worst.thread)
		return;
	finding_init(&finding, finder->rounds, &worst);
	finding.routine = true;
	finding.window = worst_window;
	ARRAY_PUSH(finder->findings, finding);
}

/* From the threads that do real work to the kernel's helpers, each once. */
static int compare_victims(const void *a, const void *b, void *model)
{
	const struct thread *left = threads_at(model_threads(model), *(const uint32_t *)a);
	const struct thread *right = threads_at(model_threads(model), *(const uint32_t *)b);

	return COMPARE(thread_is_housekeeping(model, left), thread_is_housekeeping(model, right)) ?:
		       COMPARE(left->tid, right->tid)						  ?:
		       COMPARE(left->id, right->id);
}

static void sort_victims(struct finding *finding, const struct model *model)
{
	uint32_t *victims = finding->also_late.items;
	size_t kept = 0;

	if (finding->also_late.count > 1)
		qsort_r(victims, finding->also_late.count, sizeof(*victims), compare_victims,
			(void *)model);
	for (size_t i = 0; i < finding->also_late.count; i++)
		if (!kept || victims[kept - 1] != victims[i])
			victims[kept++] = victims[i];
	finding->also_late.count = kept;
}

void findings_make(struct findings *findings, struct selection *selection, size_t limit,
		   bool explains_routine)
{
	struct finder finder = { findings, selection, selection->rounds, selection->model,
				 query_names_threads(selection->query) };

	gather(&finder);
	choose(&finder, limit);
	if (!findings->count && limit && explains_routine && finder.is_asked_for)
		explain_routine(&finder);
	foreach (finding, findings)
		sort_victims(finding, finder.model);
	free(finder.candidates.items);
	free(finder.late_threads.items);
}

void findings_clear(struct findings *findings)
{
	foreach (finding, findings)
		finding_clear(finding);
	free(findings->items);
}
