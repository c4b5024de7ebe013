#include "event/catalog.h"
#include "event/reorder.h"
#include "formats/merging_reader.h"
#include "formats/perfetto/index.h"

#include <stdio.h>

enum { STREAM_OF_LOSSES, STREAM_OF_SAMPLES, STREAM_OF_MARKERS, STREAM_OF_FRAMES, OTHER_STREAMS };

struct bundle_stream {
	struct stream stream;
	struct perfetto_reader *reader;
	uint32_t next_run; /* plus one */
	size_t next_item;  /* in the other streams, which come after those of bundles */
	struct event_list events;
};

struct perfetto_reader {
	struct merging_reader base;
	const struct perfetto_index *index;
	struct trace_info *info;
	struct bundle_decoder *decoder;
	struct window window;
	struct text marker;
	struct bundle_stream streams[];
};

static void decode_run(struct perfetto_reader *reader, const struct run *run,
		       struct event_list *events)
{
	window_retarget(&reader->window,
			(struct source){ (int)run->segment, run->offset, run->size });
	const uint8_t *bytes = window_at(&reader->window, 0, run->size);

	if (bytes)
		bundle_decode(reader->decoder, proto_over(bytes, run->size),
			      reader->index->bundles.items[run->flags], events);
	else
		error_set_first(&reader->info->damage, "it became shorter while it was read");
	events_sort(events->items, events->count);
	reader->base.work_done++;
}

static bool refill(struct stream *base)
{
	struct bundle_stream *stream = (struct bundle_stream *)base;

	for (stream->events.count = 0; !stream->events.count;) {
		if (!stream->next_run)
			return false;
		const struct run *run =
			&stream->reader->index->runs.all.items[stream->next_run - 1];
		decode_run(stream->reader, run, &stream->events);
		stream->next_run = run->next;
		base->order = run->order;
	}
	return stream_give(base, stream->events.items, stream->events.count);
}

static bool refill_losses(struct stream *base)
{
	struct bundle_stream *stream = (struct bundle_stream *)base;
	const struct losses *losses = &stream->reader->index->losses;

	if (stream->next_item == losses->gaps.count)
		return false;
	const struct loss *loss = &losses->gaps.items[stream->next_item++];
	base->order = loss->order;
	return stream_give(base, &loss->event, 1);
}

static bool refill_samples(struct stream *base)
{
	struct bundle_stream *stream = (struct bundle_stream *)base;
	const struct sample_list *samples = &stream->reader->index->samples;
	struct trace_info *info = stream->reader->info;

	if (stream->next_item == samples->count)
		return false;
	const struct callstack_sample *sample = &samples->items[stream->next_item++];
	struct event event = { sample->time_ns, sample->tid, sample->pid, .cpu = sample->cpu,
			       .kind = EVENT_SAMPLE };
	stream->events.count = 0;
	if (!sample->is_of_tracepoint) {
		event.type = trace_info_type(info, span_of("cpu_sample"));
		ARRAY_EXTEND(&stream->events, info->details ? 2U : 1U);
		stream->events.items[0] = event;
		if (info->details)
			event_prepend_detail(stream->events.items, detail_pool_take(info->details));
	}
	event = event_note(&event, EVENT_STACK);
	event.stack.id = sample->stack;
	ARRAY_PUSH(&stream->events, event);
	base->order = UINT32_MAX;
	return stream_give(base, stream->events.items, stream->events.count);
}

static bool refill_markers(struct stream *base)
{
	struct bundle_stream *stream = (struct bundle_stream *)base;
	const struct marker_list *markers = &stream->reader->index->markers;
	struct trace_info *info = stream->reader->info;
	struct text *text = &stream->reader->marker;

	if (stream->next_item == markers->count)
		return false;
	const struct track_marker *marker = &markers->items[stream->next_item++];
	ARRAY_EXTEND(&stream->events, 2U);
	struct event *event = stream->events.items;
	*event = (struct event){ marker->time_ns, marker->tid ?: TID_NONE, marker->pid ?: TID_NONE,
				 .type = trace_info_type(info, span_of("print")), .cpu = CPU_NONE };
	text->count = 0;
	track_marker_text(text, marker, info->names);
	marker_parse(event, text_span(text), info->names);
	if (info->details) {
		struct detail *detail = detail_pool_take(info->details);

		detail_add_text(detail, SCOPE_PAYLOAD, span_of("buf"), text_span(text));
		event_prepend_detail(event, detail);
	}
	base->order = UINT32_MAX;
	return stream_give(base, event, info->details ? 2 : 1);
}

