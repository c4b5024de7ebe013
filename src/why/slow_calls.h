/* The slowest calls, each with the time of its direct callees and the history around it. */
#pragma once

#include "aggregate/top.h"
#include "session/session.h"
#include "timeline/history.h"

struct callee {
	name_id name;
	uint64_t calls;
	int64_t total_ns;
};

struct slow_call {
	struct interval call;
	KEYED_ARRAY(struct callee) callees; /* by name, and in the end from the largest */
};

struct slow_calls {
	struct history history;
	ARRAY(struct slow_call) calls; /* from the longest */
};

/* Makes two passes. Clear the calls whether or not it succeeds. */
bool slow_calls_run(struct slow_calls *slow, struct selection *selection, size_t limit,
		    struct error *err);
void slow_calls_clear(struct slow_calls *slow);

/* For people: what why --func says of a call before its path. */
void call_answer_write(const struct session *session, const struct slow_call *slow, size_t number);
/* For JSON: the members `calls` and `callees`. */
void call_answer_write_json(const struct session *session, const struct slow_calls *slow);
