#include "why/verdict.h"

#include "output/units.h"
#include "session/columns.h"

/* Shares, in tenths, above which a sentence need not mention the rest. */
#define NEARLY_ALL 8
#define MOST 6

static bool is_share(int64_t part_ns, int64_t whole_ns, int tenths)
{
	return part_ns >= whole_ns / 10 * tenths;
}

void verdict_name(struct text *out, const struct model *model, uint32_t thread)
{
	actor_describe(out, model, actor_of(ACTOR_THREAD, thread), NAME_NONE);
}

static void add_culprit(struct text *out, const struct model *model, const struct part *part)
{
	if (part->by == actor_of(ACTOR_IRQ, NAME_NONE) ||
	    part->by == actor_of(ACTOR_SOFTIRQ, NAME_NONE)) {
		text_add(out, actor_kind(part->by) == ACTOR_IRQ ? "an interrupt" : "a softirq");
		return;
	}
	actor_describe(out, model, part->by, NAME_NONE);
	if (part->by_prio != PRIO_NONE && part->by_prio != PRIO_NICE_0) {
		text_add(out, ", ");
		prio_describe(out, part->by_prio);
	}
}

static void add_cpu(struct text *out, const char *before, const struct finding *finding)
{
	if (finding->on_several_cpus)
		text_printf(out, " %sseveral CPUs", before);
	else if (finding->longest.cpu != CPU_NONE)
		text_printf(out, " %sCPU %u", before, finding->longest.cpu);
}

static void add_verb(struct text *out, const char *verb, int64_t length_ns)
{
	text_add(out, verb);
	if (length_ns == TIME_NONE)
		return;
	text_add(out, strchr(verb, ' ') ? " for " : " ");
	units_duration(out, length_ns);
}

static void describe_sleep(struct text *out, const struct model *model, const struct part *part,
			   int64_t length_ns)
{
	add_verb(out, part->cause == CAUSE_BLOCKED ? "was blocked" : "slept", length_ns);
	if (part->blocked_in)
		text_printf(out, " in %s", names_text(model_info(model)->names, part->blocked_in));
	if (part->by) {
		text_add(out, ", until woken by ");
		add_culprit(out, model, part);
	}
}

static void describe_late_timer(struct text *out, const struct model *model,
				const struct finding *finding, int64_t length_ns)
{
	const struct part *part = &finding->longest;

	add_verb(out, "slept", length_ns);
	text_add(out, " past its timer");
	if (!part->by)
		return;
	text_add(out, ", while");
	add_cpu(out, "", finding);
	text_add(out, actor_kind(part->by) == ACTOR_IDLE ? " idled" : " ran ");
	if (actor_kind(part->by) != ACTOR_IDLE)
		add_culprit(out, model, part);
}

/* `others` is how many more culprits the time covers. */
static void describe_queueing(struct text *out, const struct model *model,
			      const struct finding *finding, int64_t length_ns, size_t others)
{
	const struct part *part = &finding->longest;
	bool behind_thread = actor_kind(part->by) == ACTOR_THREAD;

	add_verb(out, part->interrupted ? "was interrupted" : "waited", length_ns);
	add_cpu(out, "on ", finding);
	if (part->cause == CAUSE_SHARED)
		text_add(out, " for its turn after ");
	else
		text_add(out, behind_thread ? " behind " : part->interrupted ? " by " : " during ");
	if (others)
		text_printf(out, "%zu %s, chiefly ", others + 1,
			    behind_thread ? "threads" : "handlers");
	add_culprit(out, model, part);
	if (part->cause == CAUSE_NOT_PREEMPTED)
		text_add(out, ", which it outranks");
	else if (part->cause == CAUSE_INVERSION)
		text_add(out, length_ns == TIME_NONE ? " (inversion)" :
						       ", which is a priority inversion");
}

