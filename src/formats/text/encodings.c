/* Text that was saved as UTF-16, or with a carriage return for each newline. */
#include "formats/format.h"

#include <unistd.h>
#include <unistr.h>

#define CHUNK_UNITS ((size_t)1 << 15)

/* iconv() would need a module of the C library, which a static program may not find. */
static bool utf16_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	uint16_t stored[CHUNK_UNITS];
	uint16_t swapped[CHUNK_UNITS];
	uint8_t bytes[3 * CHUNK_UNITS];
	uint16_t mark = 0;
	bool ok = true;

	source_read(&wrapped, 0, &mark, sizeof(mark));
	for (uint64_t offset = sizeof(mark); ok && offset < wrapped.size;) {
		size_t count = source_read(&wrapped, offset, stored, sizeof(stored)) / sizeof(mark);
		const uint16_t *units = mark == 0xfeff ? stored : swapped;
		size_t size = sizeof(bytes);

		swab(stored, swapped, (ssize_t)(count * sizeof(mark)));
		count = (size_t)((u16_check(units, count) ?: units + count) - units);
		if (!count || !u16_to_u8(units, count, bytes, &size)) {
			error_set_first(&input->damage, "it is not UTF-16 to its end");
			break;
		}
		offset += count * sizeof(mark);
		ok = input_spool(input, bytes, size, err);
	}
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
