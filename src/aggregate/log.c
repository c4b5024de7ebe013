#include "aggregate/log.h"

#define RING_SIZE ((size_t)1 << 15)

struct entry {
	struct interval interval;
	int64_t window;
	size_t order;
};

struct log {
	struct analysis analysis;
	log_taker *take;
	void *owner;
	struct selection *selection;
	bool stopped;
	/* Periods may overlap, so their intervals are all held back. */
	ARRAY(struct entry) in_periods;
	/* The model learns of a few intervals only after later ones have ended. */
	size_t head;
	size_t tail;
	struct entry ring[RING_SIZE];
};

static void pass_on(struct log *log, const struct entry *entry)
{
	if (!log->stopped && !log->take(log->owner, &entry->interval, entry->window)) {
		log->stopped = true;
		selection_stop(log->selection);
	}
}

static void release_oldest(struct log *log)
{
	struct entry *oldest = &log->ring[log->head % RING_SIZE];

	oldest->order = log->head++;
	if (query_has_period_windows(log->selection->query))
		ARRAY_PUSH(&log->in_periods, *oldest);
	else
		pass_on(log, oldest);
}

static void log_add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct log *log = (struct log *)analysis;
	size_t at;

	(void)route;
	if (log->tail - log->head == RING_SIZE)
		release_oldest(log);
	for (at = log->tail++;
	     at > log->head && log->ring[(at - 1) % RING_SIZE].interval.end_ns > interval->end_ns;
	     at--)
		log->ring[at % RING_SIZE] = log->ring[(at - 1) % RING_SIZE];
	log->ring[at % RING_SIZE] =
		(struct entry){ *interval, selection_window_of(log->selection, interval) };
}

static int compare_entries(const void *a, const void *b)
{
	const struct entry *left = a;
	const struct entry *right = b;

	return COMPARE(left->window, right->window) ?: COMPARE(left->order, right->order);
}

bool log_run(struct selection *selection, log_taker *take, void *owner, struct error *err)
{
	AUTO_FREE struct log *log = NEW(struct log);

	log->analysis.add = log_add;
	log->take = take;
	log->owner = owner;
	log->selection = selection;
	bool ok = selection_run(selection, &log->analysis, err);
	while (ok && log->head < log->tail)
		release_oldest(log);
	ARRAY_SORT(&log->in_periods, compare_entries);
	for (size_t i = 0; ok && i < log->in_periods.count; i++)
		pass_on(log, &log->in_periods.items[i]);
	free(log->in_periods.items);
	return ok;
}
