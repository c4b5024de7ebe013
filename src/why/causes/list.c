#include "why/causes/list.h"

const struct cause *const causes[CAUSE_COUNT] = { EACH_CAUSE(CAUSE_ADDRESS) };

size_t cause_index(const struct cause *cause)
{
	size_t index = 0;

	while (index + 1 < CAUSE_COUNT && causes[index] != cause)
		index++;
	return index;
}

size_t cause_largest(const int64_t totals_ns[CAUSE_COUNT])
{
	size_t largest = 0;

	for (size_t i = 1; i < CAUSE_COUNT; i++)
		largest = totals_ns[i] > totals_ns[largest] ? i : largest;
	return largest;
}

/* These two loops are unrolled, so that linking can inline each cause's test. */
void cause_recognise(const struct evidence *evidence, enum part_activity activity,
		     struct part *part)
{
#pragma GCC unroll 64
	for (size_t left = CAUSE_COUNT; left > 0; left--) {
		const struct cause *cause = causes[left - 1];

		if ((cause->during & activity) &&
		    (!cause->matches || cause->matches(evidence, part))) {
			part->cause = cause;
			return;
		}
	}
	part->cause = &unknown_cause;
	part->by = ACTOR_NONE;
}

const struct cause *cause_find_claim(const struct evidence *evidence, uint32_t thread,
				     struct wait_claim *claim)
{
#pragma GCC unroll 64
	for (size_t left = CAUSE_COUNT; left > 0; left--)
		if (causes[left - 1]->claim && causes[left - 1]->claim(evidence, thread, claim))
			return claim->undecided ? &unknown_cause : causes[left - 1];
	*claim = (struct wait_claim){ 0 };
	return NULL;
}
