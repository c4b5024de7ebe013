/* Whether the traces hold what the question needs. */
#include "session/session.h"

static bool check_each(struct session *session,
		       bool (*check)(const struct session *, struct error *), struct error *err)
{
	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		if (!check(session, err))
			return false;
	}
	return true;
}

static bool check_cpus(const struct session *session, struct error *err)
{
	return model_survey(session->model)->has_cpu_column ||
	       error_set(err, "does not say on which CPU events happened; print it again with "
			      "perf script -F +cpu, from a recording made with -a");
}

/* function_graph states each call's duration. */
static bool needs_no_clock(const struct session *session, const struct subject *subject)
{
	return model_info(session->model)->time_unit == TIME_ABSENT &&
	       subject == &subjects[SUBJECT_CALLS] &&
	       !survey_has(model_survey(session->model), EVENT_SLICE_BEGIN);
}

static bool check_clock(const struct session *session, struct error *err)
{
	const struct trace_info *info = model_info(session->model);
	const struct query *query = &session->query;

	if (info->time_unit == TIME_IN_NS && session->question->cycles_per_second)
		return error_set(err, "has its times in nanoseconds already; leave out --clock-hz");
	if (needs_no_clock(session, session->question->subject) && !query->begin.kind &&
	    !query->end.kind && !query_has_windows(query))
		return true;
	return session_check_times(session, err);
}

bool session_check_times(const struct session *session, struct error *err)
{
	const struct trace_info *info = model_info(session->model);

	if (session_has_nanoseconds(session))
		return true;
	if (info->time_unit == TIME_ABSENT)
		return error_set(err, "has no timestamps; print it again with the ftrace option "
				      "funcgraph-abstime");
	if (info->time_unit == TIME_IN_CYCLES)
		return error_set(
			err, "has timestamps that are not in nanoseconds; if they are cycles, "
			     "give their frequency with --clock-hz, or record with the clock mono");
	return error_set(err,
			 "was recorded with the clock %s, which cannot measure a duration; "
			 "record with the clock mono",
			 names_text(info->names, info->clock));
}

bool session_can_show(const struct session *session, const struct subject *subject)
{
	const struct survey *survey = model_survey(session->model);

	return subject_is_held(subject, survey) &&
	       (session_has_nanoseconds(session) || needs_no_clock(session, subject)) &&
	       (survey->has_cpu_column || subject != &subjects[SUBJECT_IRQS]);
}

static bool check_events(const struct session *session, struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	const struct trace_info *info = model_info(session->model);
	const struct subject *subject = session->question->subject;
	kind_set kinds = session->query.kinds;

	if (!survey->events && error_is_set(&info->damage))
		return error_set(err,
				 "has no event that can be read, as %s; copy or record it again",
				 info->damage.text);
	if (!subject_is_of_threads(subject) && !subject_is_held(subject, survey) &&
	    !(survey_kinds(survey) & kinds))
		return error_set(err, "has no events that show %s; record %s", subject->many,
				 subject->events);
	if (!subject_is_of_threads(subject))
		return subject != &subjects[SUBJECT_IRQS] || check_cpus(session, err);
	/* Each thread's own switches show when it was off its CPU, though not who had that. */
	if ((session->question->at.kind || session->question->whole_path) &&
	    survey_has(survey, EVENT_THREAD_SWITCH))
		return true;
	if (((kinds & KINDS_OF_ROUNDS) || session->selection.finds_rounds) &&
	    !survey_has(survey, EVENT_SWITCH) && (survey_kinds(survey) & KINDS_OF_ROUNDS))
		return true;
	if (!survey_has(survey, EVENT_SWITCH) && (survey_kinds(survey) & KINDS_OF_ROUNDS))
		return error_set(err,
				 "has no sched_switch events, but it has rounds; add --of rounds");
	if (!survey_has(survey, EVENT_SWITCH) && survey_count_of(survey, info, "sched_switch"))
		return error_set(err,
				 "prints sched_switch in a format that whylate does not know; use "
				 "the binary recording, or the output of trace-cmd report -R");
	if (!survey_has(survey, EVENT_SWITCH))
		return error_set(
			err, "has no %s; record sched_switch, sched_waking and sched_wakeup_new",
			survey->events ? "sched_switch events" : "events");
	if (session->question->origin == FROM_WAKEUP && (kinds & KIND_BIT(KIND_WOKEN)) &&
	    !survey_has(survey, EVENT_WAKEUP))
		return error_set(err,
				 "has no sched_wakeup events; record them, or leave out --from");
	if (session->question->origin == FROM_TIMER && (kinds & KIND_BIT(KIND_WOKEN)) &&
	    !survey_has_timers(survey))
		return error_set(
			err, "does not tell when timers were due; record hrtimer_start, "
			     "hrtimer_expire_entry and hrtimer_expire_exit, or leave out --from");
	if (!(kinds & ~KINDS_OF_WAKE_UPS) && !survey_has_wakes(survey) &&
	    !survey_has(survey, EVENT_WAKEUP_NEW))
		return error_set(err,
				 "has no wake-up events, so wake-up latency cannot be measured; "
				 "record sched_waking and sched_wakeup_new");
	return (!session->query.cpus.count && !(session->query.by & BY_CPU)) ||
	       check_cpus(session, err);
}

