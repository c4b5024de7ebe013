/* Types laid out as a flat list of nodes with their references resolved, and its interpreter. */
#pragma once

#include "event/catalog.h"
#include "formats/ctf/schema.h"

#define SLOT_LIMIT 256
#define NODE_LIMIT 65536

/* A node's members or its element follow it. */
struct node {
	const struct type *type;
	const char *name;
	const struct mapping *chosen_by; /* as an option of a variant */
	uint32_t end;			 /* the index after all that it holds */
	uint32_t parent;		 /* its index plus one */
	uint8_t scope;
	uint8_t use;
	uint8_t role;
	uint8_t slot;	/* where its value is kept for a later field; 0 if nowhere */
	uint8_t source; /* the slot with its length or tag */
	bool big_endian;
};

struct program {
	ARRAY(struct node) nodes;
	struct program *outer; /* of the scopes that are read before it */
	unsigned slots_used;   /* by it and by those */
};

/* Adds one scope. `type` may be NULL. */
bool program_add(struct program *program, struct schema *schema, enum field_scope scope,
		 const struct type *type, struct error *err);

static inline bool node_is_text(const struct node *node)
{
	const struct type *type = node->type;

	return type->kind == TYPE_STRING ||
	       (type->kind == TYPE_ARRAY && type->element->is_character &&
		type->element->bits == 8);
}

/* The values of the fields that tell the reader something. */
struct uses {
	uint32_t present;
	int64_t of[USE_COUNT];
};

static inline bool use_is_set(const struct uses *uses, enum use use)
{
	return uses->present >> use & 1;
}

static inline int64_t use_or(const struct uses *uses, enum use use, int64_t otherwise)
{
	return use_is_set(uses, use) ? uses->of[use] : otherwise;
}

/* Reads a stream. Positions are in bits from the start of the packet. */
struct machine {
	const uint8_t *bytes; /* with SOURCE_PADDING after `end` */
	uint64_t first;	      /* the position of bytes[0] */
	uint64_t at;
	uint64_t end;
	bool overran; /* the end */
	bool failed;  /* that, or the data makes no sense */
	uint64_t clock;
	struct uses uses;
	struct role_values roles;
	struct name_cache *cache;
	struct detail *detail; /* NULL unless every field is wanted */
	int64_t slots[SLOT_LIMIT];
};

void program_run(const struct program *program, struct machine *machine);

/* A timestamp may have only the clock's low bits, which wrap at most once between two. */
static inline void machine_set_clock(struct machine *machine, uint64_t low_bits, unsigned bits)
{
	uint64_t mask = bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;

	machine->clock += (low_bits - machine->clock) & mask;
}
