#include "formats/format.h"

#define CHUNK_SIZE ((size_t)1 << 16)

static void to_newlines(struct blob text)
{
	for (size_t i = 0; i < text.size; i++)
		if (text.bytes[i] == '\r')
			text.bytes[i] = '\n';
}

static bool returns_recognises(struct span head)
{
	struct span first_line = span_split(&head, '\r');

	return !span_is_empty(head) && !memchr(head.start, '\n', span_length(head)) &&
	       !memchr(first_line.start, '\0', (size_t)(head.end - first_line.start));
}

static bool returns_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	bool ok = true;

	for (uint64_t offset = 0; ok && offset < wrapped.size; offset += CHUNK_SIZE) {
		struct blob chunk = source_load(&wrapped, offset, CHUNK_SIZE);

		to_newlines(chunk);
		ok = input_spool(input, chunk.bytes, chunk.size, err);
		free(chunk.bytes);
	}
	return ok;
}

const struct format returns_format = { .recognises = returns_recognises, .unwrap = returns_unwrap };
