/* A normal thread got almost no share of its CPU, as its nice value or its cgroup's weight is low.
 */
#include "rounds/round.h"
#include "why/details/detail.h"

/* The holder has this many times the waiter's weight from that many steps of nice. */
#define SHARE_RATIO 8
#define NICE_STEPS 9
/* Two threads of equal weight take turns far sooner than this. */
#define UNFAIR_WAIT_NS (24 * NS_PER_MS)

static bool is_starved(const struct inquiry *inquiry)
{
	const struct part_total *main = inquiry->diagnosis->main;
	struct own_time own =
		own_time_of(inquiry->history, inquiry->part->thread, main->first_ns, main->last_ns);

	return own.running_ns < main->total_ns / SHARE_RATIO && main->total_ns >= UNFAIR_WAIT_NS &&
	       inquiry->state.end_ns - inquiry->state.start_ns >= UNFAIR_WAIT_NS;
}

static const char *weight_of(const struct model *model, const char *cgroup)
{
	return machine_fact(model_info(model)->machine, "cgroup %s cpu.weight", cgroup);
}

static bool examine(const struct inquiry *inquiry, struct insight *insight)
{
	const struct model *model = inquiry->model;
	const struct part *part = inquiry->part;

	if (part->pending || part->prio == PRIO_NONE || part->by_prio == PRIO_NONE ||
	    class_of_prio(part->prio) != CLASS_NORMAL || diagnosis_blames_crowd(inquiry->diagnosis))
		return false;
	if (part->prio - part->by_prio >= NICE_STEPS) {
		insight->remedy = "Bring the two nice values closer together, or pin the threads "
				  "to different CPUs.";
		return true;
	}
	const struct thread *holder = model_thread(model, actor_id(part->by));
	const char *own = thread_cgroup(model, inquiry->thread);
	const char *other = thread_cgroup(model, holder);
	if (thread_is_housekeeping(model, holder) || !is_starved(inquiry) ||
	    (own && own == other) || thread_process(holder) == thread_process(inquiry->thread))
		return false;
	insight->resource = own;
	insight->remedy =
		"Raise cpu.weight for the waiter's cgroup, or pin the threads to different CPUs.";
	if (own && other && weight_of(model, own) && weight_of(model, other)) {
		insight->sentence = label_printf(
			model, "Its cgroup %s has a cpu.weight of %s, against %s for %s.", own,
			weight_of(model, own), weight_of(model, other), other);
		return strtol(weight_of(model, own), NULL, 10) <
		       strtol(weight_of(model, other), NULL, 10);
	}
	insight->is_likely = true;
	insight->sentence = own && other ?
				    label_printf(model,
						 "It got almost no share, so its cgroup %s likely "
						 "has a far lower cpu.weight than %s.",
						 own, other) :
				    "It got almost no share, so its cgroup likely has a far lower "
				    "cpu.weight than the holder's.";
	insight->missing_events = "with whylate record, which saves each cgroup's weight and quota";
	return true;
}

const struct cause_detail weight_detail = { "weight", &shared_cause, examine };
