/* Compression inside a format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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
