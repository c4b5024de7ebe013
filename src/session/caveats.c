#include "session/caveats.h"

#include "output/units.h"
#include "session/no_match.h"
#include "session/open_waits.h"

#define CPUS_NAMED 6

static void add_lossy_cpus(const struct survey *survey, struct text *lines)
{
	bool *lossy = alloc_zeroed(CPU_LIMIT + 1, sizeof(bool));
	unsigned named = 0;

	for (size_t i = 0; i < survey->gaps.count; i++)
		lossy[survey->gaps.items[i].cpu] |= survey->gaps.items[i].kind != LOSS_CUT &&
						    survey->gaps.items[i].kind != LOSS_BETWEEN;
	for (unsigned cpu = 0; cpu < CPU_LIMIT && named <= CPUS_NAMED; cpu++) {
		if (lossy[cpu] && ++named > CPUS_NAMED)
			text_add(lines, " and more");
		else if (lossy[cpu])
			text_printf(lines, "%s%u", named == 1 ? " on CPU " : ", ", cpu);
	}
	free(lossy);
}

static bool has_several_recordings(const struct survey *survey)
{
	for (size_t i = 0; i < survey->gaps.count; i++)
		if (survey->gaps.items[i].kind == LOSS_BETWEEN)
			return true;
	return false;
}

static void add_losses(const struct session *session, struct text *lines)
{
	const struct survey *survey = model_survey(session->model);
	const struct quality *quality = model_quality(session->model);

	if (survey->lost_events || survey->lost_more) {
		text_add(lines, survey->lost_more && survey->lost_events ? "at least " : "");
		if (survey->lost_events)
			units_count_of(lines, survey->lost_events, "event was", "events were");
		else
			text_add(lines, "events were");
		text_add(lines, " lost");
		add_lossy_cpus(survey, lines);
		text_add(lines, "; record with a larger buffer\n");
	}
	if (model_info(session->model)->absent_events) {
		text_add(lines, "the file lacks ");
		units_count(lines, model_info(session->model)->absent_events);
		text_add(lines, " of the events that its header counts; it was cut or filtered\n");
	}
	if (has_several_recordings(survey))
		text_add(lines,
			 "the file holds several recordings, and the time between them is a gap\n");
	if (quality->unmerged) {
		units_count_of(lines, quality->unmerged, "event was", "events were");
		text_add(lines, " passed over, as the buffers are not on one clock; record each "
				"event in one buffer only\n");
	}
	if (survey->late_events) {
		units_count_of(lines, survey->late_events, "event is", "events are");
		text_add(lines, " too far out of time order to be used; sort the trace by time\n");
	}
	if (quality->left_out || quality->left_out_other) {
		if (quality->left_out)
			units_count_of(lines, quality->left_out, "wait", "waits");
		if (quality->left_out && quality->left_out_other) {
			text_add(lines, " and ");
			units_count_of(lines, quality->left_out_other, "other interval",
				       "other intervals");
		} else if (quality->left_out_other) {
			units_count_of(lines, quality->left_out_other, "interval", "intervals");
		}
		text_add(lines, " left out for overlapping a gap in the trace\n");
	}
}

static void add_doubts(const struct session *session, struct text *lines)
{
	const struct quality *quality = model_quality(session->model);

	if (quality->only_switch_outs)
		text_add(lines,
			 "only one process was traced, so a wait is seen only when another of its "
			 "threads hands over the CPU; record all CPUs with perf record -a\n");
	else if (quality->filtered)
		text_add(lines,
			 "only some threads were traced: the waits of others are not shown, and "
			 "who held a CPU is often unknown\n");
	if (quality->untraced_cpus)
		text_add(lines, "only some CPUs were traced: waits that may involve the others are "
				"not shown\n");
	if (quality->contradictions) {
		units_count_of(lines, quality->contradictions, "switch contradicts",
			       "switches contradict");
		text_add(lines, " the events before (lost or filtered events, or clock skew)\n");
	}
	if (quality->unseen_runs) {
		units_count_of(lines, quality->unseen_runs, "thread was", "threads were");
		text_add(lines, " woken again with no run between, so events are missing\n");
	}
	if (quality->spoiled) {
		units_count_of(lines, quality->spoiled, "wait", "waits");
		text_add(lines, " left out, as missing events may hide a run\n");
	}
	if (quality->at_edges) {
		units_count_of(lines, quality->at_edges, "wait", "waits");
		text_add(lines, " left out, as a CPU's recording starts late or ends early\n");
	}
	if (quality->skewed) {
		units_count_of(lines, quality->skewed, "wake was", "wakes were");
		text_add(lines, " logged after the switch-in, as the CPUs' clocks disagree; "
				"record with the clock mono\n");
	}
	if (quality->unexplained && survey_has_wakes(model_survey(session->model))) {
		units_count_of(lines, quality->unexplained, "switch-in has", "switch-ins have");
		text_add(lines, " no wake-up on record, so those waits are unknown\n");
	}
}

