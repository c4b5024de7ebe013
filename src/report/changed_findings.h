/* The findings that differ between runs, for people. */
#pragma once

#include "report/baseline.h"

/* For check: those that no baseline has. False if there are none, and then it has written nothing.
 */
bool new_findings_write(struct session *session, const struct baseline_runs *baselines);
/* For diff: a table of each side's findings, if there are any. The first so many traces are before.
 */
void changed_findings_write(struct session *session, uint32_t before_count);
