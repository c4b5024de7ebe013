#include "formats/compression.h"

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

bool inflater_feed(struct inflater *inflater, struct input *input, struct cursor packed,
		   struct error *err)
{
	z_stream *stream = &inflater->stream;
	uint8_t bytes[1 << 15];

	if (!inflater->started)
		inflater->status = inflateInit(stream);
	inflater->started = true;
	stream->next_in = (Bytef *)packed.at;
	stream->avail_in = (uInt)cursor_left(&packed);
	for (stream->avail_out = 0; inflater->status == Z_OK && !stream->avail_out;) {
		stream->next_out = bytes;
		stream->avail_out = sizeof(bytes);
		inflater->status = inflate(stream, Z_NO_FLUSH);
		if (!input_spool(input, bytes, sizeof(bytes) - stream->avail_out, err))
			return false;
	}
	if (inflater->status == Z_BUF_ERROR) /* it only wants more */
		inflater->status = Z_OK;
	return true;
}

void inflater_finish(struct inflater *inflater, struct input *input)
{
	if (inflater->status != Z_STREAM_END)
		error_set_first(&input->damage, "its compressed part is cut short or damaged");
	inflateEnd(&inflater->stream);
}

bool spool_zstd(struct decompressor *decompressor, struct input *input, struct cursor packed,
		bool *whole, struct error *err)
{
	ZSTD_inBuffer in = { packed.at, cursor_left(&packed), 0 };
	uint8_t bytes[1 << 17];
	ZSTD_outBuffer out;
	size_t status;

	if (!decompressor->zstd && !(decompressor->zstd = ZSTD_createDCtx()))
		return error_set(err, "cannot be unpacked: out of memory");
	ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
	do {
		out = (ZSTD_outBuffer){ bytes, sizeof(bytes), 0 };
		status = ZSTD_decompressStream(decompressor->zstd, &out, &in);
		if (!input_spool(input, bytes, out.pos, err))
			return false;
	} while (!ZSTD_isError(status) && (in.pos < in.size || (status && out.pos == out.size)));
	*whole = status == 0;
	if (!*whole)
		error_set_first(&input->damage, "its compressed part is cut short or damaged");
	return true;
}
