/* High-resolution timers: which one makes a wake, and when it was due. */
#include "model/state.h"

/* Timers lie on stacks, so their addresses are few. Past this, those known are forgotten. */
#define TIMER_LIMIT (1U << 20)

void forget_timers(struct model *model)
{
	map_clear(&model->timer_positions);
	model->timer_dues.count = 0;
}

static void start_timer(struct model *model, const struct event *event)
{
	uint32_t position = map_get(&model->timer_positions, event->timer.id);

	if (!position) {
		if (model->timer_dues.count == TIMER_LIMIT)
			forget_timers(model);
		ARRAY_PUSH(&model->timer_dues, 0);
		position = (uint32_t)model->timer_dues.count;
		map_put(&model->timer_positions, event->timer.id, position);
	}
	model->timer_dues.items[position - 1] = MAX(event->timer.clock_ns, 0);
}

/* The event's `now` ties the timer's clock to the trace's. */
static int64_t take_due_time(struct model *model, const struct event *event)
{
	uint32_t position = map_get(&model->timer_positions, event->timer.id);
	int64_t due_ns = position ? model->timer_dues.items[position - 1] : TIME_NONE;

	if (due_ns == TIME_NONE)
		return TIME_NONE;
	model->timer_dues.items[position - 1] = TIME_NONE;
	if (event->timer.clock_ns <= due_ns)
		return model->now_ns;
	return MAX(model->now_ns - (event->timer.clock_ns - due_ns), 0);
}

static void tell_end_of_throttling(const struct model *model, name_id function)
{
	static const char *const callbacks[] = { [CLASS_DEADLINE] = "dl_task_timer",
						 [CLASS_REAL_TIME] = "sched_rt_period_timer",
						 [CLASS_NORMAL] = "sched_cfs_" };

	for (uint32_t class = 0; class < COUNT_OF(callbacks); class ++)
		if (span_starts(span_of(names_text(model->names, function)), callbacks[class]))
			model->observer->clue(
				model->observer,
				&(struct clue){ CLUE_THROTTLE_TIMER, class, model->now_ns });
}

void follow_timer(struct model *model, struct cpu *cpu, const struct event *event)
{
	if (event->kind == EVENT_TIMER_START) {
		if (model->observer || model->options.origin == FROM_TIMER)
			start_timer(model, event);
		return;
	}
	cpu->expiry.open = false;
	if (event->kind == EVENT_TIMER_EXIT || event->cpu == CPU_NONE)
		return;
	cpu->expiry = (struct expiry){ take_due_time(model, event), true, cpu->irq_depth,
				       event->context, event->type };
	if (model->observer && event->name)
		tell_end_of_throttling(model, event->name);
}
