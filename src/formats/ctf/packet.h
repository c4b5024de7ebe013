/* Walks the packets of one data file, through a window that need not hold a whole one. */
#pragma once

#include "formats/ctf/plan.h"
#include "formats/source.h"

#define EVENT_SIZE_LIMIT ((size_t)64 << 20)

struct packet {
	struct stream_plan *plan;
	uint64_t offset; /* in the file */
	uint64_t content_bits;
	uint64_t size;
	struct uses uses;
	int64_t begin_ns;
	int64_t end_ns; /* TIME_NONE if it does not say */
};

struct packet_reader {
	struct window window;
	struct machine machine;
	struct packet packet;
};

/* Reads the header of the packet at `offset`. False if it is cut short or makes no sense. */
bool packet_open(struct packet_reader *reader, const struct ctf_trace *trace, uint64_t offset);
/* After an overrun: goes back to `position` with more bytes in view. False if there are no more. */
bool packet_see_further(struct packet_reader *reader, uint64_t position);

/*
 * record.c: fills in all of the next event but its buffer, and gives its class; or NULL, with the
 * machine failed. If the machine has a detail, the event's fields are added to it.
 */
const struct event_class *record_read(struct packet_reader *reader, struct trace_info *info,
				      struct event *event);
/* The fast path through the commonest records. It stops at any other, and gives their number. */
size_t record_read_usual(struct packet_reader *reader, const struct trace_info *info,
			 uint8_t buffer, struct event *events, size_t limit);
