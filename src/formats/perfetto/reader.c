#include "event/cut.h"
#include "event/merge.h"
#include "event/reorder.h"
#include "formats/format.h"
#include "formats/perfetto/bundle.h"
#include "formats/perfetto/index.h"
#include "formats/perfetto/packet.h"

#include <stdio.h>

struct bundle_stream {
	struct stream stream;
	struct perfetto_reader *reader;
	uint32_t next_run; /* plus one */
	size_t next_loss;  /* in the last stream, which has the losses and no runs */
	struct event_list events;
};

struct perfetto_reader {
	struct reader reader;
	const struct perfetto_index *index;
	struct trace_info *info;
	struct bundle_decoder *decoder;
	struct bundle_stream *streams;
	struct merge *merge;
	struct window window;
	size_t runs_read;
	unsigned cut_cpus;	 /* that are still to be given a loss */
	struct event_list first; /* the list of threads */
	struct event_list last;	 /* where each CPU is cut */
};

static void decode_run(struct perfetto_reader *reader, const struct run *run,
		       struct event_list *events)
{
	const struct bundle *bundle = &reader->index->bundles.items[run->flags];
	const uint8_t *bytes;

	window_retarget(&reader->window, reader->index->segments[run->segment]);
	bytes = window_at(&reader->window, run->offset, run->size);
	if (bytes)
		bundle_decode(reader->decoder, proto_over(bytes, run->size), bundle->cpu,
			      bundle->numbering, events);
	else
		error_set_first(&reader->info->damage, "it became shorter while it was read");
	events_sort(events->items, events->count);
	reader->reader.progress = (float)++reader->runs_read / (float)reader->index->runs.all.count;
}

static bool refill(struct stream *base)
{
	struct bundle_stream *stream = (struct bundle_stream *)base;

	for (stream->events.count = 0; !stream->events.count;) {
		const struct run *run;

		if (!stream->next_run)
			return false;
		run = &stream->reader->index->runs.all.items[stream->next_run - 1];
		decode_run(stream->reader, run, &stream->events);
		stream->next_run = run->next;
		base->order = run->order;
	}
	base->next = stream->events.items;
	base->end = base->next + stream->events.count;
	return true;
}

static bool refill_losses(struct stream *base)
{
	struct bundle_stream *stream = (struct bundle_stream *)base;
	const struct losses *losses = &stream->reader->index->losses;
	const struct loss *loss;
	struct event event;

	if (stream->next_loss == losses->gaps.count)
		return false;
	loss = &losses->gaps.items[stream->next_loss++];
	event = event_loss(loss->after_ns, loss->cpu, 0, LOSS_GAP, 0);
	event.lost.until_ns = loss->until_ns;
	event.lost.ends_then = true;
	event.lost.starts_then = loss->starts_then;
	stream->events.count = 0;
	ARRAY_PUSH(&stream->events, event);
	base->order = loss->order;
	base->next = stream->events.items;
	base->end = base->next + 1;
	return true;
}

static void add_cuts(struct perfetto_reader *reader)
{
	int64_t last_ns = reader->index->last_ns;

	for (unsigned cpu = 0; cpu < reader->cut_cpus; cpu++) {
		struct event loss =
			event_loss(reader->index->losses.drained_ns, (uint16_t)cpu, 0, LOSS_GAP, 0);

		loss.lost.starts_then = true;
		/* A cut alone would speak of damage to the file, and not of lost events. */
		if (reader->index->losses.lacks_tail)
			ARRAY_PUSH(&reader->last, loss);
		ARRAY_PUSH(&reader->last, event_loss(last_ns, (uint16_t)cpu, 0, LOSS_CUT, 0));
	}
	reader->cut_cpus = 0;
}

static bool perfetto_claim(struct reader *base, struct trace_slice *slice)
{
	struct perfetto_reader *reader = (struct perfetto_reader *)base;

	if (!slice_take_list(slice, &reader->first) && !merge_into_slice(reader->merge, slice)) {
		add_cuts(reader);
		return slice_take_list(slice, &reader->last);
	}
	if (reader->cut_cpus)
		reader->cut_cpus =
			cpus_named_by(slice->events.items, slice->events.count, reader->cut_cpus);
	return true;
}

static void perfetto_close(struct reader *base)
{
	struct perfetto_reader *reader = (struct perfetto_reader *)base;

	merge_free(reader->merge);
	for (size_t i = 0; i <= reader->index->runs.firsts.count; i++)
		free(reader->streams[i].events.items);
	free(reader->streams);
	free(reader->first.items);
	free(reader->last.items);
	window_clear(&reader->window);
	bundle_decoder_free(reader->decoder);
	free(reader);
}

static void describe(struct perfetto_reader *reader)
{
	const struct perfetto_index *index = reader->index;
	struct trace_info *info = reader->info;

	info->format = "perfetto";
	snprintf(info->variant, sizeof(info->variant), "Perfetto trace");
	if (index->metadata.kernel[0])
		info->kernel = names_intern(info->names, span_of(index->metadata.kernel));
	info->stated_losses = index->metadata.kernel_losses;
	for (size_t i = 0; i < index->metadata.threads.count; i++) {
		const struct listed_thread *thread = &index->metadata.threads.items[i];

		ARRAY_PUSH(&reader->first,
			   event_thread_info(
				   0, thread->tid, thread->pid,
				   thread->name ? names_intern(info->names, span_of(thread->name)) :
						  NAME_NONE));
	}
	reader->cut_cpus = index->cut || index->losses.lacks_tail ? index->cpus : 0;
}

static struct reader *perfetto_open(const struct read_request *request)
{
	struct perfetto_reader *reader = NEW(struct perfetto_reader);
	const struct perfetto_index *index = request->index;
	size_t count = index->runs.firsts.count;

	reader->reader.claim = perfetto_claim;
	reader->reader.workers = MIN(request->threads, SERIAL_READER_WORKERS);
	reader->reader.close = perfetto_close;
	reader->index = index;
	reader->info = request->info;
	reader->decoder = bundle_decoder_new(request->info, &index->interned);
	describe(reader);
	reader->streams = alloc_zeroed(count + 1, sizeof(*reader->streams));
	for (size_t i = 0; i < count; i++)
		reader->streams[i] = (struct bundle_stream){ { .refill = refill },
							     reader,
							     index->runs.firsts.items[i] };
	reader->streams[count] = (struct bundle_stream){ { .refill = refill_losses }, reader };
	reader->merge = merge_new(reader->streams, count + 1, sizeof(*reader->streams));
	return &reader->reader;
}

const struct format perfetto_format = { .recognises = perfetto_recognises,
					.scan = perfetto_scan,
					.index_size = sizeof(struct perfetto_index),
					.clear_index = perfetto_clear_index,
					.open = perfetto_open };
