/* The slowest calls, each with its callees, a usual call to compare with, and the history. */
#pragma once

#include "aggregate/top.h"
#include "session/session.h"
#include "timeline/history.h"
#include "why/call_tree.h"

struct slow_call {
	struct call_tree tree;
	struct call_tree usual; /* the median call of its name, if `has_usual` */
	bool has_usual;
	uint64_t calls; /* of that name */
};

struct slow_calls {
	struct history history;
	ARRAY(struct slow_call) calls; /* from the longest */
};

/* Makes up to three passes. Clear the calls whether or not it succeeds. */
bool slow_calls_run(struct slow_calls *slow, struct selection *selection, size_t limit,
		    struct error *err);
void slow_calls_clear(struct slow_calls *slow);

/* For people: what why --func says of a call before its path. */
void call_answer_write(const struct session *session, struct slow_call *slow, size_t number);
/* For JSON: the members `calls` and `callees`. */
void call_answer_write_json(const struct session *session, const struct slow_calls *slow);
