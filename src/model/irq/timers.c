/* High-resolution timers: which one makes a wake, and when it was due. */
#include "event/line.h"
#include "model/state.h"

/* Timers lie on stacks, so their addresses are few. Past this, those known are forgotten. */
#define TIMER_LIMIT (1U << 20)

struct started_timer {
	int64_t due_ns; /* on its own clock, or TIME_NONE once it has fired */
	uint32_t slack_us;
};

struct timers {
	KEYED_ARRAY(struct started_timer) dues; /* by address */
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
	*KEYED_FIND_OR_ADD(&timers->dues, event->timer.id) =
		(struct started_timer){ MAX(event->timer.clock_ns, 0), event->slack_us };
}

/* The event's `now` ties the timer's clock to the trace's. */
static struct started_timer take_timer(struct model *model, const struct event *event)
{
	struct timers *timers = tracker_state(model, TRACKER_timer);
	struct started_timer *noted = KEYED_FIND(&timers->dues, event->timer.id);

	if (!noted || noted->due_ns == TIME_NONE)
		return (struct started_timer){ TIME_NONE };
	int64_t late_ns =
		event->timer.clock_ns > noted->due_ns ? event->timer.clock_ns - noted->due_ns : 0;
	noted->due_ns = TIME_NONE;
	return (struct started_timer){ MAX(model->now_ns - late_ns, 0), noted->slack_us };
}

static void tell_end_of_throttling(const struct model *model, const struct event *event)
{
	static const char *const callbacks[] = { [CLASS_DEADLINE] = "dl_task_timer",
						 [CLASS_REAL_TIME] = "sched_rt_period_timer",
						 [CLASS_NORMAL] = "sched_cfs_" };

	for (uint32_t class = 0; class < COUNT_OF(callbacks); class ++)
		if (span_starts(span_of(names_text(model->names, event->name)), callbacks[class]))
			tell_clue(model, &(struct clue){ CLUE_THROTTLE_TIMER, class, model->now_ns,
							 (int32_t)hash_u64(event->timer.id) });
}

static void end_expiry(const struct model *model, struct cpu *cpu)
{
	struct expiry *expiry = &cpu->expiry;

	if (expiry->since_ns)
		tell_clue(model, &(struct clue){ CLUE_CALLBACK, cpu_number(model, cpu),
						 MAX(model->now_ns, expiry->since_ns + 1),
						 (int32_t)expiry->function,
						 .amount = expiry->slack_us * NS_PER_US,
						 MAX(model->now_ns - expiry->since_ns, 1) });
	expiry->since_ns = 0;
}

static void follow_expiry(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus[event->cpu];

	cpu->expiry.open = false;
	if (event->kind == EVENT_TIMER_EXIT)
		end_expiry(model, cpu);
	if (event->kind == EVENT_TIMER_EXIT || event->cpu == CPU_NONE)
		return;
	struct started_timer timer = take_timer(model, event);
	cpu->expiry =
		(struct expiry){ timer.due_ns, true,	      cpu->irq_depth, event->context,
				 event->type,  model->now_ns, event->name,    timer.slack_us };
	if (model->observer && event->name)
		tell_end_of_throttling(model, event);
	if (model->observer && timer.due_ns != TIME_NONE)
		pauses_note_overdue(model, event->cpu, timer.due_ns + timer.slack_us * NS_PER_US);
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
	{ "hrtimer_start", EVENT_TIMER_START, PAYLOAD_TIMER_START,
	  .fields = { { ROLE_NUMBER, "hrtimer" },
		      { ROLE_DURATION, "softexpires" },
		      { ROLE_SINCE, "expires", true } },
	  .wordings = { "hrtimer={hex_number} {text}expires={since} softexpires={duration}",
			"hrtimer={hex_number} {text}softexpires={duration}", ANY_WORDING },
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
