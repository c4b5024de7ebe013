/* Rounds are known only after a pass, so a selection first finds them and then replays them. */
#include "query/selection.h"

static bool states_round(void *selection, name_id slice)
{
	return selection_has_name(selection, slice);
}

static int compare_ends(const void *a, const void *b)
{
	const struct round *left = a;
	const struct round *right = b;

	return COMPARE(left->end_ns, right->end_ns)		?:
		       COMPARE(left->start_ns, right->start_ns) ?:
								  COMPARE(left->name, right->name);
}

/* `first` is the place of this trace's first period. */
static void state_periods(struct selection *selection, size_t first)
{
	const struct model *model = selection->model;
	AUTO_FREE ARRAY(struct round) stated = { 0 };

	for (size_t i = first; i < selection->periods.all.count; i++) {
		const struct period *period = &selection->periods.all.items[i];
		const struct thread *thread =
			period->tid > 0 ? threads_find(model_threads(model), period->tid) : NULL;
		const char *name = period->rule->name;

		if (thread)
			ARRAY_PUSH(&stated,
				   (struct round){
					   period->start_ns, period->end_ns, .thread = thread->id,
					   .name = name ? names_intern(model_info(model)->names,
								       span_of(name)) :
							  NAME_NONE,
					   .flags = ROUND_STATED |
						    (period->captures ? ROUND_OPEN : 0) });
	}
	ARRAY_SORT(&stated, compare_ends);
	foreach (round, &stated)
		round_store(selection->rounds->store, TRACK_OF_ROUNDS, round);
}

/* The model has one observer, so an analysis that has its own needs a pass after this one. */
static bool run_passes(struct selection *selection, struct error *err)
{
	struct analysis *own = &selection->rounds->history.analysis;
	struct analysis *analysis = &selection->analysis;

	if (selection->target->observer)
		return model_run(selection->model, own, err) &&
		       model_run(selection->model, analysis, err);
	analysis->observer = own;
	return model_run(selection->model, analysis, err);
}

bool selection_run_with_rounds(struct selection *selection, struct error *err)
{
	const struct query *query = selection->query;
	size_t first_period = selection->trace ? selection->periods.all.count : 0;

	rounds_free(selection->rounds);
	struct rounds *rounds = selection->rounds =
		rounds_new(selection->model, selection->target->wants_holders);
	rounds->rule.deadline_ns = query->deadline_ns;
	rounds->are_stated = query->periods || query->names.count;
	rounds->states_round = query->names.count && !query->periods ? states_round : NULL;
	rounds->owner = selection;
	if (!run_passes(selection, err))
		return false;
	state_periods(selection, first_period);
	rounds_finish(rounds);
	if (query->kinds & KINDS_OF_ROUNDS)
		(selection->target->add ? rounds_replay : rounds_replay_open)(rounds,
									      &selection->analysis);
	return rounds_check(rounds, err);
}
