#include "report/summary_parts.h"

static void digest_reset(struct analysis *analysis)
{
	digest_clear((struct digest *)analysis);
}

static void digest_add(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	struct digest *digest = (struct digest *)analysis;
	struct top *worst =
		interval->kind == KIND_PREEMPTED ? &digest->preemptions : &digest->wake_ups;

	digest->stats.analysis.add(&digest->stats.analysis, interval, route);
	if (!(KIND_BIT(interval->kind) & KINDS_OF_WAITS))
		return;
	worst->analysis.add(&worst->analysis, interval, route);
	ARRAY_EXTEND(&digest->worst, (size_t)interval->thread + 1);
	if (interval_length(interval) >= digest->worst.items[interval->thread].length_ns)
		digest->worst.items[interval->thread] =
			(struct worst_wait){ interval_length(interval) + 1, interval->prio };
	if (digest->windows.groups.by)
		digest->windows.analysis.add(&digest->windows.analysis, interval, route);
}

static void digest_add_open(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	struct digest *digest = (struct digest *)analysis;

	if (kind_is_in(interval->kind, KINDS_OF_WAITS))
		digest->open.analysis.add(&digest->open.analysis, interval, route);
}

void digest_init(struct digest *digest, struct selection *selection, size_t limit)
{
	*digest = (struct digest){ { .wants_holders = true,
				     .reset = digest_reset,
				     .add = digest_add,
				     .add_open = digest_add_open } };
	stats_init(&digest->stats, selection, BY_THREAD | BY_KIND);
	stats_init(&digest->windows, selection, BY_WINDOW);
	top_init(&digest->wake_ups, selection, 0, limit);
	top_init(&digest->preemptions, selection, 0, limit);
	top_init(&digest->open, selection, 0, limit);
}

void digest_clear(struct digest *digest)
{
	stats_clear(&digest->stats);
	stats_clear(&digest->windows);
	top_clear(&digest->wake_ups);
	top_clear(&digest->preemptions);
	top_clear(&digest->open);
	free(digest->worst.items);
	memset(&digest->worst, 0, sizeof(digest->worst));
}
