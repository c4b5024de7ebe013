#include "query/selection.h"

enum { VERDICT_NONE, VERDICT_PASSES, VERDICT_FAILS };

/* A process's whole name also passes as what the kernel keeps of it. */
static bool globs_allow_comm(const struct globs *globs, const char *name)
{
	const int kept = SHORT_NAME_SIZE - 1;
	size_t length = name ? strlen(name) : 0;
	char start[SHORT_NAME_SIZE] = { 0 };

	if (length <= (size_t)kept)
		return globs_allow(globs, name);
	memcpy(start, name, kept);
	return globs_allow(globs, name) || globs_allow(globs, start) ||
	       globs_allow(globs, name + length - kept);
}

static bool name_passes(const struct selection *selection, const struct globs *globs,
			struct verdicts *verdicts, name_id name)
{
	if (!globs->count)
		return true;
	ARRAY_EXTEND(verdicts, (size_t)name + 1);
	if (verdicts->items[name] == VERDICT_NONE)
		verdicts->items[name] =
			(verdicts == &selection->names ? globs_allow : globs_allow_comm)(
				globs, names_text(model_info(selection->model)->names, name)) ?
				VERDICT_PASSES :
				VERDICT_FAILS;
	return verdicts->items[name] == VERDICT_PASSES;
}

bool selection_excludes(struct selection *selection, name_id comm)
{
	const struct globs *excluded = &selection->query->excluded;

	return excluded->count && name_passes(selection, excluded, &selection->excluded, comm);
}

static bool thread_passes(struct selection *selection, const struct thread *thread, name_id comm)
{
	const struct query *query = selection->query;

	return name_passes(selection, &query->comms, &selection->comms, comm) &&
	       !selection_excludes(selection, comm) && ranges_allow(&query->tids, thread->tid) &&
	       ranges_allow(&query->pids, thread_process(thread));
}

bool selection_has_thread(struct selection *selection, const struct thread *thread)
{
	return thread_passes(selection, thread, thread->comm);
}

bool selection_has_name(struct selection *selection, name_id name)
{
	return name_passes(selection, &selection->query->names, &selection->names, name);
}

bool selection_has_interval(struct selection *selection, const struct interval *interval, bool open)
{
	const struct query *query = selection->query;
	int64_t length_ns = interval_length(interval);

	/* An open wait has no end, so it belongs to any range of time that it reaches into. */
	if (interval->end_ns < selection->begin_ns ||
	    (open ? interval->start_ns : interval->end_ns) > selection->end_ns ||
	    interval->start_ns < query->earliest_start_ns)
		return false;
	if (interval->threadless && query_names_threads(query))
		return false;
	if (!thread_passes(selection, threads_at(model_threads(selection->model), interval->thread),
			   interval->comm) ||
	    !ranges_allow(&query->cpus, interval->cpu) ||
	    !ranges_allow(&query->prios, interval->prio) ||
	    !selection_has_name(selection, interval->name))
		return false;
	if (length_ns >= query->min_ns &&
	    (query->max_ns == TIME_NONE || length_ns <= query->max_ns))
		return true;
	selection->matched_but_for_length++;
	return false;
}

/*
 * The whole trace is needed for a verdict, a timeline, intervals other than threads' states, and
 * the advice on why nothing matched.
 */
static int64_t needed_until(struct analysis *analysis)
{
	const struct selection *selection = (const struct selection *)analysis;

	if (!selection->query->end.kind || selection->keeps_later || analysis->add_unmeasured ||
	    analysis->observer || (analysis->kinds & ~KINDS_OF_STATES) || !selection->matched)
		return 0;
	return selection->end_ns;
}

static bool begin_pass(struct analysis *analysis, int64_t start_ns, struct error *err)
{
	struct selection *selection = (struct selection *)analysis;
	const struct query *query = selection->query;

	if (!query_resolve_range(query, start_ns, &selection->begin_ns, &selection->end_ns, err))
		return false;
	selection->clip_ns = selection->end_ns;
	if (selection->keeps_later)
		selection->end_ns = INT64_MAX;
	selection->first_window_ns = query->begin.kind ? selection->begin_ns : start_ns;
	return true;
}

/* The observer that finds rounds, if this pass has it. It is an analysis beside the target. */
static struct analysis *own_observer(const struct selection *selection)
{
	struct analysis *observer = selection->analysis.observer;

	return observer != selection->target->observer ? observer : NULL;
}

