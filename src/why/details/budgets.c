/* What keeps real-time and deadline threads from taking a CPU for good. */
#include "why/details/detail.h"

#define DEFAULT_RT_PERIOD_NS NS_PER_S
/* The fair server's timer preempts a real-time thread within this time. */
#define SERVER_START_NS (2 * NS_PER_MS)

static bool is_throttled_in(const struct inquiry *inquiry, enum sched_class class)
{
	return class_of_prio(inquiry->part->prio) == class && !throttling_is_brief(inquiry->part);
}

/* From Linux 6.12 on, normal threads that are starved get some time as a deadline entity. */
static bool examine_fair_server(const struct inquiry *inquiry, struct insight *insight)
{
	const struct history *history = inquiry->history;
	const struct part *part = inquiry->part;
	struct segment holder;
	struct segment timer;

	if (!is_throttled_in(inquiry, CLASS_REAL_TIME) || !part->likely ||
	    kernel_is_before(inquiry->model, 6, 12))
		return false;
	history_at(history, TRACK_HOLDERS, part->cpu, part->start_ns, &holder);
	insight->is_proved =
		history_within(history, TRACK_THROTTLE_TIMERS, CLASS_DEADLINE,
			       part->start_ns - SERVER_START_NS, part->start_ns + 1, &timer);
	if (actor_kind(holder.who) != ACTOR_THREAD ||
	    !(insight->is_proved || kernel_is_at_least(inquiry->model, 6, 12)))
		return false;
	insight_blame(insight, actor_id(holder.who));
	insight->activity_ns = inquiry->diagnosis->thread_ns;
	insight->activity = label_printf(inquiry->model,
					 "%sdisplaced from CPU %u by %s, a starved normal thread "
					 "that the fair server let run",
					 insight->is_proved ? "" : "likely ", part->cpu,
					 thread_label(inquiry->model, actor_id(holder.who)));
	insight->remedy =
		label_printf(inquiry->model,
			     "Keep normal threads off CPU %u, let the real-time ones sleep now and "
			     "then, or lower /sys/kernel/debug/sched/fair_server/cpu%u/runtime.",
			     part->cpu, part->cpu);
	return true;
}

static int64_t start_of_period(const struct inquiry *inquiry)
{
	int64_t start_ns = inquiry->part->start_ns - DEFAULT_RT_PERIOD_NS;

	for (struct segment timer;
	     history_within(inquiry->history, TRACK_THROTTLE_TIMERS, CLASS_REAL_TIME, start_ns,
			    inquiry->part->start_ns, &timer);)
		start_ns = timer.end_ns;
	return MAX(start_ns, 0);
}

/* Each CPU has its own budget, which all its real-time threads share. */
static uint32_t find_spender(const struct inquiry *inquiry, const struct insight *insight,
			     int64_t *most_ns)
{
	KEYED_ARRAY(int64_t) held_ns = { 0 };
	uint32_t spender = 0;
	struct segment slice;

	*most_ns = 0;
	for (int64_t at_ns = insight->harm_start_ns; at_ns < insight->harm_end_ns;
	     at_ns = slice.end_ns) {
		history_at(inquiry->history, TRACK_HOLDERS, inquiry->part->cpu, at_ns, &slice);
		if (actor_kind(slice.who) != ACTOR_THREAD ||
		    class_of_prio(history_prio(inquiry->history, actor_id(slice.who), at_ns)) ==
			    CLASS_NORMAL)
			continue;
		int64_t *own_ns = KEYED_FIND_OR_ADD(&held_ns, slice.who);
		*own_ns += MIN(slice.end_ns, insight->harm_end_ns) - at_ns;
		spender = *own_ns > *most_ns ? actor_id(slice.who) : spender;
		*most_ns = MAX(*most_ns, *own_ns);
	}
	KEYED_CLEAR(&held_ns);
	return spender;
}

static bool examine_rt_budget(const struct inquiry *inquiry, struct insight *insight)
{
	const struct model *model = inquiry->model;
	int64_t spent_ns;

	if (!is_throttled_in(inquiry, CLASS_REAL_TIME))
		return false;
	insight->harm_start_ns = start_of_period(inquiry);
	insight->harm_end_ns = inquiry->part->start_ns;
	uint32_t spender = find_spender(inquiry, insight, &spent_ns);
	insight_blame(insight, spender);
	if (spender)
		insight->sentence = label_printf(
			model, "%s had %sspent %s of the CPU's real-time budget.",
			thread_label(model, spender), inquiry->part->likely ? "likely " : "",
			DURATION_TEXT(spent_ns));
	const char *limit =
		machine_fact(model_info(model)->machine, "sysctl kernel.sched_rt_runtime_us");
	insight->remedy = label_printf(
		model, "Have %s sleep now and then, or raise kernel.sched_rt_runtime_us%s%s%s.",
		spender ? thread_label(model, spender) : "that CPU's real-time threads",
		limit ? " (now " : "", limit ?: "", limit ? ")" : "");
	return true;
}

static bool examine_deadline_budget(const struct inquiry *inquiry, struct insight *insight)
{
	insight_blame(insight, inquiry->part->thread);
	insight->harm_start_ns = inquiry->diagnosis->delay.start_ns;
	insight->harm_end_ns = inquiry->diagnosis->delay.end_ns;
	insight->sentence = inquiry->part->likely ?
				    "It had likely used up its own deadline runtime." :
				    "It had used up its own deadline runtime.";
	insight->remedy = "Raise its deadline runtime, or have it do less in each period.";
	return is_throttled_in(inquiry, CLASS_DEADLINE);
}

const struct cause_detail fair_server_detail = { "fair-server", &throttled_cause,
						 examine_fair_server };
const struct cause_detail rt_budget_detail = { "rt-budget", &throttled_cause, examine_rt_budget };
const struct cause_detail deadline_budget_detail = { "deadline-budget", &throttled_cause,
						     examine_deadline_budget };
