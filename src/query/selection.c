#include "query/selection.h"

enum { VERDICT_NONE, VERDICT_PASSES, VERDICT_FAILS };

static bool name_passes(const struct selection *selection, const struct globs *globs,
			struct verdicts *verdicts, name_id name)
{
	if (!globs->count)
		return true;
	ARRAY_EXTEND(verdicts, (size_t)name + 1);
	if (verdicts->items[name] == VERDICT_NONE)
		verdicts->items[name] =
			globs_allow(globs, names_text(model_info(selection->model)->names, name)) ?
				VERDICT_PASSES :
				VERDICT_FAILS;
	return verdicts->items[name] == VERDICT_PASSES;
}

bool query_has_process_of(const struct query *query, const struct thread *thread)
{
	return ranges_allow(&query->pids, thread_process(thread));
}

static bool thread_passes(struct selection *selection, const struct thread *thread, name_id comm)
{
	const struct query *query = selection->query;

	return name_passes(selection, &query->comms, &selection->comms, comm) &&
	       ranges_allow(&query->tids, thread->tid) && query_has_process_of(query, thread);
}

bool selection_has_thread(struct selection *selection, const struct thread *thread)
{
	return thread_passes(selection, thread, thread->comm);
}

static bool passes(struct selection *selection, const struct interval *interval, bool open)
{
	const struct query *query = selection->query;
	int64_t length_ns = interval_length(interval);

	/* An open wait has no end, so it belongs to any range of time that it reaches into. */
	if (interval->end_ns < selection->begin_ns ||
	    (open ? interval->start_ns : interval->end_ns) > selection->end_ns ||
	    interval->start_ns < query->earliest_start_ns)
		return false;
	if (interval->threadless && (query->tids.count || query->pids.count || query->comms.count))
		return false;
	if (!thread_passes(selection, threads_at(model_threads(selection->model), interval->thread),
			   interval->comm) ||
	    !ranges_allow(&query->cpus, interval->cpu) ||
	    !ranges_allow(&query->prios, interval->prio) ||
	    !name_passes(selection, &query->names, &selection->names, interval->name))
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
static int64_t needed_until(const struct sink *sink)
{
	const struct selection *selection = (const struct selection *)sink;

	if (!selection->query->end.kind || selection->keeps_later || sink->take_unmeasured ||
	    sink->observer || (sink->kinds & ~KINDS_OF_STATES) || !selection->matched)
		return 0;
	return selection->end_ns;
}

static bool begin_pass(struct sink *sink, int64_t start_ns, struct error *err)
{
	struct selection *selection = (struct selection *)sink;
	const struct query *query = selection->query;

	selection->begin_ns = 0;
	selection->end_ns = INT64_MAX;
	if (!moment_resolve(&query->begin, start_ns, query->gmt, &selection->begin_ns, err) ||
	    !moment_resolve(&query->end, start_ns, query->gmt, &selection->end_ns, err))
		return false;
	if (selection->begin_ns > selection->end_ns)
		return error_set(err, "--begin is after --end");
	selection->clip_ns = selection->end_ns;
	if (selection->keeps_later)
		selection->end_ns = INT64_MAX;
	selection->first_window_ns = query->begin.kind ? selection->begin_ns : start_ns;
	if (selection->trace) {
		periods_close_all(&selection->periods);
		return true;
	}
	selection->offered = selection->matched = selection->left_out = 0;
	selection->matched_but_for_length = selection->open_waits.count = 0;
	selection->windows = 0;
	periods_clear(&selection->periods);
	if (selection->view->reset)
		selection->view->reset(selection->view);
	return true;
}

static void take(struct sink *sink, const struct interval *interval, struct route route)
{
	struct selection *selection = (struct selection *)sink;

	selection->offered++;
	if (selection->narrows && !passes(selection, interval, false))
		return;
	selection->matched++;
	selection->view->add(selection->view, interval, route);
}

static void take_batch(struct sink *sink, const struct interval_batch *batch)
{
	struct selection *selection = (struct selection *)sink;
	struct view *view = selection->view;

	selection->offered += batch->count;
	selection->matched += batch->count;
	for (size_t i = 0, count = batch->count; i < count; i++)
		view->add(view, &batch->items[i], (struct route){ 0 });
}

/* Filters and processes look at the model's threads, and windows may end the pass. */
static bool can_run_after_turn(const struct selection *selection)
{
	const struct query *query = selection->query;

	return selection->view->is_self_contained && !selection->view->wants_holders &&
	       !selection->narrows && !selection->sink.wants_processes && !query_has_windows(query);
}

/* Most views keep something for each window. Intervals come roughly in the order of their ends. */
static void take_for_windows(struct sink *sink, const struct interval *interval, struct route route)
{
	struct selection *selection = (struct selection *)sink;
	uint64_t matched = selection->matched;
	int64_t window = selection_window_of(selection, interval);

	take(sink, interval, route);
	if (selection->matched == matched ||
	    (selection->windows && window <= selection->last_window))
		return;
	selection->last_window = window;
	selection->windows++;
	/* A window's number must not run into those of the next trace. */
	if (selection->member_count > 1 && window >> WINDOW_BITS > selection->trace)
		selection->windows += WINDOW_LIMIT;
	sink->done |= selection->windows > WINDOW_LIMIT;
}

static void take_for_periods(struct sink *sink, const struct interval *interval, struct route route)
{
	struct selection *selection = (struct selection *)sink;

	selection->offered++;
	if (!selection->periods.open.count || !passes(selection, interval, false))
		return;
	selection->matched++;
	for (size_t i = 0; i < selection->periods.open.count; i++) {
		selection->period = selection->periods.open.items[i];
		selection->view->add(selection->view, interval, route);
	}
}

static void observe(struct sink *sink, const struct event *event, const struct detail *detail)
{
	struct selection *selection = (struct selection *)sink;
	struct described_event described = { model_info(selection->model), event, detail };

	/* Events come in order, and the pass before this one has learned all else. */
	sink->done |= event->time_ns > selection->end_ns && sink_only_lists(sink);
	if (event->time_ns < selection->begin_ns || event->time_ns > selection->end_ns)
		return;
	if (selection->query->periods) {
		periods_observe(&selection->periods, &described);
		sink->done |= selection->periods.overflowed;
	}
	if (selection->view->observe)
		selection->view->observe(selection->view, &described);
}

static void take_open(struct sink *sink, const struct interval *interval, struct route route)
{
	struct selection *selection = (struct selection *)sink;

	if (!passes(selection, interval, true))
		return;
	if (interval_length(interval))
		ARRAY_PUSH(&selection->open_waits,
			   (struct open_wait){ *interval, selection->trace });
	if (!selection->view->add_open)
		return;
	if (!selection->query->periods)
		selection->view->add_open(selection->view, interval, route);
	for (size_t i = 0; i < selection->periods.open.count; i++) {
		selection->period = selection->periods.open.items[i];
		selection->view->add_open(selection->view, interval, route);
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
	       (!interval->name ||
		name_passes(selection, &query->names, &selection->names, interval->name));
}

static void leave_out(struct sink *sink, const struct interval *interval)
{
	struct selection *selection = (struct selection *)sink;

	selection->left_out += may_match(selection, interval);
}

static void take_unmeasured(struct sink *sink, const struct unmeasured *unmeasured)
{
	struct selection *selection = (struct selection *)sink;
	const struct query *query = selection->query;
	struct unmeasured chosen = *unmeasured;
	struct interval *within = &chosen.within;

	if (within->kind == KIND_COUNT)
		within->kind = (uint8_t)__builtin_ctz(query->kinds);
	if (query->max_ns != TIME_NONE)
		chosen.longest_ns = MIN(chosen.longest_ns, query->max_ns);
	if (!(query->kinds & KIND_BIT(within->kind)) || chosen.longest_ns < query->min_ns ||
	    (within->cpu != CPU_NONE && !ranges_allow(&query->cpus, within->cpu)) ||
	    !may_match(selection, within))
		return;
	within->end_ns = MIN(within->end_ns, selection->end_ns);
	if (!query->periods || chosen.is_many)
		selection->view->add_unmeasured(selection->view, &chosen);
	for (size_t i = 0; !chosen.is_many && i < selection->periods.open.count; i++) {
		selection->period = selection->periods.open.items[i];
		selection->view->add_unmeasured(selection->view, &chosen);
	}
}

static void flush(struct sink *sink)
{
	struct view *view = ((struct selection *)sink)->view;

	if (view->flush)
		view->flush(view);
}

void selection_init(struct selection *selection, struct model *model, const struct query *query)
{
	*selection = (struct selection){
		.sink = { .kinds = query->kinds,
			  .wants_processes = query->pids.count || (query->by & BY_PROCESS),
			  .begin = begin_pass,
			  .take = query->periods  ? take_for_periods :
				  query->every_ns ? take_for_windows :
						    take,
			  .take_open = take_open,
			  .leave_out = leave_out,
			  .flush = flush,
			  .needed_until = needed_until },
		.model = model,
		.query = query,
		.periods = { query->periods },
		.narrows = query->tids.count || query->pids.count || query->cpus.count ||
			   query->prios.count || query->comms.count || query->names.count ||
			   query->min_ns != TIME_NONE || query->max_ns != TIME_NONE ||
			   query->begin.kind || query->end.kind,
	};
}

void selection_clear(struct selection *selection)
{
	periods_clear(&selection->periods);
	free(selection->open_waits.items);
	free(selection->comms.items);
	free(selection->names.items);
}

/* A view cannot give back what one of several traces added, so each is settled first. */
static bool run_members(struct selection *selection, struct error *err)
{
	for (selection->trace = 0;; selection->trace++) {
		struct member *member = &selection->members[selection->trace];
		const struct survey *survey = model_survey(member->model);
		uint64_t matched = selection->trace ? selection->matched : 0;
		uint64_t near = selection->trace ? selection->matched_but_for_length : 0;
		uint64_t left_out = selection->trace ? selection->left_out : 0;

		selection->model = member->model;
		selection->has_failed =
			(selection->member_count > 1 && !model_settle(member->model, err)) ||
			!model_run(member->model, &selection->sink, err);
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
		if (selection->trace + 1 == selection->member_count)
			return true;
	}
}

static int compare_open_waits(const void *a, const void *b)
{
	const struct open_wait *left = a;
	const struct open_wait *right = b;
	int order = COMPARE(interval_length(&right->interval), interval_length(&left->interval));

	order = order ? order : COMPARE(left->trace, right->trace);
	return order ? order : COMPARE(left->interval.thread, right->interval.thread);
}

bool selection_run(struct selection *selection, struct view *view, struct error *err)
{
	bool ok;

	selection->view = view;
	selection->sink.wants_holders = view->wants_holders;
	selection->sink.observer = view->observer;
	selection->sink.take_batch = can_run_after_turn(selection) ? take_batch : NULL;
	selection->sink.take_unmeasured = view->add_unmeasured ? take_unmeasured : NULL;
	selection->sink.wants_details = view->wants_details || selection->query->periods;
	selection->sink.observe = view->observe || selection->query->periods ? observe : NULL;
	if (selection->query->begin.kind == MOMENT_ON_TRACE_CLOCK && !view->observer)
		selection->sink.details_from_ns = selection->query->begin.ns;
	ok = selection->members ? run_members(selection, err) :
				  model_run(selection->model, &selection->sink, err);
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
	selection->sink.done = true;
}

struct window_span selection_window(const struct selection *selection, int64_t window)
{
	int64_t every_ns = selection->query->every_ns;
	const struct period *period;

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
	period = &selection->periods.all.items[window];
	return (struct window_span){ period->start_ns, period->end_ns, period->rule->name };
}
