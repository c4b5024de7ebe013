/* The stretches of a trace that lie between events that match a rule. They may overlap. */
#pragma once

#include "query/period_rules.h"

#define OPEN_PERIOD_LIMIT 4096

struct period {
	const struct period_rule *rule;
	int64_t start_ns;
	int64_t end_ns;		/* its closing event's, or the last event's */
	size_t parent;		/* its index plus one */
	int32_t tid;		/* whose round it is, if rounds are asked for */
	bool began_at_wake;	/* of that thread */
	struct value *captures; /* NULL once it is closed */
};

/* Zeroed but for `rules`, it is empty. */
struct periods {
	const struct period_rules *rules;
	ARRAY(struct period) all; /* by start */
	ARRAY(size_t) open;	  /* likewise */
	bool overflowed;
};

/* Closes periods, then opens them, so that a period has its first event and not its last. */
void periods_observe(struct periods *periods, const struct described_event *event);
void periods_close_all(struct periods *periods);
/* Leaves it empty. */
void periods_clear(struct periods *periods);
