#include "report/summary_parts.h"

static void digest_reset(struct analysis *analysis)
{
	digest_clear((struct digest *)analysis);
}

static inline void add_to_thread(struct digest *digest, const struct interval *wait)
{
	bool sort = wait->kind == KIND_PREEMPTED;
	int64_t length_ns = interval_length(wait);

	ARRAY_EXTEND(&digest->threads, (size_t)wait->thread + 1);
	struct thread_waits *waits = &digest->threads.items[wait->thread];
	if (UNLIKELY(length_ns >= waits->worst_ns[sort])) {
		waits->worst_ns[sort] = length_ns;
		if (length_ns >= waits->worst_ns[!sort])
			waits->prio = wait->prio;
	}
	waits->counts[sort]++;
	waits->total_ns = add_saturating(waits->total_ns, length_ns);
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
	if (top_may_take(worst, 0, interval))
		worst->analysis.add(&worst->analysis, interval, route);
	add_to_thread(digest, interval);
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
	stats_init(&digest->stats, selection, BY_KIND);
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
	free(digest->threads.items);
	memset(&digest->threads, 0, sizeof(digest->threads));
}
