#include "timeline/spill.h"

#include "base/scratch.h"
#include "base/sort.h"

#include <unistd.h>

void spill_clear(struct spill *spill)
{
	if (spill->fd)
		close(spill->fd);
	foreach (part, &spill->parts)
		text_clear(&part->bytes);
	free(spill->parts.items);
}

static void write_parts(struct spill *spill)
{
	foreach (part, &spill->parts) {
		if (!error_is_set(&spill->failure))
			scratch_append(&spill->fd, part->bytes.items, part->bytes.count,
				       &spill->failure);
		text_clear(&part->bytes);
	}
	spill->written = spill->size;
	spill->parts.count = spill->part_limit = 0;
}

static void begin_part(struct spill *spill, size_t size)
{
	struct spill_part part = { spill->size };

	if (spill->parts.count >= spill->part_limit)
		write_parts(spill);
	ARRAY_RESERVE(&part.bytes, MAX(size, SPILL_PART_SIZE) + sizeof(uint64_t));
	ARRAY_PUSH(&spill->parts, part);
}

uint64_t spill_add(struct spill *spill, const void *bytes, size_t size)
{
	if (!spill->parts.count ||
	    spill->parts.items[spill->parts.count - 1].bytes.count + size > SPILL_PART_SIZE)
		begin_part(spill, size);
	text_add_span(&spill->parts.items[spill->parts.count - 1].bytes, span_at(bytes, size));
	spill->size += size;
	return spill->size - size;
}

const uint8_t *spill_in_memory(const struct spill *spill, uint64_t offset)
{
	const struct spill_part *parts = spill->parts.items;
	size_t at = FIRST_WHERE(i, 0, spill->parts.count, parts[i].offset > offset) - 1;

	return (const uint8_t *)parts[at].bytes.items + (offset - parts[at].offset);
}

bool spill_read(struct spill *spill, uint64_t offset, void *bytes, size_t size)
{
	if (error_is_set(&spill->failure))
		return false;
	if (offset < spill->written)
		return pread(spill->fd, bytes, size, (off_t)offset) == (ssize_t)size ||
		       error_set(&spill->failure, "cannot read a temporary file back");
	memcpy(bytes, spill_in_memory(spill, offset), size);
	return true;
}
