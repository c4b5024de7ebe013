/* A batch job has one long round. All its time counts, and its own work is not a finding. */
#include "output/actor_text.h"
#include "rounds/roles.h"
#include "why/findings.h"

static struct main_call longest_call(const struct history *history, const struct round *round)
{
	KEYED_ARRAY(struct main_call) calls = { 0 };
	struct main_call longest = { 0 };

	for (struct segment call = { .end_ns = round->start_ns }; history_within(
		     history, TRACK_SYSCALLS, round->thread, call.end_ns, round->end_ns, &call);) {
		struct main_call *own = KEYED_FIND_OR_ADD(&calls, call.who);

		*own = (struct main_call){ call.who, own->count + 1,
					   own->total_ns + MIN(call.end_ns, round->end_ns) -
						   MAX(call.start_ns, round->start_ns) };
		longest = own->total_ns > longest.total_ns ? *own : longest;
	}
	KEYED_CLEAR(&calls);
	return longest;
}

void finding_find_main_call(struct finding *finding, const struct history *history)
{
	const struct round *round = &finding->round;
	struct main_call longest = longest_call(history, round);
	SCOPED(diagnosis) within;

	diagnosis_make(&within, history, &(struct delay){ .thread = round->thread }, PATH_OF_ROUND);
	if (longest.total_ns <= round_length(round) / 2)
		return;
	for (struct segment call = { .end_ns = round->start_ns }; history_within(
		     history, TRACK_SYSCALLS, round->thread, call.end_ns, round->end_ns, &call);)
		if (call.who == longest.name)
			diagnosis_extend(&within, history, MAX(call.start_ns, round->start_ns),
					 MIN(call.end_ns, round->end_ns));
	finding->call = longest;
	foreach (total, &finding->diagnosis.totals) {
		if (total->longest.cause == within.main->longest.cause) {
			diagnosis_prefer(&finding->diagnosis, total->longest.cause);
			return;
		}
	}
}

bool finding_init_if_disk_bound(struct finding *finding, const struct rounds *rounds,
				const struct round *round)
{
	if (!store_end(rounds->history.store, TRACK_DISK_WAKES, round->thread) &&
	    !store_end(rounds->history.store, TRACK_SYSCALLS, round->thread))
		return false;
	finding_init(finding, rounds, round);
	const struct diagnosis *diagnosis = &finding->diagnosis;
	const struct model *model = rounds->history.model;
	uint32_t other = diagnosis->insight.other_user;
	/* The kernel may only be writing back what this very thread has written. */
	if (other && !thread_is_housekeeping(model, model_thread(model, other)) &&
	    !thread_is_tracer(model, model_thread(model, other)) &&
	    MAX(finding->call.total_ns, diagnosis->insight.activity_ns) > round_length(round) / 2) {
		finding->is_unjudged = true;
		return true;
	}
	finding_clear(finding);
	return false;
}
