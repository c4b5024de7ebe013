#include "chart/chart_intervals.h"

#define CHART_PRIO_NONE 0x80

static struct span take_last_word(struct span *text)
{
	const char *space = memrchr(text->start, ' ', span_length(*text));
	struct span word = { space ? space + 1 : text->end, text->end };

	text->end = space ? space : text->end;
	return word;
}

/* The model names a device's intervals "DEVICE STATUS" and "DEVICE usage COUNT". */
static label_id device_of(struct chart_lanes *chart, const struct interval *interval)
{
	struct span name = span_of(names_text(chart->names, interval->name));

	take_last_word(&name);
	if (interval->kind == KIND_USAGE)
		take_last_word(&name);
	return chart_label_of_text(chart, name);
}

struct lane_key chart_key_of(struct chart_lanes *chart, const struct interval *interval)
{
	enum interval_kind kind = interval->kind;
	uint16_t depth = (uint16_t)interval->call.depth;

	if (kind <= KIND_STOPPED)
		return (struct lane_key){ interval->thread, .look = LOOK_STATES };
	if (kind >= KIND_FUNCTION && !interval->thread)
		return (struct lane_key){ interval->cpu, 0, depth, LOOK_CPU_CALLS };
	if (kind >= KIND_FUNCTION)
		return (struct lane_key){ interval->thread, 0, depth,
					  kind == KIND_SLICE ? LOOK_SLICES : LOOK_FUNCTIONS };
	if (kind == KIND_DEVICE || kind == KIND_USAGE)
		return (struct lane_key){ device_of(chart, interval),
					  .look = kind == KIND_USAGE ? LOOK_USAGE : LOOK_STATUS };
	if (kind <= KIND_QUEUED || kind == KIND_WAKELOCK)
		return (struct lane_key){ chart_label(chart, interval->name),
					  .look = (uint8_t)(kind == KIND_WAKELOCK ?
								    LOOK_WAKELOCK :
								    LOOK_IRQ + kind - KIND_IRQ) };
	return (struct lane_key){ interval->cpu, chart_label(chart, interval->name),
				  .look = LOOK_RESIDENCY };
}

static uint8_t flags_of_prio(int prio)
{
	return prio >= -1 && prio < PRIO_NICE_0 + INT8_MAX ? (uint8_t)(prio - PRIO_NICE_0) :
							     CHART_PRIO_NONE;
}

void chart_add_state(struct chart_lanes *chart, const struct interval *interval, uint16_t wake_cpu)
{
	static const uint8_t shades[] = {
		[KIND_WOKEN] = SHADE_WOKEN,	    [KIND_NEW] = SHADE_NEW,
		[KIND_PREEMPTED] = SHADE_PREEMPTED, [KIND_RUNNING] = SHADE_BUSY,
		[KIND_SLEEPING] = SHADE_ASLEEP,	    [KIND_BLOCKED] = SHADE_BLOCKED,
		[KIND_STOPPED] = SHADE_STOPPED
	};
	struct stay stay = { interval->start_ns, interval->end_ns, .cpu = interval->cpu,
			     .kind = shades[interval->kind] };
	actor waker = interval->waker.who;
	uint32_t *lane;

	if (interval->kind <= KIND_RUNNING)
		stay.flags = flags_of_prio(interval->prio);
	if (interval->kind <= KIND_NEW && waker) {
		bool is_handler = actor_kind(waker) >= ACTOR_IRQ;

		stay.who = is_handler ? actor_of(actor_kind(waker),
						 chart_label(chart, actor_id(waker))) :
					waker;
		stay.amount = (actor_kind(waker) == ACTOR_THREAD ? 0 : 2 * wake_cpu) +
			      !interval->waker.certain;
	}
	ARRAY_EXTEND(&chart->state_lanes, (size_t)interval->thread + 1);
	lane = &chart->state_lanes.items[interval->thread];
	if (UNLIKELY(!*lane))
		*lane = chart_lane(chart, chart_key_of(chart, interval)) + 1;
	lanes_put(chart->lanes, *lane - 1, &stay);
}

