/* What a reader must know before trusting an answer. */
#include "session/session.h"

#include "output/actor_text.h"
#include "output/paragraph.h"

#define CPUS_NAMED 6
#define THREADS_NAMED 3

/* A line such as "3 waits left out", unless there are none. */
static void add_count(struct text *lines, uint64_t count, const char *one, const char *many,
		      const char *rest)
{
	if (count)
		text_printf(lines, "%s %s\n", COUNT_OF_TEXT(count, one, many), rest);
}

static void add_lossy_cpus(const struct survey *survey, struct text *lines)
{
	bool lossy[CPU_LIMIT + 1] = { false };
	unsigned named = 0;

	foreach (gap, &survey->gaps)
		lossy[gap->cpu] |= gap->kind != LOSS_CUT && gap->kind != LOSS_BETWEEN;
	for (unsigned cpu = 0; cpu < CPU_LIMIT && named <= CPUS_NAMED; cpu++) {
		if (lossy[cpu] && ++named > CPUS_NAMED)
			text_add(lines, " and more");
		else if (lossy[cpu])
			text_printf(lines, "%s%u", named == 1 ? " on CPU " : ", ", cpu);
	}
}

static bool has_several_recordings(const struct survey *survey)
{
	foreach (gap, &survey->gaps)
		if (gap->kind == LOSS_BETWEEN)
			return true;
	return false;
}

static void add_losses(const struct session *session, struct text *lines)
{
	const struct survey *survey = model_survey(session->model);
	const struct quality *quality = model_quality(session->model);
	uint64_t absent = model_info(session->model)->absent_events;
	const char *left_out = "left out for overlapping a gap in the trace";

	if (survey->lost_events || survey->lost_more) {
		if (survey->lost_events)
			text_printf(lines, "%s%s lost", survey->lost_more ? "at least " : "",
				    COUNT_OF_TEXT(survey->lost_events, "event was", "events were"));
		else
			text_add(lines, "events were lost");
		add_lossy_cpus(survey, lines);
		text_add(lines, "; record with a larger buffer\n");
	}
	if (absent)
		text_printf(lines,
			    "the file lacks %s of the events that its header counts; it was cut or "
			    "filtered\n",
			    COUNT_TEXT(absent));
	if (has_several_recordings(survey))
		text_add(lines,
			 "the file holds several recordings, and the time between them is a gap\n");
	add_count(lines, quality->unmerged, "event was", "events were",
		  "skipped because the buffers use different clocks; record each event in only "
		  "one buffer");
	add_count(lines, survey->late_events, "event is", "events are",
		  "too far out of time order to be used; sort the trace by time");
	if (quality->left_out && quality->left_out_other) {
		text_printf(lines, "%s and ", COUNT_OF_TEXT(quality->left_out, "wait", "waits"));
		add_count(lines, quality->left_out_other, "other interval", "other intervals",
			  left_out);
	} else {
		add_count(lines, quality->left_out, "wait", "waits", left_out);
		add_count(lines, quality->left_out_other, "interval", "intervals", left_out);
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
	add_count(lines, quality->contradictions, "switch contradicts", "switches contradict",
		  "the events before (lost or filtered events, or clock skew)");
	add_count(lines, quality->unseen_runs, "thread was", "threads were",
		  "woken again with no run between, so events are missing");
	add_count(lines, quality->spoiled, "wait", "waits",
		  "left out because the thread may have run while events were missing");
	add_count(lines, quality->at_edges, "wait", "waits",
		  "left out, as a CPU's recording starts late or ends early");
	add_count(lines, quality->skewed, "wake was", "wakes were",
		  "logged after the switch-in, as the CPUs' clocks disagree; record with the clock "
		  "mono");
	if (survey_has_wakes(model_survey(session->model)))
		add_count(lines, quality->unexplained, "switch-in has", "switch-ins have",
			  "no recorded wake-up, so those waits are unknown");
}

static void add_unknown_processes(const struct session *session, struct text *lines)
{
	uint64_t unknown = 0;

	foreach_thread (thread, model_threads(session->model))
		unknown += thread->pid == TID_NONE;
	if (unknown)
		text_printf(lines,
			    "the process of %s is not known; record with the ftrace option "
			    "record-tgid\n",
			    COUNT_OF_TEXT(unknown, "thread", "threads"));
}

void caveats_write(const struct session *session, struct text *lines)
{
	const struct survey *survey = model_survey(session->model);
	const struct trace_info *info = model_info(session->model);
	uint64_t unfinished = model_quality(session->model)->unfinished;
	bool is_text = strcmp(info->format, "text") == 0;

	if (error_is_set(&info->damage))
		text_printf(lines, "the answer is partial, as %s%s\n", info->damage.text,
			    strcmp(info->damage.text, INTERRUPTION) == 0 ?
				    "" :
				    "; copy or record the trace again");
	add_losses(session, lines);
	if (subject_is_of_threads(session->question->subject))
		add_doubts(session, lines);
	else if (session->question->subject == &subjects[SUBJECT_CALLS])
		add_count(lines, unfinished, "call has", "calls have",
			  "no recorded entry or exit, so the duration is unknown");
	else
		add_count(lines, unfinished, "handler has", "handlers have",
			  "no recorded exit, so the duration is unknown");
	add_count(lines, info->unread_records, is_text ? "line was" : "record was",
		  is_text ? "lines were" : "records were", "not understood");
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
			 "irq and irq_vectors events: interrupt time is counted as time of the "
			 "interrupted thread\n");
}

