/* A growing string. Zeroed is empty. */
#pragma once

#include "base/alloc.h"
#include "base/span.h"

#include <stdarg.h>

struct text {
	char *items;
	size_t count;
	size_t capacity;
};

static inline struct span text_span(const struct text *text)
{
	return span_at(text->count ? text->items : "", text->count);
}

/* Where so many bytes, and one more, can be written. The caller adds those it keeps to `count`. */
static inline char *text_room(struct text *text, size_t size)
{
	ARRAY_RESERVE(text, text->count + size + 1);
	if (!text->items)
		__builtin_unreachable();
	return text->items + text->count;
}

static inline void text_add_span(struct text *text, struct span more)
{
	memcpy(text_room(text, span_length(more)), more.start, span_length(more));
	text->count += span_length(more);
}

static inline void text_add(struct text *text, const char *more)
{
	text_add_span(text, span_of(more));
}

static inline void text_add_char(struct text *text, char c)
{
	ARRAY_PUSH(text, c);
}

void text_add_repeated(struct text *text, const char *more, size_t times);
void text_add_int(struct text *text, int64_t value);
/* With zeros or spaces in front, up to a width of at most 20. */
void text_add_padded(struct text *text, int64_t value, size_t width, char pad);
/* Exactly so many digits, from 1 to 20, of a number that has no more. */
void text_add_digits(struct text *text, uint64_t value, size_t count);
/* Pads what was added from `start` on with spaces, up to a width of at most 20. */
void text_pad(struct text *text, size_t start, size_t width);
/* Two digits for each byte. */
void text_add_hex(struct text *text, struct span bytes);
__attribute__((format(printf, 2, 3))) void text_printf(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vprintf(struct text *text, const char *format,
							va_list arguments);
/* Appends a text file, up to any NUL. False if it is empty or cannot be read. */
bool text_add_file(struct text *text, const char *path);
/* Terminated, and valid until the text next changes. */
const char *text_string(struct text *text);
/* Frees the storage and leaves an empty text. */
void text_clear(struct text *text);
