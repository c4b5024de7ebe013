/* Scanning text eight bytes at a time. All of these may read up to 16 bytes past their text. */
#pragma once

#include "base/cursor.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* The first byte is the lowest, on any machine. */
static inline uint64_t word_at(const char *at)
{
	return load_u64(at, HOST_IS_BIG_ENDIAN);
}

/* Covers the first `count` bytes, for a count from 1 to 8. */
static inline uint64_t word_mask(size_t count)
{
	return UINT64_MAX >> (64 - 8 * count);
}

static inline size_t first_set_byte(uint64_t word)
{
	return (size_t)__builtin_ctzll(word) / 8;
}

/* The first `c` before `end`, or NULL. For short distances, where memchr's call costs too much. */
static inline const char *find_nearby(const char *at, const char *end, char c)
{
	for (; at < end; at += 8) {
		uint64_t differs = word_at(at) ^ EACH_BYTE(c);
		uint64_t found = (differs - EACH_BYTE(1)) & ~differs & EACH_BYTE(0x80);

		if (found) {
			at += first_set_byte(found);
			return at < end ? at : NULL;
		}
	}
	return NULL;
}

static inline void skip_padding(struct span *text)
{
	uint64_t others = 0;

	while (text->start < text->end && !(others = word_at(text->start) ^ EACH_BYTE(' ')))
		text->start += 8;
	if (others)
		text->start += first_set_byte(others);
	text->start = text->start < text->end ? text->start : text->end;
	span_skip_blanks(text);
}

/* Has a bit set in the first byte that is no digit, if there is one. */
static inline uint64_t non_digits(uint64_t word)
{
	return ((word + EACH_BYTE(0x46)) | (word - EACH_BYTE('0'))) & EACH_BYTE(0x80);
}

/* The value of the first `count` bytes, which are 1 to 8 digits. */
static inline uint64_t digits_value(uint64_t word, size_t count)
{
	word = (word << (64 - 8 * count)) & EACH_BYTE(0x0f);
	word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
	return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* As span_take_int(). */
static inline bool take_short_int(struct span *text, int64_t *value)
{
	uint64_t word = word_at(text->start);
	uint64_t others = non_digits(word);
	size_t count = others ? first_set_byte(others) : 0;

	if (!count || count > span_length(*text))
		return span_take_int(text, value);
	*value = (int64_t)digits_value(word, count);
	text->start += count;
	return true;
}

static inline bool same_words(const char *a, const char *b, size_t length)
{
	uint64_t differs = 0;

	for (; length > 8; length -= 8, a += 8, b += 8)
		differs |= word_at(a) ^ word_at(b);
	return !length || !(differs | ((word_at(a) ^ word_at(b)) & word_mask(length)));
}
