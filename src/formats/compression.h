/* Compression inside a format. */
#pragma once

#include "formats/input.h"

#include <zlib.h>

enum compression { COMPRESSION_NONE, COMPRESSION_ZSTD, COMPRESSION_ZLIB };

/* Zeroed but for `method`, it is ready. */
struct decompressor {
	enum compression method;
	struct ZSTD_DCtx_s *zstd;
};

/* True if `packed` gives exactly `size` bytes. */
bool decompress_exactly(struct decompressor *decompressor, const void *packed, size_t packed_size,
			void *bytes, size_t size);
void decompressor_clear(struct decompressor *decompressor);

/* Unpacks a zlib stream of unknown length to the input's temporary file. Zeroed is ready. */
struct inflater {
	z_stream stream;
	int status;
	bool started;
};

/* False if the bytes could not be spooled. */
bool inflater_feed(struct inflater *inflater, struct input *input, struct cursor packed,
		   struct error *err);
/* Sets the input's damage unless the stream came to its end. */
void inflater_finish(struct inflater *inflater, struct input *input);

/* The same for whole zstd frames. `whole` tells whether they were sound and came to their end. */
bool spool_zstd(struct decompressor *decompressor, struct input *input, struct cursor packed,
		bool *whole, struct error *err);
