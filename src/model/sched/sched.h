/* What the files that follow the scheduler share. */
#pragma once

#include "model/coverage.h"

/* Counts an event about a thread's scheduling. False for the idle task, which never waits. */
static inline bool count_scheduler_event(struct cpu *cpu, const struct event *event)
{
	if (!event->task.tid)
		return false;
	cpu->scheduler_events++;
	return true;
}

static inline void begin_wait(struct activity *now, enum interval_kind kind, int64_t start_ns,
			      uint16_t cpu, bool queued)
{
	now->phase = PHASE_WAITING;
	now->kind = (uint8_t)kind;
	now->since_ns = now->queued_ns = start_ns;
	now->cpu = cpu;
	now->queued = queued;
	now->wake_held = now->awaits_wakeup = now->had_waking = now->maybe_asleep = false;
	now->doubt = DOUBT_NONE;
	now->legs.count = 0;
}

static inline void note_broken(struct model *model, const struct thread *thread)
{
	if (thread && thread->id)
		map_put(&model->broken_tids, (uint32_t)thread->tid, 1);
}

/* Whether the event comes from a timer's callback, and not from an interrupt of one. */
static inline bool is_in_expiry(const struct cpu *cpu, const struct event *event)
{
	return UNLIKELY(cpu->expiry.open) && cpu->expiry.irq_depth == cpu->irq_depth &&
	       (cpu->expiry.context == event->context || cpu->expiry.context == CONTEXT_UNKNOWN);
}

/* What a switch's prev_state says of the thread that leaves. */
enum leaving {
	LEAVES_RUNNABLE,
	LEAVES_RUNNABLE_OR_ASLEEP,
	LEAVES_ASLEEP,
	LEAVES_BLOCKED,
	LEAVES_STOPPED,
	LEAVES_DEAD,
	LEAVES_DEAD_OR_ASLEEP,
};

/* Only kernel threads sleep in state I, and these are the ones that do it all day. */
static inline bool is_kernel_worker(const struct model *model, const struct thread *thread)
{
	return thread_name_starts(model, thread, "kworker/") ||
	       thread_name_starts(model, thread, "rcu_");
}

/* old_states.c: for the kernels that logged the state wrongly. */
enum leaving leaving_of_shifted(unsigned state);
/* False unless the kernel has shown itself to log an index, and the state may be one. */
bool leaving_of_index(struct model *model, const struct thread *thread, unsigned state,
		      enum leaving *leaving);

/* switch.c */
/* Gives the thread that left, or the idle task if none did. */
struct thread *follow_switch(struct model *model, struct cpu *cpu, const struct event *event);
/* Any other event, on a CPU whose current thread is not known. */
void guess_current(struct model *model, struct cpu *cpu, const struct event *event);

/* wake.c */
void follow_waking(struct model *model, struct cpu *cpu, const struct event *event);
void follow_wakeup(struct model *model, struct cpu *cpu, const struct event *event);
/* Ends the wait of a woken thread that must have run on that CPU, and slept again. */
void drop_for_unseen_run(struct model *model, struct thread *thread, uint16_t cpu, bool is_sure);
/* Starts the wait of a sleeper whose sched_waking was held back. */
void begin_held_wait(struct model *model, struct thread *thread, uint16_t cpu);

/* model/clues.c */
void change_prio(struct model *model, struct thread *thread, int16_t prio,
		 enum event_kind shown_by);

static inline void note_prio(struct model *model, struct thread *thread, int16_t prio,
			     enum event_kind shown_by)
{
	if (UNLIKELY(prio != thread->prio || shown_by == EVENT_SET_PRIO))
		change_prio(model, thread, prio, shown_by);
}

/* lifecycle.c */
/* The latest that a note or an event has given, or NAME_NONE. */
name_id name_of_tid(const struct model *model, int32_t tid);
/* Its whole name, if a note has given that. */
name_id name_of_process(const struct model *model, int32_t pid);
struct thread *begin_thread(struct model *model, int32_t tid);
struct thread *revive_or_begin_thread(struct model *model, struct thread *found, int32_t tid,
				      name_id comm);
/* A switch-out under another tid than the switch-in may be an exec's doing. */
void detect_exec_swap(struct model *model, struct cpu *cpu, const struct event *event, bool dies);

/* The living thread that an event names. */
static inline struct thread *named_thread(struct model *model, int32_t tid, name_id comm)
{
	struct thread *thread = threads_find(&model->threads, tid);

	if (UNLIKELY(!thread || thread->now.phase == PHASE_DEAD || thread->now.maybe_dead))
		thread = revive_or_begin_thread(model, thread, tid, comm);
	thread_note_name(thread, comm, model->names);
	return thread;
}
