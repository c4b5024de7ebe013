/* A tracefs `format` file: where the fields of one event type lie in its records. */
#pragma once

#include "base/alloc.h"
#include "base/cursor.h"

enum field_shape {
	FIELD_INTEGER,
	FIELD_ARRAY,	/* in place; with size 0, the rest of the record */
	FIELD_DATA_LOC, /* a word with an offset into the record and a length */
	FIELD_REL_LOC,	/* the same, with the offset counted from the end of the word */
};

struct field {
	struct span name;
	struct span type;
	uint32_t offset;
	uint32_t size;
	enum field_shape shape;
	bool is_signed;
};

struct layout {
	char *text; /* what the spans point into */
	struct span name;
	struct span print_format;
	int64_t id;
	ARRAY(struct field) fields;
};

/* Also reads header_page, which has only fields. Lines that make no sense are skipped. */
void layout_parse(struct layout *layout, struct span text);
void layout_clear(struct layout *layout);
const struct field *layout_field(const struct layout *layout, struct span name);
/* For a name such as "args[1]", in an array of longs. */
bool layout_element(const struct layout *layout, struct span name, struct field *element);

static inline bool field_fits(const struct field *field, size_t record_size)
{
	return (size_t)field->offset + field->size <= record_size;
}

/* The field must be an integer and fit in the record. */
static inline int64_t field_integer(const struct field *field, const uint8_t *record, bool swap)
{
	return load_int(record + field->offset, field->size, field->is_signed, swap);
}

/* The bytes of a field that is not an integer, cut to the record. The field must fit. */
struct span field_bytes(const struct field *field, const uint8_t *record, size_t size, bool swap);

/* state_bits.c: what the bits of prev_state mean, as sched_switch's own print format tells. */
struct state_bits {
	bool known;
	uint64_t preempted;
	char letters[16]; /* by bit; 0 where the format names none */
};

void state_bits_parse(struct state_bits *bits, struct span print_format);
/* An enum task_state. */
uint16_t state_bits_decode(const struct state_bits *bits, uint64_t raw);
