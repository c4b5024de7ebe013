#include "aggregate/ledger.h"

#include "base/sort.h"

#define REPLAY_LIMIT 4
/* An account gets a row once it has waited through so many slices between two flushes. */
#define WORTH_A_ROW 2048

static inline void charge(struct ledger *ledger, uint32_t account, actor holder, int64_t held_ns)
{
	if (!held_ns)
		return;
	struct share *share = KEYED_FIND_OR_ADD(&ledger->shares, (uint64_t)account << 32 | holder);
	*share = (struct share){ account, holder, add_saturating(share->held_ns, held_ns) };
}

static inline void replay(struct ledger *ledger, uint32_t account, const struct slice *slice,
			  const struct slice *end)
{
	for (; slice < end; slice++)
		charge(ledger, account, slice->holder, slice[1].start_ns - slice->start_ns);
}

static void add_note(struct ledger *ledger, uint32_t account, uint16_t cpu, size_t first,
		     size_t end)
{
	struct blame_batch *batch =
		KEYED_FIND_OR_ADD(&ledger->batches, (uint64_t)account << 16 | cpu);

	ARRAY_PUSH(&ledger->notes,
		   (struct ledger_note){ (uint32_t)first, (uint32_t)end, batch->latest });
	*batch = (struct blame_batch){ account, (uint32_t)ledger->notes.count, cpu };
}

static void add_leg(struct ledger *ledger, const struct holders *holders, uint32_t account,
		    int64_t start_ns, const struct leg *leg)
{
	const struct slice_log *log = &holders->cpus[leg->cpu];

	if (!log->count) {
		charge(ledger, account, ACTOR_NONE, leg->end_ns - start_ns);
		return;
	}
	size_t first = slice_log_find(log, start_ns);
	size_t last = slice_log_find(log, leg->end_ns);
	if (first == last) {
		charge(ledger, account, log->items[first].holder, leg->end_ns - start_ns);
		return;
	}
	charge(ledger, account, log->items[first].holder,
	       log->items[first + 1].start_ns - start_ns);
	charge(ledger, account, log->items[last].holder, leg->end_ns - log->items[last].start_ns);
	if (last - first > REPLAY_LIMIT)
		add_note(ledger, account, leg->cpu, first + 1, last);
	else
		replay(ledger, account, log->items + first + 1, log->items + last);
}

static void add_waits_of_round(struct ledger *ledger, const struct history *history,
			       uint32_t account, const struct interval *round)
{
	struct segment state;
	struct segment slice;

	for (int64_t at_ns = round->start_ns; at_ns < round->end_ns;) {
		bool waits = history_at(history, TRACK_STATES, round->thread, at_ns, &state) &&
			     segment_is_wait(&state);
		int64_t end_ns = MIN(state.end_ns, round->end_ns);

		for (; waits && at_ns < end_ns; at_ns = slice.end_ns) {
			history_at(history, TRACK_HOLDERS, state.cpu, at_ns, &slice);
			charge(ledger, account, slice.who, MIN(slice.end_ns, end_ns) - at_ns);
		}
		at_ns = end_ns;
	}
}

void ledger_add(struct ledger *ledger, const struct selection *selection, uint32_t account,
		const struct interval *interval, struct route route)
{
	int64_t start_ns = interval->start_ns;

	if (UNLIKELY(kind_is_in(interval->kind, KINDS_OF_ROUNDS)))
		add_waits_of_round(ledger, &selection->rounds->history, account, interval);
	for (size_t i = 0; i < route.count; i++) {
		add_leg(ledger, model_holders(selection->model), account, start_ns, &route.legs[i]);
		start_ns = route.legs[i].end_ns;
	}
}

/* One CPU's log, during a flush. */
struct log_totals {
	const struct slice_log *log;
	ARRAY(int64_t) threads_ns; /* over the whole log; empty until it is needed */
	struct ledger others;	   /* of the holders that are not threads */
};

static inline void add_slices(int64_t *threads_ns, struct ledger *ledger, uint32_t account,
			      const struct slice *slice, const struct slice *end, int64_t sign)
{
	for (; slice < end; slice++) {
		int64_t held_ns = sign * (slice[1].start_ns - slice->start_ns);

		if (actor_kind(slice->holder) == ACTOR_THREAD)
			threads_ns[actor_id(slice->holder)] =
				add_saturating(threads_ns[actor_id(slice->holder)], held_ns);
		else
			charge(ledger, account, slice->holder, held_ns);
	}
}

static void find_totals(struct log_totals *totals, uint32_t threads)
{
	ARRAY_EXTEND(&totals->threads_ns, threads);
	add_slices(totals->threads_ns.items, &totals->others, 0, totals->log->items,
		   totals->log->items + totals->log->count - 1, 1);
}

