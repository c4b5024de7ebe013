#include "formats/format.h"

#include <errno.h>
#include <iconv.h>

#define CHUNK_SIZE ((size_t)1 << 16)

static bool utf16_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	uint64_t offset = 0;
	bool ok = true;
	char *buffer;

	if ((intptr_t)converter == -1)
		return error_set(err, "is UTF-16, which cannot be converted here: %s",
				 strerror(errno));
	buffer = alloc_zeroed(3, CHUNK_SIZE);
	while (ok && offset < wrapped.size) {
		size_t left = source_read(&wrapped, offset, buffer, CHUNK_SIZE);
		size_t room = 2 * CHUNK_SIZE;
		char *from = buffer;
		char *to = buffer + CHUNK_SIZE;

		iconv(converter, &from, &left, &to, &room);
		if (from == buffer) {
			error_set_first(&input->damage, "it is not UTF-16 to its end");
			break;
		}
		offset += (uint64_t)(from - buffer);
		ok = input_spool(input, buffer + CHUNK_SIZE, 2 * CHUNK_SIZE - room, err);
	}
	free(buffer);
	iconv_close(converter);
	return ok;
}

const struct format utf16_format = { .signatures = { "\xff\xfe", "\xfe\xff" },
				     .unwrap = utf16_unwrap };
