/*
 * Finds a long wait, block or round, or a late round, among a ring's latest events.
 *
 * Each look feeds the latest pages to a fresh model, so a wait is what it is for every other
 * command, and no state grows. Looks overlap by the limit. So the first part of a long wait lies
 * within one, where it is found either ended or still open.
 */
#pragma once

#include "model/model.h"
#include "query/query.h"
#include "record/ring.h"

/* Zeroed but for the first four, it has seen nothing. */
struct trigger {
	const struct query *query; /* its least length is the limit; with none, rounds are judged */
	enum wait_origin origin;
	int64_t patience_ns; /* with a wait that does not end */
	const struct description *description;
	int64_t looked_ns;
	int64_t quiet_until_ns; /* no wait that starts earlier is taken */
	bool is_open;		/* the wait below is still being watched */
	struct interval wait;
	int32_t tid;
	int64_t lead_ns; /* optional: how much each look must see of what came before */
};

enum look_result { LOOK_FAILED, LOOK_NOTHING, LOOK_CAUGHT };

/* The ring must have all events up to the time. A catch is in `wait` and `tid`. */
enum look_result trigger_look(struct trigger *trigger, const struct ring *ring, int64_t now_ns,
			      bool is_last, struct error *err);
/* The earliest time that the next look needs. */
int64_t trigger_reach(const struct trigger *trigger);
