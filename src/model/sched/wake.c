/* Wakes and migrations: where a wait starts, who started it, and whose queue it is in. */
#include "event/line.h"
#include "model/sched/sched.h"

/* Clocks of two CPUs are not further apart than this. */
#define SKEW_LIMIT_NS NS_PER_MS
/* A wake that follows another this closely is a copy, as no thread runs and sleeps so fast. */
#define COPY_LIMIT_NS NS_PER_US
/* A waker that picks another CPU does so within this, with interrupts off. */
#define PLACEMENT_LIMIT_NS (250 * NS_PER_US)
/* A wake that comes this soon after the sleeper's timeout is taken to be the timer's. */
#define TIMEOUT_LIMIT_NS NS_PER_MS
/* Interrupts that make wakes this close together leave the thread below them no time to speak of.
 */
#define BURST_GAP_NS (50 * NS_PER_US)
/* sched_waking, sched_migrate_task and sched_wakeup. */
#define EVENTS_OF_A_WAKE 3

static inline struct waker waker_of(struct model *model, const struct cpu *cpu,
				    const struct event *event)
{
	const struct thread *thread = cpu->current;

	if (event->context == CONTEXT_IRQ || event->context == CONTEXT_NMI || cpu->irq_depth) {
		bool named = cpu->irq_depth && event->context != CONTEXT_NMI;

		return (struct waker){ named ? cpu->irq : actor_of(ACTOR_IRQ, NAME_NONE), NAME_NONE,
				       true };
	}
	if (event->context == CONTEXT_SOFTIRQ || cpu->softirq)
		return (struct waker){ cpu->softirq ? cpu->softirq :
						      actor_of(ACTOR_SOFTIRQ, NAME_NONE),
				       NAME_NONE, true };
	if (is_in_expiry(cpu, event) && event->context == CONTEXT_UNKNOWN)
		return (struct waker){ actor_of(ACTOR_IRQ, NAME_NONE), NAME_NONE, true };
	if (UNLIKELY(!thread || thread->live_tid != event->tid))
		thread = logging_thread(model, event);
	if (!thread)
		return (struct waker){ ACTOR_NONE, NAME_NONE, false };
	return (struct waker){ thread->actor, thread->named ? thread->comm : NAME_NONE,
			       event->context == CONTEXT_TASK ||
				       (model->sees_vectors && model->sees_softirqs) };
}

/* A wake may be handed over, and then the wakee's CPU logs sched_wakeup on the waker's behalf. */
static struct waker waker_of_wakeup(struct model *model, const struct cpu *cpu,
				    const struct event *event)
{
	struct waker waker = waker_of(model, cpu, event);

	if (event->cpu == event->task.cpu || event->cpu == CPU_NONE)
		waker.certain &=
			actor_kind(waker.who) == ACTOR_THREAD &&
			!thread_name_starts(model, threads_at(&model->threads, actor_id(waker.who)),
					    "migration/");
	return waker;
}

/* When the timer that makes this wake was due, or TIME_NONE. */
static inline int64_t take_due(const struct model *model, struct cpu *cpu,
			       const struct event *event)
{
	if (!is_in_expiry(cpu, event))
		return TIME_NONE;
	/* Where callbacks' ends were not recorded, each is taken to make one wake. */
	cpu->expiry.open = !map_get(&model->facts.unpaired_types, cpu->expiry.type);
	return cpu->expiry.due_ns;
}

/* Without flags or interrupt events, a timer's wake is logged as the interrupted thread's. */
static bool has_timed_out(const struct model *model, const struct activity *now)
{
	return !now->waker.certain && !survey_has(&model->survey, EVENT_TIMER_ENTRY) &&
	       (now->timeout_ns == TIMEOUT_AT_ANY_TIME ||
		(model->now_ns >= now->timeout_ns &&
		 model->now_ns - now->timeout_ns <= TIMEOUT_LIMIT_NS));
}

/* Without interrupt events, only the flags of one wake after another show a burst of them. */
static void note_flagged_wake(const struct model *model, struct cpu *cpu, const struct event *event)
{
	int64_t gap_ns = model->now_ns - cpu->flagged_ns;

	if (cpu->scheduler_events - cpu->flagged_order <= EVENTS_OF_A_WAKE && gap_ns &&
	    gap_ns <= BURST_GAP_NS && cpu->base_since_ns <= cpu->flagged_ns)
		tell_clue(model, &(struct clue){ CLUE_IRQ_BURST, event->cpu, model->now_ns,
						 .length_ns = gap_ns });
	cpu->flagged_ns = model->now_ns;
	cpu->flagged_order = cpu->scheduler_events;
}

