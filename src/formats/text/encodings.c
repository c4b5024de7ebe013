/* Text that was saved as UTF-16, or with a carriage return for each newline. */
#include "formats/format.h"

#include <errno.h>
#include <iconv.h>

#define CHUNK_SIZE ((size_t)1 << 16)

static bool utf16_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	uint64_t offset = 0;
	bool ok = true;
	char buffer[3 * CHUNK_SIZE];

	if ((intptr_t)converter == -1)
		return error_set(err, "is UTF-16, which cannot be converted here: %s",
				 strerror(errno));
	while (ok && offset < wrapped.size) {
		size_t left = source_read(&wrapped, offset, buffer, CHUNK_SIZE);
		size_t room = 2 * CHUNK_SIZE;
		char *from = buffer;
		char *to = buffer + CHUNK_SIZE;

		iconv(converter, &from, &left, &to, &room);
		if (from == buffer) {
			error_set_first(&input->damage, "it is not UTF-16 to its end");
			break;
		}
		offset += (uint64_t)(from - buffer);
		ok = input_spool(input, buffer + CHUNK_SIZE, 2 * CHUNK_SIZE - room, err);
	}
	iconv_close(converter);
	return ok;
}

const struct format utf16_format = { .signatures = { "\xff\xfe", "\xfe\xff" },
				     .unwrap = utf16_unwrap };

static bool returns_recognises(struct span head)
{
	struct span first_line = span_split(&head, '\r');

	return !span_is_empty(head) && !memchr(head.start, '\n', span_length(head)) &&
	       !memchr(first_line.start, '\0', (size_t)(head.end - first_line.start));
}

static bool returns_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	while (wrapped.size) {
		SCOPED(blob) chunk = source_take_lines(&wrapped);

		for (size_t i = 0; i < chunk.size; i++)
			if (chunk.bytes[i] == '\r')
				chunk.bytes[i] = '\n';
		if (!input_spool(input, chunk.bytes, chunk.size, err))
			return false;
	}
	return true;
}

const struct format returns_format = { .recognises = returns_recognises, .unwrap = returns_unwrap };
