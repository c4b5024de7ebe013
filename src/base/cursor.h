/*
 * Checked reading of untrusted bytes. Failure is sticky: a read past the end gives zeroes, so a
 * parser follows its format's description and tests `failed` once.
 */
#pragma once

#include "base/span.h"

struct cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool swap; /* the data's byte order is not ours */
	bool failed;
};

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* The loads are unchecked, for bytes whose bounds the caller has tested. */
static inline uint16_t load_u16(const void *bytes, bool swap)
{
	uint16_t value;

	memcpy(&value, bytes, sizeof(value));
	return swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t load_u32(const void *bytes, bool swap)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t load_u64(const void *bytes, bool swap)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return swap ? __builtin_bswap64(value) : value;
}

/* An integer of 1, 2, 4 or 8 bytes. */
static inline int64_t load_int(const uint8_t *bytes, unsigned size, bool is_signed, bool swap)
{
	switch (size) {
	case 4:
		return is_signed ? (int32_t)load_u32(bytes, swap) : (int64_t)load_u32(bytes, swap);
	case 8:
		return (int64_t)load_u64(bytes, swap);
	case 2:
		return is_signed ? (int16_t)load_u16(bytes, swap) : (int64_t)load_u16(bytes, swap);
	default:
		return is_signed ? (int8_t)*bytes : (int64_t)*bytes;
	}
}

static inline struct cursor cursor_over(const void *bytes, size_t size, bool swap)
{
	return (struct cursor){ bytes, (const uint8_t *)bytes + size, swap, false };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *cursor_bytes(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor->at;

	if (size > cursor_left(cursor)) {
		cursor->at = cursor->end;
		cursor->failed = true;
		return NULL;
	}
	cursor->at += size;
	return bytes;
}

/* A cursor over the next `size` bytes. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor_bytes(cursor, size);

	return (struct cursor){ bytes ? bytes : cursor->end, cursor->at, cursor->swap,
				cursor->failed };
}

static inline uint64_t cursor_uint(struct cursor *cursor, unsigned size)
{
	const uint8_t *bytes = cursor_bytes(cursor, size);

	return bytes ? (uint64_t)load_int(bytes, size, false, cursor->swap) : 0;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	return (uint8_t)cursor_uint(cursor, 1);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_uint(cursor, 8);
}

/* All that is left as text, up to the first NUL. */
static inline struct span cursor_as_text(struct cursor cursor)
{
	return cursor.at ?
		       span_at(cursor.at, strnlen((const char *)cursor.at, cursor_left(&cursor))) :
		       span_of("");
}

/* A NUL-terminated string. */
static inline struct span cursor_string(struct cursor *cursor)
{
	return cursor_as_text(cursor_take(cursor, span_length(cursor_as_text(*cursor)) + 1));
}
