/* Delivers finished intervals, and leaves out those that may hide events we did not see. */
#include "model/coverage.h"
#include "model/model.h"

#define WAKE_RACE_NS (250 * NS_PER_US)

static inline bool is_wanted(const struct model *model, enum interval_kind kind)
{
	return model->analysis->kinds & KIND_BIT(kind);
}

static inline bool is_followed(const struct model *model, enum interval_kind kind)
{
	return model->followed_states & KIND_BIT(kind);
}

/* The interval is where place_interval() said. */
static inline void deliver(struct model *model, const struct interval *interval, struct route route)
{
	if (!is_wanted(model, interval->kind))
		return;
	if (model->batch)
		model->batch->count++;
	else
		model->analysis->add(model->analysis, interval, route);
}

static inline void deliver_state(struct model *model, const struct interval *interval,
				 const struct wake_origin *origin)
{
	if (model->observer)
		model->observer->on_state(model->observer, interval, origin);
	deliver(model, interval, (struct route){ 0 });
}

/* In place and member by member: a copy of what was just written in pieces stalls the CPU. */
static inline void describe(struct interval *interval, const struct thread *thread, int64_t end_ns)
{
	const struct activity *now = &thread->now;

	interval->start_ns = now->since_ns;
	interval->end_ns = end_ns;
	interval->self_ns = end_ns - now->since_ns;
	interval->thread = thread->id;
	interval->comm = thread->comm;
	interval->name = NAME_NONE;
	interval->waker = (struct waker){ 0 };
	interval->prio = thread->prio;
	interval->cpu = now->cpu;
	interval->kind = now->kind;
	interval->delay_ns = TIME_NONE;
	interval->threadless = false;
	interval->context = (struct interval_context){ now->stack };
}

/* Likewise. Without `volatile`, the compiler would join the loads. */
static inline void describe_waker(struct interval *interval, const volatile struct waker *waker)
{
	interval->waker.who = waker->who;
	interval->waker.comm = waker->comm;
	interval->waker.certain = waker->certain;
}

static void show_left_out(struct model *model, const struct interval *interval)
{
	if (model->analysis->leave_out)
		model->analysis->leave_out(model->analysis, interval);
}

void leave_out_activity(struct model *model, const struct thread *thread)
{
	struct interval interval;

	if (!is_wanted(model, thread->now.kind))
		return;
	model->quality.left_out_other += !kind_is_in(thread->now.kind, KINDS_OF_WAITS);
	describe(&interval, thread, model->now_ns);
	show_left_out(model, &interval);
}

void leave_out_unknown(struct model *model, kind_set kinds, int64_t since_ns, size_t count)
{
	struct interval interval =
		interval_of_nobody(KIND_COUNT, NAME_NONE, CPU_NONE, since_ns, model->now_ns);

	if (!count || !(model->analysis->kinds & kinds))
		return;
	model->quality.left_out_other += count;
	show_left_out(model, &interval);
}

void emit_running(struct model *model, struct thread *thread, const struct cpu *cpu)
{
	struct interval spare;

	if (!is_followed(model, KIND_RUNNING) || thread->partly_traced)
		return;
	if (thread->now.since_ns < cpu->coverage.gap_end_ns) {
		leave_out_activity(model, thread);
		return;
	}
	struct interval *interval = place_interval(model, &spare);
	describe(interval, thread, model->now_ns);
	interval->self_ns -= cpu->interrupted_ns - thread->now.interrupted_before_ns;
	deliver_state(model, interval, &NO_WAKE_ORIGIN);
}

NOINLINE static void deliver_sleep(struct model *model, struct thread *thread, int64_t end_ns,
				   bool woken)
{
	struct interval spare;

	if (sleep_is_in_doubt(model, &thread->now)) {
		leave_out_activity(model, thread);
		return;
	}
	struct interval *interval = place_interval(model, &spare);
	describe(interval, thread, end_ns);
	if (woken)
		describe_waker(interval, &thread->now.waker);
	deliver_state(model, interval, woken ? &thread->now.origin : &NO_WAKE_ORIGIN);
}

void emit_sleep(struct model *model, struct thread *thread, int64_t end_ns, bool woken)
{
	if (is_followed(model, thread->now.kind) && !thread->partly_traced)
		deliver_sleep(model, thread, end_ns, woken);
}