static void describe(struct text *out, const struct model *model, const struct finding *finding,
		     int64_t length_ns, size_t others)
{
	const struct part *part = &finding->longest;

	switch (part->cause) {
	case CAUSE_IDLE_EXIT:
		add_verb(out, "waited", length_ns);
		add_cpu(out, "for ", finding);
		text_add(out, " to leave idle");
		if (actor_id(part->by))
			text_printf(out, " state %u", actor_id(part->by) - 1);
		break;
	case CAUSE_THROTTLED:
		add_verb(out, part->likely ? "was likely throttled" : "was throttled", length_ns);
		text_add(out, ", runnable while");
		add_cpu(out, "", finding);
		text_add(out,
			 class_of_prio(part->prio) == CLASS_NORMAL ? " idled" : " passed it over");
		break;
	case CAUSE_TIMER_LATE:
		describe_late_timer(out, model, finding, length_ns);
		break;
	case CAUSE_RUNNING:
		add_verb(out, "ran", length_ns);
		add_cpu(out, "on ", finding);
		break;
	case CAUSE_SLEEPING:
	case CAUSE_BLOCKED:
		describe_sleep(out, model, part, length_ns);
		break;
	case CAUSE_UNKNOWN:
		add_verb(out, part->waits ? "waited" : "is not shown by the trace", length_ns);
		text_add(out, part->waits ? ", and the trace does not show behind what" : "");
		break;
	default:
		describe_queueing(out, model, finding, length_ns, others);
	}
}

void verdict_describe(struct text *out, const struct model *model, const struct finding *finding)
{
	describe(out, model, finding, TIME_NONE, 0);
}

static void add_span(struct text *out, const struct delay *delay, enum why_mode mode)
{
	int64_t span_ns = delay->end_ns - delay->start_ns;
	bool all_late = mode == ASK_WORST && is_share(delay->waiting_ns, span_ns, NEARLY_ALL);

	if (mode == ASK_PATH)
		text_add(out, " took ");
	else if (mode == ASK_AT)
		text_add(out, " was off the CPU for ");
	else
		text_add(out, all_late ? " was " : " was held up for ");
	text_add(out, delay->open ? "at least " : "");
	units_duration(out, span_ns);
	if (all_late) {
		text_add(out, " late");
	} else if (delay->waiting_ns) {
		text_add(out, ", with ");
		units_duration(out, delay->waiting_ns);
		text_add(out, " of waiting");
	}
}

static void add_subject(struct text *out, const struct model *model, const struct part *part)
{
	const char *hedge = part->unsure_waker ? "likely " : "";

	if (!part->depth) {
		text_add(out, "it ");
		return;
	}
	if (part->depth == 1)
		text_printf(out, "its %swaker ", hedge);
	verdict_name(out, model, part->thread);
	if (part->depth > 1)
		text_printf(out, ", %s%u wakes before it,", hedge, part->depth);
	text_add_char(out, ' ');
}

void verdict_write(struct text *out, const struct model *model, const struct diagnosis *diagnosis,
		   enum why_mode mode)
{
	const struct finding *main = diagnosis->main;

	verdict_name(out, model, diagnosis->delay.thread);
	if (diagnosis->routine) {
		text_add(out, diagnosis->delay.open ? " was held up for at least " :
						      " was held up for ");
		units_duration(out, diagnosis->delay.end_ns - diagnosis->delay.start_ns);
		text_add(out, ", and nothing is to blame: its ");
		units_duration(out, diagnosis->delay.waiting_ns);
		text_add(out, " of waiting went on the wake-up itself.");
		return;
	}
	add_span(out, &diagnosis->delay, mode);
	if (main) {
		bool stands_out = is_share(main->total_ns, diagnosis->cause_ns, MOST);
		bool as_one = !stands_out && !diagnosis->several_waiters &&
			      main->longest.cause <= CAUSE_SOFTIRQ;

		text_add(out, stands_out || as_one ? ": " : ", in many parts; above all, ");
		add_subject(out, model, &main->longest);
		describe(out, model, main, as_one ? diagnosis->cause_ns : main->total_ns,
			 as_one ? diagnosis->culprits - 1 : 0);
	}
	text_add_char(out, '.');
}
