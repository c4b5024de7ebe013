#include "why/advice.h"

#include "output/units.h"
#include "session/columns.h"
#include "why/verdict.h"

#include <inttypes.h>

#define CPUS_NAMED 8

static void start_sentence(struct text *out)
{
	text_add(out, out->count ? " " : "");
}

static void add_idle_cpus(struct text *out, const struct diagnosis *diagnosis)
{
	size_t count = diagnosis->idle_cpus.count;

	start_sentence(out);
	if (count > CPUS_NAMED)
		text_printf(out, "%zu other CPUs", count);
	else
		text_add(out, count > 1 ? "CPUs " : "CPU ");
	for (size_t i = 0; count <= CPUS_NAMED && i < count; i++)
		text_printf(out, "%s%d",
			    !i		  ? "" :
			    i + 1 < count ? ", " :
					    " and ",
			    diagnosis->idle_cpus.items[i]);
	text_printf(out, " %s mostly idle %s, so check its affinity, which no trace shows.",
		    count > 1 ? "were" : "was",
		    finding_is_dense(diagnosis->main) ? "meanwhile" : "in its longest such wait");
}

void advice_circumstances(struct text *out, const struct model *model,
			  const struct diagnosis *diagnosis)
{
	const struct part *main = &diagnosis->main->longest;

	if (diagnosis->queued > 1) {
		text_printf(out, "%u threads were queued on CPU %u.", diagnosis->queued, main->cpu);
	} else if (diagnosis->queued) {
		text_add(out, "Only ");
		verdict_name(out, model, main->thread);
		text_printf(out, " was queued on CPU %u.", main->cpu);
	}
	if (diagnosis->idle_cpus.count)
		add_idle_cpus(out, diagnosis);
	if (diagnosis->boosted) {
		start_sentence(out);
		text_add(out, "Priority inheritance raised ");
		verdict_name(out, model, diagnosis->boosted);
		text_add(out, " to ");
		prio_describe(out, diagnosis->boosted_prio);
		text_add_char(out, '.');
	} else if (main->cause == CAUSE_INVERSION) {
		start_sentence(out);
		text_add(out, "It did not inherit the victim's priority.");
	}
}

void advice_recurrence(struct text *out, const struct recurrence *recurrence)
{
	if (!recurrence->delays)
		return;
	if (recurrence->delays == 1)
		text_add(out, "It is this thread's only delay of ");
	else
		text_printf(out, "%" PRIu64 " of this thread's %" PRIu64 " delays of ",
			    recurrence->alike, recurrence->delays);
	units_duration(out, recurrence->floor_ns);
	text_add(out, " or more");
	if (recurrence->delays > 1) {
		text_printf(out, " %s this cause and culprit, ",
			    recurrence->alike > 1 ? "have" : "has");
		units_duration(out, recurrence->alike_ns);
		text_add(out, " in all");
	}
	text_add_char(out, '.');
}

void advice_remedy(struct text *out, const struct diagnosis *diagnosis)
{
	static const char *const by_cause[CAUSE_COUNT] = {
		[CAUSE_OUTRANKED] = "Raise the waiter above the holder, part their CPUs, or "
				    "shorten the holder's bursts.",
		[CAUSE_SHARED] = "Give the waiter a higher priority or a CPU of its own, or spread "
				 "the load.",
		[CAUSE_NOT_PREEMPTED] = "The holder was in kernel code that cannot be preempted: "
					"try preempt=full or PREEMPT_RT.",
		[CAUSE_INVERSION] = "Use a lock with priority inheritance (PTHREAD_PRIO_INHERIT), "
				    "or raise the waker.",
		[CAUSE_IRQ] = "Move the interrupt or the thread to another CPU, or give the "
			      "handler less to do.",
		[CAUSE_SOFTIRQ] = "Steer that work to another CPU, or make it preemptible "
				  "(threadirqs, PREEMPT_RT).",
		[CAUSE_IDLE_EXIT] = "No thread is to blame: limit idle states "
				    "(/dev/cpu_dma_latency), or look at a guest's host.",
		[CAUSE_TIMER_LATE] = "Look for interrupts left off, timer slack, deep idle, "
				     "firmware or a stalled virtual CPU.",
		[CAUSE_RUNNING] = "The time went on work: profile the thread that ran.",
		[CAUSE_SLEEPING] = "It slept as it asked to: look at what it was waiting for.",
		[CAUSE_BLOCKED] = "Take the I/O or the kernel lock off this path, or speed up what "
				  "it waits for.",
		[CAUSE_THROTTLED] = "",
		[CAUSE_UNKNOWN] = "",
	};
	static const char *const by_class[] = {
		[CLASS_DEADLINE] = "Raise its deadline runtime, or have it do less in each period.",
		[CLASS_REAL_TIME] =
			"Let it sleep now and then, or raise kernel.sched_rt_runtime_us.",
		[CLASS_NORMAL] = "Check nr_throttled in its cgroup's cpu.stat, and raise cpu.max.",
	};
	const struct part *main = &diagnosis->main->longest;

	text_add(out, main->cause == CAUSE_THROTTLED ? by_class[class_of_prio(main->prio)] :
						       by_cause[main->cause]);
}

static bool is_timer(const struct model *model, actor handler)
{
	return actor_id(handler) &&
	       strstr(names_text(model_info(model)->names, actor_id(handler)), "timer");
}

static void add_wish(struct text *out, bool wanted, const char *events)
{
	if (wanted)
		text_printf(out, "%s%s", out->count ? "; " : "To sharpen this, record ", events);
}

void advice_events(struct text *out, const struct model *model, const struct diagnosis *diagnosis)
{
	const struct survey *survey = model_survey(model);
	const struct part *main = &diagnosis->main->longest;
	const struct part *first = &diagnosis->findings.items[0].longest;
	bool is_unknown = main->cause == CAUSE_UNKNOWN;

	if (!survey_has(survey, EVENT_SWITCH))
		return;
	add_wish(out,
		 !survey_has_wakes(survey) ||
			 (main->unsure_waker && !survey_has(survey, EVENT_WAKING)),
		 "sched_waking, for wakers");
	add_wish(out, !survey_has_interrupts(survey) && main->cause != CAUSE_THROTTLED,
		 "irq and irq_vectors, to tell interrupts from threads");
	add_wish(out,
		 main->waits && survey->cpus > 1 && !survey_has(survey, EVENT_MIGRATE) &&
			 (is_unknown || main->likely || !survey_has(survey, EVENT_WAKEUP)),
		 "sched_migrate_task, to follow it between CPUs");
	add_wish(out, main->likely && !survey_has(survey, EVENT_TIMER_ENTRY),
		 "hrtimer_expire_entry, which can prove throttling");
	add_wish(out, main->cause == CAUSE_IDLE_EXIT && !survey_has(survey, EVENT_IDLE),
		 "cpu_idle, for the idle state");
	add_wish(out,
		 !main->depth && first->by_waker && !survey_has_timers(survey) &&
			 is_timer(model, first->by),
		 "the hrtimer events, to see whether its timer was late");
	add_wish(out, main->cause == CAUSE_BLOCKED && !main->blocked_in,
		 "stacks on sched_switch, to see where it was blocked");
	add_wish(out, is_unknown && survey->gaps.count,
		 "with larger buffers, so that no events are lost");
	text_add(out, out->count ? "." : "");
}
