#include "record/ring_source.h"

#include "event/merge.h"
#include "formats/tracedat/options.h"
#include "formats/tracedat/ring_page.h"

struct cpu_stream {
	struct stream stream;
	const struct ring_source *source;
	struct ring_reader *reader;
	struct ring_cursor pages;
	uint16_t cpu;
	struct event_list events; /* of one page */
	int64_t last_ns;
	bool loss_pending; /* before the next event */
	uint64_t loss_count;
};

struct ring_reader {
	struct reader reader;
	struct event_list notes; /* of threads' processes */
	struct cpu_stream *streams;
	unsigned cpus;
	struct merge *merge;
	uint8_t *page;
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
	const struct page_form *form = &stream->source->description->form;
	struct ring_page page;
	const uint8_t *record;
	size_t size;

	ring_page_open(&page, cursor_over(bytes, form->size, false), &form->layout);
	stream->loss_pending |= page.lost_before;
	stream->loss_count += page.lost_count;
	while (ring_page_next(&page, &record, &size)) {
		struct event event = { time_clamped(page.stamp), .cpu = stream->cpu };

		stream->last_ns = event.time_ns;
		add_pending_loss(stream);
		if (decoder_decode(stream->source->decoder, record, size, &event))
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
	base->next = stream->events.items;
	base->end = base->next + stream->events.count;
	return stream->events.count > 0;
}

static bool claim(struct reader *base, struct trace_slice *slice)
{
	struct ring_reader *reader = (struct ring_reader *)base;

	return slice_take_list(slice, &reader->notes) || merge_into_slice(reader->merge, slice);
}

static void close_reader(struct reader *base)
{
	struct ring_reader *reader = (struct ring_reader *)base;

	merge_free(reader->merge);
	for (unsigned cpu = 0; cpu < reader->cpus; cpu++)
		free(reader->streams[cpu].events.items);
	free(reader->streams);
	free(reader->notes.items);
	free(reader->page);
	free(reader);
}

static struct reader *start_pass(struct event_source *base, bool with_details, struct error *err)
{
	const struct ring_source *source = (struct ring_source *)base;
	const struct description *description = source->description;
	const struct text *processes = &description->processes;
	struct ring_reader *reader = NEW(struct ring_reader);

	(void)with_details;
	(void)err;
	/* Further threads would disturb the machine that is being recorded. */
	reader->reader = (struct reader){ .claim = claim, .close = close_reader, .workers = 1 };
	reader->cpus = description->cpus;
	reader->page = alloc_zeroed(description->form.size, 1);
	reader->streams = alloc_zeroed(reader->cpus, sizeof(*reader->streams));
	for (unsigned cpu = 0; cpu < reader->cpus; cpu++)
		reader->streams[cpu] =
			(struct cpu_stream){ { .refill = refill },
					     source,
					     reader,
					     ring_pages(source->ring, cpu, source->from_ns,
							source->to_ns),
					     (uint16_t)cpu };
	reader->merge = merge_new(reader->streams, reader->cpus, sizeof(*reader->streams));
	if (source->with_processes && processes->count)
		dat_read_processes(&reader->notes, span_at(processes->items, processes->count));
	return &reader->reader;
}

void ring_source_init(struct ring_source *source)
{
	source->events = (struct event_source){ .read = start_pass, .info = &source->info };
	source->info = (struct trace_info){ .names = names_new(),
					    .types = names_new(),
					    .cpus = source->description->cpus };
	source->decoder = description_decoder(source->description, &source->info);
}

void ring_source_clear(struct ring_source *source)
{
	decoder_free(source->decoder);
	names_free(source->info.names);
	names_free(source->info.types);
}
