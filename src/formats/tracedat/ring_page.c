#include "formats/tracedat/ring_page.h"

#define LENGTH_MASK ((UINT64_C(1) << 27) - 1)
#define STAMP_BITS 59

void ring_page_open(struct ring_page *page, struct cursor bytes, const struct page_layout *layout)
{
	*page = (struct ring_page){ .stamp = cursor_u64(&bytes) };
	cursor_bytes(&bytes, layout->commit_offset - sizeof(uint64_t));
	uint64_t commit = cursor_uint(&bytes, layout->commit_size);
	cursor_bytes(&bytes, layout->data_offset - layout->commit_offset - layout->commit_size);
	uint64_t length = commit & LENGTH_MASK;
	page->damaged = bytes.failed || length > cursor_left(&bytes);
	page->data = cursor_take(&bytes, MIN(length, cursor_left(&bytes)));
	page->lost_before = commit & RING_LOST_EVENTS;
	if (page->lost_before && (commit & RING_LOST_COUNT_STORED))
		page->lost_count = cursor_uint(&bytes, layout->commit_size);
}

static void set_stamp(struct ring_page *page, uint64_t low_bits)
{
	uint64_t high_bits = page->stamp >> STAMP_BITS << STAMP_BITS;

	/* The record has room for 59 bits; the rest carry over, and may have just ticked. */
	if (high_bits && (high_bits | low_bits) < page->stamp)
		high_bits += UINT64_C(1) << STAMP_BITS;
	page->stamp = high_bits | low_bits;
}

bool ring_page_take_special(struct ring_page *page, unsigned type, uint32_t delta,
			    const uint8_t **record, size_t *size)
{
	if (type == RING_PADDING && !delta) {
		page->data.at = page->data.end;
		return false;
	}
	uint64_t word = cursor_u32(&page->data);
	if (type == RING_TIME_EXTEND) {
		page->stamp += (word << RING_DELTA_BITS) + delta;
		return false;
	}
	if (type == RING_TIME_STAMP) {
		set_stamp(page, (word << RING_DELTA_BITS) + delta);
		return false;
	}
	/* A long record, or a discarded one. Its length counts the word that holds it. */
	page->stamp += delta;
	*size = (size_t)((word - 4 + 3) & ~UINT64_C(3));
	if (type == RING_PADDING)
		*size = MIN(*size, cursor_left(&page->data));
	page->damaged |= word < 4;
	*record = cursor_bytes(&page->data, word < 4 ? UINT64_MAX : *size);
	return *record && type != RING_PADDING;
}

size_t ring_page_skip_short(struct ring_page *page, uint64_t limit)
{
	const uint8_t *const end = page->data.end;
	const uint8_t *at = page->data.at;
	uint64_t stamp = page->stamp;
	size_t count = 0;

	if (!ring_page_has_fast_path(page))
		return 0;
	for (; end - at >= 4; count++) {
		uint32_t header = load_u32(at, false);
		uint64_t next_stamp = stamp + (header >> 5);

		if (!ring_is_short(header) || ring_short_size(header) > (size_t)(end - at - 4) ||
		    next_stamp >= limit)
			break;
		stamp = next_stamp;
		at += 4 + ring_short_size(header);
	}
	page->data.at = at;
	page->stamp = stamp;
	return count;
}

size_t ring_pages_skip_short(struct ring_page pages[RING_PAGES_IN_STEP])
{
	const uint8_t *at[RING_PAGES_IN_STEP];
	uint64_t stamps[RING_PAGES_IN_STEP];
	size_t count = 0;

	for (size_t i = 0; i < RING_PAGES_IN_STEP; i++) {
		if (!ring_page_has_fast_path(&pages[i]))
			return 0;
		at[i] = pages[i].data.at;
		stamps[i] = pages[i].stamp;
	}
	for (;; count++) {
		uint32_t headers[RING_PAGES_IN_STEP];

#pragma GCC unroll 4
		for (size_t i = 0; i < RING_PAGES_IN_STEP; i++) {
			if (pages[i].data.end - at[i] < 4 + 4 * RING_LONGEST_SHORT_RECORD)
				goto stop;
			headers[i] = load_u32(at[i], false);
			if (!ring_is_short(headers[i]))
				goto stop;
		}
#pragma GCC unroll 4
		for (size_t i = 0; i < RING_PAGES_IN_STEP; i++) {
			stamps[i] += headers[i] >> 5;
			at[i] += 4 + ring_short_size(headers[i]);
		}
	}
stop:
	for (size_t i = 0; i < RING_PAGES_IN_STEP; i++) {
		pages[i].data.at = at[i];
		pages[i].stamp = stamps[i];
	}
	return count;
}
