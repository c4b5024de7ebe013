/* whylate check: whether limits hold. */
#pragma once

#include "report/baseline.h"

struct check_report {
	enum result result;
	struct text doubts; /* notes on why it is undecided */
	struct offender worst;
	struct baseline_runs baselines;
};

void check_report_clear(struct check_report *report);

/* Writes a row for each group and limit. */
bool report_check(struct session *session, struct check_report *report, struct error *err);
/* For people. The check stands even if the trace cannot say why, so that only adds a note. */
void check_explain(struct session *session, const struct check_report *report);
