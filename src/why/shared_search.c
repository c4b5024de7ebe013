/* Lets several threads search the history, each through a view of its own. */
#include "why/finder.h"

/* Workers meet at a lock for each job, so short searches are joined until they take this much. */
#define WORK_OF_A_JOB 1000

struct shared_search {
	struct finder *finder;
	const struct search_plan *plan;
	bool is_exhausted;
	_Atomic bool is_over;
	_Atomic size_t searches_in_job; /* of the next */
	struct search_job {
		size_t claimed;
		size_t searched;
		uint64_t work[SEARCHES_IN_JOB_LIMIT];
	} jobs[SEARCHER_LIMIT * SLOTS_PER_WORKER];
};

static bool claim(void *owner, size_t slot)
{
	struct shared_search *shared = owner;
	const struct search_plan *plan = shared->plan;
	const size_t wanted = shared->searches_in_job;
	struct search_job *job = &shared->jobs[slot];

	for (job->claimed = 0; job->claimed < wanted; job->claimed++) {
		shared->is_exhausted =
			shared->is_exhausted || shared->is_over ||
			!plan->claim(plan->owner, slot * SEARCHES_IN_JOB_LIMIT + job->claimed);
		if (shared->is_exhausted)
			break;
	}
	return job->claimed > 0;
}

static void search(void *owner, size_t slot, unsigned worker)
{
	struct shared_search *shared = owner;
	const struct rounds *view = shared->finder->views[worker];
	struct search_job *job = &shared->jobs[slot];

	for (job->searched = 0; job->searched < job->claimed && !shared->is_over; job->searched++) {
		/* The count must not depend on what this worker has searched before. */
		history_restart_work(&view->history);
		shared->plan->search(shared->plan->owner,
				     slot * SEARCHES_IN_JOB_LIMIT + job->searched, view);
		job->work[job->searched] = history_work(&view->history);
	}
}

static void take_results(void *owner, size_t slot)
{
	struct shared_search *shared = owner;
	const struct search_plan *plan = shared->plan;
	const struct search_job *job = &shared->jobs[slot];
	uint64_t work = 0;

	if (!plan->take_result)
		return;
	for (size_t i = 0; i < job->searched; i++) {
		if (plan->take_result(plan->owner, slot * SEARCHES_IN_JOB_LIMIT + i))
			shared->finder->shared_work += job->work[i];
		else
			shared->is_over = true;
		work += job->work[i];
	}
	shared->searches_in_job =
		MIN(WORK_OF_A_JOB * job->searched / (work + 1) + 1, SEARCHES_IN_JOB_LIMIT);
}

void finder_share(struct finder *finder, const struct search_plan *plan)
{
	struct shared_search shared = { finder, plan, .searches_in_job = 1 };
	unsigned workers = MIN(model_jobs(finder->model), SEARCHER_LIMIT);

	for (unsigned i = 0; i < workers; i++)
		finder->views[i] = finder->views[i] ?: rounds_open_view(finder->rounds);
	workers_run(&(struct work_plan){ &shared, workers, claim, search, take_results });
}

void finder_close_views(struct finder *finder)
{
	for (size_t i = 0; i < SEARCHER_LIMIT && finder->views[i]; i++)
		rounds_close_view(finder->views[i]);
}
