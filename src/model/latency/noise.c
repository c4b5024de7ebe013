/* The timerlat, osnoise and hwlat tracers: their samples, and their noise by source. */
#include "event/line.h"
#include "model/irq/nesting.h"
#include "model/state.h"

enum { TIMERLAT_IN_IRQ, TIMERLAT_IN_THREAD };

struct cpu_noise {
	int64_t told_ns; /* of the latest clue */
	uint32_t timerlat_thread;
	/* The sample whose interrupt has come, and whose thread has not run yet. */
	struct clue awaited;
};

struct noise {
	ARRAY(struct cpu_noise) cpus;
	bool has_samples; /* which tell more than a period's longest does */
	bool has_sources; /* likewise, than its sum */
};

static struct noise *noise_of(const struct model *model)
{
	return tracker_state(model, TRACKER_noise);
}

static void clear_noise(void *state)
{
	free(((struct noise *)state)->cpus.items);
}

static struct cpu_noise *noise_on(const struct model *model, uint16_t cpu)
{
	ARRAY_EXTEND(&noise_of(model)->cpus, (size_t)cpu + 1);
	return &noise_of(model)->cpus.items[cpu];
}

/* Clues of one CPU must not tie, and text rounds times. */
void tell_noise(struct model *model, uint16_t cpu, enum noise_type type, uint32_t who,
		int64_t amount)
{
	if (!model->observer)
		return;
	int64_t *told_ns = &noise_on(model, cpu)->told_ns;
	*told_ns = MAX(model->now_ns, *told_ns + 1);
	tell_clue(model,
		  &(struct clue){ CLUE_NOISE, cpu, *told_ns, (int32_t)who, (uint8_t)type, amount });
}

static void tell_sample(struct model *model, const struct event *event, enum sample_type type,
			int64_t length_ns)
{
	const struct thread *thread = logging_thread(model, event);

	if (thread && thread->id && length_ns > 0)
		tell_clue(model,
			  &(struct clue){ CLUE_TRACER_SAMPLE, thread->id, model->now_ns, event->cpu,
					  (uint8_t)type, .length_ns = length_ns });
}

static void emit_noise(struct model *model, const struct event *event, const struct thread *thread,
		       name_id source, int64_t length_ns)
{
	struct interval interval = interval_of_logger(model, thread, KIND_NOISE, source, event->cpu,
						      MAX(model->now_ns - length_ns, 0));

	if (length_ns > 0)
		emit_unless(model, &interval, false);
}

static name_id name_of(struct model *model, const char *text)
{
	return names_intern(model->names, span_of(text));
}

static void follow_timerlat(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);
	struct cpu_noise *own = noise_on(model, event->cpu);

	own->awaited.subject = 0;
	if (event->noise.code == TIMERLAT_IN_THREAD) {
		own->timerlat_thread = thread ? thread->id : 0;
		tell_sample(model, event, SAMPLE_OF_TIMERLAT, event->noise.duration_ns);
	} else if (event->noise.code == TIMERLAT_IN_IRQ) {
		own->awaited = (struct clue){ CLUE_TRACER_SAMPLE,
					      own->timerlat_thread,
					      model->now_ns,
					      event->cpu,
					      SAMPLE_OF_TIMERLAT,
					      .amount = SAMPLE_IS_OPEN,
					      .length_ns = event->noise.duration_ns };
		tell_noise(model, event->cpu, NOISE_TIMER_FIRES,
			   thread ? thread->actor : ACTOR_NONE, event->noise.duration_ns);
	}
}

/* rtla has the tracer stop in the interrupt that is too late, so the worst sample has no end. */
static void finish(struct model *model)
{
	foreach (own, &noise_of(model)->cpus)
		if (own->awaited.subject && own->awaited.length_ns > 0)
			tell_clue(model, &own->awaited);
}

/* The kernel has no name on record for a thread that was never switched in while it traced. */
static void name_tracer(struct model *model, const struct event *event, const char *name)
{
	struct thread *thread = logging_thread(model, event);

	if (thread && thread->id && !thread->comm)
		thread_note_name(thread, name_of(model, name), model->names);
}

