/* sched_switch: one thread leaves a CPU and another takes it. */
#include "event/task_state.h"
#include "model/state.h"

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
static bool is_kernel_worker(const struct model *model, const struct thread *thread)
{
	return thread_name_starts(model, thread, "kworker/") ||
	       thread_name_starts(model, thread, "rcu_");
}

/* 4.14.64 to 4.19.8 logged each state as the next bit up, which made I and R+ the same. */
static enum leaving leaving_of_shifted(unsigned state)
{
	switch (state & ~(unsigned)STATE_UNSURE) {
	case STATE_SLEEPING:
		return LEAVES_RUNNABLE;
	case STATE_BLOCKED:
	case STATE_IDLE:
		return LEAVES_ASLEEP;
	case STATE_STOPPED:
		return LEAVES_BLOCKED;
	case STATE_TRACED:
		return LEAVES_STOPPED;
	case STATE_DEAD:
	case STATE_ZOMBIE:
		return LEAVES_DEAD_OR_ASLEEP; /* t and X, which libtraceevent swaps */
	case STATE_PARKED:
		return LEAVES_DEAD;
	default:
		return LEAVES_RUNNABLE_OR_ASLEEP;
	}
}

static enum leaving leaving_of_rare(struct model *model, const struct thread *thread,
				    unsigned state)
{
	if (state & STATE_PREEMPTED)
		return (state & STATE_UNSURE) ? LEAVES_RUNNABLE_OR_ASLEEP : LEAVES_RUNNABLE;
	/* 4.14.0 to 4.14.63 logged an index: 3 is T, 5 X, 6 Z, 7 P and 8 I. No mask has 3, 5, 6
	 * or 7. */
	if (state == 3 || (state >= 5 && state <= 7) ||
	    (state == STATE_TRACED && is_kernel_worker(model, thread)))
		model->index_states = true;
	if (model->index_states && state >= 3 && state <= 8) {
		if (state <= 4)
			return LEAVES_STOPPED;
		return state <= 6 ? LEAVES_DEAD : LEAVES_ASLEEP;
	}
	if (state & (STATE_DEAD | STATE_ZOMBIE))
		return LEAVES_DEAD;
	if (state & STATE_UNSURE)
		return LEAVES_DEAD_OR_ASLEEP;
	if (state & (STATE_STOPPED | STATE_TRACED))
		return LEAVES_STOPPED;
	return (state & STATE_BLOCKED) ? LEAVES_BLOCKED : LEAVES_ASLEEP;
}

static inline enum leaving leaving_of(struct model *model, const struct thread *thread,
				      unsigned state)
{
	if (UNLIKELY(model->facts.shifted_states))
		return leaving_of_shifted(state);
	if (state <= STATE_SLEEPING)
		return state ? LEAVES_ASLEEP : LEAVES_RUNNABLE;
	return leaving_of_rare(model, thread, state);
}

static inline void switch_out(struct model *model, struct thread *thread, const struct event *event)
{
	static const uint8_t sleep_kinds[] = { [LEAVES_ASLEEP] = KIND_SLEEPING,
					       [LEAVES_BLOCKED] = KIND_BLOCKED,
					       [LEAVES_STOPPED] = KIND_STOPPED,
					       [LEAVES_DEAD_OR_ASLEEP] = KIND_SLEEPING };
	enum leaving leaving = leaving_of(model, thread, event->sched_switch.prev_state);
	struct activity *now = &thread->now;

	now->has_run = true;
	now->unexplained = now->first_run = false;
	if (leaving <= LEAVES_RUNNABLE_OR_ASLEEP) {
		begin_wait(now, KIND_PREEMPTED, model->now_ns, event->cpu, true);
		now->maybe_asleep = leaving == LEAVES_RUNNABLE_OR_ASLEEP;
		return;
	}
	now->phase = leaving == LEAVES_DEAD ? PHASE_DEAD : PHASE_ASLEEP;
	now->kind = sleep_kinds[leaving];
	now->since_ns = model->now_ns;
	now->cpu = event->cpu;
	now->queued = false;
	now->leg_count = 0;
	now->maybe_dead = leaving == LEAVES_DEAD_OR_ASLEEP;
}

static void correct_base(struct model *model, struct cpu *cpu, actor actual)
{
	if (model->holders && cpu_number(model, cpu) != CPU_NONE)
		holders_correct(model->holders, cpu_number(model, cpu), cpu->base_since_ns,
				cpu->base, actual);
	cpu->base = actual;
}

/* It was on this CPU all along, so what looked like its wake-up was a wake of a running thread. */
static void find_running(struct model *model, struct thread *thread, struct cpu *cpu,
			 bool contradicted)
{
	uint16_t number = (uint16_t)cpu_number(model, cpu);
	struct activity *now = &thread->now;
	bool held = now->wake_held || (now->phase == PHASE_WAITING && now->awaits_wakeup);

	if (was_seen_off_cpu(now)) {
		note_unseen_run(model, now, number);
		emit_unmeasured_wait(model, thread, now->since_ns, number);
		/* Perf does this on every CPU, which is not worth a warning. */
		now->doubt = now->doubt == DOUBT_NOT_STARTED ? DOUBT_NONE : now->doubt;
	}
	if (cpu->coverage.woken_twice == thread)
		cpu->coverage.woken_twice = NULL;
	abandon_activity(model, thread, contradicted);
	now->wake_held = held && !contradicted;
}

