#include "report/check_doubts.h"

#include "output/actor_text.h"
#include "output/units.h"
#include "session/no_match.h"

static bool give(struct text *reason, const char *words)
{
	text_add(reason, words);
	return true;
}

static bool chooses_partly_traced_thread(struct session *session)
{
	const struct threads *threads = model_threads(session->model);

	if (!subject_is_of_threads(session->question->subject))
		return false;
	for (uint32_t id = 1; id < threads->limit; id++)
		if (threads_at(threads, id)->partly_traced &&
		    selection_has_thread(&session->selection, threads_at(threads, id)))
			return true;
	return false;
}

bool doubt_of_trace(struct session *session, struct text *reason)
{
	const struct trace_info *info = model_info(session->model);
	struct text unmatched = { 0 };
	bool is_unmatched;
	struct span lines;

	no_match_list_names(session, &unmatched);
	lines = span_of(text_string(&unmatched));
	lines = span_split(&lines, '\n');
	text_add_span(reason, span_split(&lines, ';'));
	is_unmatched = unmatched.count > 0;
	text_clear(&unmatched);
	if (is_unmatched)
		return true;
	if (error_is_set(&info->damage))
		return give(reason, "the file is cut or damaged");
	if (info->absent_events)
		return give(reason, "the file has fewer events than its header states");
	if (model_survey(session->model)->has_unplaced_losses)
		return give(reason, "events were lost, and the trace does not say when");
	if (session->members[session->focus].left_out)
		return give(reason,
			    "an interval that may match was left out, as events are missing");
	if (chooses_partly_traced_thread(session))
		return give(reason, "some of the chosen threads were not traced; choose those that "
				    "were, with --comm or --tid");
	return false;
}

/* Something was looked for that is in the trace, so finding no interval is a result. */
static bool finds_none_rightly(const struct session *session)
{
	const struct member *member = &session->members[session->focus];
	const struct query *query = &session->query;

	return member->matched_but_for_length ||
	       (subject_is_of_threads(session->question->subject) &&
		(query->tids.count || query->pids.count || query->comms.count) &&
		!query->cpus.count && !query->prios.count && !query->names.count &&
		!query->periods && member->length_ns > 0);
}

static void describe_gap(const struct session *session, const struct interval *gap,
			 struct text *reason)
{
	text_add(reason, "events are missing ");
	if (gap->start_ns >= model_survey(session->model)->start_ns) {
		text_add(reason, "from ");
		output_time(session->out, reason, gap->start_ns);
		text_add_char(reason, ' ');
	}
	text_add(reason, "until ");
	output_time(session->out, reason, gap->end_ns);
}

bool doubt_of_limit(const struct session *session, const struct checks *checks, size_t place,
		    bool holds, struct text *reason)
{
	const struct assertion *assertion = &checks->assertions->items[place];
	const struct unmeasured *gap = checks_hiding_gap(checks, session->focus, place, holds);
	bool adds_up = assertion->measure == MEASURE_COUNT || assertion->measure == MEASURE_TOTAL;

	if (gap) {
		describe_gap(session, &gap->within, reason);
		return give(reason, "; --begin and --end can leave that time out");
	}
	if (session->members[session->focus].matched ||
	    (adds_up && finds_none_rightly(session) &&
	     (assertion_allows(assertion, 0) || !session->selection.matched)))
		return false;
	return give(reason, "no interval matches");
}

void doubt_of_unmeasured(struct session *session, const struct checks *checks, struct text *reason)
{
	const struct unmeasured *wait = &checks->longest_unmeasured;

	session_focus(session, checks->unmeasured_trace);
	actor_describe(reason, session->model, actor_of(ACTOR_THREAD, wait->within.thread),
		       wait->within.comm);
	text_add(reason, " may have waited for up to ");
	units_duration(reason, wait->longest_ns);
	text_add(reason, " from ");
	output_time(session->out, reason, wait->within.start_ns);
	text_add(reason, ", as the trace lacks its wake-up or its switch-in");
}
