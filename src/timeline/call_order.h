/* Calls arrive as they end. This keeps them, and gives each thread's in the order of a stack. */
#pragma once

#include "model/interval.h"
#include "timeline/store.h"

/* Zeroed is empty. */
struct call_order {
	struct store *store;
	struct map tracks;	/* by thread and depth; track 0 stays empty */
	ARRAY(uint32_t) depths; /* by thread: how many */
};

/* Is given each call at its start and at its end, nested. `who` is the call's name. */
typedef void call_taker(void *owner, uint32_t thread, const struct segment *call, bool ends);

/* One with no length is given a nanosecond. */
void call_order_add(struct call_order *order, const struct interval *call);
bool call_order_give(struct call_order *order, call_taker *take, void *owner, struct error *err);
void call_order_clear(struct call_order *order);
