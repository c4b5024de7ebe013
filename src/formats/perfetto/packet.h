/* The packets of a Perfetto trace, as far as we read them. */
#pragma once

#include "formats/format.h"
#include "formats/perfetto/proto.h"

/* Bytes in one of the index's segments. */
struct place {
	uint64_t offset;
	uint64_t size;
	uint32_t segment;
};

struct packet {
	struct proto_field content; /* the one of its messages that we read, if it has one */
	struct place place;	    /* of that */
	struct cursor interned;
	uint32_t sequence_id;
	uint32_t machine;
	bool after_drop;
	bool is_first;
	bool clears_state;
	bool is_damaged;
};

bool perfetto_recognises(struct span head);
/* Reads the packet at `offset`, and moves that past it. False at the end, or where it is cut. */
bool packet_read(struct window *window, uint32_t segment, uint64_t *offset, struct packet *packet);
