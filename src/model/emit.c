/* Delivers finished intervals, and leaves out those that may hide events we did not see. */
#include "model/state.h"

static inline bool is_wanted(const struct model *model, enum interval_kind kind)
{
	return model->sink->kinds & KIND_BIT(kind);
}

static inline struct interval interval_of(const struct thread *thread, int64_t end_ns)
{
	const struct activity *now = &thread->now;

	return (struct interval){ .start_ns = now->since_ns,
				  .end_ns = end_ns,
				  .self_ns = end_ns - now->since_ns,
				  .thread = thread->id,
				  .comm = thread->comm,
				  .prio = thread->prio,
				  .cpu = now->cpu,
				  .kind = now->kind };
}

void emit_running(struct model *model, struct thread *thread, const struct cpu *cpu)
{
	struct interval interval;

	if (!is_wanted(model, KIND_RUNNING) || thread->partly_traced)
		return;
	if (thread->now.since_ns < cpu->gap_end_ns) {
		model->quality.left_out_other++;
		return;
	}
	interval = interval_of(thread, model->now_ns);
	interval.self_ns -= cpu->interrupted_ns - thread->now.interrupted_before_ns;
	model->sink->take(model->sink, &interval, (struct route){ 0 });
}

void emit_sleep(struct model *model, struct thread *thread, int64_t end_ns, bool woken)
{
	struct interval interval;

	if (!is_wanted(model, thread->now.kind) || thread->partly_traced)
		return;
	/* It may have run unseen on any CPU. */
	if (thread->now.since_ns < MAX(model->gap_end_ns, model->cut_end_ns)) {
		model->quality.left_out_other++;
		return;
	}
	interval = interval_of(thread, end_ns);
	if (woken)
		interval.waker = thread->now.waker;
	model->sink->take(model->sink, &interval, (struct route){ 0 });
}

void end_leg(struct model *model, struct activity *now, int64_t end_ns)
{
	if (!model->holders)
		return;
	if (UNLIKELY(now->leg_count == now->leg_capacity)) {
		now->leg_capacity = now->leg_capacity * 2 + 1;
		now->legs = alloc_resize(now->legs, now->leg_capacity, sizeof(*now->legs));
	}
	now->legs[now->leg_count++] = (struct leg){ end_ns, now->cpu };
}

static inline bool overlaps_gap(const struct model *model, const struct activity *now)
{
	return now->since_ns < model->gap_end_ns || (now->doubtful && model->cut_end_ns);
}

static void count_dropped_wait(struct model *model, const struct thread *thread, bool spoiled)
{
	if (overlaps_gap(model, &thread->now))
		model->quality.left_out++;
	else if (spoiled && !thread->partly_traced)
		model->quality.spoiled++;
}

static inline bool is_sound(const struct model *model, const struct thread *thread)
{
	return thread->now.since_ns >= model->gap_end_ns && !thread->now.doubtful &&
	       !thread->partly_traced;
}

static inline void deliver_wait(struct model *model, struct thread *thread, int64_t end_ns,
				uint16_t cpu,
				void (*take)(struct sink *, const struct interval *, struct route))
{
	struct activity *now = &thread->now;
	struct interval interval = interval_of(thread, end_ns);

	interval.cpu = cpu;
	if (now->kind != KIND_PREEMPTED)
		interval.waker = now->waker;
	end_leg(model, now, end_ns);
	take(model->sink, &interval, (struct route){ now->legs, now->leg_count });
}

void emit_wait(struct model *model, struct thread *thread, int64_t end_ns, uint16_t cpu)
{
	if (UNLIKELY(!is_sound(model, thread)))
		count_dropped_wait(model, thread, true);
	else if (is_wanted(model, thread->now.kind))
		deliver_wait(model, thread, end_ns, cpu, model->sink->take);
}

void emit_open_waits(struct model *model)
{
	for (uint32_t id = 1; id < model->threads.limit; id++) {
		struct thread *thread = threads_at(&model->threads, id);
		const struct activity *now = &thread->now;

		if (now->phase != PHASE_WAITING || !is_sound(model, thread) || now->maybe_asleep ||
		    model->some_blind || model->cpus[now->cpu].deserted ||
		    (model->foresight.filtered && !now->has_run) ||
		    model->foresight.only_switch_outs)
			continue;
		model->quality.open_waits++;
		if (model->sink->take_open && is_wanted(model, now->kind))
			deliver_wait(model, thread, model->now_ns, now->cpu,
				     model->sink->take_open);
	}
}

void abandon_activity(struct model *model, struct thread *thread, bool spoiled)
{
	struct activity *now = &thread->now;

	if (now->phase == PHASE_WAITING) {
		count_dropped_wait(model, thread, spoiled);
	} else if (now->phase == PHASE_RUNNING && model->cpus[now->cpu].current == thread) {
		struct cpu *cpu = &model->cpus[now->cpu];

		cpu->current = NULL;
		if (model->holders)
			holders_correct(model->holders, now->cpu, cpu->base_since_ns, cpu->base,
					ACTOR_NONE);
		cpu->base = ACTOR_NONE;
	}
	now->phase = PHASE_UNSEEN;
	now->since_ns = TIME_NONE;
	now->wake_held = now->maybe_asleep = now->unexplained = false;
	now->parked_softirq = ACTOR_NONE;
}
