/* Lets several threads search the history, each through a view of its own. */
#include "why/finder.h"

struct shared_search {
	struct finder *finder;
	const struct search_plan *plan;
	uint64_t work[SEARCH_SLOT_LIMIT];
};

static bool claim(void *owner, size_t slot)
{
	const struct search_plan *plan = ((struct shared_search *)owner)->plan;

	return plan->claim(plan->owner, slot);
}

static void search(void *owner, size_t slot, unsigned worker)
{
	struct shared_search *shared = owner;
	const struct rounds *view = shared->finder->views[worker];

	/* The count must not depend on what this worker has searched before. */
	history_restart_work(&view->history);
	shared->plan->search(shared->plan->owner, slot, view);
	shared->work[slot] = history_work(&view->history);
}

static void take_result(void *owner, size_t slot)
{
	struct shared_search *shared = owner;

	if (shared->plan->take_result && shared->plan->take_result(shared->plan->owner, slot))
		shared->finder->shared_work += shared->work[slot];
}

void finder_share(struct finder *finder, const struct search_plan *plan)
{
	struct shared_search shared = { finder, plan };
	unsigned workers = MIN(model_jobs(finder->model), SEARCHER_LIMIT);

	for (unsigned i = 0; i < workers; i++)
		finder->views[i] = finder->views[i] ?: rounds_open_view(finder->rounds);
	workers_run(&(struct work_plan){ &shared, workers, claim, search, take_result });
}

void finder_close_views(struct finder *finder)
{
	for (size_t i = 0; i < SEARCHER_LIMIT && finder->views[i]; i++)
		rounds_close_view(finder->views[i]);
}
