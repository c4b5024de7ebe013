#include "why/delays.h"

#define SPARE_DELAYS 64
#define UNCERTAIN_WAKER_RATIO 10

static struct analysis *history_of(struct analysis *analysis)
{
	return &((struct delays *)analysis)->history->analysis;
}

static void keep_longer(const struct delays *delays, struct delay *longest, uint32_t thread,
			int64_t start_ns, int64_t end_ns)
{
	if (end_ns - start_ns > longest->end_ns - longest->start_ns &&
	    end_ns >= delays->wakeup_chain.window_ns[0] &&
	    start_ns <= delays->wakeup_chain.window_ns[1])
		*longest = (struct delay){ start_ns, end_ns, .thread = thread };
}

static void on_state(struct analysis *analysis, const struct interval *interval,
		     const struct wake_origin *origin)
{
	struct delays *delays = (struct delays *)analysis;

	history_of(analysis)->on_state(history_of(analysis), interval, origin);
	wakeup_chain_add(&delays->wakeup_chain, interval,
			 origin->is_softirq ? interval->waker.who :
					      waker_at_origin(interval->waker, origin).who);
	if (UNLIKELY(interval->kind == KIND_BLOCKED) &&
	    selection_has_thread(delays->selection,
				 threads_at(delays->wakeup_chain.threads, interval->thread)))
		keep_longer(delays, &delays->longest_block, interval->thread, interval->start_ns,
			    interval->end_ns);
}

static void on_wait(struct analysis *analysis, const struct interval *interval, struct route route,
		    const struct wait_times *times)
{
	struct delays *delays = (struct delays *)analysis;

	history_on_wait(history_of(analysis), interval, route, times);
	wakeup_chain_add(&delays->wakeup_chain, interval, ACTOR_NONE);
	delays->latest = *times;
}

static int delays_compare(const void *a, const void *b)
{
	const struct delay *left = a;
	const struct delay *right = b;

	return COMPARE(left->window, right->window)		    ?:
		       COMPARE(right->waiting_ns, left->waiting_ns) ?:
		       COMPARE(left->end_ns, right->end_ns)	    ?:
		       COMPARE(left->thread, right->thread);
}

void delays_sort(struct delays *delays)
{
	struct delay_list *worst = &delays->worst;
	size_t kept = 0;

	ARRAY_SORT(worst, delays_compare);
	for (size_t i = 0; delays->limit && i < worst->count; i++) {
		bool window_is_full =
			kept >= delays->limit &&
			worst->items[kept - delays->limit].window == worst->items[i].window;

		if (worst->items[i].waiting_ns && !window_is_full)
			worst->items[kept++] = worst->items[i];
	}
	worst->count = delays->sorted = kept;
	if (kept && kept == delays->limit && !query_has_windows(delays->query))
		delays->floor_ns = worst->items[kept - 1].waiting_ns;
}

static void rank(struct delays *delays, const struct delay *delay)
{
	struct delay_list *worst = &delays->worst;

	if (delay->waiting_ns > delays->floor_ns) {
		ARRAY_PUSH(worst, *delay);
		if (worst->count > SPARE_DELAYS && worst->count / 2 > delays->sorted)
			delays_sort(delays);
	}
}

inline struct mark delays_start_of(const struct delays *delays, const struct interval *wait)
{
	const struct trail *trail = &delays->wakeup_chain.trails.items[wait->thread];
	int64_t length_ns = interval_length(wait);

	/* An interrupt may have made the wake, so follow an uncertain waker only if it adds 10%. */
	if (wait->kind == KIND_WOKEN && !wait->waker.certain &&
	    trail->now.total_ns - trail->delay.total_ns - length_ns <
		    length_ns / UNCERTAIN_WAKER_RATIO)
		return (struct mark){ wait->start_ns, trail->now.total_ns - length_ns };
	return trail->delay;
}

