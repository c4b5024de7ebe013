/* Facts that change no interval, but help to explain one. */
#include "event/line.h"
#include "model/sched/sched.h"

void tell_clue(const struct model *model, const struct clue *clue)
{
	if (model->observer)
		model->observer->on_clue(model->observer, clue);
}

void change_prio(struct model *model, struct thread *thread, int16_t prio, enum event_kind shown_by)
{
	bool rises = prio < thread->prio;
	int64_t since_ns = model->now_ns;

	if (prio == PRIO_NONE)
		return;
	/* LTTng and Linux 4.12 to 4.17 log the end of a boost with the priority still boosted. */
	if (prio == thread->prio) {
		thread->unboosted_ns = model->now_ns;
		return;
	}
	/* No event logs a change of policy. It is dated to explain the scheduler's choices. */
	if (shown_by != EVENT_SET_PRIO &&
	    thread->now.phase == (rises ? PHASE_RUNNING : PHASE_WAITING))
		since_ns = thread->now.since_ns;
	if (thread->unboosted_ns && !rises && shown_by != EVENT_SET_PRIO)
		since_ns = thread->unboosted_ns;
	thread->unboosted_ns = 0;
	if (thread->prio != PRIO_NONE)
		tell_clue(model, &(struct clue){ CLUE_PRIO, thread->id, since_ns, thread->prio });
	if (rises && shown_by == EVENT_SET_PRIO)
		tell_clue(model, &(struct clue){ CLUE_BOOST, thread->id, since_ns, prio });
	thread_add_prio(thread, prio);
}

/* An address alone tells the user nothing. */
name_id function_named(const struct model *model, name_id symbol)
{
	struct span rest = span_of(symbol ? names_text(model->names, symbol) : "");
	struct span name = span_split(&rest, '+');

	return span_is_empty(name) || is_digit(*name.start) ? NAME_NONE :
							      names_intern(model->names, name);
}

static void follow_idle(struct model *model, const struct event *event)
{
	tell_clue(model, &(struct clue){ CLUE_IDLE_STATE, event_idle_cpu(event), model->now_ns,
					 event->idle.state });
}

static void follow_blocked_reason(struct model *model, const struct event *event)
{
	const struct thread *thread = threads_find(&model->threads, event->task.tid);
	name_id function =
		model->observer && thread ? function_named(model, event->name) : NAME_NONE;

	if (function)
		tell_clue(model, &(struct clue){ CLUE_BLOCKED_IN, thread->id, model->now_ns,
						 (int32_t)function });
}

void tell_clue_of_logger(struct model *model, const struct event *event, enum clue_kind kind,
			 int32_t value)
{
	const struct thread *thread = model->observer ? logging_thread(model, event) : NULL;

	if (thread && thread->id)
		tell_clue(model, &(struct clue){ kind, thread->id, model->now_ns, value });
}

static void survey_slice(struct survey *survey, const char *name)
{
	survey->has_frames |= *name == *FRAME_SLICE && strcmp(name, FRAME_SLICE) == 0;
	survey->has_monitors |=
		*name == *MONITOR_SLICE_START && span_starts(span_of(name), MONITOR_SLICE_START);
}

static void follow_marker(struct model *model, const struct event *event)
{
	bool is_slice = event->kind == EVENT_SLICE_BEGIN || event->kind == EVENT_SLICE_END;
	const struct thread *thread =
		model->observer && event->type ? logging_thread(model, event) : NULL;
	struct clue clue = { is_slice ? CLUE_SLICE : CLUE_MARKER, thread ? thread->id : 0,
			     event->type ? model->now_ns : event->time_ns, .event = event };

	if (event->kind == EVENT_SLICE_BEGIN) {
		clue.value = (int32_t)(event->name ?: names_intern(model->names, span_of("?")));
		survey_slice(&model->survey, names_text(model->names, (name_id)clue.value));
	}
	if (clue.subject || !is_slice)
		tell_clue(model, &clue);
}

static void follow_frequency(struct model *model, const struct event *event)
{
	tell_clue(model, &(struct clue){ CLUE_FREQUENCY, event_idle_cpu(event), model->now_ns,
					 event->idle.state });
}

static void print_blocked_reason(const struct event_line *line)
{
	text_printf(line->out, "pid=%d iowait=%" PRId64 " caller=%s", line->event->task.tid,
		    line_number(line, "io_wait iowait", 0), line_name(line, line->event->name));
}

static const struct catalog_entry events[] = {
	{ "sched_blocked_reason", EVENT_BLOCKED_REASON, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "tid pid" }, { ROLE_NAME, "caller" } },
	  .wordings = { "pid={tid} {text}caller={name}$" },
	  .perfetto = { 18, .fields = "pid caller io_wait" }, .recorded_from = "sched",
	  .print = print_blocked_reason, .follow = follow_blocked_reason },
	{ .kind = EVENT_SLICE_BEGIN, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_SLICE_END, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_ASYNC_BEGIN, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_ASYNC_END, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_INSTANT, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_COUNTER, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_FRAME_TIMELINE, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_FREQUENCY, .follow = follow_frequency },
	{ .kind = EVENT_IDLE, .follow = follow_idle },
};

const struct tracker clue_tracker = { events, COUNT_OF(events) };
