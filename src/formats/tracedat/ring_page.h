/* The framing of one page of the kernel's ring buffer, which knows nothing of what events mean. */
#pragma once

#include "formats/tracepoint/metadata.h"

/* Flags in a page's length. */
#define RING_LOST_EVENTS (UINT64_C(1) << 31)
#define RING_LOST_COUNT_STORED (UINT64_C(1) << 30)

struct ring_page {
	struct cursor data;
	uint64_t stamp;
	bool lost_before;
	uint64_t lost_count; /* 0 if the page had no room for it */
	bool damaged;
};

void ring_page_open(struct ring_page *page, struct cursor bytes, const struct page_layout *layout);

enum {
	RING_LONGEST_SHORT_RECORD = 28,
	RING_PADDING = 29,
	RING_TIME_EXTEND = 30,
	RING_TIME_STAMP = 31,
	RING_DELTA_BITS = 27,
};

/* Handles all but short records. True if it found a record. */
bool ring_page_take_special(struct ring_page *page, unsigned type, uint32_t delta,
			    const uint8_t **record, size_t *size);

/* The next record, whose time is then in `stamp`. */
static inline bool ring_page_next(struct ring_page *page, const uint8_t **record, size_t *size)
{
	while (cursor_left(&page->data) >= 4) {
		uint32_t header = cursor_u32(&page->data);
		/* The header is a pair of bit fields, whose order follows the byte order. */
		bool big_endian = page->data.swap != HOST_IS_BIG_ENDIAN;
		unsigned type = big_endian ? header >> RING_DELTA_BITS : header & 31;
		uint32_t delta = big_endian ? header & ((1U << RING_DELTA_BITS) - 1) : header >> 5;

		if (type - 1 < RING_LONGEST_SHORT_RECORD) {
			page->stamp += delta;
			*size = (size_t)type * 4;
			*record = cursor_bytes(&page->data, *size);
			return *record != NULL;
		}
		if (ring_page_take_special(page, type, delta, record, size))
			return true;
	}
	return false;
}

/* These two take the header of a little-endian record. */
static inline size_t ring_short_size(uint32_t header)
{
	return (size_t)(header & 31) * 4;
}

static inline bool ring_is_short(uint32_t header)
{
	return (header & 31) - 1 < RING_LONGEST_SHORT_RECORD;
}

/* Whether its short records can be read in a tight loop, in which no time passes TIME_LIMIT. */
static inline bool ring_page_has_fast_path(const struct ring_page *page)
{
	return !page->data.swap && !HOST_IS_BIG_ENDIAN && page->stamp < TIME_LIMIT / 2;
}

/* Steps over short records that are stamped before the limit, and gives their number. */
size_t ring_page_skip_short(struct ring_page *page, uint64_t limit);

#define RING_PAGES_IN_STEP 4

/*
 * The same for several pages at once, until one of them has no short record next. Each step in a
 * page waits for the load before it, so this takes little longer than for one. Gives the number
 * of records that each page has moved past.
 */
size_t ring_pages_skip_short(struct ring_page pages[RING_PAGES_IN_STEP]);

static inline bool ring_page_failed(const struct ring_page *page)
{
	return page->damaged || page->data.failed;
}
