/*
 * Puts nearly ordered events in time order, in bounded memory. Ties keep their order. An event
 * that is more than REORDER_WINDOW places late comes out late, and the model counts it.
 */
#pragma once

#include "event/event.h"

#define REORDER_WINDOW 100000

struct reorder;

/* A stable sort by time, which is quick on ordered events. */
void events_sort(struct event *events, size_t count);

struct reorder *reorder_new(void);
void reorder_free(struct reorder *reorder);
/* The events must be sorted among themselves. */
void reorder_add(struct reorder *reorder, const struct event *events, size_t count);
/*
 * Takes some of the events but for the latest `kept`, which is REORDER_WINDOW until all have been
 * added. They are valid until the next reorder_add.
 */
size_t reorder_take(struct reorder *reorder, size_t kept, struct event **events);
