/* Puts each kind of interval in its tracks of a timechart. */
#include "chart/chart_tracks.h"

#define CHART_DEPTH_LIMIT 256
#define CHART_PRIO_NONE 0x80

static struct span take_last_word(struct span *text)
{
	const char *space = memrchr(text->start, ' ', span_length(*text));
	struct span word = { space ? space + 1 : text->end, text->end };

	text->end = space ? space : text->end;
	return word;
}

/* The model names a device's intervals "DEVICE STATUS" and "DEVICE usage COUNT". */
static label_id device_of(struct chart_tracks *chart, const struct interval *interval)
{
	struct span name = span_of(names_text(chart->names, interval->name));

	take_last_word(&name);
	if (interval->kind == KIND_USAGE)
		take_last_word(&name);
	return chart_label_of_text(chart, name);
}

struct track_key chart_key_of(struct chart_tracks *chart, const struct interval *interval)
{
	static const uint8_t types[KIND_COUNT] = {
		[KIND_IRQ] = TRACK_TYPE_IRQ,	       [KIND_SOFTIRQ] = TRACK_TYPE_SOFTIRQ,
		[KIND_TASKLET] = TRACK_TYPE_TASKLET,   [KIND_NMI] = TRACK_TYPE_NMI,
		[KIND_TIMER] = TRACK_TYPE_TIMER,       [KIND_WORK] = TRACK_TYPE_WORK,
		[KIND_RAISED] = TRACK_TYPE_RAISED,     [KIND_QUEUED] = TRACK_TYPE_QUEUED,
		[KIND_WAKELOCK] = TRACK_TYPE_WAKELOCK, [KIND_DEVICE] = TRACK_TYPE_STATUS,
		[KIND_USAGE] = TRACK_TYPE_USAGE,       [KIND_SLICE] = TRACK_TYPE_SLICES,
		[KIND_FUNCTION] = TRACK_TYPE_FUNCTIONS
	};
	enum interval_kind kind = interval->kind;
	uint16_t depth = (uint16_t)interval->call.depth;

	if (kind_is_in(kind, KINDS_OF_CHARTED_SERVICES))
		return chart_key_of_service(chart, interval);
	if (kind_is_in(kind, KINDS_OF_ROUNDS))
		return (struct track_key){ interval->thread,
					   .type = (uint8_t)track_type_of_round(kind) };
	if (kind_is_in(kind, KINDS_OF_STATES | KIND_BIT(KIND_SYSCALL)))
		return (struct track_key){ interval->thread, .type = TRACK_TYPE_STATES };
	if (kind_is_in(kind, KINDS_OF_CALLS) && !interval->thread)
		return (struct track_key){ interval->cpu, 0, depth, TRACK_TYPE_CPU_CALLS };
	if (kind_is_in(kind, KINDS_OF_CALLS))
		return (struct track_key){ interval->thread, 0, depth, types[kind] };
	if (kind == KIND_DEVICE || kind == KIND_USAGE)
		return (struct track_key){ device_of(chart, interval), .type = types[kind] };
	if (kind_is_in(kind, KINDS_OF_IRQS | KINDS_OF_IRQ_DELAYS) || kind == KIND_WAKELOCK)
		return (struct track_key){ chart_label(chart, interval->name),
					   .type = types[kind] };
	return (struct track_key){ interval->cpu, chart_label(chart, interval->name),
				   .type = TRACK_TYPE_RESIDENCY };
}

static uint8_t flags_of_prio(int prio)
{
	return prio >= -1 && prio < PRIO_NICE_0 + INT8_MAX ? (uint8_t)(prio - PRIO_NICE_0) :
							     CHART_PRIO_NONE;
}

static uint32_t number_of_stack(struct chart_tracks *chart, stack_id stack)
{
	stack_id *known = KEYED_FIND_OR_ADD(&chart->stacks, stack);

	*known = stack;
	return (uint32_t)(known - chart->stacks.items) + 1;
}

