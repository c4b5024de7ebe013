#include "record/page.h"

#define TIME_EXTEND_SIZE 8

struct ring_page page_open(const struct page_form *form, const uint8_t *page)
{
	struct ring_page opened;

	ring_page_open(&opened, cursor_over(page, form->size, false), &form->layout);
	return opened;
}

static void store_long(const struct page_form *form, uint8_t *at, uint64_t value)
{
	uint32_t narrow = (uint32_t)value;

	memcpy(at, form->layout.commit_size == sizeof(narrow) ? (void *)&narrow : (void *)&value,
	       form->layout.commit_size);
}

/* A count of lost events stands after the data. */
static void set_length(const struct page_form *form, uint8_t *page, size_t length,
		       const struct ring_page *loss)
{
	uint8_t *end = page + form->layout.data_offset + length;
	size_t room = (size_t)(page + form->size - end);
	bool has_count = loss->lost_before && loss->lost_count && room >= form->layout.commit_size;

	memset(end, 0, room);
	if (has_count)
		store_long(form, end, loss->lost_count);
	store_long(form, page + form->layout.commit_offset,
		   length | (loss->lost_before ? RING_LOST_EVENTS : 0) |
			   (has_count ? RING_LOST_COUNT_STORED : 0));
}

struct page_facts page_examine(const struct page_form *form, const uint8_t *page)
{
	struct ring_page opened = page_open(form, page);
	struct page_facts facts = { time_clamped(opened.stamp), time_clamped(opened.stamp),
				    .follows_loss = opened.lost_before };
	const uint8_t *end = opened.data.at;
	const uint8_t *record;
	size_t size;

	while (ring_page_next(&opened, &record, &size)) {
		facts.last_ns = time_clamped(opened.stamp);
		if (!facts.events++)
			facts.first_ns = facts.last_ns;
		end = opened.data.at;
	}
	facts.is_closed = end != opened.data.end || ring_page_failed(&opened);
	return facts;
}

bool page_join(const struct page_form *form, uint8_t *page, struct page_facts *facts,
	       const uint8_t *next, const struct page_facts *next_facts)
{
	struct ring_page own = page_open(form, page);
	struct ring_page more = page_open(form, next);
	size_t length = cursor_left(&own.data) + TIME_EXTEND_SIZE + cursor_left(&more.data);
	uint64_t delta = more.stamp - (uint64_t)facts->last_ns;
	uint32_t low = (uint32_t)(delta % (1U << RING_DELTA_BITS));
	uint32_t extend[] = { HOST_IS_BIG_ENDIAN ?
				      (uint32_t)RING_TIME_EXTEND << RING_DELTA_BITS | low :
				      low << (32 - RING_DELTA_BITS) | RING_TIME_EXTEND,
			      (uint32_t)(delta >> RING_DELTA_BITS) };
	uint8_t *end = page + (own.data.end - page);

	if (facts->is_closed || !facts->events || next_facts->follows_loss || more.damaged ||
	    delta >> (32 + RING_DELTA_BITS) ||
	    form->layout.data_offset + length + form->layout.commit_size > form->size)
		return false;
	memcpy(end, extend, sizeof(extend));
	memcpy(end + sizeof(extend), more.data.at, cursor_left(&more.data));
	set_length(form, page, length, &own);
	facts->last_ns = next_facts->last_ns;
	facts->events += next_facts->events;
	facts->is_closed = next_facts->is_closed;
	return true;
}

void page_cut(const struct page_form *form, uint8_t *page, int64_t from_ns, int64_t to_ns)
{
	struct ring_page opened = page_open(form, page);
	const uint8_t *start = opened.data.at;
	const uint8_t *end = start;
	uint64_t stamp = opened.stamp;
	const uint8_t *record;
	size_t size;

	while (ring_page_next(&opened, &record, &size) && time_clamped(opened.stamp) <= to_ns) {
		end = opened.data.at;
		if (time_clamped(opened.stamp) < from_ns) {
			start = end;
			stamp = opened.stamp;
			opened.lost_before = false;
		}
	}
	memcpy(page, &stamp, sizeof(stamp));
	memmove(page + form->layout.data_offset, start, (size_t)(end - start));
	set_length(form, page, (size_t)(end - start), &opened);
}
