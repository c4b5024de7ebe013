/* On a crowded machine, most late rounds bring no new finding. Several threads judge them. */
#include "why/finder.h"

#define WORKER_LIMIT 8

struct screening_job {
	const struct candidate *candidate;
	uint64_t work;
	struct judgement judgement;
};

struct screening {
	struct finder *finder;
	size_t first; /* the place of the window's first finding */
	const struct candidate *unclaimed;
	const struct candidate *next; /* the first that has not been dealt with */
	int64_t window;
	uint64_t work_limit;
	_Atomic bool is_over;
	struct rounds *views[WORKER_LIMIT];
	struct screening_job jobs[WORKER_LIMIT * SLOTS_PER_WORKER];
};

static bool claim(void *owner, size_t slot)
{
	struct screening *screening = owner;
	const struct finder *finder = screening->finder;

	if (screening->is_over ||
	    screening->unclaimed == finder->candidates.items + finder->candidates.count)
		return false;
	screening->jobs[slot].candidate = screening->unclaimed++;
	return screening->jobs[slot].candidate->window == screening->window;
}

static void judge(void *owner, size_t slot, unsigned worker)
{
	struct screening *screening = owner;
	struct screening_job *job = &screening->jobs[slot];
	const struct rounds *rounds = screening->views[worker];
	SCOPED(finding) finding;

	/* The count must not depend on what this worker has searched before. */
	history_restart_work(&rounds->history);
	job->judgement = finder_judge(screening->finder, rounds, screening->first,
				      &job->candidate->round, &finding);
	job->work = history_work(&rounds->history);
}

static void take_result(void *owner, size_t slot)
{
	struct screening *screening = owner;
	const struct screening_job *job = &screening->jobs[slot];

	if (job->judgement.is_new || finder_work(screening->finder) > screening->work_limit)
		screening->is_over = true;
	if (screening->is_over)
		return;
	if (job->judgement.like)
		finding_add_victim(job->judgement.like, job->candidate->round.thread);
	screening->finder->screening_work += job->work;
	screening->next++;
}

size_t finder_dismiss(struct finder *finder, size_t first, const struct candidate *candidate,
		      uint64_t work_limit)
{
	struct screening screening = { finder,	  first, candidate, candidate, candidate->window,
				       work_limit };
	unsigned workers = MIN(model_jobs(finder->model), WORKER_LIMIT);

	for (unsigned i = 0; i < workers; i++)
		screening.views[i] = rounds_open_view(finder->rounds);
	workers_run(&(struct work_plan){ &screening, workers, claim, judge, take_result });
	for (unsigned i = 0; i < workers; i++)
		rounds_close_view(screening.views[i]);
	return (size_t)(screening.next - candidate);
}
