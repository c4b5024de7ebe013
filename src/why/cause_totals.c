#include "why/cause_totals.h"

#include "base/workers.h"
#include "why/path.h"
#include "why/wait_pool.h"

#define WORKER_LIMIT 4

/* Periods may overlap, so a wait may be in several groups. Its track has the first. */
struct further_group {
	struct segment wait;
	uint32_t thread;
};

struct cause_adder {
	struct history history;
	struct part_taker taker;
	struct cause_totals *totals;
	ARRAY(struct further_group) further;
	struct further_group latest;
	struct wait_pool pool;
};

static void adder_reset(struct analysis *analysis)
{
	struct cause_adder *adder = (struct cause_adder *)analysis;

	history_reset(analysis);
	groups_clear(&adder->totals->groups);
	adder->further.count = 0;
	adder->latest.thread = 0;
}

static void adder_add(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	struct cause_adder *adder = (struct cause_adder *)analysis;
	struct further_group entry = { { interval->start_ns, interval->end_ns,
					 groups_find(&adder->totals->groups, interval) },
				       interval->thread };

	(void)route;
	if (entry.thread == adder->latest.thread && entry.wait.end_ns == adder->latest.wait.end_ns)
		ARRAY_PUSH(&adder->further, entry);
	else
		store_add_in_turn(adder->history.store, TRACK_CHOSEN, entry.thread, &entry.wait);
	adder->latest = entry;
}

static inline void add_total(struct cause_totals *totals, struct cause_total more)
{
	uint64_t key = (more.group * CAUSE_COUNT + cause_index(more.cause)) << 32 | more.by;
	struct cause_total *total = KEYED_FIND_OR_ADD(&totals->totals, key);

	more.total_ns = add_saturating(total->total_ns, more.total_ns);
	*total = more;
}

static void add_part(struct part_taker *taker, const struct part *part)
{
	struct cause_adder *adder =
		(struct cause_adder *)((char *)taker - offsetof(struct cause_adder, taker));
	wide_uint length_ns =
		(wide_uint)(part->end_ns - part->start_ns) * (wide_uint)adder->pool.weight;

	add_total(adder->totals, (struct cause_total){ (int64_t)MIN(length_ns, INT64_MAX),
						       adder->pool.group, part->by, part->cause });
}

static void add_wait(struct cause_adder *adder, uint32_t thread, const struct segment *wait)
{
	const struct history *history = &adder->history;
	struct part part = { wait->start_ns, .thread = thread };
	struct segment segment;
	const struct evidence evidence = { history, &segment, PRIO_NONE };

	for (; part.start_ns < wait->end_ns &&
	       history_at(history, TRACK_STATES, thread, part.start_ns, &segment);
	     part.start_ns = part.end_ns) {
		part.end_ns = MIN(segment.end_ns, wait->end_ns);
		adder->pool.group = (uint32_t)wait->amount;
		adder->pool.weight = 1;
		if (segment.kind == SEGMENT_DUE)
			parts_split(&evidence, IN_LATE_TIMER, part, &adder->taker);
		else if (segment.start_ns == part.start_ns && segment.end_ns == part.end_ns)
			wait_pool_add(&adder->pool, &segment, thread, (uint32_t)wait->amount);
		else
			parts_split(&evidence, IN_WAIT, part, &adder->taker);
	}
}

/* One stretch of time after another, so that the waits in a pool overlap. */
struct stretches {
	struct cause_adder
		*adders[WORKER_LIMIT]; /* with views of the history, and totals of their own */
	int64_t count;
	_Atomic int64_t next;
};

