#include "report/check_doubts.h"

#include "output/actor_text.h"

static bool chooses_partly_traced_thread(struct session *session)
{
	if (!subject_is_of_threads(session->question->subject))
		return false;
	foreach_thread (thread, model_threads(session->model))
		if (thread->partly_traced && selection_has_thread(&session->selection, thread))
			return true;
	return false;
}

/* Each of a name and a tid may be in the trace, and no thread have both. */
static bool chooses_no_thread(struct session *session)
{
	const struct member *member = &session->members[session->focus];

	if (!session->query.comms.count || !session->query.tids.count || member->matched ||
	    member->matched_but_for_length)
		return false;
	foreach_thread (thread, model_threads(session->model))
		if (selection_has_thread(&session->selection, thread))
			return false;
	return true;
}

const char *doubt_of_trace(struct session *session)
{
	const struct trace_info *info = model_info(session->model);
	SCOPED(text) lines = { 0 };

	/* The first line, without its advice. */
	no_match_list_names(session, &lines);
	const char *unmatched = text_string(&lines);
	if (*unmatched)
		return names_keep(info->names, span_at(unmatched, strcspn(unmatched, ";\n")));
	if (chooses_no_thread(session))
		return "no thread has both that name and that tid";
	if (error_is_set(&info->damage))
		return "the file is truncated or damaged";
	if (info->absent_events)
		return "the file has fewer events than its header states";
	if (model_survey(session->model)->has_unplaced_losses)
		return "events were lost, and the trace does not say when";
	if (session->members[session->focus].left_out)
		return "an interval that may match was left out, as events are missing";
	if (chooses_partly_traced_thread(session))
		return "some of the chosen threads were not traced; choose those that were, with "
		       "--comm or --tid";
	return NULL;
}

/* The filters name something that is in the trace, so finding no interval is a result. */
static bool none_is_a_result(const struct session *session)
{
	const struct member *member = &session->members[session->focus];
	const struct query *query = &session->query;

	return member->matched_but_for_length ||
	       (subject_is_of_threads(session->question->subject) && query_names_threads(query) &&
		!query->cpus.count && !query->prios.count && !query->names.count &&
		!query->periods && member->length_ns > 0);
}

static const char *describe_gap(const struct session *session, const struct interval *gap)
{
	const char *from = "";

	if (gap->start_ns >= model_survey(session->model)->start_ns)
		from = label_printf(session->model, "from %s ",
				    TIME_TEXT(session->out, gap->start_ns));
	return label_printf(
		session->model,
		"events are missing %suntil %s; --begin and --end can leave that time out", from,
		TIME_TEXT(session->out, gap->end_ns));
}

const char *doubt_of_limit(const struct session *session, const struct checks *checks, size_t place,
			   bool holds)
{
	const struct assertion *assertion = &checks->assertions->items[place];
	const struct unmeasured *gap = checks_hiding_gap(checks, session->focus, place, holds);
	bool adds_up = assertion->measure == MEASURE_COUNT || assertion->measure == MEASURE_TOTAL;

	if (gap)
		return describe_gap(session, &gap->within);
	if (session->members[session->focus].matched ||
	    (adds_up && none_is_a_result(session) &&
	     (assertion_allows(assertion, 0) || !session->selection.matched)))
		return NULL;
	return "no interval matches";
}

const char *doubt_of_unmeasured(const struct session *session, const struct checks *checks)
{
	const struct model *model = session->members[checks->unmeasured_trace].model;
	const struct interval *within = &checks->longest_unmeasured.within;

	return label_printf(
		model,
		"%s may have waited for up to %s from %s, as the trace lacks its wake-up or its "
		"switch-in",
		actor_label(model, actor_of(ACTOR_THREAD, within->thread), within->comm),
		DURATION_TEXT(checks->longest_unmeasured.longest_ns),
		TIME_TEXT(session->out, within->start_ns));
}
