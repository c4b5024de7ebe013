/* whylate check: whether limits hold. */
#pragma once

#include "aggregate/checks.h"
#include "session/session.h"

struct check_report {
	enum result result;
	struct text doubts; /* notes on why it is undecided, which the caller clears */
	struct offender worst;
};

/* Writes a row for each group and limit. */
bool report_check(struct session *session, struct check_report *report, struct error *err);
/* For people. The check stands even if the trace cannot say why, so that only adds a note. */
void check_explain(struct session *session, const struct check_report *report);