static void add_stretches(void *owner, unsigned worker)
{
	struct stretches *stretches = owner;
	struct cause_adder *adder = stretches->adders[worker];
	const struct model *model = adder->history.model;
	const struct survey *survey = model_survey(model);
	const int64_t step_ns = (survey->end_ns - survey->start_ns) / stretches->count;

	for (int64_t i; (i = stretches->next++) < stretches->count;) {
		int64_t until_ns = i + 1 == stretches->count ? INT64_MAX :
							       survey->start_ns + (i + 1) * step_ns;

		for (uint32_t id = 1; id < model_threads(model)->limit; id++)
			for (struct segment wait = { .end_ns = i ? survey->start_ns + i * step_ns :
								   0 };
			     store_find(adder->history.store, TRACK_CHOSEN, id, wait.end_ns,
					&wait) &&
			     wait.end_ns <= until_ns;)
				add_wait(adder, id, &wait);
		wait_pool_flush(&adder->pool);
	}
}

static struct cause_adder *new_helper(const struct history *history)
{
	struct cause_adder *helper = NEW(struct cause_adder);

	*helper = (struct cause_adder){ .taker = { add_part },
					NEW(struct cause_totals),
					.pool = { &helper->history, &helper->taker } };
	history_open_view(&helper->history, history);
	return helper;
}

static void end_helper(struct cause_adder *helper, struct cause_totals *totals)
{
	history_close_view(&helper->history);
	if (totals->totals.count) {
		map_clear(&helper->totals->totals.index);
		foreach (total, &helper->totals->totals)
			add_total(totals, *total);
		KEYED_CLEAR(&helper->totals->totals);
	} else {
		totals->totals = helper->totals->totals;
	}
	free(helper->totals);
	free(helper);
}

static void add_chosen_waits(struct cause_adder *adder, const struct selection *selection)
{
	struct stretches stretches = {
		.count = (int64_t)(selection->matched / (WAIT_POOL_LIMIT / 4)) + 1
	};
	unsigned workers =
		MIN(MIN(model_jobs(selection->model), WORKER_LIMIT), (unsigned)stretches.count);

	for (unsigned i = 0; i < workers; i++)
		stretches.adders[i] = new_helper(&adder->history);
	workers_share(workers, add_stretches, &stretches);
	for (unsigned i = 0; i < workers; i++)
		end_helper(stretches.adders[i], adder->totals);
}

static void forget_groups(struct analysis *analysis)
{
	groups_clear(&((struct cause_adder *)analysis)->totals->groups);
}

/* All of a round's critical path counts. The selection has the history. */
static void add_round(struct analysis *analysis, const struct interval *round, struct route route)
{
	struct cause_adder *adder = (struct cause_adder *)analysis;

	(void)route;
	adder->pool.group = groups_find(&adder->totals->groups, round);
	adder->pool.weight = 1;
	path_walk(&adder->totals->groups.selection->rounds->history,
		  &(struct delay){ round->start_ns, round->end_ns, .thread = round->thread },
		  PATH_OF_ROUND, &adder->taker);
}

bool cause_totals_run(struct cause_totals *totals, struct selection *selection, unsigned by,
		      struct error *err)
{
	struct cause_adder adder = { .taker = { add_part },
				     totals,
				     .pool = { &adder.history, &adder.taker } };

	*totals = (struct cause_totals){ 0 };
	groups_init(&totals->groups, selection, by);
	if (selection->query->kinds & KINDS_OF_ROUNDS) {
		adder.history.analysis = (struct analysis){ .wants_holders = true,
							    .reset = forget_groups,
							    .add = add_round };
		return selection_run(selection, &adder.history.analysis, err);
	}
	history_init(&adder.history, selection->model);
	adder.history.analysis.reset = adder_reset;
	adder.history.analysis.add = adder_add;
	bool ok = selection_run(selection, &adder.history.analysis, err);
	if (ok && adder.history.store)
		add_chosen_waits(&adder, selection);
	for (size_t i = 0; ok && i < adder.further.count; i++)
		add_wait(&adder, adder.further.items[i].thread, &adder.further.items[i].wait);
	wait_pool_flush(&adder.pool);
	free(adder.further.items);
	ok = ok && history_check(&adder.history, err);
	history_clear(&adder.history);
	map_clear(&totals->totals.index);
	return ok;
}

void cause_totals_clear(struct cause_totals *totals)
{
	groups_clear(&totals->groups);
	KEYED_CLEAR(&totals->totals);
}
