/* Tells a copy of a trace where to mark lost events, so that it has the same gaps. */
#pragma once

#include "model/model.h"

struct gap_notices {
	const struct gap *next;
	size_t left;
	ARRAY(struct gap) open; /* that have started, and are yet to be closed */
	void (*take)(void *owner, const struct gap *gap);
	void *owner;
};

/* The model must be settled. */
void gap_notices_init(struct gap_notices *notices, const struct model *model,
		      void (*take)(void *owner, const struct gap *gap), void *owner);
/* Gives those due before an event that lies in a gap or ends one. `next` is NULL at the end. */
void gap_notices_give(struct gap_notices *notices, const struct event *next, int64_t time_ns);
void gap_notices_clear(struct gap_notices *notices);
