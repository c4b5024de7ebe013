/*
 * Each piece of noise is logged at its end, with its own time and none of what interrupted it. So
 * interrupts are placed first, and softirqs and threads fill the time between them.
 */
#include "why/noise_path.h"

/* Text rounds an event's time to this. */
#define ROUNDING_NS NS_PER_US

struct noise {
	int64_t start_ns; /* only an interrupt's is known */
	int64_t end_ns;
	int64_t left_ns;
	actor by;
	bool saw_interrupt;    /* while that thread ran */
	bool saw_rescheduling; /* which asked for it to be preempted */
};

struct noises {
	ARRAY(struct noise);
};

struct tiling {
	const struct history *history;
	const struct delay *sample;
	struct part_taker *taker;
	struct noises interrupts;
	struct noises others;
	size_t next_other;
	int64_t time_ns;
};

bool noise_clue_of(const struct history *history, const struct delay *sample, enum noise_type type,
		   struct segment *clue)
{
	bool is_found = false;

	for (struct segment next = { .end_ns = sample->start_ns };
	     history_within(history, TRACK_NOISE, sample->cpu, next.end_ns,
			    add_saturating(sample->end_ns,
					   type == NOISE_SECTION_KIND ? INT64_MAX : ROUNDING_NS),
			    &next);) {
		if (next.kind != type)
			continue;
		*clue = next;
		is_found = true;
		if (type == NOISE_SECTION_KIND)
			break;
	}
	return is_found;
}

/*
 * Without priorities, the flags tell: the kernel asks for a reschedule only if the woken thread
 * outranks the one that runs. osnoise's own thread is a normal one.
 */
static void judge_thread(const struct tiling *tiling, const struct noise *noise, struct part *part)
{
	part->by_prio = history_prio(tiling->history, actor_id(part->by), part->start_ns);
	if (part_has_strict_priorities(part))
		part->cause = part->by_prio < part->prio ? &outranked_cause : &not_preempted_cause;
	else if ((part->by_prio != PRIO_NONE && part->prio != PRIO_NONE) ||
		 tiling->sample->sample != SAMPLE_OF_TIMERLAT)
		part->cause = &shared_cause;
	else
		part->cause = noise->saw_rescheduling ? &not_preempted_cause : &outranked_cause;
	part->likely = (part->by_prio == PRIO_NONE || part->prio == PRIO_NONE) &&
		       tiling->sample->sample == SAMPLE_OF_TIMERLAT && !noise->saw_interrupt;
}

/* With no cause, the noise decides it. */
static void add_part(struct tiling *tiling, int64_t length_ns, const struct cause *cause,
		     const struct noise *noise)
{
	const struct delay *sample = tiling->sample;
	struct part part = { tiling->time_ns,
			     MIN(tiling->time_ns + length_ns, sample->end_ns),
			     sample->thread,
			     .by = noise ? noise->by : ACTOR_NONE,
			     .cause = cause,
			     .prio = history_prio(tiling->history, sample->thread, tiling->time_ns),
			     .by_prio = PRIO_NONE,
			     .cpu = sample->cpu,
			     .waits = cause != &running_cause };

	if (part.end_ns <= part.start_ns)
		return;
	part.likely = cause == &paused_cause && sample->sample != SAMPLE_OF_HWLAT;
	if (!cause && actor_kind(part.by) == ACTOR_THREAD)
		judge_thread(tiling, noise, &part);
	else if (!cause)
		part.cause = actor_kind(part.by) == ACTOR_IRQ	  ? &irq_cause :
			     actor_kind(part.by) == ACTOR_SOFTIRQ ? &softirq_cause :
								    &idle_exit_cause;
	tiling->time_ns = part.end_ns;
	tiling->taker->take(tiling->taker, &part);
}

static void fill_until(struct tiling *tiling, int64_t end_ns)
{
	for (; tiling->time_ns < end_ns && tiling->next_other < tiling->others.count;
	     tiling->next_other++) {
		struct noise *noise = &tiling->others.items[tiling->next_other];
		int64_t length_ns = MIN(noise->left_ns, end_ns - tiling->time_ns);

		add_part(tiling, length_ns, NULL, noise);
		noise->left_ns -= length_ns;
		if (noise->left_ns)
			return;
	}
	/* osnoise counts what its events do not explain as the hardware's, or a hypervisor's. A
	 * thread's also has two switches. */
	bool is_hardware = tiling->sample->sample == SAMPLE_OF_OSNOISE &&
			   tiling->interrupts.count && !tiling->others.count;
	add_part(tiling, end_ns - tiling->time_ns, is_hardware ? &paused_cause : &unknown_cause,
		 NULL);
}

static void collect(struct tiling *tiling)
{
	const struct delay *sample = tiling->sample;
	struct noise flags = { 0 };

	for (struct segment clue = { .end_ns = tiling->time_ns };
	     history_within(tiling->history, TRACK_NOISE, sample->cpu, clue.end_ns,
			    sample->end_ns + ROUNDING_NS, &clue);) {
		struct noise noise = {
			clue.start_ns - clue.amount, clue.start_ns,	    clue.amount, clue.who,
			flags.saw_interrupt,	     flags.saw_rescheduling
		};

		if (clue.kind != NOISE_PLAIN && clue.kind != NOISE_WITH_RESCHEDULING)
			continue;
		if (actor_kind(clue.who) == ACTOR_IRQ) {
			noise.left_ns -= MAX(tiling->time_ns - noise.start_ns, 0);
			flags.saw_interrupt = true;
			flags.saw_rescheduling |= clue.kind == NOISE_WITH_RESCHEDULING;
			ARRAY_PUSH(&tiling->interrupts, noise);
			continue;
		}
		ARRAY_PUSH(&tiling->others, noise);
		if (!actor_is_handler(clue.who))
			flags = (struct noise){ 0 };
	}
}

void noise_path_walk(const struct history *history, const struct delay *sample,
		     struct part_taker *taker)
{
	struct tiling tiling = { history, sample, taker, .time_ns = sample->start_ns };
	const int64_t length_ns = sample->end_ns - sample->start_ns;
	struct segment fires;

	if (sample->sample == SAMPLE_OF_SECTION || sample->sample == SAMPLE_OF_HWLAT) {
		add_part(&tiling, length_ns,
			 sample->sample == SAMPLE_OF_HWLAT ? &paused_cause : &running_cause, NULL);
		return;
	}
	if (sample->sample == SAMPLE_OF_TIMERLAT &&
	    noise_clue_of(history, sample, NOISE_TIMER_FIRES, &fires))
		add_part(&tiling, fires.amount, &timer_late_cause,
			 &(struct noise){ .by = fires.who });
	/* A period's line does not say when its longest noise came. */
	if (sample->sample != SAMPLE_OF_OSNOISE_PERIOD)
		collect(&tiling);
	int64_t interrupts_ns = 0;
	foreach (interrupt, &tiling.interrupts)
		interrupts_ns = add_saturating(interrupts_ns, MAX(interrupt->left_ns, 0));
	foreach (interrupt, &tiling.interrupts) {
		fill_until(&tiling, MIN(interrupt->start_ns, sample->end_ns - interrupts_ns));
		add_part(&tiling, interrupt->left_ns, NULL, interrupt);
		interrupts_ns -= MAX(interrupt->left_ns, 0);
	}
	fill_until(&tiling, sample->end_ns);
	free(tiling.interrupts.items);
	free(tiling.others.items);
}
