/* The thread's cgroup had used up its CPU quota. */
#include "rounds/round.h"
#include "why/causes/quota_timers.h"
#include "why/cgroup_limit.h"
#include "why/details/detail.h"

#define DEFAULT_PERIOD_NS (100 * NS_PER_MS)

static bool lies_within(const char *path, struct span cgroup)
{
	size_t length = span_length(cgroup);

	return strncmp(path, cgroup.start, length) == 0 && (!path[length] || path[length] == '/');
}

/* Where cgroups are not known, those that were released together are taken for the group. */
static bool shares_quota(const struct inquiry *inquiry, const struct thread *other,
			 struct span cgroup, int64_t timer_ns)
{
	const char *path = span_is_empty(cgroup) ? NULL : thread_cgroup(inquiry->model, other);

	if (other == inquiry->thread || thread_process(other) == thread_process(inquiry->thread))
		return true;
	return (path && lies_within(path, cgroup)) ||
	       (timer_ns && quota_releases(inquiry->history, other->id, timer_ns) &&
		(!path || !machine_fact(model_info(inquiry->model)->machine, "kernel version")));
}

static uint32_t find_spender(const struct inquiry *inquiry, struct span cgroup, int64_t timer_ns,
			     const struct insight *insight, int64_t *most_ns)
{
	uint32_t spender = 0;

	*most_ns = 0;
	foreach_thread (other, model_threads(inquiry->model)) {
		if (store_end(inquiry->history->store, TRACK_STATES, other->id) <=
			    insight->harm_start_ns ||
		    !shares_quota(inquiry, other, cgroup, timer_ns))
			continue;
		int64_t own_ns = own_time_of(inquiry->history, other->id, insight->harm_start_ns,
					     insight->harm_end_ns)
					 .running_ns;
		spender = own_ns > *most_ns ? other->id : spender;
		*most_ns = MAX(*most_ns, own_ns);
	}
	return spender;
}

static const char *describe_limit(const struct model *model, const char *limit)
{
	struct span rest = span_of(limit ?: "");
	int64_t quota_us;
	int64_t period_us;

	if (!span_take_int(&rest, &quota_us) || !span_take(&rest, " ") ||
	    !span_take_int(&rest, &period_us))
		return "";
	return label_printf(model, " (%s in each %s)",
			    DURATION_TEXT(time_clamped((wide_int)quota_us * NS_PER_US)),
			    DURATION_TEXT(time_clamped((wide_int)period_us * NS_PER_US)));
}

static const char *choose_remedy(const struct inquiry *inquiry, uint32_t spender, bool is_likely)
{
	const struct model *model = inquiry->model;
	const char *version = machine_fact(model_info(model)->machine, "cgroup version");
	bool is_old = kernel_is_before(model, 4, 15) || (version && *version == '1');
	SCOPED(text) words = { 0 };

	text_add(&words, is_likely ? "Check nr_throttled in its cgroup's cpu.stat, and raise " :
				     "Raise its cgroup's ");
	text_add(&words, is_old ? "cpu.cfs_quota_us" : "cpu.max");
	if (!is_old && kernel_is_at_least(model, 5, 14))
		text_add(&words, " or cpu.max.burst");
	if (spender && spender != inquiry->thread->id)
		text_printf(&words, ", or have %s run less or in another cgroup",
			    thread_label(model, spender));
	if (is_likely)
		text_add(&words,
			 ". If that count is 0, and this is a virtual machine, check the host");
	return label_printf(model, "%s.", text_string(&words));
}

static bool examine(const struct inquiry *inquiry, struct insight *insight)
{
	const struct model *model = inquiry->model;
	const struct part *part = inquiry->part;
	const char *path = thread_cgroup(model, inquiry->thread);
	struct quota_release release;
	struct span cgroup;
	int64_t spent_ns;

	if (class_of_prio(part->prio) != CLASS_NORMAL || throttling_is_brief(part))
		return false;
	const char *limit = cgroup_limit(model, path, "cpu.max", &cgroup);
	if (!limit)
		cgroup = span_of(path && path[1] ? path : "");
	bool has_timer =
		quota_find_release(inquiry->history, part->thread, &inquiry->state, &release);
	/* A short wait for the timer tells nothing of its period. */
	insight->harm_start_ns = has_timer && release.time_ns - release.period_start_ns < NS_PER_S ?
					 release.period_start_ns :
					 MIN(part->end_ns - DEFAULT_PERIOD_NS,
					     part->start_ns - DEFAULT_PERIOD_NS / 2);
	insight->harm_end_ns = part->end_ns;
	uint32_t spender = find_spender(inquiry, cgroup, release.time_ns, insight, &spent_ns);
	insight_blame(insight, spender);
	if (!span_is_empty(cgroup))
		insight->resource = label_printf(model, "%.*s", SPAN_ARGS(cgroup));
	if (spender)
		insight->sentence = label_printf(
			model, "%s had %sspent %s of the CPU quota of %s%s%s.",
			thread_label(model, spender), part->likely ? "likely " : "",
			DURATION_TEXT(spent_ns), insight->resource ? "the cgroup " : "",
			insight->resource ?: "its cgroup", describe_limit(model, limit));
	insight->remedy = choose_remedy(inquiry, spender, part->likely);
	if (part->likely && survey_has(model_survey(model), EVENT_TIMER_ENTRY) && !limit)
		insight->missing_events = "with whylate record, which saves each cgroup's quota";
	return true;
}

const struct cause_detail quota_detail = { "quota", &throttled_cause, examine };
