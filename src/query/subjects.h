/* The values of --of, and whether a trace has what each needs. */
#pragma once

#include "model/survey.h"

struct subject {
	const char *name;
	const char *one;
	const char *many;
	kind_set kinds;
	kind_set extra_kinds; /* that only --kind chooses, as they overlap the others */
	unsigned stats_by;
	const char *events; /* to record, if the trace has none */
};

enum {
	SUBJECT_WAITS,
	SUBJECT_STATES,
	SUBJECT_ROUNDS,
	SUBJECT_CALLS,
	SUBJECT_IRQS,
	SUBJECT_POWER,
	SUBJECT_SYSCALLS,
	SUBJECT_DISK,
	SUBJECT_LOCKS,
	SUBJECT_BINDER,
	SUBJECT_COUNT
};

extern const struct subject subjects[SUBJECT_COUNT];

static inline bool subject_is_of_threads(const struct subject *subject)
{
	return subject->kinds & (KINDS_OF_STATES | KINDS_OF_ROUNDS);
}

static inline bool subject_is_held(const struct subject *subject, const struct survey *survey)
{
	return survey_kinds(survey) & subject->kinds;
}
