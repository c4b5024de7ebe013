#include "query/gap_notices.h"

void gap_notices_init(struct gap_notices *notices, const struct model *model,
		      void (*take)(void *owner, const struct gap *gap), void *owner)
{
	*notices = (struct gap_notices){ .take = take, .owner = owner };
	notices->next = model_gaps(model, &notices->left);
}

void gap_notices_give(struct gap_notices *notices, const struct event *next, int64_t time_ns)
{
	size_t kept = 0;

	for (; notices->left && notices->next->start_ns < time_ns; notices->next++, notices->left--)
		if (notices->next->kind != LOSS_USER_SPACE)
			ARRAY_PUSH(&notices->open, *notices->next);
	for (size_t i = 0; i < notices->open.count; i++) {
		struct gap gap = notices->open.items[i];
		bool due = !next || (gap.cpu == next->cpu &&
				     (gap.buffer == next->buffer || gap.kind == LOSS_BETWEEN));

		if (due) {
			notices->take(notices->owner, &gap);
			gap.lost_events = 0;
		}
		if (!due || gap.end_ns > time_ns)
			notices->open.items[kept++] = gap;
	}
	notices->open.count = kept;
}

void gap_notices_clear(struct gap_notices *notices)
{
	free(notices->open.items);
}
