/* Calls arrive as they end. This keeps them, and gives each thread's in the order of a stack. */
#pragma once

#include "model/interval.h"
#include "timeline/store.h"

/* Zeroed is empty. */
struct call_order {
	struct store *store;
	struct map tracks;	/* plus one, by thread and depth */
	ARRAY(uint32_t) depths; /* by thread: how many */
};

struct call_taker {
	/* `who` is the call's name. It is given each call twice, within what its caller is given.
	 */
	void (*take)(struct call_taker *taker, uint32_t thread, const struct segment *call,
		     bool ends);
};

/* One with no length is given a nanosecond. */
void call_order_add(struct call_order *order, const struct interval *call);
bool call_order_give(struct call_order *order, struct call_taker *taker, struct error *err);
void call_order_clear(struct call_order *order);