/* The notes do not overlap. If they take up most of the log, it is quicker to take off the rest. */
static void settle_in_row(struct ledger *ledger, const struct blame_batch *batch,
			  struct log_totals *totals, uint32_t threads, uint64_t noted)
{
	const struct ledger_note *notes = ledger->notes.items;
	const struct slice *slices = totals->log->items;
	size_t end = totals->log->count - 1;

	ARRAY_EXTEND(&ledger->rows, (size_t)batch->account + 1);
	struct ledger_row *row = &ledger->rows.items[batch->account];
	ARRAY_EXTEND(row, threads);
	if (noted < end - noted + threads) {
		for (uint32_t at = batch->latest; at; at = notes[at - 1].earlier)
			add_slices(row->items, ledger, batch->account, slices + notes[at - 1].first,
				   slices + notes[at - 1].end, 1);
		return;
	}
	if (!totals->threads_ns.count)
		find_totals(totals, threads);
	for (uint32_t id = 0; id < threads; id++)
		row->items[id] = add_saturating(row->items[id], totals->threads_ns.items[id]);
	foreach (share, &totals->others.shares)
		charge(ledger, batch->account, share->holder, share->held_ns);
	for (uint32_t at = batch->latest; at; end = notes[at - 1].first, at = notes[at - 1].earlier)
		add_slices(row->items, ledger, batch->account, slices + notes[at - 1].end,
			   slices + end, -1);
	add_slices(row->items, ledger, batch->account, slices, slices + end, -1);
}

static void settle_batch(struct ledger *ledger, const struct blame_batch *batch,
			 struct log_totals *totals, uint32_t threads)
{
	const struct ledger_note *notes = ledger->notes.items;
	const struct slice *slices = totals->log->items;
	uint32_t first = UINT32_MAX;
	uint64_t replay_cost = 0;
	bool overlap = false;
	uint32_t end = 0;
	int64_t waiting = 0;

	for (uint32_t at = batch->latest; at; at = notes[at - 1].earlier) {
		overlap |= notes[at - 1].end > first;
		first = MIN(first, notes[at - 1].first);
		end = MAX(end, notes[at - 1].end);
		replay_cost += notes[at - 1].end - notes[at - 1].first;
	}
	/* A row takes 8 bytes for each thread, and a share with its index about 50. */
	if (!overlap && ledger->wanted && replay_cost >= MAX(WORTH_A_ROW, threads / 2)) {
		settle_in_row(ledger, batch, totals, threads, replay_cost);
		return;
	}
	if (replay_cost <= end - first) {
		for (uint32_t at = batch->latest; at; at = notes[at - 1].earlier)
			replay(ledger, batch->account, slices + notes[at - 1].first,
			       slices + notes[at - 1].end);
		return;
	}
	ARRAY_EXTEND(&ledger->marks, (size_t)end + 1);
	for (uint32_t at = batch->latest; at; at = notes[at - 1].earlier) {
		ledger->marks.items[notes[at - 1].first]++;
		ledger->marks.items[notes[at - 1].end]--;
	}
	for (uint32_t i = first; i < end; i++) {
		int64_t held_ns;

		waiting += ledger->marks.items[i];
		ledger->marks.items[i] = 0;
		if (__builtin_mul_overflow(waiting, slices[i + 1].start_ns - slices[i].start_ns,
					   &held_ns))
			held_ns = INT64_MAX;
		charge(ledger, batch->account, slices[i].holder, held_ns);
	}
	ledger->marks.items[end] = 0;
}

/* Moves a thread's share into its account's row, if that has one. */
static void move_to_row(struct ledger *ledger, struct share *share)
{
	struct ledger_row *row = &ledger->rows.items[share->account];

	if (actor_kind(share->holder) != ACTOR_THREAD || actor_id(share->holder) >= row->count)
		return;
	row->items[actor_id(share->holder)] =
		add_saturating(row->items[actor_id(share->holder)], share->held_ns);
	share->held_ns = 0;
}

/* Turns the largest of a row into shares, and frees it. Of equal ones, the lowest ids count. */
static void prune_row(struct ledger *ledger, uint32_t account)
{
	struct ledger_row *row = &ledger->rows.items[account];
	const size_t wanted = MIN(ledger->wanted, row->count);
	AUTO_FREE ARRAY(int64_t) large = { 0 };
	int64_t least_ns = 0;
	size_t ties = wanted;

	foreach (held_ns, row) {
		if (*held_ns <= least_ns)
			continue;
		ARRAY_PUSH(&large, *held_ns);
		if (large.count == 2 * wanted + 16) {
			sort_times(large.items, large.count);
			memmove(large.items, large.items + large.count - wanted,
				wanted * sizeof(int64_t));
			large.count = wanted;
			least_ns = *large.items;
		}
	}
	sort_times(large.items, large.count);
	least_ns = wanted && large.count >= wanted ? large.items[large.count - wanted] : 0;
	for (uint32_t id = 0; id < row->count; id++) {
		bool is_tie = row->items[id] == least_ns && ties;

		ties -= is_tie;
		if (row->items[id] > least_ns || is_tie)
			charge(ledger, account, actor_of(ACTOR_THREAD, id), row->items[id]);
		else
			row->rest_ns = add_saturating(row->rest_ns, row->items[id]);
	}
	free(row->items);
	*row = (struct ledger_row){ .rest_ns = row->rest_ns };
}

