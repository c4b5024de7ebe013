#include "base/text.h"

#include <endian.h>
#include <stdio.h>
#include <sys/stat.h>

#define FILE_RESERVE_LIMIT ((size_t)64 << 20)
#define FILE_STEP ((size_t)64 << 10)

void text_add_repeated(struct text *text, const char *more, size_t times)
{
	struct span piece = span_of(more);

	while (times--)
		text_add_span(text, piece);
}

void text_add_hex(struct text *text, struct span bytes)
{
	static const char digits[] = "0123456789abcdef";

	for (const char *at = bytes.start; at < bytes.end; at++)
		text_add_span(text,
			      span_at((char[]){ digits[(uint8_t)*at >> 4], digits[*at & 15] }, 2));
}

static inline size_t count_digits(uint64_t value)
{
	static const uint64_t least[] = { 0,
					  10,
					  100,
					  1000,
					  10000,
					  100000,
					  1000000,
					  10000000,
					  100000000,
					  1000000000,
					  10000000000,
					  100000000000,
					  1000000000000,
					  10000000000000,
					  100000000000000,
					  1000000000000000,
					  10000000000000000,
					  100000000000000000,
					  1000000000000000000,
					  10000000000000000000U };
	/* 1233 / 4096 is the logarithm of two. */
	size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + (value >= least[guess]);
}

/* All eight digits of a number below 100,000,000 at once, as they lie in memory. */
static inline uint64_t eight_digits(uint64_t value)
{
	uint64_t fours = value / 10000 | value % 10000 << 32;
	uint64_t high_twos = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = high_twos | (fours - high_twos * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return (tens | (twos - tens * 10) << 8) | 0x3030303030303030;
}

/* It may write up to seven bytes past them. */
static inline void put_few_digits(char *at, uint64_t value, size_t count)
{
	uint64_t digits = htole64(eight_digits(value) >> 8 * (8 - count));

	memcpy(at, &digits, sizeof(digits));
}

static inline void put_digits(char *at, uint64_t value, size_t count)
{
	if (count > 16) {
		put_few_digits(at, value / 10000000000000000, count - 16);
		at += count - 16;
		value %= 10000000000000000;
		count = 16;
	}
	if (count > 8) {
		put_few_digits(at, value / 100000000, count - 8);
		at += count - 8;
		value %= 100000000;
		count = 8;
	}
	put_few_digits(at, value, count);
}

inline void text_add_padded(struct text *text, int64_t value, size_t width, char pad)
{
	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	size_t count = count_digits(magnitude);
	size_t length = MAX(count + (value < 0), width);
	char *at = text_room(text, 32);

	if (width > count)
		memset(at, pad, 24);
	if (value < 0)
		at[pad == '0' ? 0 : length - count - 1] = '-';
	put_digits(at + length - count, magnitude, count);
	text->count += length;
}

void text_add_digits(struct text *text, uint64_t value, size_t count)
{
	put_digits(text_room(text, 32), value, count);
	text->count += count;
}

void text_add_int(struct text *text, int64_t value)
{
	text_add_padded(text, value, 0, ' ');
}

void text_pad(struct text *text, size_t start, size_t width)
{
	memset(text_room(text, 24), ' ', 24);
	text->count = MAX(text->count, start + width);
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
	char *at = text_room(text, 0);
	size_t room = text->capacity - text->count;
	va_list again;

	va_copy(again, arguments);
	size_t length = (size_t)vsnprintf(at, room, format, again);
	va_end(again);
	if (length >= room)
		vsnprintf(text_room(text, length), length + 1, format, arguments);
	text->count += length;
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(text, format, arguments);
	va_end(arguments);
}

const char *text_string(struct text *text)
{
	ARRAY_PUSH(text, '\0');
	text->count--;
	return text->items;
}

void text_clear(struct text *text)
{
	free(text->items);
	*text = (struct text){ 0 };
}

bool text_add_file(struct text *text, const char *path)
{
	FILE *file = fopen(path, "re");
	size_t start = text->count;
	struct stat status;

	if (!file)
		return false;
	if (fstat(fileno(file), &status) == 0)
		ARRAY_RESERVE(text, start + MIN((size_t)status.st_size, FILE_RESERVE_LIMIT) +
					    FILE_STEP + 1);
	/* It stops at a NUL, so that a device or a binary file is not read without end. */
	for (size_t size = FILE_STEP; size == FILE_STEP; text->count += size) {
		char *at = text_room(text, FILE_STEP);

		size = strnlen(at, fread(at, 1, FILE_STEP, file));
	}
	fclose(file);
	return text->count > start;
}
