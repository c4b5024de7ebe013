/* On a crowded machine, most late rounds bring no new finding. Several threads judge them. */
#include "why/finder.h"

struct screening_job {
	const struct candidate *candidate;
	struct judgement judgement;
};

struct screening {
	struct finder *finder;
	size_t first; /* the place of the window's first finding */
	const struct candidate *unclaimed;
	const struct candidate *next; /* the first that has not been dealt with */
	int64_t window;
	uint64_t work_limit;
	bool is_over;
	struct screening_job jobs[SEARCH_SLOT_LIMIT];
};

static bool claim(void *owner, size_t slot)
{
	struct screening *screening = owner;
	const struct finder *finder = screening->finder;

	if (screening->unclaimed == finder->candidates.items + finder->candidates.count)
		return false;
	screening->jobs[slot].candidate = screening->unclaimed++;
	return screening->jobs[slot].candidate->window == screening->window;
}

static void judge(void *owner, size_t slot, const struct rounds *view)
{
	struct screening *screening = owner;
	struct screening_job *job = &screening->jobs[slot];
	SCOPED(finding) finding;

	job->judgement = finder_judge(screening->finder, view, screening->first,
				      &job->candidate->round, &finding);
}

static bool take_result(void *owner, size_t slot)
{
	struct screening *screening = owner;
	const struct screening_job *job = &screening->jobs[slot];

	if (job->judgement.is_new || finder_work(screening->finder) > screening->work_limit)
		screening->is_over = true;
	if (screening->is_over)
		return false;
	if (job->judgement.like)
		finding_add_victim(job->judgement.like, job->candidate->round.thread);
	screening->next++;
	return true;
}

size_t finder_dismiss(struct finder *finder, size_t first, const struct candidate *candidate,
		      uint64_t work_limit)
{
	struct screening screening = { finder,	  first, candidate, candidate, candidate->window,
				       work_limit };

	finder_share(finder, &(struct search_plan){ &screening, claim, judge, take_result });
	return (size_t)(screening.next - candidate);
}
