/* Numbers of seven bits a byte, lowest first, as protocol buffers and the viewer have them. */
#pragma once

#include "base/text.h"

#define VARINT_SIZE_LIMIT 10

static inline void text_add_varint(struct text *out, uint64_t value)
{
	char *at = text_room(out, VARINT_SIZE_LIMIT);

	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	out->count = (size_t)(at - out->items);
}
