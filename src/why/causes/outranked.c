/* A thread of higher priority held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return part_has_strict_priorities(part) && part->by_prio < part->prio;
}

/* Nothing can be raised above real-time priority 99 or a deadline thread. */
static const char *choose_remedy(const struct model *model, const struct part *part)
{
	if (part->by_prio == PRIO_STOP_CLASS)
		return "Nothing preempts the stop class: find what asks for it, such as a change "
		       "of affinity, CPU hotplug or stop_machine().";
	if (part->pending || thread_is_per_cpu(model, model_thread(model, part->thread)))
		return "Move the holder to another CPU, or shorten its bursts.";
	if (part->by_prio < 0 ||
	    thread_is_housekeeping(model, model_thread(model, actor_id(part->by))))
		return "Pin the waiter to another CPU, or give the holder less to do.";
	if (part->by_prio == 0)
		return "Lower the holder's priority, pin them to different CPUs, or shorten the "
		       "holder's bursts.";
	if (class_of_prio(part->prio) == CLASS_NORMAL)
		return "Raise the waiter's priority above the holder's with chrt (nice is not "
		       "enough), pin them to different CPUs, or shorten the holder's bursts.";
	return "Raise the waiter's priority above the holder's, pin them to different CPUs, or "
	       "shorten the holder's bursts.";
}

static const char *name_holders(const struct part *part)
{
	(void)part;
	return "threads of higher priority";
}

const struct cause outranked_cause = {
	.name = "outranked",
	.gist = "behind threads of higher priority",
	.during = IN_WAIT,
	.matches = matches,
	.describe = clause_behind_culprit,
	.choose_remedy = choose_remedy,
	.name_holders = name_holders,
	.is_contention = true,
};
