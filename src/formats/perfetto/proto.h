/* Protobuf's wire format. */
#pragma once

#include "base/cursor.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED_64 = 1, WIRE_BYTES = 2, WIRE_FIXED_32 = 5 };

struct proto_field {
	uint32_t id;
	enum wire_type wire;
	uint64_t number;     /* 0 for WIRE_BYTES */
	struct cursor bytes; /* empty for the others */
};

static inline struct cursor proto_over(const void *bytes, size_t size)
{
	return cursor_over(bytes, size, HOST_IS_BIG_ENDIAN);
}

__attribute__((always_inline)) static inline uint64_t proto_varint(struct cursor *cursor)
{
	uint64_t value = 0;

	if (cursor->at < cursor->end && *cursor->at < 0x80)
		return *cursor->at++;
	/* Up to eight bytes at once, as a time has. */
	uint64_t word =
		cursor_left(cursor) >= 8 ? load_u64(cursor->at, HOST_IS_BIG_ENDIAN) : UINT64_MAX;
	uint64_t ends = ~word & 0x8080808080808080;
	if (ends) {
		cursor->at += (unsigned)__builtin_ctzll(ends) / 8 + 1;
		word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7f;
		word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
		word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
		return (word & 0x0fffffff) | (word >> 32) << 28;
	}
	for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
		uint8_t byte = *cursor->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor_bytes(cursor, UINT64_MAX);
	return 0;
}

/* Takes a number with an id below 16, if that field comes next. */
static inline bool proto_take_number(struct cursor *message, uint32_t id, uint64_t *number)
{
	if (!cursor_left(message) || *message->at != (id << 3 | WIRE_VARINT))
		return false;
	message->at++;
	*number = proto_varint(message);
	return true;
}

/* False at the end of the message, or where it fails. */
__attribute__((always_inline)) static inline bool proto_next(struct cursor *message,
							     struct proto_field *field)
{
	if (!cursor_left(message))
		return false;
	uint64_t key = proto_varint(message);
	*field = (struct proto_field){ (uint32_t)(key >> 3), (enum wire_type)(key & 7), 0,
				       proto_over(message->at, 0) };
	if (field->wire == WIRE_VARINT)
		field->number = proto_varint(message);
	else if (field->wire == WIRE_BYTES)
		field->bytes = cursor_take(message, proto_varint(message));
	else if (field->wire == WIRE_FIXED_64 || field->wire == WIRE_FIXED_32)
		field->number = cursor_uint(message, field->wire == WIRE_FIXED_64 ? 8 : 4);
	else
		cursor_bytes(message, UINT64_MAX);
	message->failed |= !field->id;
	return !message->failed;
}

/* The same for the next field with this id. */
static inline bool proto_next_of(struct cursor *message, uint32_t id, struct proto_field *field)
{
	while (proto_next(message, field))
		if (field->id == id)
			return true;
	return false;
}

/* The first field with this id, or an empty one with an id of 0. */
static inline struct proto_field proto_find(struct cursor message, uint32_t id)
{
	struct proto_field field;

	return proto_next_of(&message, id, &field) ?
		       field :
		       (struct proto_field){ .bytes = proto_over(message.at, 0) };
}

static inline struct span proto_text(struct proto_field field)
{
	return span_at(field.bytes.at, cursor_left(&field.bytes));
}