static bool refill_frames(struct stream *base)
{
	struct bundle_stream *stream = (struct bundle_stream *)base;
	const struct event_list *frames = &stream->reader->index->frames;

	return frames->count && !stream->next_item++ &&
	       stream_give(base, frames->items, frames->count);
}

static void add_cuts(struct merging_reader *base)
{
	const struct perfetto_index *index = ((struct perfetto_reader *)base)->index;

	for (unsigned cpu = 0; base->is_cut && cpu < base->cpus; cpu++) {
		struct event loss =
			event_loss(index->losses.drained_ns, (uint16_t)cpu, 0, LOSS_GAP, 0);

		loss.lost.starts_then = true;
		/* A cut alone would speak of damage to the file, and not of lost events. */
		if (index->losses.lacks_tail)
			ARRAY_PUSH(&base->last, loss);
		ARRAY_PUSH(&base->last, event_loss(index->last_ns, (uint16_t)cpu, 0, LOSS_CUT, 0));
	}
}

static void perfetto_close(struct reader *base)
{
	struct perfetto_reader *reader = (struct perfetto_reader *)base;

	for (size_t i = 0; i < reader->index->runs.firsts.count + OTHER_STREAMS; i++)
		free(reader->streams[i].events.items);
	window_clear(&reader->window);
	text_clear(&reader->marker);
	bundle_decoder_free(reader->decoder);
	merging_reader_free(&reader->base);
}

static struct reader *perfetto_open(const struct read_request *request)
{
	const struct perfetto_index *index = request->index;
	size_t count = index->runs.firsts.count;
	struct perfetto_reader *reader =
		NEW_WITH_STREAMS(struct perfetto_reader, count + OTHER_STREAMS);
	struct trace_info *info = request->info;

	reader->base = (struct merging_reader){ .end = add_cuts,
						.is_cut = index->cut || index->losses.lacks_tail,
						.cpus = index->cpus,
						.total_work = index->runs.all.count };
	reader->index = index;
	reader->info = info;
	reader->decoder = bundle_decoder_new(info, &index->interned);
	info->format = "perfetto";
	snprintf(info->variant, sizeof(info->variant), "Perfetto trace");
	info->kernel = index->metadata.kernel;
	info->architecture = index->metadata.architecture;
	info->stated_losses = index->metadata.kernel_losses;
	info->passed_over = index->passed_over;
	foreach (note, &index->metadata.processes)
		ARRAY_PUSH(&reader->base.first, *note);
	foreach (note, &index->metadata.threads)
		ARRAY_PUSH(&reader->base.first, *note);
	for (size_t i = 0; i < count; i++)
		reader->streams[i] = (struct bundle_stream){ { .refill = refill },
							     reader,
							     index->runs.firsts.items[i] };
	reader->streams[count + STREAM_OF_LOSSES] =
		(struct bundle_stream){ { .refill = refill_losses }, reader };
	reader->streams[count + STREAM_OF_SAMPLES] =
		(struct bundle_stream){ { .refill = refill_samples }, reader };
	reader->streams[count + STREAM_OF_MARKERS] =
		(struct bundle_stream){ { .refill = refill_markers }, reader };
	reader->streams[count + STREAM_OF_FRAMES] =
		(struct bundle_stream){ { .refill = refill_frames }, reader };
	return merging_reader_start(
		&reader->base,
		merge_new(reader->streams, count + OTHER_STREAMS, sizeof(*reader->streams)),
		request->threads, perfetto_close);
}

const struct format perfetto_format = { .recognises = perfetto_recognises,
					.scan = perfetto_scan,
					.index_size = sizeof(struct perfetto_index),
					.clear_index = perfetto_clear_index,
					.open = perfetto_open };
