/*
 * A text file may hold several recordings, each under its own header. Each is read as a buffer of
 * its own, so the model finds the time between them, and the events that they share.
 */
#pragma once

#include "event/reorder.h"
#include "formats/text/block.h"

/* Zeroed but for the first two members, it is ready. */
struct recordings {
	struct trace_info *info;
	struct reorder *reorder;
	struct notices all;
	bool has_graph; /* function_graph prints two entries as one line */
	bool has_tracepoint_switches;
	uint8_t last_buffer;
	/* The recording under way: */
	unsigned number;
	struct notices notices;
	uint64_t entries;
	int64_t last_ns;
	uint8_t renumbered[BUFFER_LIMIT];
};

/* Passes the block's events on to the reorder queue. */
void recordings_add(struct recordings *recordings, struct block *block);
void recordings_end_one(struct recordings *recordings);