static inline void add_delay(struct delays *delays, const struct interval *wait, bool open)
{
	const struct wakeup_chain *chains = &delays->wakeup_chain;
	const int64_t *window_ns = chains->window_ns;
	const struct query *query = delays->query;
	struct mark start = delays_start_of(delays, wait);
	struct mark end = chains->trails.items[wait->thread].now;

	if (start.time_ns >= window_ns[1] || end.time_ns <= window_ns[0])
		return;
	if (UNLIKELY(start.time_ns < window_ns[0]))
		start = wakeup_chain_mark_at(chains, wait->thread, window_ns[0]);
	if (UNLIKELY(end.time_ns > window_ns[1]))
		end = wakeup_chain_mark_at(chains, wait->thread, window_ns[1]);
	struct delay delay =
		(struct delay){ start.time_ns, end.time_ns, MAX(end.total_ns - start.total_ns, 0),
				wait->thread, open && end.time_ns == wait->end_ns };
	if (delay.waiting_ns < query->min_ns ||
	    (query->max_ns != TIME_NONE && delay.waiting_ns > query->max_ns))
		return;
	const struct wake_origin *origin = &delays->latest.origin;
	if (UNLIKELY(origin->due_ns != TIME_NONE) && !origin->is_softirq &&
	    origin->due_ns < wait->start_ns)
		keep_longer(delays, &delays->latest_timer, wait->thread, origin->due_ns,
			    wait->start_ns);
	if (delays->keeps_peers && delay.waiting_ns >= delays->floor_ns / RECURRENCE_RATIO)
		store_add_in_turn(
			delays->history->store, TRACK_CHOSEN, delay.thread,
			&(struct segment){ delay.start_ns, delay.end_ns, delay.waiting_ns });
	delay.window = selection_window_of(delays->selection, wait);
	rank(delays, &delay);
}

static void delays_add(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	(void)route;
	add_delay((struct delays *)analysis, interval, false);
}

static void delays_add_open(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	(void)route;
	add_delay((struct delays *)analysis, interval, true);
}

void delays_clear(struct delays *delays)
{
	wakeup_chain_clear(&delays->wakeup_chain);
	free(delays->worst.items);
	delays->worst = (struct delay_list){ 0 };
	delays->latest_timer = delays->longest_block = (struct delay){ 0 };
	delays->floor_ns = 0;
	delays->sorted = 0;
}

static void delays_reset(struct analysis *analysis)
{
	struct delays *delays = (struct delays *)analysis;

	delays_clear(delays);
	history_of(analysis)->reset(history_of(analysis));
	delays->wakeup_chain.window_ns[0] = delays->selection->begin_ns;
	delays->wakeup_chain.window_ns[1] = delays->selection->clip_ns;
}

static void on_clue(struct analysis *analysis, const struct clue *clue)
{
	history_of(analysis)->on_clue(history_of(analysis), clue);
}

static void begin_turn(struct analysis *analysis, size_t slot)
{
	history_begin_turn(history_of(analysis), slot);
}

static void after_turn(struct analysis *analysis, size_t slot)
{
	history_of(analysis)->after_turn(history_of(analysis), slot);
}

static void flush(struct analysis *analysis)
{
	history_flush(history_of(analysis));
}

void delays_init(struct delays *delays, struct selection *selection, struct history *history,
		 const struct query *query, size_t limit)
{
	*delays = (struct delays){ { .wants_holders = true,
				     .reset = delays_reset,
				     .add = delays_add,
				     .begin_turn = begin_turn,
				     .after_turn = after_turn,
				     .add_open = delays_add_open,
				     .flush = flush,
				     .observer = &delays->analysis,
				     .on_state = on_state,
				     .on_wait = on_wait,
				     .on_clue = on_clue },
				   history,
				   selection,
				   query,
				   limit,
				   .wakeup_chain = { model_threads(selection->model) } };
}

void delays_take_over_limits(struct selection *selection, struct query *query)
{
	query->min_ns = query->max_ns = TIME_NONE;
	selection->keeps_later = true;
}