NOINLINE static void note_origin(struct model *model, struct cpu *cpu, struct thread *thread,
				 const struct event *event)
{
	struct activity *now = &thread->now;

	now->origin = actor_kind(now->waker.who) == ACTOR_SOFTIRQ ? origin_in_softirq(model, cpu) :
								    NO_WAKE_ORIGIN;
	now->origin.is_timer = is_in_expiry(cpu, event);
	now->origin.had_timeout = now->timeout_ns;
	if (now->timeout_ns && has_timed_out(model, now)) {
		now->waker = (struct waker){ actor_of(ACTOR_IRQ, NAME_NONE), NAME_NONE, true };
		now->origin.is_timer = true;
	}
	now->timeout_ns = 0;
	if (UNLIKELY(event->context == CONTEXT_IRQ && !cpu->irq_depth))
		note_flagged_wake(model, cpu, event);
	if (UNLIKELY(model->wake_hooks) && model->observer)
		trackers_on_wake(model, event, thread);
}

__attribute__((always_inline)) static inline void note_waker(struct model *model, struct cpu *cpu,
							     struct thread *thread,
							     const struct event *event,
							     struct waker waker)
{
	struct activity *now = &thread->now;

	now->waker = waker;
	now->wake_cpu = event->cpu;
	if (UNLIKELY(now->timeout_ns || model->observer))
		note_origin(model, cpu, thread, event);
	now->due_ns = take_due(model, cpu, event);
}

/* A timer's due time says more than the softirq that ran it. Neither lies before the sleep. */
NOINLINE static void settle_origin(struct activity *now, int64_t woken_ns)
{
	struct wake_origin *origin = &now->origin;

	origin->is_softirq &= now->due_ns == TIME_NONE && now->phase == PHASE_ASLEEP;
	origin->due_ns = origin->is_softirq ? MIN(MAX(origin->due_ns, now->since_ns), woken_ns) :
					      now->due_ns;
	origin->raiser = origin->is_timer ? 0 : origin->raiser;
}

static inline struct thread *subject_of(struct model *model, const struct event *event,
					enum event_kind kind)
{
	struct thread *thread = named_thread(model, event->task.tid, event->name);

	note_prio(model, thread, event->task.prio, kind);
	return thread;
}

static inline void note_queue(const struct model *model, struct activity *now, uint16_t cpu)
{
	now->cpu = cpu;
	if (UNLIKELY(now->since_ns < model->coverage.doubt_until_ns))
		doubt_queue(model, now, cpu);
}

/* With clocks out of step, a switch-in can be logged before its wake. That wait counts as 0. */
static bool take_as_skewed(struct model *model, struct thread *thread, const struct event *event,
			   struct waker waker)
{
	struct activity *now = &thread->now;
	struct activity running = *now;

	now->unexplained = false;
	if (event->cpu == now->cpu || model->now_ns - now->since_ns > SKEW_LIMIT_NS)
		return false;
	model->quality.unexplained--;
	model->quality.skewed++;
	now->waker = waker;
	begin_wait(now, KIND_WOKEN, running.since_ns, running.cpu, true);
	now->wake_ns = running.since_ns;
	now->due_ns = TIME_NONE;
	now->origin = NO_WAKE_ORIGIN;
	emit_wait(model, thread, running.since_ns, running.cpu);
	now->phase = PHASE_RUNNING;
	now->kind = KIND_RUNNING;
	return true;
}

static bool is_part_of_first_wake(const struct model *model, const struct activity *now,
				  const struct event *event)
{
	int64_t since_wake_ns = model->now_ns - now->queued_ns;

	/* With clocks out of step, a sched_waking can be logged after its sched_wakeup. */
	return since_wake_ns <= COPY_LIMIT_NS ||
	       (event->kind == EVENT_WAKING && now->kind == KIND_WOKEN && !now->had_waking &&
		event->cpu != now->wake_cpu && since_wake_ns <= SKEW_LIMIT_NS);
}

