/* A trace's metadata, the same from either of its languages. */
#pragma once

#include "base/error.h"
#include "event/detail.h"

#define TYPE_DEPTH_LIMIT 48

enum type_kind {
	TYPE_INTEGER,
	TYPE_REAL,
	TYPE_VARINT,
	TYPE_STRING,
	TYPE_STRUCT,
	TYPE_VARIANT,
	TYPE_ARRAY,
};

enum byte_order { ORDER_OF_TRACE, ORDER_LITTLE, ORDER_BIG };

/* What a field tells the reader, whatever the event. */
enum use {
	USE_NONE,
	USE_MAGIC,
	USE_STREAM_CLASS,
	USE_STREAM_ID,
	USE_CLOCK,
	USE_END_CLOCK,
	USE_CONTENT_BITS,
	USE_PACKET_BITS,
	USE_DISCARDED,
	USE_SEQUENCE,
	USE_CPU,
	USE_EVENT_CLASS,
	USE_TID,
	USE_PID,
	USE_COMM,
	USE_FLAGS,
	USE_COUNT
};

/* Values that have a label, or that choose an option. */
struct mapping {
	const char *label;
	int64_t low;
	int64_t high;
	const struct mapping *next;
};

struct member {
	const char *name;
	const struct type *type;
	const struct mapping *chosen_by; /* NULL for an option that goes by its name */
	const struct member *next;
};

struct type {
	enum type_kind kind;
	unsigned bits;
	unsigned alignment; /* in bits, at least 1 */
	enum byte_order order;
	bool is_signed;
	bool is_character;
	bool is_hex;
	bool is_optional; /* a variant that may choose nothing */
	enum use use;	  /* where the metadata says so outright */
	const char *clock;
	const struct mapping *mappings;
	const struct member *members;
	const struct type *element;
	uint64_t length;
	const char *reference; /* a dotted path to an array's length or a variant's tag */
};

struct clock_class {
	const char *name;
	uint64_t frequency;
	int64_t offset_s;
	int64_t offset_cycles;
};

struct event_class {
	const char *name;
	uint64_t id;
	uint64_t stream_class;
	const struct type *context;
	const struct type *payload;
	struct event_plan *plan; /* made when the first such event comes */
};

struct stream_class {
	uint64_t id;
	const char *clock;
	const struct type *packet_context;
	const struct type *event_header;
	const struct type *event_context;
	struct stream_plan *plan;
};

struct schema {
	ARRAY(void *) allocations;
	int version;
	bool big_endian;
	const char *uuid;
	const struct type *packet_header;
	ARRAY(struct member) named_types; /* such as "unsigned long" or "struct packet_context" */
	ARRAY(struct clock_class) clocks;
	ARRAY(struct stream_class) streams;
	ARRAY(struct event_class) events;
	struct detail environment;
};

/* Zeroed memory that lives as long as the schema. */
void *schema_alloc(struct schema *schema, size_t size);
const char *schema_string(struct schema *schema, struct span text);
struct type *schema_type(struct schema *schema, enum type_kind kind);
const struct mapping *schema_mapping(struct schema *schema, const char *label, int64_t low,
				     int64_t high, const struct mapping *next);
/* Adds to the list whose last link is at `*end`, and gives the new member. */
struct member *schema_add_member(struct schema *schema, const struct member ***end,
				 const char *name, const struct type *type);
struct type *schema_array(struct schema *schema, const struct type *element, uint64_t length,
			  const char *reference);

/* The latest of that name, or NULL. */
const struct type *schema_named_type(const struct schema *schema, const char *name);

/* From the environment: "" and 0 if it is not there. */
const char *schema_text(const struct schema *schema, const char *names);
int64_t schema_number(const struct schema *schema, const char *name);
void schema_free(struct schema *schema);

bool is_valid_alignment(int64_t bits);

bool tsdl_parse(struct schema *schema, struct span text, struct error *err);
bool ctf2_parse(struct schema *schema, struct span text, struct error *err);

static inline bool type_is_fixed_number(const struct type *type)
{
	return type->kind == TYPE_INTEGER || type->kind == TYPE_REAL;
}
