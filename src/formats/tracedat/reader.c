#include "event/merge.h"
#include "formats/tracedat/pages.h"
#include "formats/tracedat/ring_page.h"
#include "formats/tracedat/tracedat.h"

#define STREAM_EVENTS 96

struct track_stream {
	struct stream stream;
	struct dat_reader *reader;
	struct pages pages;
	struct ring_page page;
	int64_t last_ns;
	bool loss_pending; /* before the next event */
	uint64_t loss_count;
	uint64_t records;
	bool is_damaged;
	bool finished;
	struct event events[STREAM_EVENTS + 3];
};

struct dat_reader {
	struct reader reader;
	struct dat_file file;
	struct track_stream *streams;
	struct merge *merge;
	uint64_t pages_read;
	uint64_t bytes_read;
	uint64_t total_bytes;
};

static void note_damage(const struct track_stream *stream)
{
	const struct dat_track *track = stream->pages.track;
	const struct dat_file *file = stream->pages.file;
	bool cut = source_slice(&file->source, track->offset, track->size).size < track->size;

	error_set_first(&file->info->damage, "the data of CPU %u is %s", track->cpu,
			cut ? "cut short" : "damaged");
}

static bool turn_page(struct track_stream *stream)
{
	struct dat_reader *reader = stream->reader;
	uint64_t before = stream->pages.offset;
	struct cursor bytes;

	if (ring_page_failed(&stream->page)) {
		note_damage(stream);
		stream->loss_pending = stream->is_damaged = true;
	}
	if (!pages_next(&stream->pages, &bytes))
		return false;
	ring_page_open(&stream->page, bytes, &reader->file.page);
	stream->loss_pending |= stream->page.lost_before;
	stream->loss_count += stream->page.lost_count;
	reader->bytes_read += stream->pages.offset - before;
	if (++reader->pages_read % 256 == 0)
		reader->reader.progress = (float)reader->bytes_read / (float)reader->total_bytes;
	return true;
}

/* What is known to be missing once a track has been read. Gives the number of events. */
static size_t add_final_losses(struct track_stream *stream, struct event *events)
{
	const struct dat_track *track = stream->pages.track;
	bool broken = stream->pages.broken;
	size_t count = 0;

	stream->finished = true;
	if (broken)
		note_damage(stream);
	/* trace-cmd record -m keeps the newer part of what it has read, and marks no page. */
	if (!broken && !stream->is_damaged && stream->records < track->read) {
		events[count++] = event_loss(stream->last_ns, track->cpu, track->buffer,
					     LOSS_OF_START, track->read - stream->records);
		stream->pages.file->info->stated_losses += track->read - stream->records;
	}
	if (broken || stream->loss_pending || track->dropped)
		events[count++] = event_loss(stream->last_ns, track->cpu, track->buffer,
					     broken ? LOSS_CUT : LOSS_GAP,
					     stream->loss_count + track->dropped);
	return count;
}

/* The quick way, for the page's short records, which keeps its place in registers. */
__attribute__((flatten)) static size_t decode_short_records(struct track_stream *stream,
							    size_t count)
{
	struct decoder *decoder = stream->pages.file->decoder;
	const uint8_t *const end = stream->page.data.end;
	const uint8_t *at = stream->page.data.at;
	const uint16_t cpu = stream->pages.track->cpu;
	const uint8_t buffer = stream->pages.track->buffer;
	const size_t count_before = count;
	uint64_t stamp = stream->page.stamp;

	for (; count < STREAM_EVENTS && end - at >= 4; count++) {
		struct event *event = &stream->events[count];
		uint32_t header = load_u32(at, false);
		size_t size = (size_t)(header & 31) * 4;
		uint64_t next_stamp = stamp + (header >> 5);

		if (size - 1 >= (size_t)RING_LONGEST_SHORT_RECORD * 4 ||
		    size > (size_t)(end - at) - 4 || next_stamp > TIME_LIMIT)
			break;
		event->time_ns = (int64_t)next_stamp;
		event->cpu = cpu;
		event->buffer = buffer;
		if (UNLIKELY(!decoder_decode(decoder, at + 4, size, event)))
			break;
		stream->last_ns = (int64_t)(stamp = next_stamp);
		at += 4 + size;
	}
	stream->page.data.at = at;
	stream->page.stamp = stamp;
	stream->records += count - count_before;
	return count;
}

