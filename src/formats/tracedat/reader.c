/* Decodes and merges the slices that slicer.c cuts. */
#include "base/workers.h"
#include "event/merge.h"
#include "formats/format.h"
#include "formats/tracedat/slicer.h"

#define STREAM_EVENTS 96

/* One track's part of a slice. */
struct track_stream {
	struct stream stream;
	const struct dat_file *file;
	struct dat_worker *worker;
	uint16_t cpu;
	uint8_t buffer;
	const struct piece *pieces;
	uint32_t next_piece; /* plus one */
	struct ring_page page;
	struct event events[STREAM_EVENTS + 2];
};

struct dat_worker {
	struct decoder *decoder;
	ARRAY(struct track_stream) streams;
	uint64_t unread_records;
};

struct dat_reader {
	struct reader reader;
	struct dat_file file;
	struct slicer *slicer;
	int64_t from_ns; /* earlier events are skipped */
	struct dat_slice slices[READER_WORKER_LIMIT * SLOTS_PER_WORKER];
	struct dat_worker workers[READER_WORKER_LIMIT];
};

/*
 * The fast path, for the page's short records, which keeps its place in registers. The slicer has
 * checked that each record lies within its piece.
 */
__attribute__((always_inline)) static inline size_t
decode_short(struct track_stream *stream, size_t count, const struct trace_info *with_details)
{
	struct decoder *decoder = stream->worker->decoder;
	const uint8_t *const end = stream->page.data.end;
	const uint8_t *at = stream->page.data.at;
	struct event *event = &stream->events[count];
	uint64_t stamp = stream->page.stamp;

	for (; at < end && event < &stream->events[STREAM_EVENTS]; event++) {
		uint32_t header = load_u32(at, false);

		event->time_ns = (int64_t)(stamp + (header >> 5));
		if (UNLIKELY(!ring_is_short(header)) ||
		    UNLIKELY(!decoder_decode(decoder, at + 4, ring_short_size(header), event)) ||
		    (with_details && trace_info_wants_detail(with_details, event)))
			break;
		event->cpu = stream->cpu;
		event->buffer = stream->buffer;
		stamp = (uint64_t)event->time_ns;
		at += 4 + ring_short_size(header);
	}
	stream->page.data.at = at;
	stream->page.stamp = stamp;
	return (size_t)(event - stream->events);
}

__attribute__((flatten, noinline)) static size_t decode_short_records(struct track_stream *stream,
								      size_t count)
{
	const struct trace_info *info = stream->file->info;

	return info->details ? decode_short(stream, count, info) :
			       decode_short(stream, count, NULL);
}

/* Gives the number of events that it made. */
static size_t decode_record(struct track_stream *stream, const uint8_t *record, size_t size,
			    struct event *event)
{
	struct decoder *decoder = stream->worker->decoder;

	event->time_ns = dat_clock_ns(&stream->file->clock, stream->cpu, stream->page.stamp);
	event->cpu = stream->cpu;
	event->buffer = stream->buffer;
	if (!decoder_decode(decoder, record, size, event)) {
		stream->worker->unread_records++;
		return 0;
	}
	if (!trace_info_wants_detail(stream->file->info, event))
		return 1;
	event_prepend_detail(event, decoder_describe(decoder, record, size));
	return 2;
}

static bool refill(struct stream *base)
{
	struct track_stream *stream = (struct track_stream *)base;
	const bool is_plain = !stream->file->clock.adjusts;
	size_t count = 0;

	while (count < STREAM_EVENTS) {
		const uint8_t *record;
		size_t size;

		if (is_plain && ring_page_has_fast_path(&stream->page))
			count = decode_short_records(stream, count);
		if (ring_page_next(&stream->page, &record, &size)) {
			count += decode_record(stream, record, size, &stream->events[count]);
			continue;
		}
		if (!stream->next_piece)
			break;
		const struct piece *piece = &stream->pieces[stream->next_piece - 1];
		stream->next_piece = piece->next;
		stream->page = piece->records;
		if (piece->loss.kind == EVENT_LOST)
			stream->events[count++] = piece->loss;
	}
	return stream_give(base, stream->events, count);
}

static bool dat_claim(struct reader *base, struct trace_slice *slice)
{
	struct dat_reader *reader = (struct dat_reader *)base;

	/* The notes of threads' processes go ahead of the first slice's events. */
	bool has_notes = slice_take_list(slice, &reader->file.threads);

	return slicer_next(reader->slicer, &reader->slices[slice->slot], &base->progress) ||
	       has_notes;
}

/* The tracks are read from a little before the time. The first `kept` are notes. */
static void drop_skipped(struct event_list *events, size_t kept, int64_t from_ns)
{
	size_t first = kept;

	while (first < events->count && events->items[first].time_ns < from_ns)
		first++;
	if (first > kept)
		memmove(events->items + kept, events->items + first,
			(events->count - first) * sizeof(*events->items));
	events->count -= first - kept;
}