static void take_handler(struct model *model, const struct event *event, enum actor_kind kind,
			 name_id name, enum noise_type type)
{
	noise_of(model)->has_sources = true;
	emit_noise(model, event, NULL, name, event->noise.duration_ns);
	tell_noise(model, event->cpu, type, actor_of(kind, name), event->noise.duration_ns);
}

static void follow_irq(struct model *model, const struct event *event)
{
	take_handler(model, event, ACTOR_IRQ, event->name,
		     (event->noise.code & FLAGS_OF_RESCHEDULING) ? NOISE_WITH_RESCHEDULING :
								   NOISE_PLAIN);
}

static void follow_softirq(struct model *model, const struct event *event)
{
	take_handler(model, event, ACTOR_SOFTIRQ, name_of(model, softirq_name(event->noise.number)),
		     NOISE_PLAIN);
}

static void follow_nmi(struct model *model, const struct event *event)
{
	take_handler(model, event, ACTOR_IRQ, name_of(model, "NMI"), NOISE_PLAIN);
}

/* The thread logs it itself, as it leaves the CPU. The idle task is noise only to timerlat. */
static void follow_thread(struct model *model, const struct event *event)
{
	struct event own = *event;

	own.tid = tid_checked(event->noise.number);
	own.cpu = CPU_NONE;
	struct thread *thread = logging_thread(model, &own);
	if (!thread)
		return;
	if (thread->id)
		thread_note_name(thread, event->name, model->names);
	noise_of(model)->has_sources = true;
	emit_noise(model, event, thread->id ? thread : NULL,
		   thread->id ? thread->comm : name_of(model, actor_kind_name(ACTOR_IDLE)),
		   event->noise.duration_ns);
	tell_noise(model, event->cpu, NOISE_PLAIN, thread->actor, event->noise.duration_ns);
}

/* Where no interrupt or thread interfered, the tracer takes the noise to be the hardware's. */
static void follow_sample(struct model *model, const struct event *event)
{
	noise_of(model)->has_samples = true;
	if (!event->noise.number)
		emit_noise(model, event, NULL, name_of(model, "hardware"),
			   event->noise.duration_ns);
	tell_sample(model, event, event->noise.number ? SAMPLE_OF_OSNOISE : SAMPLE_OF_HWLAT,
		    event->noise.duration_ns);
}

static void follow_period(struct model *model, const struct event *event)
{
	const struct noise *noise = noise_of(model);
	int64_t counts = 0;

	name_tracer(model, event, "osnoise");
	if (!noise->has_sources && !noise->has_samples)
		emit_noise(model, event, NULL, name_of(model, "all sources"),
			   event->noise_period.total_us * NS_PER_US);
	if (noise->has_samples)
		return;
	for (size_t source = 0; source < NOISE_SOURCE_COUNT; source++)
		counts |= (int64_t)MIN(event->noise_period.counts[source],
				       (1 << NOISE_COUNT_BITS) - 1)
			  << source * NOISE_COUNT_BITS;
	tell_noise(model, event->cpu, NOISE_COUNTS, 0, counts);
	tell_sample(model, event, SAMPLE_OF_OSNOISE_PERIOD,
		    event->noise_period.longest_us * NS_PER_US);
}

/* It states the longest gap of its window in microseconds, and not when that came. */
static void follow_hwlat(struct model *model, const struct event *event)
{
	int64_t length_ns = time_clamped(
		(wide_int)MAX(event->noise.duration_ns, event->noise.number) * NS_PER_US);

	name_tracer(model, event, "hwlatd");
	emit_noise(model, event, NULL, name_of(model, "hardware"), length_ns);
	tell_sample(model, event, SAMPLE_OF_HWLAT, length_ns);
}

static void print_irq(const struct event_line *line)
{
	const struct event *event = line->event;

	text_printf(line->out, "duration=%" PRId64 " desc=%s vector=%d need_resched=%d",
		    event->noise.duration_ns, line_name(line, event->name), event->noise.number,
		    (event->noise.code & FLAGS_OF_RESCHEDULING) ? FLAGS_OF_RESCHEDULING : 0);
}

#define NOISE .payload = PAYLOAD_NOISE, .has_more_fields = true
#define START_AND_DURATION " start {text} duration {duration} ns"

