/* Compression inside a format. */
#pragma once

#include "formats/input.h"

#include <zlib.h>

enum compression { COMPRESSION_NONE, COMPRESSION_ZSTD, COMPRESSION_ZLIB };

/* Zeroed but for `method`, it is ready. */
struct decompressor {
	enum compression method;
	enum { STREAM_OPEN, STREAM_ENDED, STREAM_BROKEN } state;
	struct ZSTD_DCtx_s *zstd;
	z_stream zlib;
};

/* True if `packed` gives exactly `size` bytes. */
bool decompress_exactly(struct decompressor *decompressor, const void *packed, size_t packed_size,
			void *bytes, size_t size);
/* Unpacks more of a stream of unknown length to the input's temporary file. */
bool decompressor_spool(struct decompressor *decompressor, struct input *input,
			struct cursor packed, struct error *err);
/* Gets ready for another stream. False, with the input's damage set, unless this one was whole. */
bool decompressor_finish(struct decompressor *decompressor, struct input *input);
void decompressor_clear(struct decompressor *decompressor);
