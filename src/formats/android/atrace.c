#include "formats/android/android.h"
#include "formats/compression.h"

#define CHUNK_SIZE ((size_t)1 << 16)
#define MARK_REACH 256

/* Where the zlib stream starts after "TRACE:", or 0. */
static size_t stream_offset(struct span head, bool *through_terminal)
{
	struct span rest = { head.start, head.start + MIN(span_length(head), MARK_REACH) };

	if (!span_skip_past(&rest, "TRACE:"))
		return 0;
	*through_terminal = span_take(&rest, "\r");
	if (!span_take(&rest, "\n") || span_length(rest) < 2 || rest.start[0] != 0x78 ||
	    load_u16(rest.start, !HOST_IS_BIG_ENDIAN) % 31 != 0)
		return 0;
	return (size_t)(rest.start - head.start);
}

static bool atrace_recognises(const struct input_file *file, struct span head)
{
	bool through_terminal;

	(void)file;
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

static bool atrace_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	struct blob head = source_load(&wrapped, 0, MARK_REACH);
	bool through_terminal = false;
	uint64_t offset = stream_offset(span_at(head.bytes, head.size), &through_terminal);
	struct inflater inflater = { 0 };
	bool ok = true;

	for (; ok && offset < wrapped.size; offset += CHUNK_SIZE) {
		struct blob chunk = source_load(&wrapped, offset, CHUNK_SIZE + 1);
		size_t size = MIN(chunk.size, CHUNK_SIZE);

		if (through_terminal)
			size = drop_added_returns(chunk.bytes, size);
		ok = inflater_feed(&inflater, input, cursor_over(chunk.bytes, size, false), err);
		free(chunk.bytes);
	}
	inflater_finish(&inflater, input);
	free(head.bytes);
	return ok;
}

const struct format atrace_format = { .recognises = atrace_recognises, .unwrap = atrace_unwrap };