static void reset(struct analysis *analysis)
{
	struct selection *selection = (struct selection *)analysis;

	if (own_observer(selection))
		analysis->observer->reset(analysis->observer);
	selection->unmeasured.count = 0;
	/* After a later trace's second pass all are read again, so what the target holds can go. */
	if (selection->trace && !selection->passes++) {
		periods_close_all(&selection->periods);
		return;
	}
	selection->offered = selection->matched = selection->left_out = 0;
	selection->matched_but_for_length = selection->open_waits.count = 0;
	selection->windows = 0;
	periods_clear(&selection->periods);
	if (selection->target->reset)
		selection->target->reset(selection->target);
}

static void add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct selection *selection = (struct selection *)analysis;

	selection->offered++;
	if (selection->narrows && !selection_has_interval(selection, interval, false))
		return;
	selection->matched++;
	selection->target->add(selection->target, interval, route);
}

/* Most analyses keep something for each window. Intervals come roughly in order of their ends. */
static inline void count_window(struct selection *selection, const struct interval *interval)
{
	int64_t window = selection_window_of(selection, interval);

	if (selection->windows && window <= selection->last_window)
		return;
	selection->last_window = window;
	selection->windows++;
	/* A window's number must not run into those of the next trace. */
	if (selection->member_count > 1 && window >> WINDOW_BITS > selection->trace)
		selection->windows += WINDOW_LIMIT;
}

static void add_batch(struct analysis *analysis, const struct interval_batch *batch)
{
	struct selection *selection = (struct selection *)analysis;

	selection->offered += batch->count;
	selection->matched += batch->count;
	for (size_t i = 0; selection->query->every_ns && i < batch->count; i++)
		count_window(selection, &batch->items[i]);
	if (selection->windows <= WINDOW_LIMIT)
		selection->target->add_batch(selection->target, batch);
}

/* Filters and processes look at the model's threads, and periods change in the turn. */
static bool can_run_after_turn(const struct selection *selection)
{
	const struct query *query = selection->query;

	return selection->target->add_batch && !selection->target->wants_holders &&
	       !selection->narrows && !selection->analysis.wants_processes && !query->periods;
}

static void add_for_windows(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	struct selection *selection = (struct selection *)analysis;
	uint64_t matched = selection->matched;

	add(analysis, interval, route);
	if (selection->matched > matched)
		count_window(selection, interval);
	analysis->done |= selection->windows > WINDOW_LIMIT;
}

static void add_for_periods(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	struct selection *selection = (struct selection *)analysis;

	selection->offered++;
	if (!selection->periods.open.count || !selection_has_interval(selection, interval, false))
		return;
	selection->matched++;
	for (size_t i = 0; i < selection->periods.open.count; i++) {
		selection->period = selection->periods.open.items[i];
		selection->target->add(selection->target, interval, route);
	}
}

static void add_event(struct analysis *analysis, const struct described_event *described)
{
	struct selection *selection = (struct selection *)analysis;
	const struct event *event = described->event;

	/* Events come in order, and the pass before this one has learned all else. */
	analysis->done |= event->time_ns > selection->end_ns && analysis_only_lists(analysis);
	/* A round belongs to the time of its end, so its period may begin before --begin. */
	if ((event->time_ns < selection->begin_ns || event->time_ns > selection->end_ns) &&
	    !(selection->query->periods && (analysis->kinds & KINDS_OF_ROUNDS)))
		return;
	if (selection->query->periods) {
		periods_observe(&selection->periods, described);
		analysis->done |= selection->periods.overflowed;
	}
	if (selection->target->add_event)
		selection->target->add_event(selection->target, described);
}

static void add_open(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct selection *selection = (struct selection *)analysis;

	if (!selection_has_interval(selection, interval, true))
		return;
	/* Most threads that are not asleep are in a round, which is no news unless it is late. */
	if (kind_is_in(interval->kind, KINDS_OF_ROUNDS) ?
		    interval->round.is_late &&
			    interval->end_ns == model_survey(selection->model)->end_ns :
		    interval_length(interval) > 0 &&
			    !kind_is_in(interval->kind, KINDS_OF_STATES & ~KINDS_OF_WAITS))
		ARRAY_PUSH(&selection->open_waits,
			   (struct open_wait){ *interval, selection->trace });
	if (!selection->target->add_open)
		return;
	if (!query_has_period_windows(selection->query)) {
		selection->target->add_open(selection->target, interval, route);
		return;
	}
	for (size_t i = 0; i < selection->periods.open.count; i++) {
		selection->period = selection->periods.open.items[i];
		selection->target->add_open(selection->target, interval, route);
	}
}