/* The thread that leaves is not the one that the CPU's last switch brought in. */
static struct thread *identify_leaver(struct model *model, struct cpu *cpu,
				      const struct event *event, bool *contradicted)
{
	struct thread *assumed;
	struct thread *prev = model->idle;

	/* Perfetto's compact switches leave it to the CPU's last one to say. */
	if (event->tid == TID_NONE && cpu->current)
		return cpu->current;
	if (event->tid == TID_NONE) {
		cpu->coverage.woken_twice = NULL;
		infer_from_switch_out(model, cpu, prev);
		return prev;
	}
	if (event->tid) {
		detect_exec_swap(model, cpu, event,
				 leaving_of(model, NULL, event->sched_switch.prev_state) >=
					 LEAVES_DEAD);
		prev = named_thread(model, event->tid, event->comm);
	}
	assumed = cpu->current;
	if (prev == assumed || (event->cpu == CPU_NONE && prev->now.phase == PHASE_RUNNING))
		return prev;
	infer_from_switch_out(model, cpu, prev);
	*contradicted = assumed || prev->now.phase == PHASE_RUNNING ||
			(event->cpu == CPU_NONE && prev->now.has_run);
	if (*contradicted) {
		note_broken(model, prev);
		note_broken(model, assumed);
	}
	if (assumed && assumed->id)
		abandon_activity(model, assumed, true);
	/* Nothing tells who held a CPU before its recording began. */
	correct_base(model, cpu,
		     *contradicted || cpu->base_since_ns < cpu->coverage.unrecorded_until_ns ?
			     ACTOR_NONE :
			     thread_actor(prev));
	if (prev->id)
		find_running(model, prev, cpu, *contradicted);
	return prev;
}

static void end_unusual_wait(struct model *model, struct thread *thread, const struct event *event)
{
	struct activity *now = &thread->now;

	/* With wakes recorded, a sleeper would have had one by now. */
	if (now->maybe_asleep && !survey_has_wakes(&model->survey) &&
	    is_kernel_worker(model, thread)) {
		now->kind = KIND_SLEEPING;
		emit_sleep(model, thread, model->now_ns, false);
		return;
	}
	if (now->cpu != event->cpu)
		model->cpus[now->cpu].coverage.departure_ns = model->now_ns;
	if (now->since_ns < model->coverage.doubt_until_ns)
		doubt_switch_in(model, now, event->cpu);
	if (!now->queued)
		now->cpu = event->cpu;
	emit_wait(model, thread, model->now_ns, event->cpu);
}

/* It has left a CPU that has logged nothing meanwhile, and the migration is missing too. */
static bool has_moved_unseen(const struct model *model, const struct activity *now, uint16_t cpu)
{
	return now->phase == PHASE_WAITING && now->queued && now->cpu != cpu && cpu != CPU_NONE &&
	       now->cpu != CPU_NONE && model->coverage.sees_migrations &&
	       now->since_ns >= model->coverage.gap_end_ns &&
	       model->cpus[now->cpu].coverage.last_ns < now->queued_ns;
}

static void arrive_unusually(struct model *model, struct thread *thread, const struct event *event)
{
	struct activity *now = &thread->now;

	now->first_run = now->phase == PHASE_BORN;
	if (may_be_waiting(now) && model->options.origin != FROM_WAKEUP) {
		uint32_t legs = now->leg_count;

		begin_held_wait(model, thread, now->queued ? now->cpu : event->cpu);
		now->leg_count = legs;
	}
	if (misses_its_wakeup(model, now) || has_moved_unseen(model, now, event->cpu))
		drop_for_unseen_run(model, thread, now->cpu, false);
	if (now->phase == PHASE_WAITING) {
		end_unusual_wait(model, thread, event);
		return;
	}
	emit_unmeasured_wait(model, thread, now->since_ns, event->cpu);
	if (now->phase == PHASE_ASLEEP) {
		/* A signal can cancel a sleep that is logged all the same. Its wait is unknown. */
		now->unexplained = !sleep_is_in_doubt(model, now) && !thread->partly_traced &&
				   now->since_ns >= model->coverage.blind_until_ns;
		model->quality.unexplained += now->unexplained;
		emit_sleep(model, thread, model->now_ns, false);
	}
}