static void add_unknown_processes(const struct session *session, struct text *lines)
{
	const struct threads *threads = model_threads(session->model);
	uint64_t unknown = 0;

	for (uint32_t id = 1; id < threads->limit; id++)
		unknown += threads_at(threads, id)->pid == TID_NONE;
	if (!unknown)
		return;
	text_add(lines, "the process of ");
	units_count_of(lines, unknown, "thread", "threads");
	text_add(lines, " is not known; record with the ftrace option record-tgid\n");
}

void caveats_write(const struct session *session, struct text *lines)
{
	const struct survey *survey = model_survey(session->model);
	const struct trace_info *info = model_info(session->model);

	if (error_is_set(&info->damage))
		text_printf(lines, "the answer is partial, as %s%s\n", info->damage.text,
			    strcmp(info->damage.text, INTERRUPTION) == 0 ?
				    "" :
				    "; copy or record the trace again");
	add_losses(session, lines);
	if (subject_is_of_threads(session->question->subject)) {
		add_doubts(session, lines);
	} else if (model_quality(session->model)->unfinished) {
		bool of_calls = session->question->subject == &subjects[SUBJECT_CALLS];

		units_count_of(lines, model_quality(session->model)->unfinished,
			       of_calls ? "call has" : "handler has",
			       of_calls ? "calls have" : "handlers have");
		text_printf(lines, " no %s on record, and so no duration\n",
			    of_calls ? "entry or no exit" : "exit");
	}
	if (info->unread_records) {
		bool text = strcmp(info->format, "text") == 0;

		units_count_of(lines, info->unread_records, text ? "line was" : "record was",
			       text ? "lines were" : "records were");
		text_add(lines, " not understood\n");
	}
	if (survey_has(survey, EVENT_SWITCH) && !survey_has_wakes(survey) &&
	    (session->query.kinds & KINDS_OF_STATES & ~KIND_BIT(KIND_PREEMPTED) &
	     ~KIND_BIT(KIND_RUNNING)))
		text_add(lines,
			 "wake-up latency cannot be measured, as there are no wake-up events; "
			 "record sched_waking\n");
	if (session->selection.analysis.wants_processes)
		add_unknown_processes(session, lines);
}

void caveats_write_missing(const struct session *session, struct text *lines)
{
	const struct survey *survey = model_survey(session->model);

	if (!survey_has(survey, EVENT_SWITCH)) {
		text_add(lines, "sched_switch: without it there are no waits\n");
		return;
	}
	if (!survey_has(survey, EVENT_WAKING))
		text_add(lines,
			 survey_has(survey, EVENT_WAKEUP) ?
				 "sched_waking: waits start later, and wakers may be wrong\n" :
				 "sched_waking: wake-up latency cannot be measured\n");
	if (!survey_has(survey, EVENT_WAKEUP_NEW))
		text_add(lines, "sched_wakeup_new: a new thread's first wait is not seen\n");
	if (!survey_has(survey, EVENT_MIGRATE) && survey->cpus > 1)
		text_add(lines, "sched_migrate_task: blame cannot follow a thread that moves\n");
	if (!survey_has_interrupts(survey))
		text_add(lines,
			 "irq and irq_vectors events: interrupt time counts as the interrupted "
			 "thread's\n");
}

static void warn(struct session *session, struct span line)
{
	bool many = session->count > 1;

	notes_add(&session->notes, "%s%s%.*s", many ? session_trace_name(session) : "",
		  many ? ": " : "", SPAN_ARGS(line));
}

void caveats_note(struct session *session)
{
	bool many = session->count > 1;
	struct text lines = { 0 };
	size_t told;

	if (!session->caveats_shown)
		caveats_write(session, &lines);
	told = lines.count;
	if (session->selection.analysis.kinds)
		no_match_list_names(session, &lines);
	if (session->selection.analysis.kinds && lines.count == told &&
	    !(many ? session->members[session->focus].matched : session->selection.matched))
		no_match_explain(session, &lines);
	for (struct span rest = span_of(text_string(&lines)); !span_is_empty(rest);)
		warn(session, span_split(&rest, '\n'));
	lines.count = 0;
	if (!session->caveats_shown)
		open_waits_describe(session, &lines);
	if (lines.count)
		warn(session, span_of(text_string(&lines)));
	text_clear(&lines);
}
