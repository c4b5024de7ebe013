#include "formats/compression.h"

#include <zstd.h>

#define CHUNK_SIZE ((size_t)128 << 10)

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

/* These step over what they have used, and give the size of the chunk. */
static size_t unpack_zlib(struct decompressor *decompressor, struct cursor *packed, uint8_t *chunk)
{
	z_stream *stream = &decompressor->zlib;
	int status = stream->state ? Z_OK : inflateInit(stream);

	stream->next_in = (Bytef *)packed->at;
	stream->avail_in = (uInt)cursor_left(packed);
	stream->next_out = chunk;
	stream->avail_out = CHUNK_SIZE;
	if (status == Z_OK)
		status = inflate(stream, Z_NO_FLUSH);
	/* Z_BUF_ERROR only means that it wants more. What follows the end is passed over. */
	if (status != Z_OK && status != Z_BUF_ERROR)
		decompressor->state = status == Z_STREAM_END ? STREAM_ENDED : STREAM_BROKEN;
	packed->at = decompressor->state == STREAM_OPEN ? stream->next_in : packed->end;
	return CHUNK_SIZE - stream->avail_out;
}

static size_t unpack_zstd(struct decompressor *decompressor, struct cursor *packed, uint8_t *chunk)
{
	ZSTD_inBuffer in = { packed->at, cursor_left(packed), 0 };
	ZSTD_outBuffer out = { chunk, CHUNK_SIZE, 0 };
	size_t status = ZSTD_decompressStream(decompressor->zstd, &out, &in);

	decompressor->state = status ? STREAM_OPEN : STREAM_ENDED;
	if (ZSTD_isError(status))
		decompressor->state = STREAM_BROKEN;
	packed->at += in.pos;
	return out.pos;
}

/* Once the packed bytes are used up, more can be held back only if the last chunk was full. */
static bool has_more_to_give(const struct decompressor *decompressor, const struct cursor *packed,
			     size_t last_size)
{
	if (cursor_left(packed))
		return decompressor->state != STREAM_BROKEN;
	return decompressor->state == STREAM_OPEN && last_size == CHUNK_SIZE;
}

bool decompressor_spool(struct decompressor *decompressor, struct input *input,
			struct cursor packed, struct error *err)
{
	bool is_zstd = decompressor->method == COMPRESSION_ZSTD;
	uint8_t chunk[CHUNK_SIZE];
	size_t size;

	if (is_zstd && !decompressor->zstd && !(decompressor->zstd = ZSTD_createDCtx()))
		return error_set(err, "cannot be unpacked: out of memory");
	do {
		size = (is_zstd ? unpack_zstd : unpack_zlib)(decompressor, &packed, chunk);
		if (!input_spool(input, chunk, size, err))
			return false;
	} while (has_more_to_give(decompressor, &packed, size));
	return true;
}

bool decompressor_finish(struct decompressor *decompressor, struct input *input)
{
	bool is_whole = decompressor->state == STREAM_ENDED;

	decompressor->state = STREAM_OPEN;
	inflateEnd(&decompressor->zlib);
	if (decompressor->zstd)
		ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
	return is_whole ||
	       error_set_first(&input->damage, "its compressed data is truncated or damaged");
}

void decompressor_clear(struct decompressor *decompressor)
{
	ZSTD_freeDCtx(decompressor->zstd);
	decompressor->zstd = NULL;
	inflateEnd(&decompressor->zlib);
}
