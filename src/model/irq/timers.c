/* High-resolution timers: which one makes a wake, and when it was due. */
#include "event/line.h"
#include "model/state.h"

/* Timers lie on stacks, so their addresses are few. Past this, those known are forgotten. */
#define TIMER_LIMIT (1U << 20)

struct timers {
	KEYED_ARRAY(int64_t) dues; /* by address, each on its timer's own clock */
};

static void clear_timers(void *state)
{
	KEYED_CLEAR(&((struct timers *)state)->dues);
}

static void forget_timers(struct model *model, unsigned cpu)
{
	(void)cpu; /* a timer can be started on one CPU and expire on another */
	clear_timers(tracker_state(model, TRACKER_timer));
}

/* A timer that a thread starts outside any handler is, as a rule, the timeout of its next sleep. */
static void note_timeout(struct model *model, const struct event *event)
{
	const struct cpu *cpu = &model->cpus[event->cpu];

	if (cpu->current && !cpu->irq_depth && !cpu->softirq &&
	    (event->context == CONTEXT_TASK || event->context == CONTEXT_UNKNOWN))
		cpu->current->now.timeout_ns = MAX(event->timer.clock_ns, 1);
}

static void follow_start(struct model *model, const struct event *event)
{
	struct timers *timers = tracker_state(model, TRACKER_timer);

	note_timeout(model, event);
	if (!model->observer && model->options.origin != FROM_TIMER)
		return;
	if (timers->dues.count == TIMER_LIMIT && !KEYED_FIND(&timers->dues, event->timer.id))
		clear_timers(timers);
	*KEYED_FIND_OR_ADD(&timers->dues, event->timer.id) = MAX(event->timer.clock_ns, 0);
}

/* The event's `now` ties the timer's clock to the trace's. */
static int64_t take_due_time(struct model *model, const struct event *event)
{
	struct timers *timers = tracker_state(model, TRACKER_timer);
	int64_t *noted_ns = KEYED_FIND(&timers->dues, event->timer.id);
	int64_t due_ns = noted_ns ? *noted_ns : TIME_NONE;

	if (due_ns == TIME_NONE)
		return TIME_NONE;
	*noted_ns = TIME_NONE;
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
			tell_clue(model, CLUE_THROTTLE_TIMER, class, model->now_ns, 0);
}

static void follow_expiry(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus[event->cpu];

	cpu->expiry.open = false;
	if (event->kind == EVENT_TIMER_EXIT || event->cpu == CPU_NONE)
		return;
	cpu->expiry = (struct expiry){ take_due_time(model, event), true, cpu->irq_depth,
				       event->context, event->type };
	if (model->observer && event->name)
		tell_end_of_throttling(model, event->name);
}

static bool has_address(const struct event *event, const struct role_values *values)
{
	(void)values;
	return event->timer.id != 0;
}

static void print_start(const struct event_line *line)
{
	const struct detail_field *function = detail_find(line->detail, SCOPE_PAYLOAD, "function");

	if (line->detail->wording_at)
		return;
	text_printf(line->out, "hrtimer=0x%" PRIx64, line->event->timer.id);
	if (function)
		line_add_field(line, function);
	text_printf(line->out, " expires=%" PRId64 " softexpires=%" PRId64 " mode=%" PRId64,
		    line_number(line, "expires", 0), line->event->timer.clock_ns,
		    line_number(line, "mode", 0));
}

static void print_expiry(const struct event_line *line)
{
	const struct event *event = line->event;

	if (event->timer.id)
		text_printf(line->out, "hrtimer=0x%" PRIx64 " now=%" PRId64 "%s%s", event->timer.id,
			    event->timer.clock_ns, event->name ? " function=" : "",
			    line_name(line, event->name));
}

static const struct catalog_entry events[] = {
	{ "hrtimer_start", EVENT_TIMER_START, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NUMBER, "hrtimer" }, { ROLE_DURATION, "softexpires" } },
	  .wordings = { "hrtimer={hex_number} {text}softexpires={duration}", ANY_WORDING },
	  .perfetto = { 551, .fields = "hrtimer function expires softexpires mode" },
	  .recorded_from = "timer", .accepts = has_address, .print = print_start,
	  .follow = follow_start },
	{ "hrtimer_expire_entry", EVENT_TIMER_ENTRY, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NUMBER, "hrtimer" },
		      { ROLE_DURATION, "now" },
		      { ROLE_NAME, "function", true } },
	  .wordings = { "hrtimer={hex_number} function={name} now={duration}",
			"hrtimer={hex_number} now={duration} function={name}$",
			"hrtimer={hex_number} now={duration}", ANY_WORDING },
	  .perfetto = { 553, .fields = "hrtimer now function" }, .recorded_from = "timer",
	  .print = print_expiry, .follow = follow_expiry },
	{ "hrtimer_expire_exit", EVENT_TIMER_EXIT, PAYLOAD_NUMBERS,
	  .perfetto = { 554, .fields = "hrtimer" }, .recorded_from = "timer",
	  .follow = follow_expiry },
};

const struct tracker timer_tracker = { events, COUNT_OF(events),
				       .state_size = sizeof(struct timers), .on_gap = forget_timers,
				       .clear = clear_timers };