static inline void switch_in(struct model *model, struct cpu *cpu, struct thread *thread,
			     const struct event *event)
{
	struct activity *now = &thread->now;

	if (now->last_run_cpu != event->cpu)
		now->runs_here = 0;
	now->runs_here += now->runs_here < RUNS_OF_A_PINNED_THREAD;
	now->last_run_cpu = event->cpu;
	if (now->phase == PHASE_WAITING && now->queued && !now->awaits_wakeup &&
	    !now->maybe_asleep && now->cpu == event->cpu &&
	    now->since_ns >= model->coverage.doubt_until_ns) {
		emit_wait(model, thread, model->now_ns, event->cpu);
	} else {
		arrive_unusually(model, thread, event);
	}
	/* A waker may reach a preempted thread only once it has run and left again. */
	now->wake_held &= now->phase == PHASE_WAITING && now->kind == KIND_PREEMPTED;
	now->phase = PHASE_RUNNING;
	now->kind = KIND_RUNNING;
	now->since_ns = model->now_ns;
	now->cpu = event->cpu;
	now->has_run = true;
	now->interrupted_before_ns = cpu->interrupted_ns;
}

void follow_switch(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *prev = cpu->current;
	struct thread *next = model->idle;
	bool contradicted = false;

	if (UNLIKELY(cpu->coverage.has_stopped))
		infer_from_resumption(model, cpu);
	if (UNLIKELY(!prev || prev->live_tid != event->tid))
		prev = identify_leaver(model, cpu, event, &contradicted);
	cpu->coverage.has_switched = true;
	cpu->expiry.open = false;
	if (UNLIKELY(cpu->interrupted || cpu->softirq))
		switch_handlers(model, cpu, prev, NULL);
	if (prev->id) {
		thread_note_name(prev, event->comm, model->names);
		note_prio(model, prev, event->sched_switch.prev_prio, event);
		if (prev->pid == TID_NONE)
			prev->pid = event->pid;
		if (prev->now.phase == PHASE_RUNNING)
			emit_running(model, prev, cpu);
		prev->now.has_left = true;
		switch_out(model, prev, event);
	} else if (event->tid != TID_NONE || cpu->current) {
		cpu->coverage.idle_ns = model->now_ns;
		model->idle_switch_outs++;
		model->idle_sleeps += event->sched_switch.prev_state == STATE_SLEEPING;
	}
	contradicted &= !model->facts.filtered;
	if (event->sched_switch.next_tid > 0) {
		next = named_thread(model, event->sched_switch.next_tid, event->name);
		note_prio(model, next, event->sched_switch.next_prio, event);
		if (UNLIKELY(next->now.phase == PHASE_RUNNING)) {
			note_broken(model, next);
			infer_from_desertion(model, next);
			if (!contradicted && next->now.cpu != event->cpu &&
			    model->now_ns > model->coverage.gap_end_ns)
				model->cpus[next->now.cpu].coverage.deserted_ns = model->now_ns;
			contradicted = !model->facts.filtered;
			abandon_activity(model, next, true);
		} else if (UNLIKELY(contradicted)) {
			abandon_activity(model, next, true);
		}
		switch_in(model, cpu, next, event);
	}
	model->quality.contradictions += contradicted && model->now_ns > model->coverage.gap_end_ns;
	if (UNLIKELY(model->calls))
		calls_switch(model, prev, next);
	if (UNLIKELY(event->cpu == CPU_NONE))
		return;
	if (UNLIKELY(model->handlers))
		handlers_switch(model, event, prev, next);
	cpu->current = next;
	cpu->base = thread_actor(next);
	cpu->base_since_ns = model->now_ns;
	/* Perf's records of one thread's switches do not say who comes next. */
	if (UNLIKELY(event->sched_switch.next_tid == TID_NONE)) {
		cpu->current = NULL;
		cpu->base = ACTOR_NONE;
	}
	if (UNLIKELY(next->now.parked_softirq))
		switch_handlers(model, cpu, NULL, next);
	else if (model->holders)
		holders_set(model->holders, event->cpu, model->now_ns, cpu->base);
}

void guess_current(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *thread;

	if (event->kind == EVENT_THREAD_SWITCH || !(thread = logging_thread(model, cpu, event)))
		return;
	if (thread->now.phase == PHASE_WAITING && !thread->now.has_run &&
	    thread->now.kind != KIND_NEW && thread->now.cpu == event->cpu)
		find_running(model, thread, cpu, false);
	if (cpu->base == ACTOR_NONE && cpu->base_since_ns >= cpu->coverage.unrecorded_until_ns)
		correct_base(model, cpu, thread_actor(thread));
}

void forget_cpu(struct model *model, struct cpu *cpu, int64_t time_ns)
{
	struct thread *current = cpu->current;

	cpu->current = NULL;
	if (current && current->id) {
		leave_out_activity(model, current);
		abandon_activity(model, current, false);
	}
	cpu->base = cpu->softirq = ACTOR_NONE;
	cpu->base_since_ns = time_ns;
	cpu->irq_depth = 0;
	cpu->expiry.open = false;
	forget_timers(model);
	if (model->handlers)
		handlers_forget(model, cpu_number(model, cpu));
	update_holder(model, cpu, time_ns);
}
