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

static bool spans_gap(const struct model *model, const struct period *period)
{
	foreach (gap, &model_survey(model)->gaps)
		if (gap->start_ns < period->end_ns && gap->end_ns > period->start_ns)
			return true;
	return false;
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
						    (period->captures ? ROUND_OPEN : 0) |
						    (spans_gap(model, period) ? ROUND_CUT : 0) });
	}
	ARRAY_SORT(&stated, compare_ends);
	foreach (round, &stated)
		round_store(selection->rounds->store, TRACK_OF_ROUNDS, round);
}

void selection_note_unmeasured(struct selection *selection, const struct unmeasured *wait)
{
	ARRAY_EXTEND(&selection->unmeasured, (size_t)wait->within.thread + 1);
	if (wait->longest_ns > selection->unmeasured.items[wait->within.thread].longest_ns)
		selection->unmeasured.items[wait->within.thread] = *wait;
}

/* The round that such a wait lies in may be as long as the wait and the parts on either side. */
static void bound_unmeasured_rounds(struct selection *selection)
{
	for (size_t id = 1; id < selection->unmeasured.count; id++) {
		struct unmeasured round = selection->unmeasured.items[id];
		struct round_cursor at = { (uint32_t)id, TRACK_OF_ROUNDS,
					   round.within.start_ns - 1 };

		if (!round.longest_ns)
			continue;
		while (rounds_next(selection->rounds, &at, -1) &&
		       at.round.start_ns <= round.within.end_ns)
			if (at.round.end_ns > round.within.start_ns || (at.round.flags & ROUND_CUT))
				round.longest_ns += round_length(&at.round);
		selection->analysis.add_unmeasured(&selection->analysis, &round);
	}
}

/* The model has one observer, so an analysis that has its own needs a pass after this one. */
static bool run_passes(struct selection *selection, struct error *err)
{
	struct analysis *own = &selection->rounds->history.analysis;
	struct analysis *analysis = &selection->analysis;

	if (selection->target_feeds_rounds)
		return model_run(selection->model, analysis, err);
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

	if (!selection->target_feeds_rounds) {
		rounds_free(selection->rounds);
		selection->rounds = rounds_new(selection->model, selection->target->wants_holders);
	}
	struct rounds *rounds = selection->rounds;
	rounds->rule.deadline_ns = query->deadline_ns;
	/* Frames and launches have their apps' names, so there a name only chooses among them. */
	kind_set kinds = (query->kinds | query->round_kinds) & KINDS_OF_ROUNDS;
	rounds->only_of_apps = kinds && !(kinds & ~KINDS_OF_APP_ROUNDS);
	bool names_slices = query->names.count && !rounds->only_of_apps;
	rounds->are_stated = query->periods || names_slices;
	rounds->states_round = names_slices && !query->periods ? states_round : NULL;
	rounds->owner = selection;
	if (!run_passes(selection, err))
		return false;
	state_periods(selection, first_period);
	rounds_finish(rounds);
	bound_unmeasured_rounds(selection);
	if (query->kinds & KINDS_OF_ROUNDS)
		(selection->target->add ? rounds_replay : rounds_replay_open)(rounds,
									      &selection->analysis);
	return rounds_check(rounds, err);
}

void selection_borrow(struct selection *selection, const struct selection *lender,
		      const struct query *query)
{
	selection_init(selection, lender->model, query);
	selection->rounds = lender->rounds;
	selection->analysis.begin(&selection->analysis, model_survey(lender->model)->start_ns,
				  &(struct error){ 0 });
}

void selection_give_back(struct selection *selection)
{
	selection->rounds = NULL;
	selection_clear(selection);
}
