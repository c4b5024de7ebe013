/* The chunks that viewer/src/file-source.ts reads: each is deflated, in base64, in an element. */
#pragma once

#include "base/replacement.h"
#include "base/text.h"

#include <zlib.h>

/* Zeroed is empty. */
struct chunk_writer {
	struct replacement *file; /* optional; then the elements go there, and are not kept */
	struct text elements;
	struct text text; /* of the chunk under way, for the caller to add to */
	z_stream stream;
	uint8_t packed[3 << 14];
};

/* Numbers hardly repeat, so no repeats are looked for in a chunk that `is_of_numbers`. */
void chunk_begin(struct chunk_writer *writer, const char *name, bool is_of_numbers);
/* Packs the text so far, if there is enough of it. */
void chunk_drain(struct chunk_writer *writer);
void chunk_end(struct chunk_writer *writer);
/* Writes the elements so far. */
void chunk_writer_empty(struct chunk_writer *writer, struct replacement *file);
void chunk_writer_clear(struct chunk_writer *writer);