void drop_for_unseen_run(struct model *model, struct thread *thread, uint16_t cpu, bool is_sure)
{
	struct activity *now = &thread->now;
	bool has_run_unseen = infer_from_unseen_run(model, thread, cpu, is_sure);

	if (has_run_unseen) {
		note_broken(model, thread);
		note_unseen_run(model, now, cpu);
		doubt_other_cpus(model, now);
		if (!now->doubt && !model->cpus[CPU_NONE].coverage.has_switched &&
		    cpu != CPU_NONE && !model->cpus[cpu].coverage.has_switched)
			now->doubt = DOUBT_NOT_STARTED;
		model->quality.unseen_runs += (!now->doubt || now->doubt == DOUBT_MISSING) &&
					      !model->quality.untraced_cpus;
	}
	abandon_activity(model, thread, has_run_unseen);
}

/* True if the wait is over, and the thread is now taken to sleep. */
static bool wake_ends_wait(struct model *model, struct thread *thread, const struct event *event)
{
	struct activity *now = &thread->now;

	if (now->maybe_asleep) {
		now->phase = PHASE_ASLEEP;
		now->kind = KIND_SLEEPING;
		now->maybe_asleep = false;
		return true;
	}
	if (now->since_ns < model->coverage.gap_end_ns || thread->partly_traced) {
		abandon_activity(model, thread, true);
		return true;
	}
	/* A thread that was preempted on its way to sleep is woken while it is still queued. */
	if (now->kind == KIND_PREEMPTED) {
		doubt_other_cpus(model, now);
		return false;
	}
	if (is_part_of_first_wake(model, now, event)) {
		now->had_waking |= event->kind == EVENT_WAKING;
		return false;
	}
	/* The kernel logs no wake of a woken thread. sched_waking names its last CPU. */
	drop_for_unseen_run(model, thread, event->kind == EVENT_WAKING ? event->task.cpu : now->cpu,
			    true);
	return true;
}

__attribute__((always_inline)) static inline void begin_woken_wait(struct model *model,
								   struct thread *thread,
								   int64_t start_ns, uint16_t cpu,
								   bool queued)
{
	struct activity *now = &thread->now;
	int64_t woken_ns = start_ns;
	bool had_waking = now->wake_held;

	if (UNLIKELY(now->due_ns != TIME_NONE)) {
		/* Without its switch-out, nothing tells that it slept when the timer was due. */
		now->due_ns = now->phase == PHASE_ASLEEP ?
				      MIN(MAX(now->due_ns, now->since_ns), start_ns) :
				      TIME_NONE;
		if (now->due_ns != TIME_NONE && model->options.origin == FROM_TIMER)
			start_ns = now->due_ns;
	}
	if (UNLIKELY(model->observer))
		settle_origin(now, woken_ns);
	if (now->phase == PHASE_ASLEEP)
		emit_sleep(model, thread, start_ns, true);
	else if (UNLIKELY(model->observer))
		emit_first_sleep(model, thread, start_ns);
	begin_wait(now, KIND_WOKEN, start_ns, cpu, queued);
	now->wake_ns = now->queued_ns = woken_ns;
	now->had_waking = had_waking;
	note_queue(model, now, cpu);
}

void begin_held_wait(struct model *model, struct thread *thread, uint16_t cpu)
{
	begin_woken_wait(model, thread, MAX(thread->now.wake_ns, thread->now.since_ns), cpu, true);
	/* Its own wake may be in the part that is missing, and this one an older wake. */
	doubt_other_cpus(model, &thread->now);
}

void follow_waking(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *thread = subject_of(model, event, EVENT_WAKING);
	struct activity *now = &thread->now;
	struct waker waker = waker_of(model, cpu, event);

	if (UNLIKELY(now->phase == PHASE_WAITING) && !wake_ends_wait(model, thread, event) &&
	    now->kind != KIND_PREEMPTED)
		return;
	if (UNLIKELY(now->phase == PHASE_RUNNING && now->unexplained) &&
	    model->options.origin != FROM_WAKEUP && take_as_skewed(model, thread, event, waker))
		return;
	/* A wake can reach a thread before it has left its CPU. What follows tells if it sleeps. */
	note_waker(model, cpu, thread, event, waker);
	now->wake_ns = model->now_ns;
	now->wake_held = true;
	now->wake_order = cpu->scheduler_events;
	if (now->phase == PHASE_RUNNING || now->phase == PHASE_WAITING ||
	    model->options.origin == FROM_WAKEUP)
		return;
	begin_woken_wait(model, thread, model->now_ns, event->task.cpu, false);
	now->awaits_wakeup = true;
	model->coverage.wakings++;
}

