/* One trace's findings, kept apart from the trace so that many can be compared. */
#pragma once

#include "why/answer.h"

struct kept_finding {
	/* Findings of different traces are the same if these three are. */
	char *victim;
	const char *cause;
	char *culprit; /* or NULL */
	int64_t length_ns;
	bool is_open;			 /* so that is a lower bound */
	struct text story;		 /* as why prints it, without a number */
	struct cell cells[COLUMN_LIMIT]; /* of its row, by answer_columns() */
};

/* Zeroed but for the path, it is empty. */
struct trace_findings {
	const char *path;
	ARRAY(struct kept_finding); /* from the most important */
	ARRAY(void *) storage;	    /* of the cells' texts and lists */
	struct text notes;
	struct error failure;
	uint64_t lost_events;
	bool is_damaged;
	bool may_lack_some; /* from trace_findings_take(): events are missing, or it stopped early
			     */
	bool has_rounds;    /* that the filters choose */
};

/* Opens the trace, reads it and closes it. Several threads may do that at once. */
void trace_findings_read(struct trace_findings *kept, const struct question *asked,
			 const struct output *style);
/* The same for the trace in the lender's focus, which may be a pipe that is read already. */
void trace_findings_borrow(struct trace_findings *kept, const struct session *lender);
/* From the rounds of the member that the selection has just read. It gives no stories or cells. */
void trace_findings_take(struct trace_findings *kept, const struct selection *lender);
void trace_findings_clear(struct trace_findings *kept);

int kept_findings_compare(const struct kept_finding *a, const struct kept_finding *b);
