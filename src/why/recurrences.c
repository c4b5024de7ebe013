/* Counts the late rounds of a finding's victim, and those that are like the finding. */
#include "why/finder.h"

/* Other victims are looked for in this many of a finding's rounds. */
#define INCIDENTS_KEPT 16
/* The rounds that are noted before any of them is diagnosed. */
#define ROUNDS_AT_ONCE 256

struct recurrence_job {
	const struct round *round;
	struct finding other;
};

struct recount {
	struct finder *finder;
	struct finding *finding;
	uint64_t work_limit;
	struct round rounds[ROUNDS_AT_ONCE];
	size_t count;
	size_t claimed;
	struct recurrence_job *jobs; /* by slot, while the work is shared */
};

void finding_add_incident(struct finding *finding, const struct finding *like)
{
	const struct part_total *main = like->diagnosis.main;
	struct incident incident = { like->round, like->round };

	if (main->longest.end_ns - main->longest.start_ns > like->diagnosis.cause_ns / 2) {
		incident.core.start_ns = main->longest.start_ns;
		incident.core.end_ns = main->longest.end_ns;
	}
	finding->late_rounds++;
	finding->incomplete += (like->round.flags & (ROUND_INCOMPLETE | ROUND_IS_WAIT)) != 0;
	if (finding->incidents.count < INCIDENTS_KEPT)
		ARRAY_PUSH(&finding->incidents, incident);
}

static bool is_over(const struct recount *recount)
{
	return finder_work(recount->finder) > recount->work_limit;
}

static bool claim(void *owner, size_t slot)
{
	struct recount *recount = owner;

	if (recount->claimed == recount->count)
		return false;
	recount->jobs[slot].round = &recount->rounds[recount->claimed++];
	return true;
}

static void diagnose(void *owner, size_t slot, const struct rounds *view)
{
	struct recurrence_job *job = &((struct recount *)owner)->jobs[slot];

	finding_init(&job->other, view, job->round);
}

static void compare(const struct recount *recount, const struct finding *other)
{
	recount->finding->unexplained--;
	if (finding_is_like(recount->finding, recount->finder->model, other))
		finding_add_incident(recount->finding, other);
}

static bool take_result(void *owner, size_t slot)
{
	struct recount *recount = owner;
	struct finding *other = &recount->jobs[slot].other;
	bool counts = !is_over(recount);

	if (counts)
		compare(recount, other);
	finding_clear(other);
	return counts;
}

static void explain_noted(struct recount *recount)
{
	struct finder *finder = recount->finder;
	const uint64_t shares_from = finder_work(finder) + WORK_WORTH_SHARING;

	while (!is_over(recount) && finder_work(finder) <= shares_from &&
	       recount->claimed < recount->count) {
		SCOPED(finding) other;

		finding_init(&other, finder->rounds, &recount->rounds[recount->claimed++]);
		compare(recount, &other);
	}
	if (!is_over(recount) && recount->claimed < recount->count) {
		recount->jobs =
			alloc_resize(NULL, (size_t)SEARCH_SLOT_LIMIT, sizeof(*recount->jobs));
		finder_share(finder,
			     &(struct search_plan){ recount, claim, diagnose, take_result });
		free(recount->jobs);
	}
	recount->count = recount->claimed = 0;
}

void finder_count_recurrences(struct finder *finder, struct finding *finding)
{
	AUTO_FREE struct recount *recount = NEW(struct recount);
	struct round_cursor at = { finding->round.thread,
				   rounds_track(finder->rounds, &finding->round) };
	int64_t window = 0;

	recount->finder = finder;
	recount->finding = finding;
	recount->work_limit = finder_limit_of_step(finder, &finding->round);
	if (finder_has_windows(finder->selection->query))
		at.after_ns = selection_window(finder->selection, finding->window).start_ns - 1;
	while (window <= finding->window && next_late_round(finder->rounds, &at)) {
		if (!finder_chooses(finder, &at.round, &window) || window != finding->window)
			continue;
		finding->all_late_rounds++;
		if (at.round.end_ns == finding->round.end_ns &&
		    at.round.start_ns == finding->round.start_ns)
			continue;
		finding->unexplained++;
		recount->rounds[recount->count++] = at.round;
		if (recount->count == ROUNDS_AT_ONCE)
			explain_noted(recount);
	}
	explain_noted(recount);
}
