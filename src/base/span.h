/* A stretch of text that someone else owns, and the small steps of parsing it. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
	const char *start;
	const char *end;
};

/* For "%.*s". */
#define SPAN_ARGS(span) (int)span_length(span), (span).start

static inline struct span span_at(const void *start, size_t length)
{
	return (struct span){ start, (const char *)start + length };
}

static inline struct span span_of(const char *string)
{
	return span_at(string, strlen(string));
}

static inline size_t span_length(struct span span)
{
	return (size_t)(span.end - span.start);
}

static inline bool span_is_empty(struct span span)
{
	return span.start == span.end;
}

/* No more than its first `length` bytes. */
static inline struct span span_head(struct span span, size_t length)
{
	return span_length(span) > length ? span_at(span.start, length) : span;
}

static inline bool span_starts(struct span span, const char *prefix)
{
	size_t length = strlen(prefix);

	return span_length(span) >= length && memcmp(span.start, prefix, length) == 0;
}

static inline bool span_ends(struct span span, const char *suffix)
{
	size_t length = strlen(suffix);

	return span_length(span) >= length && memcmp(span.end - length, suffix, length) == 0;
}

static inline bool span_equals(struct span span, const char *string)
{
	return span_length(span) == strlen(string) && span_starts(span, string);
}

static inline bool span_same(struct span a, struct span b)
{
	return span_length(a) == span_length(b) && memcmp(a.start, b.start, span_length(a)) == 0;
}

/* Steps over `prefix` if the span starts with it. */
static inline bool span_take(struct span *span, const char *prefix)
{
	if (!span_starts(*span, prefix))
		return false;
	span->start += strlen(prefix);
	return true;
}

static inline const char *span_find(struct span span, const char *needle)
{
	return memmem(span.start, span_length(span), needle, strlen(needle));
}

/* The lists of these two end with NULL. */
static inline bool span_starts_any(struct span span, const char *const *prefixes)
{
	while (*prefixes && !span_starts(span, *prefixes))
		prefixes++;
	return *prefixes;
}

static inline bool span_has_any(struct span span, const char *const *needles)
{
	while (*needles && !span_find(span, *needles))
		needles++;
	return *needles;
}

/* Steps to just after the first `needle`, if there is one. */
static inline bool span_skip_past(struct span *span, const char *needle)
{
	const char *found = span_find(*span, needle);

	if (found)
		span->start = found + strlen(needle);
	return found != NULL;
}

/* Takes the text up to `separator`, or all of it, and steps over the separator. */
static inline struct span span_split(struct span *span, char separator)
{
	const char *found = memchr(span->start, separator, span_length(*span));
	struct span part = { span->start, found ? found : span->end };

	span->start = found ? found + 1 : span->end;
	return part;
}

/* The text up to and with the last `c`, which is empty if there is none. */
static inline struct span span_through_last(struct span span, char c)
{
	const char *found = memrchr(span.start, c, span_length(span));

	return (struct span){ span.start, found ? found + 1 : span.start };
}

/* The folder that holds the path, with no slash at its end. */
static inline struct span span_parent(struct span path)
{
	path = span_through_last(path, '/');
	path.end -= !span_is_empty(path);
	return path;
}

static inline bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static inline bool is_word(char c)
{
	return (unsigned char)((c | 0x20) - 'a') < 26 || is_digit(c) || c == '_';
}

static inline void span_skip_blanks(struct span *span)
{
	while (span->start < span->end && is_blank(*span->start))
		span->start++;
}

static inline void span_trim_end(struct span *span)
{
	while (span->start < span->end && is_blank(span->end[-1]))
		span->end--;
}

static inline struct span span_trimmed(struct span span)
{
	span_skip_blanks(&span);
	span_trim_end(&span);
	return span;
}

static inline struct span span_take_word(struct span *span)
{
	const char *start = span->start;

	while (span->start < span->end && is_word(*span->start))
		span->start++;
	return (struct span){ start, span->start };
}

/* Takes what stands between the next blanks. */
static inline struct span span_take_field(struct span *span)
{
	span_skip_blanks(span);
	const char *start = span->start;
	while (span->start < span->end && !is_blank(*span->start))
		span->start++;
	return (struct span){ start, span->start };
}

/* Takes a decimal number with an optional minus. One that overflows is not a number. */
static inline bool span_take_int(struct span *span, int64_t *value)
{
	const char *at = span->start;
	bool negative = at < span->end && *at == '-';
	const char *digits = at + negative;
	uint64_t magnitude = 0;

	for (at = digits; at < span->end && is_digit(*at); at++)
		magnitude = magnitude * 10 + (uint64_t)(*at - '0');
	if (at == digits || at - digits > 19 || magnitude > INT64_MAX)
		return false;
	*value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
	span->start = at;
	return true;
}

/* Eight digits at once, as an address has sixteen. False if any is not a digit. */
static inline bool hex_of_word(const char *digits, uint64_t *value)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t word;

	memcpy(&word, digits, sizeof(word));
	word = be64toh(word);
	/* A byte's top bit says that it lies in the range. */
	uint64_t numerals = (word + (128 - '0') * ones) & ~(word + (127 - '9') * ones);
	uint64_t letters = (word + (128 - 'a') * ones) & ~(word + (127 - 'f') * ones);
	if (((numerals | letters) & ~word & 128 * ones) != 128 * ones)
		return false;
	word = (word & 15 * ones) + (letters >> 7 & ones) * 9;
	word = (word | word >> 4) & 0x00ff00ff00ff00ff;
	word = (word | word >> 8) & 0x0000ffff0000ffff;
	*value = (uint32_t)(word | word >> 16);
	return true;
}

/* Takes hexadecimal digits, with or without 0x. */
static inline bool span_take_hex(struct span *span, uint64_t *value)
{
	/* Their values plus one. A test for a digit or a letter would often be mispredicted. */
	static const uint8_t hex_digits[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16
	};
	const char *digits = span->start + (span_starts(*span, "0x") ? 2 : 0);
	const char *at = digits;
	uint64_t sum = 0;

	for (uint64_t word; at - digits < 16 && span->end - at >= 8 && hex_of_word(at, &word);
	     at += 8)
		sum = sum << 32 | word;
	for (; at < span->end; at++) {
		unsigned digit = hex_digits[(unsigned char)*at];

		if (!digit)
			break;
		sum = sum << 4 | (digit - 1);
	}
	*value = sum;
	if (at == digits || at - digits > 16)
		return false;
	span->start = at;
	return true;
}

/* Takes a decimal number, or a hexadecimal one after 0x. */
static inline bool span_take_number(struct span *span, uint64_t *value)
{
	return span_starts(*span, "0x") ? span_take_hex(span, value) :
					  span_take_int(span, (int64_t *)value);
}

/* The number after the first `label`, such as 12 for "size:" in "size: 12;". */
static inline bool span_int_after(struct span span, const char *label, int64_t *value)
{
	if (!span_skip_past(&span, label))
		return false;
	span_skip_blanks(&span);
	return span_take_int(&span, value);
}

/* `names` has spaces between. */
static inline bool span_is_among(struct span name, const char *names)
{
	for (struct span rest = span_of(names); !span_is_empty(rest);)
		if (span_same(span_split(&rest, ' '), name))
			return true;
	return false;
}

static inline bool word_is_among(const char *name, const char *names)
{
	return span_is_among(span_of(name), names);
}
