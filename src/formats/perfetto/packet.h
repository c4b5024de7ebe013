/* One TracePacket, as far as its own fields go. */
#pragma once

#include "formats/perfetto/proto.h"
#include "formats/source.h"

struct packet {
	struct proto_field content; /* the one of its messages that we read, if it has one */
	struct source place;	    /* of that */
	struct cursor interned;
	struct cursor whole;
	uint64_t time;
	uint32_t clock;	     /* or 0 for the sequence's default */
	uint32_t other_data; /* the id of a message that we do not read, or 0 */
	bool has_defaults;
	uint32_t sequence_id;
	uint32_t machine;
	bool after_drop;
	bool is_first;
	bool clears_state;
	bool is_damaged;
};

bool perfetto_recognises(struct span head);
/* Reads the packet at `offset`, and moves that past it. False at the end, or where it is cut. */
bool packet_read(struct window *window, uint64_t *offset, struct packet *packet);