/* No figure includes the chosen waits that are still open when the trace ends. */
static void describe_open_waits(const struct session *session, struct text *line)
{
	uint64_t count = 0;

	foreach (open, &session->selection.open_waits) {
		const struct interval *wait = &open->interval;

		if (open->trace == session->focus && ++count <= THREADS_NAMED)
			text_printf(line, "%s%s for at least %s",
				    count > 1 ? ", " :
				    kind_is_in(wait->kind, KINDS_OF_ROUNDS) ?
						"still in a late round when the trace ends: " :
						"still waiting when the trace ends: ",
				    actor_label(session->model,
						actor_of(ACTOR_THREAD, wait->thread), wait->comm),
				    DURATION_TEXT(interval_length(wait)));
	}
	if (count > THREADS_NAMED)
		text_printf(line, ", and %s more", COUNT_TEXT(count - THREADS_NAMED));
}

static void warn(struct session *session, const char *line)
{
	bool many = session_is_of_many(session);

	notes_add(&session->notes, "%s%s%s", many ? session_trace_name(session) : "",
		  many ? ": " : "", line);
}

static void warn_of_unnamed_code(struct session *session)
{
	struct stacks *stacks = model_info(session->model)->stacks;

	for (int mismatched = 1; mismatched >= 0; mismatched--) {
		SCOPED(text) line = { 0 };

		modules_describe_failures(stacks_modules(stacks), mismatched, &line);
		if (line.count)
			warn(session, text_string(&line));
	}
	if (stacks_lack_kernel_names(stacks))
		warn(session, "stacks show some of the kernel's functions as addresses; give "
			      "--kallsyms a copy of the traced machine's /proc/kallsyms");
}

void caveats_note(struct session *session)
{
	SCOPED(text) lines = { 0 };

	if (!session->caveats_shown)
		caveats_write(session, &lines);
	size_t told = lines.count;
	if (session->selection.analysis.kinds)
		no_match_list_names(session, &lines);
	if (session->selection.analysis.kinds && lines.count == told &&
	    !(session->count > 1 ? session->members[session->focus].matched :
				   session->selection.matched))
		no_match_explain(session, &lines);
	for (const char *line = NULL; (line = text_next_line(&lines, line));)
		warn(session, line);
	lines.count = 0;
	if (!session->caveats_shown)
		describe_open_waits(session, &lines);
	if (lines.count)
		warn(session, text_string(&lines));
	warn_of_unnamed_code(session);
}
