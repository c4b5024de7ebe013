/* Facts that change no interval, but help to explain one. */
#include "model/state.h"

static void tell(struct model *model, enum clue_kind kind, uint32_t subject, int64_t time_ns,
		 int32_t value)
{
	if (model->observer)
		model->observer->clue(model->observer,
				      &(struct clue){ kind, subject, time_ns, value });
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
	/* No event logs a change of policy. It is dated so as to explain the scheduler's choices.
	 */
	if (shown_by != EVENT_SET_PRIO &&
	    thread->now.phase == (rises ? PHASE_RUNNING : PHASE_WAITING))
		since_ns = thread->now.since_ns;
	if (thread->unboosted_ns && !rises && shown_by != EVENT_SET_PRIO)
		since_ns = thread->unboosted_ns;
	thread->unboosted_ns = 0;
	if (thread->prio != PRIO_NONE)
		tell(model, CLUE_PRIO, thread->id, since_ns, thread->prio);
	if (rises && shown_by == EVENT_SET_PRIO)
		tell(model, CLUE_BOOST, thread->id, since_ns, prio);
	thread_add_prio(thread, prio);
}

/* Without its offset. An address alone tells the user nothing. */
static void tell_function(struct model *model, const struct thread *thread, name_id function)
{
	struct span rest = span_of(function ? names_text(model->names, function) : "");
	struct span name = span_split(&rest, '+');

	if (thread && !span_is_empty(name) && !is_digit(*name.start))
		tell(model, CLUE_BLOCKED_IN, thread->id, model->now_ns,
		     (int32_t)names_intern(model->names, name));
}

void follow_clue(struct model *model, struct cpu *cpu, const struct event *event)
{
	const struct thread *thread;

	if (!model->observer)
		return;
	if (event->kind == EVENT_IDLE) {
		tell(model, CLUE_IDLE_STATE,
		     event->idle.cpu != CPU_NONE ? event->idle.cpu : event->cpu, model->now_ns,
		     event->idle.state);
	} else if (event->kind == EVENT_BLOCKED_REASON) {
		tell_function(model, threads_find(&model->threads, event->task.tid), event->name);
	} else {
		/* A switch's stack is logged just after it, in the name of the thread that left. */
		thread = threads_find(&model->threads, event->tid);
		if (thread && thread_is_off_cpu(thread) && thread != cpu->current)
			tell_function(model, thread, event->name);
	}
}
