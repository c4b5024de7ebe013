#include "why/details/detail.h"

#include <fnmatch.h>

#define DETAIL_ADDRESS(name) &name##_detail,

void details_examine(struct diagnosis *diagnosis, const struct history *history)
{
	static const struct cause_detail *const details[] = { EACH_DETAIL(DETAIL_ADDRESS) };

	diagnosis->insight = (struct insight){ 0 };
	if (!diagnosis->main || diagnosis->routine)
		return;
	const struct part *part = &diagnosis->main->longest;
	struct inquiry inquiry = { history, history->model, diagnosis, part,
				   model_thread(history->model, part->thread) };
	history_at(history, TRACK_STATES, part->thread, part_middle(part), &inquiry.state);
	for (size_t i = 0; i < COUNT_OF(details); i++) {
		struct insight insight = { details[i]->name };

		if (details[i]->cause == part->cause && details[i]->examine(&inquiry, &insight)) {
			diagnosis->insight = insight;
			return;
		}
	}
}

static bool matches_any(const char *name, const char *const *patterns)
{
	for (; name && *patterns; patterns++)
		if (fnmatch(*patterns, name, 0) == 0)
			return true;
	return false;
}

bool inquiry_stack_has(const struct inquiry *inquiry, const char *const *patterns)
{
	const struct stacks *stacks = model_info(inquiry->model)->stacks;
	stack_id stack =
		segment_is_sleep(&inquiry->state) ?
			history_stack(inquiry->history, inquiry->part->thread, &inquiry->state) :
			STACK_NONE;

	for (const struct stack_frame *frame; stack; stack = frame->caller) {
		frame = stacks_frame(stacks, stack);
		if (frame->module == NAMED_IN_KERNEL &&
		    matches_any(model_name(inquiry->model, (name_id)frame->place), patterns))
			return true;
	}
	return matches_any(model_name(inquiry->model, inquiry->part->blocked_in), patterns);
}
