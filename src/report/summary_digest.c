#include "report/summary_parts.h"

#define BATCH_SIZE 64

static void digest_reset(struct analysis *analysis)
{
	struct digest *digest = (struct digest *)analysis;

	digest_clear(digest);
	digest->windows.analysis.reset(&digest->windows.analysis);
}

static void init_windows(void *volume, const void *selection)
{
	stats_init(&((struct window_figures *)volume)->stats, selection, BY_WINDOW);
}

static void finish_windows(void *volume)
{
	struct window_figures *windows = volume;

	for (uint32_t group = 0; group < windows->stats.groups.keys.count; group++)
		ARRAY_PUSH(&windows->figures, stats_figures(&windows->stats, &group, 1));
}

static void move_windows(void *volume, struct shelf *shelf)
{
	struct window_figures *windows = volume;

	SHELF_MOVE(shelf, &windows->stats.groups.keys);
	SHELF_MOVE(shelf, &windows->figures);
}

static void clear_windows(void *volume)
{
	struct window_figures *windows = volume;

	stats_clear(&windows->stats);
	free(windows->figures.items);
}

static const struct volume_type windows_type = { sizeof(struct window_figures), init_windows,
						 finish_windows, move_windows, clear_windows };

static inline void add_to_thread(struct digest *digest, const struct noted_interval *wait)
{
	bool sort = wait->kind == KIND_PREEMPTED;
	int64_t length_ns = wait->length_ns;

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

	ARRAY_PUSH(&digest->noted[digest->slot],
		   (struct noted_interval){ interval_length(interval), interval->end_ns,
					    interval->thread, interval->prio, interval->kind });
	if (!(KIND_BIT(interval->kind) & KINDS_OF_WAITS))
		return;
	if (top_may_take(worst, 0, interval))
		worst->analysis.add(&worst->analysis, interval, route);
	if (UNLIKELY(query_has_windows(digest->windows.selection->query)))
		volumes_analysis(&digest->windows)
			->add(volumes_analysis(&digest->windows), interval, route);
}

static void digest_add_open(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	struct digest *digest = (struct digest *)analysis;

	if (kind_is_in(interval->kind, KINDS_OF_WAITS))
		digest->open.analysis.add(&digest->open.analysis, interval, route);
}

static void begin_turn(struct analysis *analysis, size_t slot)
{
	((struct digest *)analysis)->slot = slot;
}

static void after_turn(struct analysis *analysis, size_t slot)
{
	struct digest *digest = (struct digest *)analysis;
	struct interval intervals[BATCH_SIZE] = { { 0 } };
	struct interval_batch batch = { .items = intervals };

	foreach (noted, &digest->noted[slot]) {
		struct interval *interval = &intervals[batch.count++];

		interval->start_ns = noted->end_ns - noted->length_ns;
		interval->end_ns = noted->end_ns;
		interval->kind = noted->kind;
		if (kind_is_in(noted->kind, KINDS_OF_WAITS))
			add_to_thread(digest, noted);
		if (batch.count < BATCH_SIZE)
			continue;
		digest->stats.analysis.add_batch(&digest->stats.analysis, &batch);
		batch.count = 0;
	}
	digest->stats.analysis.add_batch(&digest->stats.analysis, &batch);
	digest->noted[slot].count = 0;
}

void digest_init(struct digest *digest, struct selection *selection, size_t limit)
{
	*digest = (struct digest){ { .wants_holders = true,
				     .reset = digest_reset,
				     .add = digest_add,
				     .begin_turn = begin_turn,
				     .after_turn = after_turn,
				     .add_open = digest_add_open } };
	stats_init(&digest->stats, selection, BY_KIND);
	volumes_init(&digest->windows, selection, &windows_type, selection);
	top_init(&digest->wake_ups, selection, 0, limit);
	top_init(&digest->preemptions, selection, 0, limit);
	top_init(&digest->open, selection, 0, limit);
}

void digest_clear(struct digest *digest)
{
	stats_clear(&digest->stats);
	volumes_clear(&digest->windows);
	top_clear(&digest->wake_ups);
	top_clear(&digest->preemptions);
	top_clear(&digest->open);
	for (size_t slot = 0; slot < SLOT_LIMIT; slot++)
		free(digest->noted[slot].items);
	memset(digest->noted, 0, sizeof(digest->noted));
	free(digest->threads.items);
	memset(&digest->threads, 0, sizeof(digest->threads));
}
