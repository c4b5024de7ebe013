/* sched_switch: one thread leaves a CPU and another takes it. */
#include "event/line.h"
#include "event/task_state.h"
#include "model/sched/sched.h"

static enum leaving leaving_of_rare(struct model *model, const struct thread *thread,
				    unsigned state)
{
	enum leaving indexed;

	if (state & STATE_PREEMPTED)
		return (state & STATE_UNSURE) ? LEAVES_RUNNABLE_OR_ASLEEP : LEAVES_RUNNABLE;
	if (state > STATE_BLOCKED && leaving_of_index(model, thread, state, &indexed))
		return indexed;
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
	if (leaving == LEAVES_RUNNABLE || leaving == LEAVES_RUNNABLE_OR_ASLEEP) {
		begin_wait(now, KIND_PREEMPTED, model->now_ns, event->cpu, true);
		now->maybe_asleep = leaving == LEAVES_RUNNABLE_OR_ASLEEP;
		return;
	}
	now->phase = leaving == LEAVES_DEAD ? PHASE_DEAD : PHASE_ASLEEP;
	now->kind = sleep_kinds[leaving];
	now->since_ns = model->now_ns;
	now->cpu = event->cpu;
	now->queued = false;
	now->legs.count = 0;
	now->maybe_dead = leaving == LEAVES_DEAD_OR_ASLEEP;
}