NOINLINE static void wake_sleeper(struct model *model, struct cpu *cpu, struct thread *thread,
				  const struct event *event)
{
	struct activity *now = &thread->now;
	int64_t known_ns = now->since_ns;
	bool held = now->wake_held;

	if (held && model->options.origin != FROM_WAKEUP) {
		begin_held_wait(model, thread, event->task.cpu);
		now->queued_ns = model->now_ns;
		return;
	}
	if (!held)
		note_waker(model, cpu, thread, event, waker_of_wakeup(model, cpu, event));
	begin_woken_wait(model, thread, model->now_ns, event->task.cpu, true);
	if (held || !model->facts.has_wakings || model->options.origin == FROM_WAKEUP)
		return;
	/* Its sched_waking is among the missing events, so its start is not known. */
	if (known_ns < MAX(model->coverage.gap_end_ns, model->coverage.strict_until_ns))
		now->since_ns = MAX(known_ns, model->survey.start_ns - 1);
	if (now->since_ns < model->coverage.strict_until_ns || model->coverage.is_cut)
		doubt_other_cpus(model, now);
}

void follow_wakeup(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *thread = subject_of(model, event, EVENT_WAKEUP);
	struct activity *now = &thread->now;

	/* It ends another wake than the one that was seen, which had chosen another CPU. */
	if (UNLIKELY(now->cpu != event->task.cpu) && has_long_awaited_wakeup(model, now) &&
	    survey_has(&model->survey, EVENT_MIGRATE))
		drop_for_unseen_run(model, thread, now->cpu, false);
	if (now->phase == PHASE_WAITING && now->awaits_wakeup) {
		model->coverage.paired_wakes++;
		/* Any migration since sched_waking only chose the CPU. */
		now->awaits_wakeup = false;
		now->queued = true;
		now->queued_ns = model->now_ns;
		now->legs.count = 0;
		note_queue(model, now, event->task.cpu);
	} else if (now->phase == PHASE_RUNNING) {
		if (now->unexplained)
			take_as_skewed(model, thread, event, waker_of_wakeup(model, cpu, event));
		now->wake_held = false;
	} else if (now->phase != PHASE_WAITING || wake_ends_wait(model, thread, event)) {
		wake_sleeper(model, cpu, thread, event);
	} else {
		now->wake_held = false;
		now->wake_ns = now->kind == KIND_PREEMPTED ? model->now_ns : now->wake_ns;
	}
}

static void follow_wakeup_new(struct model *model, const struct event *event)
{
	if (!count_scheduler_event(&model->cpus[event->cpu], event))
		return;

	struct thread *thread = threads_find(&model->threads, event->task.tid);
	struct waker waker = waker_of(model, &model->cpus[event->cpu], event);

	if (thread && thread->now.phase == PHASE_RUNNING && thread->now.first_run &&
	    model->now_ns - thread->now.since_ns <= SKEW_LIMIT_NS) {
		model->quality.skewed++;
		return;
	}
	if (!thread || thread->now.has_run ||
	    (thread->now.phase != PHASE_UNSEEN && thread->now.phase != PHASE_BORN))
		begin_thread(model, event->task.tid);
	thread = subject_of(model, event, EVENT_WAKEUP_NEW);
	thread->now.waker = waker;
	/* Only its parent can wake a new thread. */
	thread->now.waker.certain = true;
	thread->parent = actor_kind(waker.who) == ACTOR_THREAD ? actor_id(waker.who) : 0;
	begin_wait(&thread->now, KIND_NEW, model->now_ns, event->task.cpu, true);
	note_queue(model, &thread->now, event->task.cpu);
}

/* Without sched_wakeup, only its place in the trace tells a waker's choice of CPU from a move. */
static bool is_placement(const struct model *model, const struct activity *now,
			 const struct event *event)
{
	return !now->queued && event->cpu == now->wake_cpu &&
	       model->cpus[event->cpu].scheduler_events == now->wake_order + 1 &&
	       model->now_ns - MAX(now->since_ns, now->wake_ns) <= PLACEMENT_LIMIT_NS;
}

