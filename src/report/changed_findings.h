/* The findings that differ between runs, for people. */
#pragma once

#include "report/baseline.h"
#include "report/trace_findings.h"

/* For check: writes those that no baseline has. False if there are none. */
bool new_findings_write(struct session *session, const struct baseline_runs *baselines);

/* The findings of each trace. Zeroed is empty. */
struct trace_list {
	ARRAY(struct trace_findings);
};

void trace_list_clear(struct trace_list *traces);
bool trace_list_has_cause(const struct trace_list *traces, const struct cause *cause);

/* For diff: makes the selection's run fill the list, so that the findings need no pass. */
void changed_findings_gather(struct trace_list *all, struct selection *selection);
/* A table of each side's findings, if there are any. */
void changed_findings_write(const struct session *session, const struct trace_list *all);
