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

/* The header is a pair of bit fields, whose order follows the byte order. */
static void store_header(uint8_t *at, uint32_t type, uint32_t delta, uint32_t next_word)
{
	uint32_t words[] = { HOST_IS_BIG_ENDIAN ? type << RING_DELTA_BITS | delta :
						  delta << (32 - RING_DELTA_BITS) | type,
			     next_word };

	memcpy(at, words, sizeof(words));
}

static void store_time_extend(uint8_t *at, uint64_t delta)
{
	store_header(at, RING_TIME_EXTEND, (uint32_t)(delta % (1U << RING_DELTA_BITS)),
		     (uint32_t)(delta >> RING_DELTA_BITS));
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
	uint8_t *end = page + (own.data.end - page);

	if (facts->is_closed || !facts->events || next_facts->follows_loss || more.damaged ||
	    delta >> (32 + RING_DELTA_BITS) ||
	    form->layout.data_offset + length + form->layout.commit_size > form->size)
		return false;
	store_time_extend(end, delta);
	memcpy(end + TIME_EXTEND_SIZE, more.data.at, cursor_left(&more.data));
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

static uint8_t *last_page(const struct page_maker *maker)
{
	return (uint8_t *)maker->pages.items + maker->pages.count - maker->form->size;
}

void page_maker_flush(struct page_maker *maker)
{
	if (!maker->length)
		return;
	set_length(maker->form, last_page(maker), maker->length, &maker->loss);
	maker->length = 0;
	maker->loss = (struct ring_page){ 0 };
}

void page_maker_add_loss(struct page_maker *maker, const struct ring_page *page)
{
	page_maker_flush(maker);
	maker->loss.lost_before = true;
	maker->loss.lost_count += page->lost_count;
}

void page_maker_add(struct page_maker *maker, uint64_t stamp, const uint8_t *record, size_t size)
{
	const struct page_form *form = maker->form;
	bool is_short = size / 4 - 1 < RING_LONGEST_SHORT_RECORD;
	size_t header_size = is_short ? 4 : 8;

	stamp = MAX(stamp, maker->stamp);
	if (form->layout.data_offset + maker->length + TIME_EXTEND_SIZE + header_size + size +
		    form->layout.commit_size >
	    form->size)
		page_maker_flush(maker);
	if (!maker->length) {
		ARRAY_EXTEND(&maker->pages, maker->pages.count + form->size);
		memcpy(last_page(maker), &stamp, sizeof(stamp));
		maker->stamp = stamp;
	}
	uint8_t *data = last_page(maker) + form->layout.data_offset;
	uint64_t delta = stamp - maker->stamp;
	if (delta >> RING_DELTA_BITS) {
		store_time_extend(data + maker->length, delta);
		maker->length += TIME_EXTEND_SIZE;
		delta = 0;
	}
	/* A long record's size counts the word that holds it. */
	store_header(data + maker->length, is_short ? (uint32_t)size / 4 : 0, (uint32_t)delta,
		     (uint32_t)size + 4);
	memcpy(data + maker->length + header_size, record, size);
	maker->length += header_size + size;
	maker->stamp = stamp;
}

size_t page_maker_ready(const struct page_maker *maker)
{
	return maker->pages.count - (maker->length ? maker->form->size : 0);
}