static void follow_migrate(struct model *model, const struct event *event)
{
	if (!count_scheduler_event(&model->cpus[event->cpu], event))
		return;

	struct activity *now = &subject_of(model, event, EVENT_MIGRATE)->now;

	model->coverage.sees_migrations = true;
	now->moves += now->moves < 2;
	/* A sleeper can be moved too, since 6.12, and the event does not make it runnable. */
	if (now->phase != PHASE_WAITING && !may_be_waiting(now))
		return;
	if (!is_placement(model, now, event)) {
		end_leg(model, now, model->now_ns);
		model->cpus[now->cpu].coverage.departure_ns = model->now_ns;
		doubt_queue(model, now, now->cpu);
		doubt_other_cpus(model, now);
	}
	now->queued = true;
	note_queue(model, now, event->task.cpu);
}

static void print_wake(const struct event_line *line)
{
	const struct event *event = line->event;
	int cpu = event->task.cpu == CPU_NONE ? -1 : event->task.cpu;

	text_add(line->out, "comm=");
	text_add(line->out, line_name(line, event->name));
	line_add_number(line, " pid=", event->task.tid);
	line_add_number(line, " prio=", event->task.prio);
	if (event->kind == EVENT_MIGRATE) {
		line_add_number(line, " orig_cpu=", line_number(line, "orig_cpu", -1));
		line_add_number(line, " dest_cpu=", cpu);
	} else {
		text_add(line->out, " target_cpu=");
		text_add_padded(line->out, cpu, 3, '0');
	}
}

#define WORDING_BEFORE_4_3 "comm={name} pid={tid} prio={prio} success={success} target_cpu={cpu}"
#define WAKE(perfetto_id)                                                                        \
	PAYLOAD_TASK,                                                                            \
		.fields = { { ROLE_TID, "tid pid" },                                             \
			    { ROLE_NAME, "comm" },                                               \
			    { ROLE_PRIO, "prio" },                                               \
			    { ROLE_CPU, "target_cpu cpu", true },                                \
			    { ROLE_SUCCESS, "success", true } },                                 \
		.wordings = { "comm={name} pid={tid} prio={prio} target_cpu={cpu}",              \
			      WORDING_BEFORE_4_3,                                                \
			      "{name}:{tid} [{prio}] CPU:{cpu}$",                                \
			      "{name}:{tid} [{prio}] success={success} CPU:{cpu}$",              \
			      "{name}:{tid} [{prio}]<CANT FIND FIELD success> CPU:{cpu}$",       \
			      "task {name}:{tid} [{prio}] success={success} [{cpu}]$",           \
			      "task {name}:{tid} [{prio}] success={success}$",                   \
			      "comm={name} pid={tid} prio={prio} success={success} cpu={cpu}" }, \
		.perfetto = { perfetto_id, .fields = "comm pid prio success target_cpu" },       \
		.recorded_from = "sched", .print = print_wake

static const struct catalog_entry events[] = {
	/* dispatch.c calls the handlers of these two itself. */
	{ "sched_waking", EVENT_WAKING, WAKE(20) },
	{ "sched_wakeup", EVENT_WAKEUP, WAKE(17) },
	{ "sched_wakeup_new", EVENT_WAKEUP_NEW, WAKE(114), .follow = follow_wakeup_new },
	/* Android adds a load before the CPUs. */
	{ "sched_migrate_task", EVENT_MIGRATE, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "tid pid" },
		      { ROLE_NAME, "comm" },
		      { ROLE_PRIO, "prio", true },
		      { ROLE_CPU, "dest_cpu" } },
	  .wordings = { "comm={name} pid={tid} prio={prio} orig_cpu={int} dest_cpu={cpu}",
			"comm={name} pid={tid} prio={prio} {text}orig_cpu={int} dest_cpu={cpu}",
			"task {name}:{tid} [{prio}] from: {int}  to: {cpu}" },
	  .perfetto = { 491, .fields = "comm pid prio orig_cpu dest_cpu" },
	  .recorded_from = "sched", .print = print_wake, .follow = follow_migrate },
};

const struct tracker wake_tracker = { events, COUNT_OF(events) };
