#include "base/text.h"

#include <stdio.h>

#define FILE_STEP ((size_t)64 << 10)

void text_add_repeated(struct text *text, const char *more, size_t times)
{
	struct span piece = span_of(more);

	while (times--)
		text_add_span(text, piece);
}

void text_add_hex(struct text *text, struct span bytes)
{
	for (const char *at = bytes.start; at < bytes.end; at++)
		text_printf(text, "%02x", (unsigned char)*at);
}

void text_add_int(struct text *text, int64_t value)
{
	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	char digits[20];
	char *end = digits + sizeof(digits);
	char *start = end;

	do {
		*--start = (char)('0' + magnitude % 10);
		magnitude /= 10;
	} while (magnitude);
	if (value < 0)
		*--start = '-';
	text_add_span(text, (struct span){ start, end });
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	size_t length = (size_t)vsnprintf(NULL, 0, format, again);
	va_end(again);
	ARRAY_RESERVE(text, text->count + length + 1);
	vsnprintf(text->items + text->count, length + 1, format, arguments);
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

	if (!file)
		return false;
	/* It stops at a NUL, so that a device or a binary file is not read without end. */
	for (size_t size = FILE_STEP; size == FILE_STEP; text->count += size) {
		ARRAY_RESERVE(text, text->count + FILE_STEP + 1);
		size = strnlen(text->items + text->count,
			       fread(text->items + text->count, 1, FILE_STEP, file));
	}
	fclose(file);
	return text->count > start;
}