static size_t decode_some(struct track_stream *stream)
{
	const struct dat_track *track = stream->pages.track;
	struct dat_file *file = stream->pages.file;
	const bool is_plain = !file->clock.adjusts && !file->info->details && !HOST_IS_BIG_ENDIAN;
	size_t count = 0;

	while (count < STREAM_EVENTS) {
		const uint8_t *record;
		struct event *event;
		size_t size;

		if (is_plain && !stream->page.data.swap && !stream->loss_pending)
			count = decode_short_records(stream, count);
		event = &stream->events[count];
		if (UNLIKELY(!ring_page_next(&stream->page, &record, &size))) {
			if (turn_page(stream))
				continue;
			return count + add_final_losses(stream, event);
		}
		stream->records++;
		stream->last_ns = dat_clock_ns(&file->clock, track->cpu, stream->page.stamp);
		if (UNLIKELY(stream->loss_pending)) {
			*event++ = event_loss(stream->last_ns, track->cpu, track->buffer, LOSS_GAP,
					      stream->loss_count);
			stream->loss_pending = false;
			stream->loss_count = 0;
			count++;
		}
		event->time_ns = stream->last_ns;
		event->cpu = track->cpu;
		event->buffer = track->buffer;
		if (UNLIKELY(!decoder_decode(file->decoder, record, size, event))) {
			file->info->unread_records++;
			continue;
		}
		if (UNLIKELY(trace_info_wants_detail(file->info, event))) {
			event_prepend_detail(event, decoder_describe(file->decoder, record, size));
			count++;
		}
		count++;
	}
	return count;
}

static bool refill(struct stream *base)
{
	struct track_stream *stream = (struct track_stream *)base;

	base->next = stream->events;
	base->end = stream->events + (stream->finished ? 0 : decode_some(stream));
	return base->next != base->end;
}

static size_t dat_next(struct reader *base, const struct event **events)
{
	struct dat_reader *reader = (struct dat_reader *)base;
	size_t count = reader->file.threads.count;

	*events = reader->file.threads.items;
	reader->file.threads.count = 0;
	return count ? count : merge_next(reader->merge, events);
}

static void dat_close(struct reader *base)
{
	struct dat_reader *reader = (struct dat_reader *)base;

	merge_free(reader->merge);
	for (size_t i = 0; reader->streams && i < reader->file.tracks.count; i++)
		pages_clear(&reader->streams[i].pages);
	free(reader->streams);
	dat_file_clear(&reader->file);
	free(reader);
}

static void start_streams(struct dat_reader *reader, unsigned threads)
{
	size_t count = reader->file.tracks.count;

	reader->streams = alloc_zeroed(count, sizeof(*reader->streams));
	for (size_t i = 0; i < count; i++) {
		const struct dat_track *track = &reader->file.tracks.items[i];
		struct track_stream *stream = &reader->streams[i];

		stream->stream.refill = refill;
		stream->reader = reader;
		pages_init(&stream->pages, &reader->file, track, window_step_among(count));
		reader->total_bytes += track->size;
	}
	reader->merge = merge_new(reader->streams, count, sizeof(*reader->streams), threads);
}

/* Only an index and a few strings follow the last track. */
static uint64_t end_of_tracks(const struct dat_file *file)
{
	uint64_t end = 0;

	for (size_t i = 0; i < file->tracks.count; i++)
		end = MAX(end, file->tracks.items[i].offset + file->tracks.items[i].size);
	return end;
}

static struct reader *dat_open(const struct read_request *request, struct error *err)
{
	struct dat_reader *reader = NEW(struct dat_reader);

	reader->reader.next = dat_next;
	reader->reader.close = dat_close;
	request->info->format = "trace.dat";
	if (!dat_file_read(&reader->file, request->file->source, request->info, err)) {
		dat_close(&reader->reader);
		return NULL;
	}
	reader->reader.end_offset = end_of_tracks(&reader->file);
	start_streams(reader, request->threads);
	return &reader->reader;
}

static bool dat_recognises(const struct input_file *file, struct span head)
{
	(void)file;
	return span_starts(head, METADATA_SIGNATURE);
}

const struct format tracedat_format = { .recognises = dat_recognises, .open = dat_open };
