/* A crowd of threads shared the CPU. The culprit is whoever launched most of it. */
#include "why/details/detail.h"

#define SMALLEST_CROWD 4
/* As between make and a compiler's passes. */
#define GENERATION_LIMIT 8

struct ancestor {
	uint32_t thread;
	uint32_t descendants;
	int64_t held_ns;
};

/* Whoever started the victim too has started the whole workload, and no crowd. */
static struct ancestor find_launcher(const struct inquiry *inquiry)
{
	const struct threads *threads = model_threads(inquiry->model);
	KEYED_ARRAY(struct ancestor) ancestors = { 0 };
	struct ancestor nearest = { 0 };

	foreach (total, &inquiry->diagnosis->totals) {
		if (total->longest.cause != &shared_cause ||
		    total->longest.thread != inquiry->part->thread)
			continue;
		uint32_t id = threads_at(threads, actor_id(total->longest.by))->parent;
		for (unsigned i = 0; id && i < GENERATION_LIMIT;
		     i++, id = threads_at(threads, id)->parent) {
			struct ancestor *ancestor = KEYED_FIND_OR_ADD(&ancestors, id);

			*ancestor = (struct ancestor){ id, ancestor->descendants + 1,
						       ancestor->held_ns + total->total_ns };
		}
	}
	foreach (ancestor, &ancestors)
		if (ancestor->held_ns > inquiry->diagnosis->thread_ns / 3 * 2 &&
		    (!nearest.thread ||
		     thread_descends_from(threads, threads_at(threads, ancestor->thread),
					  nearest.thread)))
			nearest = *ancestor;
	KEYED_CLEAR(&ancestors);
	return nearest.thread && !thread_descends_from(threads, inquiry->thread, nearest.thread) ?
		       nearest :
		       (struct ancestor){ 0 };
}

static bool examine(const struct inquiry *inquiry, struct insight *insight)
{
	const struct model *model = inquiry->model;

	if (!diagnosis_blames_crowd(inquiry->diagnosis) ||
	    inquiry->diagnosis->culprits < SMALLEST_CROWD)
		return false;
	struct ancestor launcher = find_launcher(inquiry);
	if (!launcher.thread)
		return true;
	insight_blame(insight, launcher.thread);
	insight->sentence =
		label_printf(model, "%s had launched %u of them.",
			     thread_label(model, launcher.thread), launcher.descendants);
	if (class_of_prio(inquiry->part->prio) == CLASS_NORMAL)
		insight->remedy = label_printf(model,
					       "Have %s run fewer jobs at once, or run it with "
					       "nice or in a cgroup of its own.",
					       thread_label(model, launcher.thread));
	return true;
}

const struct cause_detail overload_detail = { "overload", &shared_cause, examine };
