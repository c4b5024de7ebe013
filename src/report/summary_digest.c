#include "report/summary_parts.h"

static void digest_reset(struct analysis *analysis)
{
	struct digest *digest = (struct digest *)analysis;

	digest_clear(digest);
	if (analysis->observer)
		analysis->observer->reset(analysis->observer);
}

static void digest_flush(struct analysis *analysis)
{
	history_flush(&((struct digest *)analysis)->delays.history.analysis);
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
	if (analysis->observer)
		analysis->observer->add(analysis->observer, interval, route);
	if (digest->windows.groups.by)
		digest->windows.analysis.add(&digest->windows.analysis, interval, route);
}

static void digest_add_open(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	struct digest *digest = (struct digest *)analysis;

	digest->open.analysis.add(&digest->open.analysis, interval, route);
	if (analysis->observer)
		analysis->observer->add_open(analysis->observer, interval, route);
}

void digest_init(struct digest *digest, struct selection *selection, size_t limit, bool with_delays)
{
	digest->analysis =
		(struct analysis){ .wants_holders = true,
				   .reset = digest_reset,
				   .add = digest_add,
				   .add_open = digest_add_open,
				   .flush = digest_flush,
				   .observer =
					   with_delays ? &digest->delays.history.analysis : NULL };
	delays_init(&digest->delays, selection, selection->query, SIZE_MAX);
	digest->delays.one_per_thread = true;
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
	delays_clear(&digest->delays);
}
