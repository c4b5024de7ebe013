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

const struct cause *cause_find_claim(const struct evidence *evidence, enum part_activity activity,
				     const struct part *rest, struct claim_on_time *first)
{
	const struct cause *claimant = NULL;
	struct claim_on_time claim;

	*first = (struct claim_on_time){ INT64_MAX, INT64_MAX };
#pragma GCC unroll 64
	for (size_t left = CAUSE_COUNT; left > 0; left--) {
		const struct cause *cause = causes[left - 1];

		if (!(cause->claims_during & activity) || !cause->claim(evidence, rest, &claim) ||
		    claim.end_ns <= rest->start_ns)
			continue;
		claim.start_ns = MAX(claim.start_ns, rest->start_ns);
		if (claim.start_ns >= first->start_ns)
			continue;
		claim.end_ns = MIN(claim.end_ns, first->start_ns);
		*first = claim;
		claimant = claim.undecided ? &unknown_cause : cause;
	}
	return claimant;
}