/* The first wording is the kernel's, with single spaces. Others are trace-cmd's, or of fields. */
static const struct catalog_entry events[] = {
	{ "timerlat", EVENT_TIMERLAT, NOISE,
	  .fields = { { ROLE_CODE, "context" }, { ROLE_DURATION, "timer_latency" } },
	  .wordings = { "#{text}context {flags} timer_latency {duration} ns",
			"#{text}context {flags}-ret timer_latency {duration} ns",
			"seq:{int}\tcontext:{code}\ttimer_latency:{duration}",
			"{text}context={code} timer_latency={duration}" },
	  .flag_words = "irq=0 thread=1 user=2", .follow = follow_timerlat },
	{ "irq_noise", EVENT_IRQ_NOISE, NOISE,
	  .fields = { { ROLE_NAME, "desc" },
		      { ROLE_NUMBER, "vector" },
		      { ROLE_DURATION, "duration" },
		      { ROLE_CODE, "common_flags", true } },
	  .wordings = { "{name}:{number}" START_AND_DURATION,
			"duration={duration} desc={name} vector={number} need_resched={code}",
			"start={text} duration={duration} desc={name} vector={number}" },
	  .print = print_irq, .follow = follow_irq },
	{ "softirq_noise", NOISE,
	  .fields = { { ROLE_NUMBER, "vector" }, { ROLE_DURATION, "duration" } },
	  .wordings = { "{text}:{number}" START_AND_DURATION,
			"{text}duration={duration} vector={number}" },
	  .follow = follow_softirq },
	{ "nmi_noise", NOISE, .fields = { { ROLE_DURATION, "duration" } },
	  .wordings = { "start {text} duration {duration} ns", "{text}duration={duration}" },
	  .follow = follow_nmi },
	{ "thread_noise", NOISE,
	  .fields = { { ROLE_NAME, "comm" },
		      { ROLE_NUMBER, "pid" },
		      { ROLE_DURATION, "duration" } },
	  .wordings = { "{name}:{number}" START_AND_DURATION,
			"comm={name} start={text} duration={duration} pid={number}" },
	  .follow = follow_thread },
	{ "sample_threshold", EVENT_NOISE_SAMPLE, NOISE,
	  .fields = { { ROLE_DURATION, "duration" }, { ROLE_NUMBER, "interference" } },
	  .wordings = { "start {text} duration {duration} ns interference {number}",
			"{text}duration={duration} interference={number}" },
	  .follow = follow_sample },
	{ "osnoise", EVENT_NOISE_PERIOD, PAYLOAD_NOISE_PERIOD,
	  .fields = { { ROLE_DURATION, "noise" },
		      { ROLE_SINCE, "max_sample" },
		      { ROLE_NUMBER, "hw_count" },
		      { ROLE_PID, "nmi_count" },
		      { ROLE_TID, "irq_count" },
		      { ROLE_CPU, "softirq_count" },
		      { ROLE_PRIO, "thread_count" } },
	  .wordings = { "{int} {duration} {text} {since} {number} {pid} {tid} {cpu} {prio}$",
			"noise:{duration}\tmax_sample:{since}\thw:{number}\tnmi:{pid}\tirq:{tid}\t"
			"softirq:{cpu}\tthread:{prio}",
			"noise={duration} {text}max_sample={since} hw_count={number} "
			"nmi_count={pid} irq_count={tid} softirq_count={cpu} thread_count={prio}" },
	  .has_more_fields = true, .follow = follow_period },
	{ "hwlat", EVENT_HWLAT, NOISE,
	  .fields = { { ROLE_DURATION, "duration" }, { ROLE_NUMBER, "outer_duration" } },
	  .wordings = { "#{text}inner/outer(us): {duration}/{number}",
			"{text}inner:{duration}\touter:{number}\t{text}",
			"duration={duration} outer_duration={number}" },
	  .follow = follow_hwlat },
};

const struct tracker noise_tracker = { events,
				       COUNT_OF(events),
				       .kinds = KIND_BIT(KIND_NOISE),
				       .gives_clues = true,
				       .state_size = sizeof(struct noise),
				       .finish = finish,
				       .clear = clear_noise };
