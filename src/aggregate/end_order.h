/* The model learns of a few intervals only after later ones have ended. This puts them in order. */
#pragma once

#include "model/interval.h"

struct ordered_interval {
	struct interval interval;
	int64_t window;
};

struct end_order {
	struct ordered_interval *ring;
	size_t size; /* a power of two */
	size_t head;
	size_t tail;
};

static inline struct end_order end_order_new(size_t size)
{
	return (struct end_order){ alloc_resize(NULL, size, sizeof(struct ordered_interval)),
				   size };
}

static inline struct ordered_interval *end_order_at(const struct end_order *order, size_t place)
{
	return &order->ring[place & (order->size - 1)];
}

static inline bool end_order_is_full(const struct end_order *order)
{
	return order->tail - order->head == order->size;
}

/* The earliest, which is valid until the next is added; or NULL. */
static inline const struct ordered_interval *end_order_take(struct end_order *order)
{
	return order->head < order->tail ? end_order_at(order, order->head++) : NULL;
}

/* It must not be full. */
static inline void end_order_add(struct end_order *order, const struct interval *interval,
				 int64_t window)
{
	size_t at = order->tail++;

	for (; at > order->head && end_order_at(order, at - 1)->interval.end_ns > interval->end_ns;
	     at--)
		*end_order_at(order, at) = *end_order_at(order, at - 1);
	end_order_at(order, at)->interval = *interval;
	end_order_at(order, at)->window = window;
}
