#include "why/cause_totals.h"

#include "base/workers.h"
#include "why/wait_pool.h"

#define WORKER_LIMIT 4
#define WAITS_IN_STRETCH (WAIT_POOL_LIMIT / 4)
/* With --every, so many are added up before their totals are written. */
#define STRETCHES_AT_ONCE 2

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
	/* With --every, a wait is noted under one of these, and gets its window when it is added.
	 */
	struct groups *windowless;
	int64_t added_ns; /* the waits that end by then have been added up */
};

static void adder_reset(struct analysis *analysis)
{
	struct cause_adder *adder = (struct cause_adder *)analysis;

	history_reset(analysis);
	groups_clear(adder->windowless ?: &adder->totals->groups);
	adder->further.count = 0;
	adder->latest.thread = 0;
}

static void adder_add(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	struct cause_adder *adder = (struct cause_adder *)analysis;
	struct further_group entry = { { interval->start_ns, interval->end_ns,
					 groups_find(adder->windowless ?: &adder->totals->groups,
						     interval) },
				       interval->thread };

	(void)route;
	if (entry.thread == adder->latest.thread && entry.wait.end_ns == adder->latest.wait.end_ns)
		ARRAY_PUSH(&adder->further, entry);
	else
		store_add_in_turn(adder->history.store, TRACK_CHOSEN, entry.thread, &entry.wait);
	adder->latest = entry;
}

inline void cause_totals_add(struct cause_totals *totals, struct cause_total more)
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

	cause_totals_add(adder->totals,
			 (struct cause_total){ (int64_t)MIN(length_ns, INT64_MAX),
					       adder->pool.group, part->by, part->cause });
}

static uint32_t group_of(struct cause_adder *adder, const struct segment *wait)
{
	if (!adder->windowless)
		return (uint32_t)wait->amount;
	struct group_key key = adder->windowless->keys.items[wait->amount];
	key.window = selection_window_of(adder->windowless->selection,
					 &(struct interval){ .end_ns = wait->end_ns });
	return groups_find_key(&adder->totals->groups, key);
}

static void add_wait(struct cause_adder *adder, uint32_t thread, const struct segment *wait)
{
	const struct history *history = &adder->history;
	struct part part = { wait->start_ns, .thread = thread };
	struct segment segment;
	const struct evidence evidence = { history, &segment, PRIO_NONE };
	const uint32_t group = group_of(adder, wait);

	for (; part.start_ns < wait->end_ns &&
	       history_at(history, TRACK_STATES, thread, part.start_ns, &segment);
	     part.start_ns = part.end_ns) {
		part.end_ns = MIN(segment.end_ns, wait->end_ns);
		adder->pool.group = group;
		adder->pool.weight = 1;
		if (segment.kind == SEGMENT_DUE)
			parts_split(&evidence, IN_LATE_TIMER, &part, &adder->taker);
		else if (segment.start_ns == part.start_ns && segment.end_ns == part.end_ns)
			wait_pool_add(&adder->pool, &segment, thread, group);
		else
			parts_split(&evidence, IN_WAIT, &part, &adder->taker);
	}
}

/* One stretch of time after another, so that the waits in a pool overlap. */
struct stretches {
	struct cause_adder
		*adders[WORKER_LIMIT]; /* with views of the history, and totals of their own */
	int64_t after_ns;
	int64_t until_ns;
	int64_t step_ns;
	int64_t count;
	_Atomic int64_t next;
};

static void add_stretches(void *owner, unsigned worker)
{
	struct stretches *stretches = owner;
	struct cause_adder *adder = stretches->adders[worker];
	const struct model *model = adder->history.model;

	for (int64_t i; (i = stretches->next++) < stretches->count;) {
		int64_t after_ns = stretches->after_ns + i * stretches->step_ns;
		int64_t until_ns = i + 1 == stretches->count ? stretches->until_ns :
							       after_ns + stretches->step_ns;

		for (uint32_t id = 1; id < model_threads(model)->limit; id++)
			for (struct segment wait = { .end_ns = after_ns };
			     store_find(adder->history.store, TRACK_CHOSEN, id, wait.end_ns,
					&wait) &&
			     wait.end_ns <= until_ns;)
				add_wait(adder, id, &wait);
		wait_pool_flush(&adder->pool);
	}
}

static struct cause_adder *new_helper(const struct cause_adder *adder)
{
	struct cause_adder *helper = NEW(struct cause_adder);

