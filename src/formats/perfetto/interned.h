/* What the numbers in a bundle stand for: kernel functions, other pointers, and types of event. */
#pragma once

#include "event/runs.h"
#include "formats/perfetto/schema.h"
#include "formats/source.h"

/* Each of these numberings starts afresh now and then. This tells which ones a bundle uses. */
struct numbering {
	uint32_t recording; /* for described events */
	uint32_t table;	    /* for functions; 0 if there is none */
	uint32_t drain;	    /* for other pointers */
};

/* Zeroed but for `names`, it is empty. */
struct interned {
	struct names *names;
	struct map symbols;		      /* their names, by table and number */
	KEYED_ARRAY(struct blob) descriptors; /* by message_key() */
	uint32_t tables;
	uint32_t drains;
};

/* A sequence's numberings as its packets go by. Zeroed but for `numbering.recording` at first. */
struct sequence_state {
	struct numbering numbering;
	bool is_cleared; /* since its latest bundle */
	uint16_t cpu;	 /* of that bundle */
	int64_t drain_last_ns;
};

static inline uint64_t message_key(struct numbering numbering, uint32_t id)
{
	return id < FIRST_DESCRIBED_MESSAGE ? id : (uint64_t)numbering.recording << 32 | id;
}

void interned_clear_state(struct sequence_state *state);
/* From an InternedData message. */
void interned_add_symbols(struct interned *interned, struct sequence_state *state,
			  struct cursor data);
/* From a GenericEventDescriptor message. */
void interned_add_descriptor(struct interned *interned, const struct sequence_state *state,
			     struct cursor description);
/* Takes the sequence's next bundle, after the symbols of its packet. */
struct numbering interned_number_bundle(struct interned *interned, struct sequence_state *state,
					uint16_t cpu, const struct run *run);
void interned_clear(struct interned *interned);

/* NAME_NONE if the trace does not name it. */
name_id interned_symbol(const struct interned *interned, struct numbering numbering,
			uint64_t number);
/* A DescriptorProto message, which is empty if the trace has none. */
struct cursor interned_descriptor(const struct interned *interned, uint64_t key);