/* It was on this CPU all along, so what looked like its wake-up was a wake of a running thread. */
static void find_running(struct model *model, struct thread *thread, struct cpu *cpu,
			 bool contradicted)
{
	uint16_t number = cpu_number(model, cpu);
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
NOINLINE static struct thread *identify_prev(struct model *model, struct cpu *cpu,
					     const struct event *event, bool *contradicted)
{
	struct thread *prev = model->idle;

	/* Perfetto's compact switches do not name it, so the CPU's previous switch must. */
	if (event->tid == TID_NONE && cpu->current)
		return cpu->current;
	if (event->tid == TID_NONE) {
		cpu->coverage.woken_twice = NULL;
		infer_from_switch_out(model, cpu, prev);
		return prev;
	}
	if (event->tid) {
		enum leaving leaving = leaving_of(model, NULL, event->sched_switch.prev_state);

		detect_exec_swap(model, cpu, event,
				 leaving == LEAVES_DEAD || leaving == LEAVES_DEAD_OR_ASLEEP);
		prev = named_thread(model, event->tid, event->comm);
	}
	struct thread *assumed = cpu->current;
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
			     prev->actor);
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

NOINLINE static void arrive_unusually(struct model *model, struct thread *thread,
				      const struct event *event)
{
	struct activity *now = &thread->now;

	now->first_run = now->phase == PHASE_BORN;
	if (may_be_waiting(now) && model->options.origin != FROM_WAKEUP) {
		size_t legs = now->legs.count;

		begin_held_wait(model, thread, now->queued ? now->cpu : event->cpu);
		now->legs.count = legs;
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
	if (UNLIKELY(now->phase != PHASE_WAITING || !now->queued || now->awaits_wakeup ||
		     now->maybe_asleep || now->cpu != event->cpu ||
		     now->since_ns < model->coverage.doubt_until_ns))
		arrive_unusually(model, thread, event);
	else
		emit_wait(model, thread, model->now_ns, event->cpu);
	/* A waker may reach a preempted thread only once it has run and left again. */
	now->wake_held &= now->phase == PHASE_WAITING && now->kind == KIND_PREEMPTED;
	now->phase = PHASE_RUNNING;
	now->kind = KIND_RUNNING;
	now->since_ns = model->now_ns;
	now->cpu = event->cpu;
	now->has_run = true;
	now->interrupted_before_ns = cpu->interrupted_ns;
}

/*
 * Perf since 4.17 reads a buffer's head twice when it drains it, and writes the events that were
 * logged in between again with the next drain. In time order, such a copy follows its original.
 */
static bool is_repeat(const struct cpu *cpu, const struct event *event)
{
	return cpu->current && cpu->base_since_ns == event->time_ns && event->tid != TID_NONE &&
	       cpu->current->live_tid == event->sched_switch.next_tid;
}

/* The stack tracker's hook has nothing to do for a switch that brings its own stack. */
static inline bool switch_needs_hooks(const struct model *model, const struct event *event,
				      const struct thread *prev)
{
	return model->switch_hooks && !(model->switch_hooks == 1U << TRACKER_stack &&
					event->sched_switch.stack && prev->id);
}

struct thread *follow_switch(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *prev = cpu->current;
	struct thread *next = model->idle;
	bool contradicted = false;

	if (UNLIKELY(cpu->coverage.has_stopped))
		infer_from_resumption(model, cpu);
	if (UNLIKELY(!prev || prev->live_tid != event->tid)) {
		bool is_contradiction = false;

		if (is_repeat(cpu, event))
			return model->idle;
		prev = identify_prev(model, cpu, event, &is_contradiction);
		contradicted = is_contradiction && !model->facts.filtered;
	}
	cpu->coverage.has_switched = true;
	cpu->expiry.open = false;
	if (UNLIKELY(cpu->has_handlers || prev->now.has_parked_handlers))
		park_handlers(model, cpu, prev);
	if (prev->id) {
		thread_note_name(prev, event->comm, model->names);
		note_prio(model, prev, event->sched_switch.prev_prio, EVENT_SWITCH);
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
	if (event->sched_switch.next_tid > 0) {
		next = named_thread(model, event->sched_switch.next_tid, event->name);
		note_prio(model, next, event->sched_switch.next_prio, EVENT_SWITCH);
		if (UNLIKELY(next->now.phase == PHASE_RUNNING)) {
			note_broken(model, next);
			infer_from_run_elsewhere(model, next);
			if (!contradicted && next->now.cpu != event->cpu &&
			    model->now_ns > model->coverage.gap_end_ns)
				model->cpus[next->now.cpu].coverage.elsewhere_ns = model->now_ns;
			contradicted = !model->facts.filtered;
			abandon_activity(model, next, true);
		} else if (UNLIKELY(contradicted)) {
			abandon_activity(model, next, true);
		}
		switch_in(model, cpu, next, event);
	}
	if (UNLIKELY(contradicted))
		model->quality.contradictions += model->now_ns > model->coverage.gap_end_ns;
	if (UNLIKELY(switch_needs_hooks(model, event, prev)))
		trackers_on_switch(model, event, prev, next);
	if (UNLIKELY(event->cpu == CPU_NONE))
		return prev;
	cpu->current = next;
	cpu->base = next->actor;
	cpu->base_since_ns = model->now_ns;
	/* Perf's records of one thread's switches do not say who comes next. */
	if (UNLIKELY(event->sched_switch.next_tid == TID_NONE)) {
		cpu->current = NULL;
		cpu->base = ACTOR_NONE;
	}
	if (UNLIKELY(next->now.has_parked_handlers))
		resume_handlers(model, cpu, next);
	else if (model->holders)
		holders_set(model->holders, event->cpu, model->now_ns, cpu->base);
	return prev;
}

NOINLINE void guess_current(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *thread;

	if (event->kind == EVENT_THREAD_SWITCH || !(thread = logging_thread(model, event)))
		return;
	if (thread->now.phase == PHASE_WAITING && !thread->now.has_run &&
	    thread->now.kind != KIND_NEW && thread->now.cpu == event->cpu)
		find_running(model, thread, cpu, false);
	if (cpu->base == ACTOR_NONE && cpu->base_since_ns >= cpu->coverage.unrecorded_until_ns)
		correct_base(model, cpu, thread->actor);
}

void forget_cpu(struct model *model, struct cpu *cpu, int64_t time_ns)
{
	struct thread *current = cpu->current;

	cpu->current = NULL;
	if (current && current->id) {
		leave_out_activity(model, current);
		abandon_activity(model, current, false);
	}
	cpu->base = ACTOR_NONE;
	cpu->base_since_ns = time_ns;
	cpu->expiry.open = false;
	trackers_on_gap(model, cpu_number(model, cpu));
	update_holder(model, cpu, time_ns);
}

static void print_state(struct text *out, unsigned state)
{
	size_t start = out->count;

	if (state & STATE_UNSURE) {
		text_add(out, (state & STATE_PARKED) ? "x" : "512");
		return;
	}
	for (unsigned bits = state & 0xff; bits; bits &= bits - 1) {
		if (out->count > start)
			text_add_char(out, '|');
		text_add_char(out, "SDTtXZPI"[__builtin_ctz(bits)]);
	}
	if (out->count == start)
		text_add_char(out, 'R');
	if (state & STATE_PREEMPTED)
		text_add_char(out, '+');
}

static void print_name(const struct event_line *line, int32_t tid, const char *name)
{
	text_add(line->out, name);
	if (!tid && !*name)
		line_add_number(line, "swapper/", line->event->cpu);
}

static void print_switch(const struct event_line *line)
{
	const struct event *event = line->event;
	bool has_prev = event->tid != TID_NONE;

	text_add(line->out, "prev_comm=");
	print_name(line, event->tid, has_prev ? line_name(line, event->comm) : "<...>");
	line_add_number(line, " prev_pid=", event->tid);
	line_add_number(line, " prev_prio=", has_prev ? event->sched_switch.prev_prio : 0);
	text_add(line->out, " prev_state=");
	print_state(line->out, event->sched_switch.prev_state);
	text_add(line->out, " ==> next_comm=");
	print_name(line, event->sched_switch.next_tid, line_name(line, event->name));
	line_add_number(line, " next_pid=", event->sched_switch.next_tid);
	line_add_number(line, " next_prio=", event->sched_switch.next_prio);
}

#define PREV_WORDING \
	"prev_comm={old_name} prev_pid={old_tid} prev_prio={old_prio} prev_state={state}"
#define NEXT_WORDING "next_comm={name} next_pid={tid} next_prio={prio}"

/* The wordings are those of the kernel, trace-cmd report -R, libtraceevent and old kernels. */
static const struct catalog_entry events[] = {
	{ "sched_switch", EVENT_SWITCH, PAYLOAD_SWITCH,
	  .fields = { { ROLE_OLD_TID, "prev_pid prev_tid" },
		      { ROLE_OLD_NAME, "prev_comm" },
		      { ROLE_OLD_PRIO, "prev_prio" },
		      { ROLE_STATE, "prev_state" },
		      { ROLE_TID, "next_pid next_tid" },
		      { ROLE_NAME, "next_comm" },
		      { ROLE_PRIO, "next_prio" } },
	  .wordings = { PREV_WORDING " ==> " NEXT_WORDING, PREV_WORDING " " NEXT_WORDING,
			"task {old_name}:{old_tid} [{old_prio}] ({state}) ==> {name}:{tid} "
			"[{prio}]$",
			"{old_name}:{old_tid} [{old_prio}] {state} ==> {name}:{tid} [{prio}]$",
			"task {old_name}:{old_tid} [{old_prio}] ==> {name}:{tid} [{prio}]$" },
	  .perfetto = { 4, .fields = "prev_comm prev_pid prev_prio prev_state next_comm next_pid "
				     "next_prio" },
	  .recorded_from = "sched", .print = print_switch },
};

const struct tracker switch_tracker = { events, COUNT_OF(events) };