static int compare_batches(const void *a, const void *b)
{
	return COMPARE(((const struct blame_batch *)a)->account,
		       ((const struct blame_batch *)b)->account);
}

struct flush {
	struct ledger *ledger;
	const struct model *model;
	ARRAY(struct log_totals) cpus;
};

static void settle(struct flush *flush, const struct blame_batch *batch)
{
	ARRAY_EXTEND(&flush->cpus, (size_t)batch->cpu + 1);
	flush->cpus.items[batch->cpu].log = &model_holders(flush->model)->cpus[batch->cpu];
	settle_batch(flush->ledger, batch, &flush->cpus.items[batch->cpu],
		     model_threads(flush->model)->limit);
}

/* The last flush finishes one account after another, so that few rows exist at once. */
static void settle_and_prune(struct flush *flush)
{
	struct ledger *ledger = flush->ledger;
	AUTO_FREE ARRAY(int64_t) old_shares = { 0 }; /* each is an account, and then a place */
	size_t batch = 0;
	size_t old = 0;

	for (size_t i = 0; i < ledger->shares.count; i++)
		if (ledger->batches.count || ledger->shares.items[i].account < ledger->rows.count)
			ARRAY_PUSH(&old_shares,
				   (int64_t)ledger->shares.items[i].account << 32 | (int64_t)i);
	sort_times(old_shares.items, old_shares.count);
	ARRAY_SORT(&ledger->batches, compare_batches);
	for (uint32_t account = 0; account < ledger->rows.count || batch < ledger->batches.count;
	     account++) {
		size_t first_new = ledger->shares.count;

		for (; batch < ledger->batches.count &&
		       ledger->batches.items[batch].account == account;
		     batch++)
			settle(flush, &ledger->batches.items[batch]);
		if (account >= ledger->rows.count || !ledger->rows.items[account].count)
			continue;
		for (; old < old_shares.count && old_shares.items[old] >> 32 <= account; old++)
			if (old_shares.items[old] >> 32 == account)
				move_to_row(ledger,
					    &ledger->shares.items[(uint32_t)old_shares.items[old]]);
		for (size_t i = first_new; i < ledger->shares.count; i++)
			move_to_row(ledger, &ledger->shares.items[i]);
		prune_row(ledger, account);
	}
}

static void settle_all(struct ledger *ledger, const struct model *model, bool is_last)
{
	struct flush flush = { ledger, model };

	if (ledger->wanted && is_last)
		settle_and_prune(&flush);
	else
		foreach (batch, &ledger->batches)
			settle(&flush, batch);
	foreach (totals, &flush.cpus) {
		free(totals->threads_ns.items);
		ledger_clear(&totals->others);
	}
	free(flush.cpus.items);
	ledger->notes.count = 0;
	KEYED_CLEAR(&ledger->batches);
}

void ledger_flush(struct ledger *ledger, const struct model *model)
{
	settle_all(ledger, model, model_is_ending(model));
}

void ledger_finish(struct ledger *ledger, const struct model *model)
{
	settle_all(ledger, model, true);
}

int actors_compare(const struct names *names, actor a, actor b)
{
	return actor_kind(a) == actor_kind(b) && actor_is_handler(a) ?
		       names_compare(names, actor_id(a), actor_id(b)) :
		       COMPARE(a, b);
}

int shares_compare(const void *a, const void *b, void *names)
{
	const struct share *left = a;
	const struct share *right = b;

	return COMPARE(left->account, right->account)	      ?:
		       COMPARE(right->held_ns, left->held_ns) ?:
		       actors_compare(names, left->holder, right->holder);
}

void ledger_sort(struct ledger *ledger, const struct model *model)
{
	if (ledger->shares.count)
		qsort_r(ledger->shares.items, ledger->shares.count, sizeof(struct share),
			shares_compare, model_info(model)->names);
}

int64_t shares_total(const struct share *shares, size_t count)
{
	int64_t total_ns = 0;

	for (size_t i = 0; i < count; i++)
		total_ns = add_saturating(total_ns, shares[i].held_ns);
	return total_ns;
}

void ledger_clear(struct ledger *ledger)
{
	KEYED_CLEAR(&ledger->shares);
	KEYED_CLEAR(&ledger->batches);
	free(ledger->notes.items);
	free(ledger->marks.items);
	foreach (row, &ledger->rows)
		free(row->items);
	free(ledger->rows.items);
	*ledger = (struct ledger){ .wanted = ledger->wanted };
}