/* Its CPU and its length are not known, so no filter on those can rule it out. */
static bool may_match(struct selection *selection, const struct interval *interval)
{
	const struct query *query = selection->query;

	return interval->end_ns >= selection->begin_ns && interval->start_ns <= selection->end_ns &&
	       (interval->threadless ||
		selection_has_thread(selection, threads_at(model_threads(selection->model),
							   interval->thread))) &&
	       (interval->prio == PRIO_NONE || ranges_allow(&query->prios, interval->prio)) &&
	       (!interval->name || selection_has_name(selection, interval->name));
}

static void leave_out(struct analysis *analysis, const struct interval *interval)
{
	struct selection *selection = (struct selection *)analysis;

	selection->left_out += may_match(selection, interval);
}

static void add_unmeasured(struct analysis *analysis, const struct unmeasured *unmeasured)
{
	struct selection *selection = (struct selection *)analysis;
	const struct query *query = selection->query;
	struct unmeasured chosen = *unmeasured;
	struct interval *within = &chosen.within;
	bool is_in_round = (query->kinds & KINDS_OF_ROUNDS) && !chosen.is_many;

	/* A stated round has its own bounds, whatever waits lie in it. */
	if (is_in_round && selection->rounds->are_stated)
		return;
	if (is_in_round && may_match(selection, within))
		selection_note_unmeasured(selection, &chosen);
	if (within->kind == KIND_COUNT || is_in_round)
		within->kind = (uint8_t)__builtin_ctz(query->kinds);
	if (query->max_ns != TIME_NONE)
		chosen.longest_ns = MIN(chosen.longest_ns, query->max_ns);
	if (!(query->kinds & KIND_BIT(within->kind)) || chosen.longest_ns < query->min_ns ||
	    (within->cpu != CPU_NONE && !ranges_allow(&query->cpus, within->cpu)) ||
	    !may_match(selection, within))
		return;
	within->end_ns = MIN(within->end_ns, selection->end_ns);
	if (!query->periods || chosen.is_many)
		selection->target->add_unmeasured(selection->target, &chosen);
	for (size_t i = 0; !chosen.is_many && i < selection->periods.open.count; i++) {
		selection->period = selection->periods.open.items[i];
		selection->target->add_unmeasured(selection->target, &chosen);
	}
}

static void flush(struct analysis *analysis)
{
	struct analysis *target = ((struct selection *)analysis)->target;
	struct analysis *own = own_observer((struct selection *)analysis);

	if (own && own->flush)
		own->flush(own);
	if (target->flush)
		target->flush(target);
}

static void begin_turn(struct analysis *analysis, size_t slot)
{
	struct analysis *target = ((struct selection *)analysis)->target;
	struct analysis *own = own_observer((struct selection *)analysis);

	if (own)
		own->begin_turn(own, slot);
	if (target->begin_turn)
		target->begin_turn(target, slot);
}

static void after_turn(struct analysis *analysis, size_t slot)
{
	struct analysis *target = ((struct selection *)analysis)->target;
	struct analysis *own = own_observer((struct selection *)analysis);

	if (own)
		own->after_turn(own, slot);
	if (target->after_turn)
		target->after_turn(target, slot);
}

void selection_init(struct selection *selection, struct model *model, const struct query *query)
{
	*selection = (struct selection){
		.analysis = { .kinds = query->kinds,
			      .wants_processes = query->pids.count || (query->by & BY_PROCESS),
			      .wants_stacks = (query->by & BY_STACK) ||
					      kind_is_in(KIND_FUTEX, query->kinds),
			      .begin = begin_pass,
			      .reset = reset,
			      .add = query_has_period_windows(query) ? add_for_periods :
				     query->every_ns		     ? add_for_windows :
								       add,
			      .add_open = add_open,
			      .leave_out = leave_out,
			      .flush = flush,
			      .after_turn = after_turn,
			      .needed_until = needed_until },
		.model = model,
		.query = query,
		.periods = { query->periods },
		.narrows = query_names_threads(query) || query->excluded.count ||
			   query->cpus.count || query->prios.count || query->names.count ||
			   query->min_ns != TIME_NONE || query->max_ns != TIME_NONE ||
			   query_has_times(query),
	};
}

void selection_clear(struct selection *selection)
{
	periods_clear(&selection->periods);
	free(selection->open_waits.items);
	free(selection->unmeasured.items);
	free(selection->comms.items);
	free(selection->excluded.items);
	free(selection->names.items);
	rounds_free(selection->rounds);
}

static bool run_model(struct selection *selection, struct error *err)
{
	bool needs_rounds = selection->finds_rounds || (selection->query->kinds & KINDS_OF_ROUNDS);

	selection->analysis.begin_turn =
		needs_rounds || selection->target->begin_turn ? begin_turn : NULL;
	return needs_rounds ? selection_run_with_rounds(selection, err) :
			      model_run(selection->model, &selection->analysis, err);
}