static bool check_processes(const struct session *session, struct error *err)
{
	if (!session->selection.analysis.wants_processes)
		return true;
	foreach_thread (thread, model_threads(session->model))
		if (thread->pid != TID_NONE || thread->sibling)
			return true;
	return error_set(err,
			 "does not tell which process a thread is in; use --tid or --comm, or "
			 "record with the ftrace option record-tgid or the event task_newtask");
}

static bool check_dates(const struct session *session, struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	const struct query *query = &session->question->query;

	if ((query->begin.kind == MOMENT_TIME_OF_DAY ||
	     session->question->at.kind == MOMENT_TIME_OF_DAY ||
	     query->end.kind == MOMENT_TIME_OF_DAY) &&
	    !times_share_date(survey->start_ns, survey->end_ns, query->gmt))
		return error_set(err, "spans more than one day; give the date too, as in "
				      "'2026-01-31 14:03:22'");
	return true;
}

bool session_check_holders(struct session *session, struct error *err)
{
	return check_each(session, check_cpus, err);
}

static bool check_trace(const struct session *session, struct error *err)
{
	return check_events(session, err) && check_clock(session, err) &&
	       check_processes(session, err) && check_dates(session, err) &&
	       (!session->question->hist.blame || check_cpus(session, err));
}

bool session_check(struct session *session, struct error *err)
{
	session->out->gmt = session->query.gmt;
	session->out->time_of_day = true;
	for (uint32_t trace = 0; trace < session->count; trace++)
		session->out->time_of_day &=
			time_is_wall_clock(model_survey(session->members[trace].model)->start_ns);
	return check_each(session, check_trace, err);
}

bool session_analyse(struct session *session, struct analysis *analysis, struct error *err)
{
	return selection_run(&session->selection, analysis, err) && session_check(session, err);
}

/* The failed run may not have reached this trace, and so may not have checked its times. */
static bool is_usable(struct session *session, struct error *err)
{
	return model_settle(session->model, err) && check_trace(session, err) &&
	       query_resolve_range(&session->query, model_survey(session->model)->start_ns,
				   &(int64_t){ 0 }, &(int64_t){ 0 }, err);
}

bool session_skip_bad_traces(struct session *session, struct error *err)
{
	const uint32_t count = session->count;
	const uint32_t blamed =
		session->selection.has_failed ? session->selection.trace : session->focus;
	struct error fault = { { 0 } };

	if (session->skips_bad_traces && count > 1 && !session_sift(session, is_usable, &fault))
		return error_set(err, "%s", fault.text);
	if (session->count == count) {
		session_focus(session, blamed);
		return false;
	}
	selection_clear(&session->selection);
	session->selection = (struct selection){ 0 };
	*err = (struct error){ 0 };
	return true;
}