	*helper = (struct cause_adder){ .taker = { add_part },
					NEW(struct cause_totals),
					.pool = { &helper->history, &helper->taker },
					adder->windowless };
	history_open_view(&helper->history, &adder->history);
	return helper;
}

static void end_helper(struct cause_adder *helper, struct cause_totals *totals)
{
	history_close_view(&helper->history);
	if (totals->totals.count || helper->windowless) {
		map_clear(&helper->totals->totals.index);
		foreach (total, &helper->totals->totals) {
			if (helper->windowless)
				total->group = groups_find_key(
					&totals->groups,
					helper->totals->groups.keys.items[total->group]);
			cause_totals_add(totals, *total);
		}
		groups_clear(&helper->totals->groups);
		KEYED_CLEAR(&helper->totals->totals);
	} else {
		totals->totals = helper->totals->totals;
	}
	free(helper->totals);
	free(helper);
}

/* The next stretches. They end with a window, so that no group has waits on both sides. */
static void choose_stretches(struct stretches *stretches, const struct cause_adder *adder,
			     const struct selection *selection)
{
	const struct survey *survey = model_survey(selection->model);
	const int64_t count = (int64_t)(selection->matched / WAITS_IN_STRETCH) + 1;
	const int64_t step_ns = (survey->end_ns - survey->start_ns) / count + 1;

	stretches->after_ns = MAX(adder->added_ns, survey->start_ns - 1);
	stretches->until_ns = INT64_MAX;
	stretches->step_ns = step_ns;
	if (selection->query->every_ns && count > STRETCHES_AT_ONCE)
		stretches->until_ns = selection_last_of_window(
			selection, MAX(stretches->after_ns + STRETCHES_AT_ONCE * step_ns,
				       selection->first_window_ns));
	stretches->count =
		MAX((MIN(stretches->until_ns, survey->end_ns) - stretches->after_ns) / step_ns, 1);
}

static void add_chosen_waits(struct cause_adder *adder, const struct selection *selection)
{
	struct stretches stretches = { 0 };

	choose_stretches(&stretches, adder, selection);
	adder->added_ns = stretches.until_ns;
	unsigned workers =
		MIN(MIN(model_jobs(selection->model), WORKER_LIMIT), (unsigned)stretches.count);

	for (unsigned i = 0; i < workers; i++)
		stretches.adders[i] = new_helper(adder);
	workers_share(workers, add_stretches, &stretches);
	for (unsigned i = 0; i < workers; i++)
		end_helper(stretches.adders[i], adder->totals);
}

bool cause_totals_run(struct cause_totals *totals, struct selection *selection, unsigned by,
		      struct error *err)
{
	struct cause_adder *adder = NEW(struct cause_adder);

	*adder = (struct cause_adder){ .taker = { add_part },
				       totals,
				       .pool = { &adder->history, &adder->taker } };
	*totals = (struct cause_totals){ .adder = adder };
	groups_init(&totals->groups, selection, by);
	history_init(&adder->history, selection->model);
	adder->history.analysis.reset = adder_reset;
	adder->history.analysis.add = adder_add;
	if (selection->query->every_ns) {
		adder->windowless = NEW(struct groups);
		groups_init(adder->windowless, selection, by & ~(unsigned)BY_WINDOW);
	}
	return selection_run(selection, &adder->history.analysis, err) &&
	       cause_totals_check(totals, err);
}

bool cause_totals_next(struct cause_totals *totals)
{
	struct cause_adder *adder = totals->adder;
	const int64_t after_ns = adder->added_ns;

	if (after_ns == INT64_MAX || !adder->history.store)
		return false;
	KEYED_CLEAR(&totals->totals);
	if (adder->windowless)
		groups_clear(&totals->groups);
	add_chosen_waits(adder, totals->groups.selection);
	foreach (further, &adder->further)
		if (further->wait.end_ns > after_ns && further->wait.end_ns <= adder->added_ns)
			add_wait(adder, further->thread, &further->wait);
	wait_pool_flush(&adder->pool);
	map_clear(&totals->totals.index);
	return cause_totals_check(totals, &(struct error){ 0 });
}

bool cause_totals_check(const struct cause_totals *totals, struct error *err)
{
	return history_check(&totals->adder->history, err);
}

void cause_totals_clear(struct cause_totals *totals)
{
	history_clear(&totals->adder->history);
	free(totals->adder->further.items);
	if (totals->adder->windowless)
		groups_clear(totals->adder->windowless);
	free(totals->adder->windowless);
	free(totals->adder);
	groups_clear(&totals->groups);
	KEYED_CLEAR(&totals->totals);
}
