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

/* Behind a long queue, a table by thread is many times as fast as the shares' index. */
static void replay_into(int64_t *threads_ns, struct ledger *ledger, uint32_t account,
			const struct slice *slice, const struct slice *end)
{
	for (; slice < end; slice++) {
		int64_t held_ns = slice[1].start_ns - slice->start_ns;

		if (actor_kind(slice->holder) == ACTOR_THREAD)
			threads_ns[actor_id(slice->holder)] =
				add_saturating(threads_ns[actor_id(slice->holder)], held_ns);
		else
			charge(ledger, account, slice->holder, held_ns);
	}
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

static void settle_batch(struct ledger *ledger, const struct blame_batch *batch,
			 const struct slice *slices)
{
	const struct ledger_note *notes = ledger->notes.items;
	uint32_t first = UINT32_MAX;
	uint64_t replay_cost = 0;
	uint32_t end = 0;
	int64_t waiting = 0;

	for (uint32_t at = batch->latest; at; at = notes[at - 1].earlier) {
		first = MIN(first, notes[at - 1].first);
		end = MAX(end, notes[at - 1].end);
		replay_cost += notes[at - 1].end - notes[at - 1].first;
	}
	/* A row takes 8 bytes for each thread, and a share with its index about 50. */
	if (replay_cost <= end - first && ledger->wanted &&
	    replay_cost >= MAX(WORTH_A_ROW, ledger->threads / 2)) {
		ARRAY_EXTEND(&ledger->rows, (size_t)batch->account + 1);
		struct ledger_row *row = &ledger->rows.items[batch->account];
		ARRAY_EXTEND(row, ledger->threads);
		for (uint32_t at = batch->latest; at; at = notes[at - 1].earlier)
			replay_into(row->items, ledger, batch->account,
				    slices + notes[at - 1].first, slices + notes[at - 1].end);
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

void ledger_flush(struct ledger *ledger, const struct holders *holders)
{
	foreach (batch, &ledger->batches)
		settle_batch(ledger, batch, holders->cpus[batch->cpu].items);
	ledger->notes.count = 0;
	KEYED_CLEAR(&ledger->batches);
}

static void prune_row(struct ledger *ledger, uint32_t account, struct ledger_row *row)
{
	AUTO_FREE int64_t *copy = alloc_resize(NULL, row->count, sizeof(*copy));

	memcpy(copy, row->items, row->count * sizeof(*copy));
	int64_t least_ns =
		select_value(copy, row->count, row->count - MIN(ledger->wanted, row->count));
	for (uint32_t id = 0; id < row->count; id++) {
		if (row->items[id] && row->items[id] >= least_ns)
			ARRAY_PUSH(&ledger->shares,
				   (struct share){ account, actor_of(ACTOR_THREAD, id),
						   row->items[id] });
		else
			row->rest_ns = add_saturating(row->rest_ns, row->items[id]);
	}
}

void ledger_prune(struct ledger *ledger)
{
	size_t kept = 0;

	foreach (share, &ledger->shares) {
		struct ledger_row *row = share->account < ledger->rows.count ?
						 &ledger->rows.items[share->account] :
						 NULL;

		if (row && actor_kind(share->holder) == ACTOR_THREAD &&
		    actor_id(share->holder) < row->count)
			row->items[actor_id(share->holder)] =
				add_saturating(row->items[actor_id(share->holder)], share->held_ns);
		else
			ledger->shares.items[kept++] = *share;
	}
	ledger->shares.count = kept;
	foreach (row, &ledger->rows)
		if (row->count)
			prune_row(ledger, (uint32_t)(row - ledger->rows.items), row);
}

int actors_compare(const struct names *names, actor a, actor b)
{
	return actor_kind(a) == actor_kind(b) && actor_is_handler(a) ?
		       names_compare(names, actor_id(a), actor_id(b)) :
		       COMPARE(a, b);
}

static int compare_shares(const void *a, const void *b, void *names)
{
	const struct share *left = a;
	const struct share *right = b;

	return COMPARE(left->account, right->account)	      ?:
		       COMPARE(right->held_ns, left->held_ns) ?:
		       actors_compare(names, left->holder, right->holder);
}

static inline void keep_larger(struct share *largest, struct share share, const struct model *model)
{
	if (share.held_ns >= largest->held_ns && share.held_ns &&
	    compare_shares(&share, largest, model_info(model)->names) < 0)
		*largest = share;
}

static inline void take_thread(struct ledger *ledger, struct share *largest, actor holder,
			       const struct model *model)
{
	if (actor_kind(holder) != ACTOR_THREAD)
		return;
	keep_larger(largest,
		    (struct share){ 0, holder, ledger->threads_ns.items[actor_id(holder)] }, model);
	ledger->threads_ns.items[actor_id(holder)] = 0;
}

struct share ledger_largest(struct ledger *ledger, const struct selection *selection,
			    const struct interval *interval, struct route route)
{
	const struct model *model = selection->model;
	const struct holders *holders = model_holders(model);
	struct share largest = { 0 };

	ARRAY_EXTEND(&ledger->threads_ns, model_threads(model)->limit);
	ledger_add(ledger, selection, 0, interval, route);
	foreach (batch, &ledger->batches)
		for (uint32_t at = batch->latest; at; at = ledger->notes.items[at - 1].earlier)
			replay_into(
				ledger->threads_ns.items, ledger, 0,
				holders->cpus[batch->cpu].items + ledger->notes.items[at - 1].first,
				holders->cpus[batch->cpu].items + ledger->notes.items[at - 1].end);
	foreach (share, &ledger->shares) {
		if (actor_kind(share->holder) == ACTOR_THREAD)
			ledger->threads_ns.items[actor_id(share->holder)] += share->held_ns;
		else
			keep_larger(&largest, *share, model);
	}
	foreach (share, &ledger->shares)
		take_thread(ledger, &largest, share->holder, model);
	foreach (batch, &ledger->batches)
		for (uint32_t at = batch->latest; at; at = ledger->notes.items[at - 1].earlier)
			for (uint32_t i = ledger->notes.items[at - 1].first;
			     i < ledger->notes.items[at - 1].end; i++)
				take_thread(ledger, &largest,
					    holders->cpus[batch->cpu].items[i].holder, model);
	ledger->notes.count = 0;
	KEYED_CLEAR(&ledger->batches);
	KEYED_CLEAR(&ledger->shares);
	return largest;
}

void ledger_sort(struct ledger *ledger, const struct model *model)
{
	if (ledger->shares.count)
		qsort_r(ledger->shares.items, ledger->shares.count, sizeof(struct share),
			compare_shares, model_info(model)->names);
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
	free(ledger->threads_ns.items);
	foreach (row, &ledger->rows)
		free(row->items);
	free(ledger->rows.items);
	*ledger = (struct ledger){ .wanted = ledger->wanted };
}