static void add_handler(struct chart_lanes *chart, const struct interval *interval,
			struct stay stay)
{
	enum interval_kind kind = interval->kind;
	struct lane_key key = chart_key_of(chart, interval);

	stay.kind = kind >= KIND_RAISED ? SHADE_WOKEN : SHADE_BUSY;
	chart_put_apart(chart, key, stay);
	stay.who = key.subject;
	if (kind == KIND_IRQ || kind == KIND_NMI || kind == KIND_SOFTIRQ)
		chart_put_apart(chart,
				(struct lane_key){ interval->cpu, .look = kind == KIND_SOFTIRQ ?
										  LOOK_CPU_SOFTIRQ :
										  LOOK_CPU_IRQ },
				stay);
}

static void add_forecast(struct chart_lanes *chart, const struct interval *interval, enum look look,
			 int64_t length_us)
{
	chart_put_apart(chart, (struct lane_key){ interval->cpu, .look = (uint8_t)look },
			(struct stay){ interval->start_ns,
				       interval->start_ns + length_us * NS_PER_US,
				       .cpu = interval->cpu });
}

static void add_cpu_power(struct chart_lanes *chart, const struct interval *interval,
			  struct stay stay)
{
	struct span name = span_of(names_text(chart->names, interval->name));
	int64_t number = 0;

	chart_put(chart, chart_key_of(chart, interval), stay);
	if (interval->kind == KIND_MISSED)
		return;
	span_take(&name, "state ");
	span_take_int(&name, &number);
	stay.who = (uint32_t)MAX(number, 0);
	chart_put(chart,
		  (struct lane_key){ interval->cpu,
				     .look = interval->kind == KIND_IDLE ? LOOK_IDLE : LOOK_FREQ },
		  stay);
	if (interval->kind == KIND_IDLE && interval->forecast.known) {
		add_forecast(chart, interval, LOOK_EXPECTED, interval->forecast.expected_us);
		add_forecast(chart, interval, LOOK_PREDICTED, interval->forecast.predicted_us);
	}
}

static void add_device(struct chart_lanes *chart, const struct interval *interval, struct stay stay)
{
	struct span name = span_of(names_text(chart->names, interval->name));
	struct span state = take_last_word(&name);
	int64_t count = 0;

	if (interval->kind == KIND_USAGE) {
		span_take_int(&state, &count);
		stay.who = (uint32_t)MAX(count + 1, 0);
		stay.kind = count ? SHADE_BUSY : SHADE_ASLEEP;
	} else {
		stay.who = chart_label_of_text(chart, state);
		stay.kind = span_equals(state, "suspended") ? SHADE_ASLEEP : SHADE_BUSY;
	}
	if (stay.end_ns > stay.start_ns)
		chart_put(chart, chart_key_of(chart, interval), stay);
}

/* function_graph measures lengths by another clock than times, so neighbours can overlap. */
static void add_call(struct chart_lanes *chart, const struct interval *interval, struct stay stay)
{
	struct lane_key key = chart_key_of(chart, interval);

	if (interval->call.depth >= CHART_DEPTH_LIMIT)
		return;
	stay.who = chart_label(chart, interval->name);
	stay.amount = MAX(lanes_end(chart->lanes, chart_lane(chart, key)) - stay.start_ns, 0);
	chart_put(chart, key, stay);
}

void chart_add_other(struct chart_lanes *chart, const struct interval *interval, uint32_t caller)
{
	struct stay stay = { interval->start_ns, interval->end_ns, .cpu = interval->cpu };
	enum interval_kind kind = interval->kind;

	if (kind >= KIND_FUNCTION) {
		add_call(chart, interval, stay);
	} else if (kind <= KIND_QUEUED) {
		add_handler(chart, interval, stay);
	} else if (kind == KIND_DEVICE || kind == KIND_USAGE) {
		add_device(chart, interval, stay);
	} else if (kind == KIND_WAKELOCK) {
		stay.who = caller;
		chart_put(chart, chart_key_of(chart, interval), stay);
	} else {
		add_cpu_power(chart, interval, stay);
	}
}
