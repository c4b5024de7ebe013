#include "formats/compression.h"
#include "formats/format.h"

#define CHUNK_SIZE ((size_t)1 << 16)
#define MARK_REACH 256

/* Where the zlib stream starts after "TRACE:", or 0. */
static size_t stream_offset(struct span head, bool *through_terminal)
{
	struct span rest = span_head(head, MARK_REACH);

	if (!span_skip_past(&rest, "TRACE:"))
		return 0;
	*through_terminal = span_take(&rest, "\r");
	if (!span_take(&rest, "\n") || span_length(rest) < 2 || rest.start[0] != 0x78 ||
	    load_u16(rest.start, !HOST_IS_BIG_ENDIAN) % 31 != 0)
		return 0;
	return (size_t)(rest.start - head.start);
}

static bool atrace_recognises(struct span head)
{
	bool through_terminal;

	return stream_offset(head, &through_terminal) != 0;
}

/* An old adb shell turns each \n into \r\n, in binary output too. The chunk has a byte to spare. */
static size_t drop_added_returns(uint8_t *bytes, size_t size)
{
	size_t kept = 0;

	for (size_t i = 0; i < size; i++)
		if (bytes[i] != '\r' || bytes[i + 1] != '\n')
			bytes[kept++] = bytes[i];
	return kept;
}

/* Several traces may follow each other. */
static bool atrace_unwrap(struct input *input, struct source rest, struct error *err)
{
	SCOPED(decompressor) zlib = { COMPRESSION_ZLIB };

	while (rest.size) {
		SCOPED(blob) head = source_load(&rest, 0, MARK_REACH);
		bool through_terminal = false;
		uint64_t offset = stream_offset(blob_text(head), &through_terminal);
		uint64_t last_chunk = offset;

		for (; offset < rest.size && zlib.state == STREAM_OPEN; offset += CHUNK_SIZE) {
			last_chunk = offset;
			SCOPED(blob) chunk = source_load(&rest, offset, CHUNK_SIZE + 1);
			size_t size = MIN(chunk.size, CHUNK_SIZE);

			if (through_terminal)
				size = drop_added_returns(chunk.bytes, size);
			if (!decompressor_spool(&zlib, input, cursor_over(chunk.bytes, size, false),
						err))
				return false;
		}
		offset = decompressor_finish(&zlib, input) ?
				 source_find(&rest, last_chunk, "TRACE:") :
				 0;
		rest = source_from(&rest, offset ?: rest.size);
	}
	return true;
}

const struct format atrace_format = { .recognises = atrace_recognises, .unwrap = atrace_unwrap };