static void dat_decode(struct reader *base, struct trace_slice *slice, unsigned index)
{
	struct dat_reader *reader = (struct dat_reader *)base;
	const struct dat_slice *cut = &reader->slices[slice->slot];
	struct dat_worker *worker = &reader->workers[index];
	const size_t notes = slice->events.count;

	if (!worker->decoder)
		worker->decoder = decoder_for_thread(reader->file.decoder);
	ARRAY_RESERVE(&worker->streams, cut->chains.count);
	for (size_t i = 0; i < cut->chains.count; i++) {
		struct track_stream *stream = &worker->streams.items[i];

		stream->stream = (struct stream){ .refill = refill };
		stream->file = &reader->file;
		stream->worker = worker;
		stream->cpu = cut->chains.items[i].track->cpu;
		stream->buffer = cut->chains.items[i].track->buffer;
		stream->pieces = cut->pieces.items;
		stream->next_piece = cut->chains.items[i].first;
		stream->page = (struct ring_page){ 0 };
	}
	struct merge *merge =
		merge_new(worker->streams.items, cut->chains.count, sizeof(struct track_stream));
	while (merge_into_slice(merge, slice))
		continue;
	merge_free(merge);
	drop_skipped(&slice->events, notes, reader->from_ns);
}

static void dat_close(struct reader *base)
{
	struct dat_reader *reader = (struct dat_reader *)base;

	for (size_t i = 0; i < COUNT_OF(reader->workers); i++) {
		reader->file.info->unread_records += reader->workers[i].unread_records;
		decoder_free(reader->workers[i].decoder);
		free(reader->workers[i].streams.items);
	}
	for (size_t i = 0; i < COUNT_OF(reader->slices); i++)
		slicer_clear_slice(reader->slicer, &reader->slices[i]);
	slicer_free(reader->slicer);
	dat_file_clear(&reader->file);
	free(reader);
}

/* Only an index and a few strings follow the last track. */
static uint64_t end_of_tracks(const struct dat_file *file)
{
	uint64_t end = 0;

	foreach (track, &file->tracks)
		end = MAX(end, track->offset + track->size);
	return end;
}

/* For the irqsoff and wakeup tracers, trace-cmd keeps the text that the kernel prints. */
static struct reader *open_text(const struct read_request *request, const struct dat_file *file)
{
	struct page_store store = { .decompressor.method = file->decompressor.method };
	struct dat_track track = file->text;
	struct read_request of_text = *request;
	uint64_t start = request->input->spool_size;
	struct pages pages;
	bool ok = true;

	track.size = source_slice(&file->source, track.offset, track.size).size;
	pages_init(&pages, file, &track);
	for (struct cursor page; ok && pages_next(&pages, &store, &page);) {
		ok = input_spool(request->input, page.at, cursor_left(&page), request->err);
		page_store_recycle_retired(&store);
	}
	page_store_recycle(&store, pages.block);
	page_store_clear(&store);
	if (pages.broken)
		error_set_first(&request->info->damage, "its text is cut short or damaged");
	struct input_file text = { request->file->path,
				   input_spooled_since(request->input, start) };
	of_text.file = &text;
	return ok ? text_format.open(&of_text) : NULL;
}

/* Gives the places to start from, or NULL. */
static const struct track_place *skip_start(struct dat_reader *reader,
					    const struct read_request *request)
{
	struct skip *skip = request->skip;

	if (skip && !skip->is_decided)
		dat_skim(&reader->file, skip, request->threads);
	if (!skip || !skip->until_ns)
		return NULL;
	reader->from_ns = skip->until_ns;
	request->info->skipped_from_ns = skip->start_ns;
	foreach (note, &skip->notes)
		ARRAY_PUSH(&reader->file.threads, *note);
	return skip->places;
}

static struct reader *dat_open(const struct read_request *request)
{
	struct dat_reader *reader = NEW(struct dat_reader);

	request->info->format = "trace.dat";
	bool ok = dat_file_read(&reader->file, request->file->source, request->info, request->err);
	if (!ok || reader->file.text.size) {
		struct reader *of_text = ok ? open_text(request, &reader->file) : NULL;

		dat_file_clear(&reader->file);
		free(reader);
		return of_text;
	}
	reader->reader = (struct reader){ .claim = dat_claim,
					  .decode = dat_decode,
					  .close = dat_close,
					  .workers = MIN(request->threads, READER_WORKER_LIMIT),
					  .end_offset = end_of_tracks(&reader->file) };
	reader->slicer = slicer_new(&reader->file, skip_start(reader, request));
	return &reader->reader;
}

const struct format tracedat_format = { .signatures = { METADATA_SIGNATURE }, .open = dat_open };
