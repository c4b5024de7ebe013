#include "record/weaver.h"

#define CONTEXT_OFFSET 2

struct waiting_record {
	uint64_t stamp;
	uint64_t size;
};

void weaver_add_record(struct weaver *weaver, int64_t time_ns, const void *record, size_t size)
{
	struct waiting_record header = { (uint64_t)time_ns, size };

	text_add_span(&weaver->waiting, span_at(&header, sizeof(header)));
	text_add_span(&weaver->waiting, span_at(record, size));
}

static void release_before(struct weaver *weaver, uint64_t stamp, bool is_kept)
{
	for (struct waiting_record header; weaver->released < weaver->waiting.count;
	     weaver->released += sizeof(header) + header.size) {
		uint8_t *record =
			(uint8_t *)weaver->waiting.items + weaver->released + sizeof(header);

		memcpy(&header, record - sizeof(header), sizeof(header));
		if (header.stamp >= stamp)
			return;
		memcpy(record + CONTEXT_OFFSET, weaver->context, sizeof(weaver->context));
		if (is_kept)
			page_maker_add(&weaver->maker, header.stamp, record, header.size);
	}
}

static void drop_start(struct text *bytes, size_t size)
{
	if (size)
		memmove(bytes->items, bytes->items + size, bytes->count -= size);
}

/* Only when half of them are done with, as a drain may have queued far more than a page's worth. */
static void drop_released(struct weaver *weaver)
{
	if (weaver->released < weaver->waiting.count / 2)
		return;
	drop_start(&weaver->waiting, weaver->released);
	weaver->released = 0;
}

void weaver_add_page(struct weaver *weaver, const uint8_t *page)
{
	struct ring_page opened = page_open(weaver->maker.form, page);
	const uint8_t *record;
	size_t size;

	/* Those from the time of the loss have no event to belong to. */
	if (opened.lost_before) {
		release_before(weaver, opened.stamp, false);
		page_maker_add_loss(&weaver->maker, &opened);
	}
	while (ring_page_next(&opened, &record, &size)) {
		release_before(weaver, opened.stamp, true);
		if (size >= CONTEXT_OFFSET + sizeof(weaver->context))
			memcpy(weaver->context, record + CONTEXT_OFFSET, sizeof(weaver->context));
		page_maker_add(&weaver->maker, opened.stamp, record, size);
	}
	drop_released(weaver);
}

void weaver_flush(struct weaver *weaver, int64_t time_ns)
{
	release_before(weaver, (uint64_t)MAX(time_ns, 0), true);
	drop_released(weaver);
	page_maker_flush(&weaver->maker);
}

const uint8_t *weaver_next_page(struct weaver *weaver)
{
	size_t size = weaver->maker.form->size;

	if (weaver->given < page_maker_ready(&weaver->maker))
		return (uint8_t *)weaver->maker.pages.items + (weaver->given += size) - size;
	drop_start(&weaver->maker.pages, weaver->given);
	weaver->given = 0;
	return NULL;
}

void weaver_clear(struct weaver *weaver)
{
	text_clear(&weaver->maker.pages);
	text_clear(&weaver->waiting);
}
