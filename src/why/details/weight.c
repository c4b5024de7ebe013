/* A normal thread got almost no share of its CPU, as its nice value or its cgroup's weight is low.
 */
#include "rounds/round.h"
#include "why/details/detail.h"

/* The holder has this many times the waiter's weight from that many steps of nice. */
#define SHARE_RATIO 8
#define NICE_STEPS 9
#define DEFAULT_WEIGHT 100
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

/* The cgroup on the way to `own` that competes with the one on the way to `other`; or NULL. */
static const char *competitor_of(const struct model *model, const char *own, const char *other)
{
	size_t end = 0;

	while (own[end] && own[end + 1]) {
		size_t start = end;

		end += 1 + strcspn(own + end + 1, "/");
		if (strncmp(own + start, other + start, end - start) != 0 ||
		    (other[end] && other[end] != '/'))
			return label_printf(model, "%.*s", (int)end, own);
	}
	return NULL;
}

/* A thread that competes with cgroups by itself has the default weight. 0 if it is not known. */
static long weight_of(const struct model *model, const char *cgroup)
{
	return cgroup ?
		       strtol(machine_fact(model_info(model)->machine, "cgroup %s cpu.weight", cgroup) ?:
				      "0",
			      NULL, 10) :
		       DEFAULT_WEIGHT;
}

static bool is_on_path(const struct diagnosis *diagnosis, const struct thread *thread)
{
	foreach (total, &diagnosis->totals)
		if (total->longest.thread == thread->id)
			return true;
	return false;
}

static bool guess(struct insight *insight, const char *sentence)
{
	insight->is_likely = true;
	insight->sentence = sentence ?:
				       "It got almost no share, so its cgroup likely has a far lower "
				       "cpu.weight than the holder's.";
	insight->missing_events = "with whylate record, which saves each cgroup's weight and quota";
	return true;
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
	/* With no sign of cgroups, threads that work together are taken to be in one. */
	if (!own || !other)
		return !is_on_path(inquiry->diagnosis, holder) && guess(insight, NULL);
	const char *own_side = competitor_of(model, own, other);
	const char *other_side = competitor_of(model, other, own);
	long own_weight = weight_of(model, own_side);
	long other_weight = weight_of(model, other_side);
	if (!own_weight || !other_weight)
		return guess(insight, label_printf(model,
						   "It got almost no share, so its cgroup %s "
						   "likely has a far lower cpu.weight than %s.",
						   own, other));
	insight->resource = own_side ?: own;
	insight->sentence =
		label_printf(model, "Its cgroup %s has a cpu.weight of %ld, against %ld for %s.",
			     insight->resource, own_weight, other_weight, other_side ?: other);
	return own_weight * 2 <= other_weight;
}

const struct cause_detail weight_detail = { "weight", &shared_cause, examine };
