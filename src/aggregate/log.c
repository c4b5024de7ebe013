#include "aggregate/log.h"

#include "aggregate/end_order.h"

#define RING_SIZE ((size_t)1 << 15)

struct entry {
	struct ordered_interval of;
	size_t order;
};

struct log {
	struct analysis analysis;
	struct log_taker *taker;
	struct selection *selection;
	bool stopped;
	bool has_ended; /* the pass has */
	/* Periods may overlap, so their intervals are all held back. */
	ARRAY(struct entry) in_periods;
	struct end_order order;
};

static void pass_on(struct log *log, const struct ordered_interval *next)
{
	struct log_taker *taker = log->taker;

	if (!log->stopped && !taker->take(taker, &next->interval, next->window)) {
		log->stopped = true;
		selection_stop(log->selection);
	}
	if (log->has_ended && taker->finish)
		taker->finish(taker, taker->slot);
}

static void release(struct log *log, const struct ordered_interval *oldest)
{
	if (query_has_period_windows(log->selection->query))
		ARRAY_PUSH(&log->in_periods, (struct entry){ *oldest, log->order.head });
	else
		pass_on(log, oldest);
}

static void log_add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct log *log = (struct log *)analysis;

	(void)route;
	if (end_order_is_full(&log->order))
		release(log, end_order_take(&log->order));
	end_order_add(&log->order, interval, selection_window_of(log->selection, interval));
}

static void begin_turn(struct analysis *analysis, size_t slot)
{
	((struct log *)analysis)->taker->slot = slot;
}

static void after_turn(struct analysis *analysis, size_t slot)
{
	struct log_taker *taker = ((struct log *)analysis)->taker;

	taker->finish(taker, slot);
}

static int compare_entries(const void *a, const void *b)
{
	const struct entry *left = a;
	const struct entry *right = b;

	return COMPARE(left->of.window, right->of.window) ?: COMPARE(left->order, right->order);
}

bool log_run(struct selection *selection, struct log_taker *taker, struct error *err)
{
	/* Rounds come all at once, after the pass. */
	struct log log = { { .add = log_add },
			   taker,
			   selection,
			   .has_ended = selection->query->kinds & KINDS_OF_ROUNDS,
			   .order = end_order_new(RING_SIZE) };

	if (taker->finish && !log.has_ended) {
		log.analysis.begin_turn = begin_turn;
		log.analysis.after_turn = after_turn;
	}
	bool ok = selection_run(selection, &log.analysis, err);
	log.has_ended = true;
	for (const struct ordered_interval *next; ok && (next = end_order_take(&log.order));)
		release(&log, next);
	ARRAY_SORT(&log.in_periods, compare_entries);
	for (size_t i = 0; ok && i < log.in_periods.count; i++)
		pass_on(&log, &log.in_periods.items[i].of);
	free(log.in_periods.items);
	free(log.order.ring);
	return ok;
}