void chart_add_clue(struct chart_tracks *chart, const struct clue *clue)
{
	bool is_sample = clue->kind == CLUE_SAMPLE && !clue->type && clue->amount;

	if ((clue->kind != CLUE_STACK && !is_sample) || !clue->value)
		return;
	struct segment stack = { clue->time_ns, clue->time_ns,
				 .who = number_of_stack(chart, (stack_id)clue->value) };
	if (is_sample) {
		stack.cpu = (uint16_t)clue->subject;
		chart_put(chart,
			  (struct track_key){ (uint32_t)clue->amount, .type = TRACK_TYPE_SAMPLES },
			  stack);
		return;
	}
	ARRAY_EXTEND(&chart->last_stacks, (size_t)clue->subject + 1);
	chart->last_stacks.items[clue->subject] = stack;
}

static uint32_t stack_within(const struct chart_tracks *chart, const struct interval *interval)
{
	if (interval->thread >= chart->last_stacks.count)
		return 0;
	const struct segment *last = &chart->last_stacks.items[interval->thread];
	return last->start_ns >= interval->start_ns ? last->who : 0;
}

void chart_add_state(struct chart_tracks *chart, const struct interval *interval, uint16_t wake_cpu)
{
	static const uint8_t states[] = {
		[KIND_WOKEN] = SEGMENT_STATE_WOKEN,	    [KIND_NEW] = SEGMENT_STATE_NEW,
		[KIND_PREEMPTED] = SEGMENT_STATE_PREEMPTED, [KIND_RUNNING] = SEGMENT_STATE_BUSY,
		[KIND_SLEEPING] = SEGMENT_STATE_ASLEEP,	    [KIND_BLOCKED] = SEGMENT_STATE_BLOCKED,
		[KIND_STOPPED] = SEGMENT_STATE_STOPPED
	};
	struct segment segment = { interval->start_ns, interval->end_ns, .cpu = interval->cpu,
				   .kind = states[interval->kind] };
	actor waker = interval->waker.who;

	if (!kind_is_in(interval->kind, KINDS_OF_SLEEPS))
		segment.flags = flags_of_prio(interval->prio);
	if (kind_is_in(interval->kind, KINDS_OF_SLEEPS | KIND_BIT(KIND_PREEMPTED)))
		segment.who = stack_within(chart, interval);
	if (kind_is_in(interval->kind, KINDS_OF_WAKE_UPS) && waker) {
		bool is_handler = actor_is_handler(waker);

		segment.who = is_handler ? actor_of(actor_kind(waker),
						    chart_label(chart, actor_id(waker))) :
					   waker;
		segment.amount = (actor_kind(waker) == ACTOR_THREAD ? 0 : 2 * wake_cpu) +
				 !interval->waker.certain;
	}
	ARRAY_EXTEND(&chart->state_tracks, (size_t)interval->thread + 1);
	uint32_t *track = &chart->state_tracks.items[interval->thread];
	if (UNLIKELY(!*track))
		*track = chart_track(chart, chart_key_of(chart, interval)) + 1;
	tracks_put(chart->tracks, *track - 1, &segment);
}

static struct track_key key_of_cpu(const struct interval *interval, enum track_type type)
{
	return (struct track_key){ interval->cpu, .type = (uint8_t)type };
}

static void add_handler(struct chart_tracks *chart, const struct interval *interval,
			struct segment segment)
{
	enum interval_kind kind = interval->kind;
	struct track_key key = chart_key_of(chart, interval);

	segment.kind =
		kind_is_in(kind, KINDS_OF_IRQ_DELAYS) ? SEGMENT_STATE_WOKEN : SEGMENT_STATE_BUSY;
	chart_put_apart(chart, key, segment);
	segment.who = key.subject;
	if (kind == KIND_IRQ || kind == KIND_NMI)
		chart_put_apart(chart, key_of_cpu(interval, TRACK_TYPE_CPU_IRQ), segment);
	if (kind == KIND_SOFTIRQ)
		chart_put_apart(chart, key_of_cpu(interval, TRACK_TYPE_CPU_SOFTIRQ), segment);
}

