#include "chart/page_chunks.h"

#include <resolv.h>

#define PACKING_STEP ((size_t)128 << 10)
#define USUAL_MEMORY_LEVEL 8

static void *allocate(void *owner, unsigned count, unsigned size)
{
	(void)owner;
	return alloc_zeroed(count, size);
}

void chunk_begin(struct chunk_writer *writer, const char *name, bool is_of_numbers)
{
	text_printf(&writer->elements, "<script type=\"text/plain\" class=\"chunk-%s\">", name);
	writer->stream = (z_stream){ .next_out = writer->packed,
				     .avail_out = sizeof(writer->packed),
				     .zalloc = allocate };
	deflateInit2(&writer->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, USUAL_MEMORY_LEVEL,
		     is_of_numbers ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY);
}

void chunk_writer_empty(struct chunk_writer *writer, struct replacement *file)
{
	replacement_write(file, writer->elements.items, writer->elements.count);
	writer->elements.count = 0;
}

/* All but a chunk's last bytes come in threes, which base64 does not pad. */
static void encode(struct chunk_writer *writer)
{
	size_t size = sizeof(writer->packed) - writer->stream.avail_out;
	size_t room = size / 3 * 4 + 8;
	char *at = text_room(&writer->elements, room);

	writer->elements.count += (size_t)b64_ntop(writer->packed, size, at, room);
	if (writer->file)
		chunk_writer_empty(writer, writer->file);
	writer->stream.next_out = writer->packed;
	writer->stream.avail_out = sizeof(writer->packed);
}

static void pack(struct chunk_writer *writer, int flush)
{
	writer->stream.next_in = (Bytef *)writer->text.items;
	writer->stream.avail_in = (uInt)writer->text.count;
	while (deflate(&writer->stream, flush) == Z_OK && !writer->stream.avail_out)
		encode(writer);
	writer->text.count = 0;
}

void chunk_drain(struct chunk_writer *writer)
{
	if (writer->text.count >= PACKING_STEP)
		pack(writer, Z_NO_FLUSH);
}

void chunk_end(struct chunk_writer *writer)
{
	pack(writer, Z_FINISH);
	encode(writer);
	deflateEnd(&writer->stream);
	text_add(&writer->elements, "</script>\n");
	if (writer->file)
		chunk_writer_empty(writer, writer->file);
}

void chunk_writer_clear(struct chunk_writer *writer)
{
	text_clear(&writer->elements);
	text_clear(&writer->text);
}