void emit_first_sleep(struct model *model, struct thread *thread, int64_t end_ns)
{
	struct interval interval = { .start_ns = model->survey.start_ns,
				     .end_ns = end_ns,
				     .thread = thread->id,
				     .waker = thread->now.waker,
				     .cpu = CPU_NONE,
				     .kind = KIND_SLEEPING };

	/* It has logged no switch since the trace began, so it has slept throughout. */
	if (thread->now.phase != PHASE_UNSEEN || thread->now.has_run ||
	    model->coverage.gap_end_ns || model->coverage.blind_until_ns ||
	    model->coverage.is_cut || thread->now.since_ns || model->facts.filtered)
		return;
	model->observer->on_state(model->observer, &interval, &thread->now.origin);
}

struct interval interval_of_thread(const struct model *model, const struct thread *thread,
				   enum interval_kind kind, name_id name, int64_t start_ns)
{
	struct interval interval =
		interval_of_logger(model, thread, kind, name, thread->now.cpu, start_ns);

	if (thread_has_left_since(thread, start_ns))
		interval.context.stack = thread->now.stack;
	return interval;
}

struct interval interval_of_logger(const struct model *model, const struct thread *thread,
				   enum interval_kind kind, name_id name, uint16_t cpu,
				   int64_t start_ns)
{
	struct interval interval = interval_of_nobody(kind, name, cpu, start_ns, model->now_ns);

	if (thread) {
		interval.threadless = false;
		interval.thread = thread->id;
		interval.comm = thread->comm;
		interval.prio = thread->prio;
	}
	return interval;
}

inline void emit_placed_unless(struct model *model, const struct interval *interval,
			       bool overlaps_gap)
{
	if (UNLIKELY(model->observer) && kind_is_in(interval->kind, model->observer->other_kinds) &&
	    !overlaps_gap)
		model->observer->on_other(model->observer, interval);
	if (!UNLIKELY(overlaps_gap)) {
		deliver(model, interval, (struct route){ 0 });
	} else if (is_wanted(model, interval->kind)) {
		model->quality.left_out_other++;
		show_left_out(model, interval);
	}
}

void emit_unless(struct model *model, const struct interval *interval, bool overlaps_gap)
{
	struct interval spare;
	struct interval *placed = place_interval(model, &spare);

	*placed = *interval;
	emit_placed_unless(model, placed, overlaps_gap);
}

void emit_unfinished(struct model *model, const struct interval *interval)
{
	show_unfinished(model, interval);
	if (model->analysis->add_open && is_wanted(model, interval->kind) &&
	    !tracker_has_gap_since(model, interval->start_ns) && !tracker_is_cut(model))
		model->analysis->add_open(model->analysis, interval, (struct route){ 0 });
}

void show_unfinished(struct model *model, const struct interval *interval)
{
	if (model->observer && kind_is_in(interval->kind, model->observer->other_kinds) &&
	    !tracker_has_gap_since(model, interval->start_ns))
		model->observer->on_other(model->observer, interval);
}

void emit_on_cpu(struct model *model, const struct interval *interval)
{
	emit_unless(model, interval,
		    interval->start_ns < model->cpus[interval->cpu].coverage.gap_end_ns);
}

void end_leg(struct model *model, struct activity *now, int64_t end_ns)
{
	if (model->holders || model->observer)
		ARRAY_PUSH(&now->legs, (struct leg){ end_ns, now->cpu });
}

static inline bool is_sound(const struct model *model, const struct thread *thread)
{
	return thread->now.since_ns >= model->coverage.gap_end_ns && !thread->now.doubt &&
	       !thread->partly_traced;
}

static inline void describe_wait(struct interval *interval, const struct thread *thread,
				 int64_t end_ns, uint16_t cpu)
{
	describe(interval, thread, end_ns);
	interval->cpu = cpu;
	if (thread->now.kind != KIND_PREEMPTED)
		interval->waker = thread->now.waker;
}

