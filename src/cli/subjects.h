/* The values of --of, and whether a trace has what each needs. */
#pragma once

#include "model/interval.h"
#include "model/survey.h"

struct subject {
	const char *name;
	const char *one;
	const char *many;
	kind_set kinds;
	kind_set extra_kinds; /* that only --kind chooses, as they overlap the others */
	unsigned stats_by;
	bool (*is_held)(const struct survey *survey);
	const char *events; /* to record, if it is not */
};

enum { SUBJECT_WAITS, SUBJECT_STATES, SUBJECT_CALLS, SUBJECT_IRQS, SUBJECT_POWER, SUBJECT_COUNT };

extern const struct subject subjects[SUBJECT_COUNT];

static inline bool subject_is_of_threads(const struct subject *subject)
{
	return subject->kinds & KINDS_OF_STATES;
}
