#include "record/ring.h"

#include "formats/merging_reader.h"
#include "formats/tracedat/file.h"

struct cpu_stream {
	struct stream stream;
	struct ring_reader *reader;
	struct ring_cursor pages;
	uint16_t cpu;
	struct event_list events; /* of one page */
	int64_t last_ns;
	bool loss_pending; /* before the next event */
	uint64_t loss_count;
};

struct ring_reader {
	struct merging_reader base;
	const struct ring_source *source;
	uint8_t *page;
	struct cpu_stream streams[]; /* by CPU */
};

static void add_pending_loss(struct cpu_stream *stream)
{
	if (stream->loss_pending)
		ARRAY_PUSH(&stream->events, event_loss(stream->last_ns, stream->cpu, 0, LOSS_GAP,
						       stream->loss_count));
	stream->loss_pending = false;
	stream->loss_count = 0;
}

static void decode_page(struct cpu_stream *stream, const uint8_t *bytes)
{
	const struct ring_source *source = stream->reader->source;
	struct ring_page page = page_open(&source->description->form, bytes);
	const uint8_t *record;
	size_t size;

	stream->loss_pending |= page.lost_before;
	stream->loss_count += page.lost_count;
	while (ring_page_next(&page, &record, &size)) {
		struct event event = { time_clamped(page.stamp), .cpu = stream->cpu };

		stream->last_ns = event.time_ns;
		add_pending_loss(stream);
		if (decoder_decode(source->pages.decoder, record, size, &event))
			ARRAY_PUSH(&stream->events, event);
	}
	stream->loss_pending |= ring_page_failed(&page);
}

static bool refill(struct stream *base)
{
	struct cpu_stream *stream = (struct cpu_stream *)base;

	stream->events.count = 0;
	while (!stream->events.count && ring_copy_page(&stream->pages, stream->reader->page))
		decode_page(stream, stream->reader->page);
	if (!stream->events.count)
		add_pending_loss(stream);
	return stream_give(base, stream->events.items, stream->events.count);
}

static void close_reader(struct reader *base)
{
	struct ring_reader *reader = (struct ring_reader *)base;

	for (unsigned cpu = 0; cpu < reader->source->description->cpus; cpu++)
		free(reader->streams[cpu].events.items);
	free(reader->page);
	merging_reader_free(&reader->base);
}

static struct reader *start_pass(struct event_source *base, bool with_details, struct error *err)
{
	const struct ring_source *source = (struct ring_source *)base;
	const struct description *description = source->description;
	unsigned cpus = description->cpus;
	struct ring_reader *reader = NEW_WITH_STREAMS(struct ring_reader, cpus);

	(void)with_details;
	(void)err;
	reader->source = source;
	reader->page = alloc_zeroed(description->form.size, 1);
	for (unsigned cpu = 0; cpu < cpus; cpu++)
		reader->streams[cpu] =
			(struct cpu_stream){ { .refill = refill },
					     reader,
					     ring_pages(source->ring, cpu, source->from_ns,
							source->to_ns),
					     (uint16_t)cpu };
	if (source->with_processes)
		dat_read_processes(&reader->base.first, text_span(&description->processes));
	/* Further threads would disturb the machine that is being recorded. */
	return merging_reader_start(&reader->base,
				    merge_new(reader->streams, cpus, sizeof(*reader->streams)), 1,
				    close_reader);
}

void ring_source_init(struct ring_source *source)
{
	source->events = (struct event_source){ .read = start_pass, .info = &source->pages.info };
	page_decoder_init(&source->pages, source->description);
}
