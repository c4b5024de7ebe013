#include "event/reorder.h"
#include "formats/merging_reader.h"
#include "formats/perfetto/index.h"

#include <stdio.h>

struct bundle_stream {
	struct stream stream;
	struct perfetto_reader *reader;
	uint32_t next_run; /* plus one */
	size_t next_item;  /* in the last two streams, which have the losses and the samples */
	struct event_list events;
};

struct perfetto_reader {
	struct merging_reader base;
	const struct perfetto_index *index;
	struct trace_info *info;
	struct bundle_decoder *decoder;
	struct window window;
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

	for (size_t i = 0; i < reader->index->runs.firsts.count + 2; i++)
		free(reader->streams[i].events.items);
	window_clear(&reader->window);
	bundle_decoder_free(reader->decoder);
	merging_reader_free(&reader->base);
}

static struct reader *perfetto_open(const struct read_request *request)
{
	const struct perfetto_index *index = request->index;
	size_t count = index->runs.firsts.count;
	struct perfetto_reader *reader = NEW_WITH_STREAMS(struct perfetto_reader, count + 2);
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
	foreach (note, &index->metadata.threads)
		ARRAY_PUSH(&reader->base.first, *note);
	for (size_t i = 0; i < count; i++)
		reader->streams[i] = (struct bundle_stream){ { .refill = refill },
							     reader,
							     index->runs.firsts.items[i] };
	reader->streams[count] = (struct bundle_stream){ { .refill = refill_losses }, reader };
	reader->streams[count + 1] = (struct bundle_stream){ { .refill = refill_samples }, reader };
	return merging_reader_start(&reader->base,
				    merge_new(reader->streams, count + 2, sizeof(*reader->streams)),
				    request->threads, perfetto_close);
}

const struct format perfetto_format = { .recognises = perfetto_recognises,
					.scan = perfetto_scan,
					.index_size = sizeof(struct perfetto_index),
					.clear_index = perfetto_clear_index,
					.open = perfetto_open };