NOINLINE static void deliver_wait(struct model *model, struct thread *thread, int64_t end_ns,
				  uint16_t cpu, bool is_open)
{
	struct activity *now = &thread->now;
	struct interval spare;
	struct interval *interval = place_interval(model, &spare);

	describe_wait(interval, thread, end_ns, cpu);
	end_leg(model, now, end_ns);
	struct route route = (struct route){ now->legs.items, now->legs.count };
	if (model->observer) {
		bool woken = now->kind == KIND_WOKEN;

		model->observer->on_wait(
			model->observer, interval, route,
			&(struct wait_times){
				woken ? now->origin : NO_WAKE_ORIGIN,
				woken ? now->wake_ns : now->since_ns, now->queued_ns, now->wake_cpu,
				!woken && now->wake_ns &&
					now->wake_ns > now->since_ns - WAKE_RACE_NS });
	}
	if (!is_open)
		deliver(model, interval, route);
	else if (model->analysis->add_open && is_wanted(model, now->kind))
		model->analysis->add_open(model->analysis, interval, route);
}

static void show_unmeasured(struct model *model, const struct thread *thread, int64_t since_ns,
			    int64_t until_ns, int64_t longest_ns, uint16_t cpu)
{
	struct unmeasured wait = { .longest_ns = longest_ns };
	const struct activity *now = &thread->now;

	if (!model->analysis->add_unmeasured ||
	    !(model->analysis->kinds & (KINDS_OF_WAITS | KINDS_OF_ROUNDS)))
		return;
	describe(&wait.within, thread, until_ns);
	wait.within.start_ns = since_ns;
	wait.within.cpu = cpu;
	/* KIND_COUNT stands for any kind of wait. */
	if (now->phase != PHASE_WAITING)
		wait.within.kind = now->phase == PHASE_ASLEEP ? KIND_WOKEN :
				   now->phase == PHASE_BORN   ? KIND_NEW :
								KIND_COUNT;
	model->analysis->add_unmeasured(model->analysis, &wait);
}

void emit_unmeasured_wait(struct model *model, const struct thread *thread, int64_t since_ns,
			  uint16_t cpu)
{
	const struct cpu_coverage *coverage = &model->cpus[cpu].coverage;
	int64_t until_ns = thread->now.over_by_ns ? thread->now.over_by_ns : model->now_ns;

	/* Of a wait that was under way when the recording began, only the rest counts. */
	if (!since_ns && coverage->doubt == DOUBT_NOT_STARTED)
		since_ns = MIN(coverage->unrecorded_until_ns, model->now_ns);
	since_ns = MAX(since_ns, model->survey.start_ns);
	if (since_ns < until_ns)
		show_unmeasured(model, thread, since_ns, until_ns, until_ns - since_ns, cpu);
}

/* It is known to have lasted until the first events went missing. */
static void deliver_known_part(struct model *model, struct thread *thread, int64_t end_ns)
{
	struct activity *now = &thread->now;

	if (MAX(now->since_ns, now->queued_ns) >= end_ns || end_ns > model->now_ns ||
	    now->maybe_asleep)
		return;
	while (now->legs.count && now->legs.items[now->legs.count - 1].end_ns > end_ns)
		now->cpu = now->legs.items[--now->legs.count].cpu;
	deliver_wait(model, thread, end_ns, now->cpu, true);
}

static void report_dropped(struct model *model, struct thread *thread, int64_t known_until_ns)
{
	struct activity *now = &thread->now;

	/* A short stop at the end is taken to lie outside the recording. */
	if (now->doubt != DOUBT_STOPPED || now->since_ns < model->coverage.gap_end_ns ||
	    model->now_ns - model->coverage.stop_ns > STAGGER_LIMIT_NS)
		emit_unmeasured_wait(model, thread, now->since_ns, now->cpu);
	deliver_known_part(model, thread, known_until_ns);
}

NOINLINE static void drop_wait(struct model *model, struct thread *thread, bool spoiled)
{
	const struct activity *now = &thread->now;

	if (now->since_ns < model->coverage.gap_end_ns) {
		model->quality.left_out++;
		leave_out_activity(model, thread);
	} else if (thread->partly_traced) {
		return;
	} else if (now->doubt == DOUBT_STOPPED || now->doubt == DOUBT_NOT_STARTED) {
		model->quality.at_edges++;
		report_dropped(model, thread,
			       now->doubt == DOUBT_STOPPED ? model->coverage.stop_ns : 0);
	} else if (spoiled) {
		model->quality.spoiled++;
		leave_out_activity(model, thread);
	}
}

