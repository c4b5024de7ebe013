#include "formats/compression.h"

#include <zlib.h>
#include <zstd.h>

bool decompress_exactly(struct decompressor *decompressor, const void *packed, size_t packed_size,
			void *bytes, size_t size)
{
	uLongf inflated = size;

	if (decompressor->method == COMPRESSION_ZLIB)
		return uncompress(bytes, &inflated, packed, packed_size) == Z_OK &&
		       inflated == size;
	if (!decompressor->zstd)
		decompressor->zstd = ZSTD_createDCtx();
	return decompressor->zstd &&
	       ZSTD_decompressDCtx(decompressor->zstd, bytes, size, packed, packed_size) == size;
}

void decompressor_clear(struct decompressor *decompressor)
{
	ZSTD_freeDCtx(decompressor->zstd);
	decompressor->zstd = NULL;
}