static void add_forecast(struct chart_tracks *chart, const struct interval *interval,
			 enum track_type type, int64_t length_us)
{
	chart_put_apart(chart, key_of_cpu(interval, type),
			(struct segment){ interval->start_ns,
					  interval->start_ns + length_us * NS_PER_US,
					  .cpu = interval->cpu });
}

static void add_cpu_power(struct chart_tracks *chart, const struct interval *interval,
			  struct segment segment)
{
	struct span name = span_of(names_text(chart->names, interval->name));
	bool is_idle = interval->kind == KIND_IDLE;
	int64_t number = 0;

	chart_put(chart, chart_key_of(chart, interval), segment);
	if (interval->kind == KIND_MISSED)
		return;
	span_take(&name, "state ");
	span_take_int(&name, &number);
	segment.who = (uint32_t)MAX(number, 0);
	chart_put(chart, key_of_cpu(interval, is_idle ? TRACK_TYPE_IDLE : TRACK_TYPE_FREQ),
		  segment);
	if (is_idle && interval->forecast.known) {
		add_forecast(chart, interval, TRACK_TYPE_EXPECTED, interval->forecast.expected_us);
		add_forecast(chart, interval, TRACK_TYPE_PREDICTED,
			     interval->forecast.predicted_us);
	}
}

static void add_device(struct chart_tracks *chart, const struct interval *interval,
		       struct segment segment)
{
	struct span name = span_of(names_text(chart->names, interval->name));
	struct span state = take_last_word(&name);
	int64_t count = 0;

	if (interval->kind == KIND_USAGE) {
		span_take_int(&state, &count);
		segment.who = (uint32_t)MAX(count + 1, 0);
		segment.kind = count ? SEGMENT_STATE_BUSY : SEGMENT_STATE_ASLEEP;
	} else {
		segment.who = chart_label_of_text(chart, state);
		segment.kind =
			span_equals(state, "suspended") ? SEGMENT_STATE_ASLEEP : SEGMENT_STATE_BUSY;
	}
	if (segment.end_ns > segment.start_ns)
		chart_put(chart, chart_key_of(chart, interval), segment);
}

/* function_graph measures lengths by another clock than times, so neighbours can overlap. */
static void add_call(struct chart_tracks *chart, const struct interval *interval,
		     struct segment segment)
{
	struct track_key key = chart_key_of(chart, interval);

	if (interval->call.depth >= CHART_DEPTH_LIMIT)
		return;
	segment.who = chart_label(chart, interval->name);
	segment.amount =
		MAX(tracks_end(chart->tracks, chart_track(chart, key)) - segment.start_ns, 0);
	chart_put(chart, key, segment);
}

void chart_add_other(struct chart_tracks *chart, const struct interval *interval, uint32_t caller)
{
	struct segment segment = { interval->start_ns, interval->end_ns, .cpu = interval->cpu };
	enum interval_kind kind = interval->kind;

	if (kind_is_in(kind, KINDS_OF_CALLS)) {
		add_call(chart, interval, segment);
	} else if (kind_is_in(kind, KINDS_OF_IRQS | KINDS_OF_IRQ_DELAYS)) {
		add_handler(chart, interval, segment);
	} else if (kind_is_in(kind, KINDS_OF_CHARTED_SERVICES)) {
		chart_add_service(chart, interval);
	} else if (kind == KIND_DEVICE || kind == KIND_USAGE) {
		add_device(chart, interval, segment);
	} else if (kind == KIND_WAKELOCK) {
		segment.who = caller;
		chart_put(chart, chart_key_of(chart, interval), segment);
	} else {
		add_cpu_power(chart, interval, segment);
	}
}