void emit_wait(struct model *model, struct thread *thread, int64_t end_ns, uint16_t cpu)
{
	struct interval_batch *batch = model->batch;

	if (UNLIKELY(!is_sound(model, thread)))
		drop_wait(model, thread, true);
	else if (!batch || model->observer || batch->count == batch->capacity)
		deliver_wait(model, thread, end_ns, cpu, false);
	else if (is_wanted(model, thread->now.kind))
		describe_wait(&batch->items[batch->count++], thread, end_ns, cpu);
}

static void emit_open_wait(struct model *model, struct thread *thread)
{
	struct activity *now = &thread->now;

	if (thread->partly_traced || now->maybe_asleep ||
	    (model->facts.filtered && !now->has_run) || model->facts.only_switch_outs)
		return;
	doubt_open_wait(model, now);
	if (has_run_before_idle(model, now))
		emit_unmeasured_wait(model, thread, now->since_ns, now->cpu);
	else if (is_sound(model, thread))
		deliver_wait(model, thread, model->now_ns, now->cpu, true);
	else
		report_dropped(model, thread, coverage_known_until(model, now->since_ns));
}

/* A thread that is not seen after its wake could have been missed may still be waiting. */
static void emit_hidden_open_wait(struct model *model, const struct thread *thread)
{
	const struct activity *now = &thread->now;
	int64_t since_ns = MAX(now->since_ns, model->survey.start_ns);
	int64_t until_ns = MAX(model->coverage.gap_end_ns, model->coverage.strict_until_ns);

	if (now->phase == PHASE_ASLEEP && !survey_has_wakes(&model->survey))
		until_ns = model->now_ns;
	if (since_ns < until_ns && now->phase != PHASE_DEAD && now->phase != PHASE_RUNNING)
		show_unmeasured(model, thread, since_ns, until_ns, model->now_ns - since_ns,
				CPU_NONE);
}

static bool is_open_state(const struct model *model, const struct thread *thread)
{
	const struct activity *now = &thread->now;

	if (now->phase == PHASE_RUNNING)
		return !thread->partly_traced && !model->cpus[now->cpu].coverage.has_stopped;
	/* Most threads sleep through the few milliseconds in which perf stops. */
	return now->phase == PHASE_ASLEEP && !thread->partly_traced && !model->coverage.is_cut &&
	       now->since_ns >= MAX(model->coverage.gap_end_ns, model->coverage.blind_until_ns);
}

void emit_open_intervals(struct model *model)
{
	stop_unanswering_cpus(model);
	foreach_thread (thread, &model->threads) {
		if (thread->now.phase == PHASE_WAITING) {
			emit_open_wait(model, thread);
			continue;
		}
		emit_hidden_open_wait(model, thread);
		if (!is_open_state(model, thread))
			continue;
		struct interval interval;
		describe(&interval, thread, model->now_ns);
		if (model->observer)
			model->observer->on_state(model->observer, &interval, &NO_WAKE_ORIGIN);
		if (model->analysis->wants_open_states)
			emit_unfinished(model, &interval);
	}
}

void abandon_activity(struct model *model, struct thread *thread, bool spoiled)
{
	struct activity *now = &thread->now;

	if (now->phase == PHASE_WAITING) {
		drop_wait(model, thread, spoiled);
	} else if (now->phase == PHASE_RUNNING && model->cpus[now->cpu].current == thread) {
		model->cpus[now->cpu].current = NULL;
		correct_base(model, &model->cpus[now->cpu], ACTOR_NONE);
	}
	now->phase = PHASE_UNSEEN;
	now->over_by_ns = 0;
	now->wake_held = now->maybe_asleep = now->unexplained = false;
	now->left_in_softirq = false;
}

bool model_wait_so_far(const struct model *model, const struct thread *thread, int64_t *since_ns,
		       struct route *route, uint16_t *cpu)
{
	const struct activity *now = &thread->now;

	if (now->phase != PHASE_WAITING || now->maybe_asleep || !is_sound(model, thread))
		return false;
	*since_ns = now->kind == KIND_WOKEN ? MAX(now->wake_ns, now->since_ns) : now->since_ns;
	*route = (struct route){ now->legs.items, now->legs.count };
	*cpu = now->cpu;
	return true;
}
