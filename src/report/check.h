/* whylate check: whether limits hold. */
#pragma once

#include "aggregate/checks.h"
#include "session/session.h"

enum result { RESULT_PASS, RESULT_UNDECIDED, RESULT_FAIL };

struct check_report {
	enum result result;
	struct text doubts; /* notes on why it is undecided, which the caller clears */
	struct offender worst;
};

/* Writes a row for each group and limit. */
bool report_check(struct session *session, struct check_report *report, struct error *err);
/* For people. The check stands even if the trace cannot say why, so that only adds a note. */
void check_explain_offender(struct session *session, const struct offender *worst);

/* check_doubts.c. Each gives a label, or NULL if there is no such reason. */

/* Why the trace in focus cannot decide any limit. */
const char *doubt_of_trace(struct session *session);
/* Likewise for the limit at `place`, which its intervals keep or break as `holds` says. */
const char *doubt_of_limit(const struct session *session, const struct checks *checks, size_t place,
			   bool holds);
/* Tells of the longest wait whose length is not known. */
const char *doubt_of_unmeasured(const struct session *session, const struct checks *checks);