/* Goes on until a later trace needs a second pass, unless each is settled first. */
static bool read_members(struct selection *selection, bool settles, struct error *err)
{
	for (selection->trace = 0;; selection->trace++) {
		struct member *member = &selection->members[selection->trace];
		const struct survey *survey = model_survey(member->model);
		uint64_t matched = selection->trace ? selection->matched : 0;
		uint64_t near = selection->trace ? selection->matched_but_for_length : 0;
		uint64_t left_out = selection->trace ? selection->left_out : 0;

		selection->model = member->model;
		selection->passes = 0;
		selection->has_failed = (settles && !model_settle(member->model, err)) ||
					!run_model(selection, err);
		if (selection->has_failed)
			return false;
		member->first_window_ns = selection->first_window_ns;
		member->length_ns = survey->events ?
					    MIN(selection->end_ns, survey->end_ns) -
						    MAX(selection->begin_ns, survey->start_ns) :
					    0;
		member->matched = selection->matched - matched;
		member->matched_but_for_length = selection->matched_but_for_length - near;
		member->left_out = selection->left_out - left_out;
		if (selection->after_member)
			selection->after_member(selection->owner, selection);
		if (selection->trace + 1 == selection->member_count ||
		    (!settles && selection->passes > 1))
			return true;
	}
}

/* An analysis cannot give back what one of several traces added, so then all are read again. */
static bool run_members(struct selection *selection, struct error *err)
{
	return read_members(selection, false, err) &&
	       (selection->passes <= 1 || read_members(selection, true, err));
}

static int compare_open_waits(const void *a, const void *b)
{
	const struct open_wait *left = a;
	const struct open_wait *right = b;
	int order = COMPARE(interval_length(&right->interval), interval_length(&left->interval));

	order = order ? order : COMPARE(left->trace, right->trace);
	return order ? order : COMPARE(left->interval.thread, right->interval.thread);
}

bool selection_run(struct selection *selection, struct analysis *target, struct error *err)
{
	selection->target = target;
	selection->analysis.wants_stacks |= target->wants_stacks;
	selection->analysis.wants_holders = target->wants_holders;
	selection->analysis.wants_few_flushes = target->wants_few_flushes;
	selection->analysis.wants_open_states = target->wants_open_states;
	selection->analysis.observer = target->observer;
	selection->analysis.add_batch = can_run_after_turn(selection) ? add_batch : NULL;
	selection->analysis.add_unmeasured = target->add_unmeasured ? add_unmeasured : NULL;
	selection->analysis.wants_details = target->wants_details || selection->query->periods;
	selection->analysis.wants_all_details = selection->query->periods;
	selection->analysis.add_event =
		target->add_event || selection->query->periods ? add_event : NULL;
	if (selection->query->begin.kind == MOMENT_ON_TRACE_CLOCK && !target->observer)
		selection->analysis.details_from_ns = selection->query->begin.ns;
	bool ok = selection->members ? run_members(selection, err) : run_model(selection, err);
	ARRAY_SORT(&selection->open_waits, compare_open_waits);
	return ok &&
	       (selection->windows <= WINDOW_LIMIT ||
		error_set(err,
			  "has more than the limit of %d windows; give --every a longer duration, "
			  "or narrow the time with --begin and --end",
			  WINDOW_LIMIT)) &&
	       (!selection->periods.overflowed ||
		error_set(err,
			  "has more than the limit of %d periods open at once; check the end of "
			  "--period",
			  OPEN_PERIOD_LIMIT));
}

void selection_stop(struct selection *selection)
{
	selection->analysis.done = true;
}

struct window_span selection_window(const struct selection *selection, int64_t window)
{
	int64_t every_ns = selection->query->every_ns;

	if ((size_t)window >= selection->periods.all.count) {
		int64_t trace = selection->member_count > 1 ?
					MIN(window >> WINDOW_BITS, selection->member_count - 1) :
					0;
		int64_t start_ns =
			(window - (trace << WINDOW_BITS)) * every_ns +
			(selection->member_count > 1 ? selection->members[trace].first_window_ns :
						       selection->first_window_ns);

		return (struct window_span){ start_ns, add_saturating(start_ns, every_ns) };
	}
	const struct period *period = &selection->periods.all.items[window];
	return (struct window_span){ period->start_ns, period->end_ns, period->rule->name };
}

int64_t selection_last_of_window(const struct selection *selection, int64_t time_ns)
{
	int64_t window = selection_window_of(selection, &(struct interval){ .end_ns = time_ns });
	int64_t end_ns = selection_window(selection, window).end_ns;

	return end_ns <= model_survey(selection->model)->end_ns ? end_ns - 1 : INT64_MAX;
}
