#include "event/catalog.h"
#include "event/reorder.h"
#include "formats/perfetto/index.h"
#include "formats/run_reader.h"

#include <stdio.h>

struct perfetto_worker {
	struct bundle_decoder *decoder; /* made when it is first needed */
	struct window window;
	struct text marker;
	bool has_seen_change;
};

struct perfetto_reader {
	struct run_reader base;
	const struct perfetto_index *index;
	struct trace_info *info;
	struct perfetto_worker workers[READER_WORKER_LIMIT];
};

static void add_bundle(const struct perfetto_reader *reader, struct perfetto_worker *worker,
		       const struct run *run, struct event_list *events)
{
	window_retarget(&worker->window,
			(struct source){ (int)run->segment, run->offset, run->size });
	const uint8_t *bytes = window_at(&worker->window, 0, run->size);

	if (!worker->decoder)
		worker->decoder = bundle_decoder_new(reader->info, &reader->index->interned);
	if (bytes)
		bundle_decode(worker->decoder, proto_over(bytes, run->size),
			      reader->index->bundles.items[run->flags], events);
	else
		worker->has_seen_change = true;
	events_sort(events->items, events->count);
}

static void add_sample(struct trace_info *info, const struct callstack_sample *sample,
		       struct event_list *events)
{
	struct event event = { sample->time_ns, sample->tid, sample->pid, .cpu = sample->cpu,
			       .kind = EVENT_SAMPLE };

	if (!sample->is_of_tracepoint) {
		event.type = trace_info_type(info, span_of("cpu_sample"));
		add_with_detail(events, event,
				info->details ? detail_pool_take(info->details) : NULL);
	}
	event = event_note(&event, EVENT_STACK);
	event.stack.id = sample->stack;
	ARRAY_PUSH(events, event);
}

static void add_marker(struct trace_info *info, const struct track_marker *marker,
		       struct text *text, struct event_list *events)
{
	struct event event = { marker->time_ns, marker->tid ?: TID_NONE, marker->pid ?: TID_NONE,
			       .type = trace_info_type(info, span_of("print")), .cpu = CPU_NONE };
	struct detail *detail = info->details ? detail_pool_take(info->details) : NULL;

	text->count = 0;
	track_marker_text(text, marker, info->names);
	marker_parse(&event, text_span(text), info->names);
	if (detail)
		detail_add_text(detail, SCOPE_PAYLOAD, span_of("buf"), text_span(text));
	add_with_detail(events, event, detail);
}

static void decode_run(struct run_reader *base, unsigned worker, const struct run *run,
		       struct event_list *events)
{
	struct perfetto_reader *reader = (struct perfetto_reader *)base;
	const struct perfetto_index *index = reader->index;

	if (run->kind == RUN_OF_BUNDLE) {
		add_bundle(reader, &reader->workers[worker], run, events);
		return;
	}
	for (size_t i = run->offset; i < run->offset + run->size / LISTED_SIZE; i++) {
		if (run->kind == RUN_OF_LOSSES)
			ARRAY_PUSH(events, index->losses.gaps.items[i].event);
		else if (run->kind == RUN_OF_SAMPLES)
			add_sample(reader->info, &index->samples.items[i], events);
		else if (run->kind == RUN_OF_MARKERS)
			add_marker(reader->info, &index->markers.items[i],
				   &reader->workers[worker].marker, events);
		else
			ARRAY_PUSH(events, index->frames.items[i]);
	}
}

static void add_cuts(struct run_reader *base, struct event_list *events)
{
	const struct perfetto_index *index = ((struct perfetto_reader *)base)->index;

	for (unsigned cpu = 0; base->is_cut && cpu < base->cpus; cpu++) {
		struct event loss =
			event_loss(index->losses.drained_ns, (uint16_t)cpu, 0, LOSS_GAP, 0);

		loss.lost.starts_then = true;
		/* A cut alone would speak of damage to the file, and not of lost events. */
		if (index->losses.lacks_tail)
			ARRAY_PUSH(events, loss);
		ARRAY_PUSH(events, event_loss(index->last_ns, (uint16_t)cpu, 0, LOSS_CUT, 0));
	}
}

static void perfetto_close(struct reader *base)
{
	struct perfetto_reader *reader = (struct perfetto_reader *)base;

	for (size_t i = 0; i < COUNT_OF(reader->workers); i++) {
		struct perfetto_worker *worker = &reader->workers[i];

		if (worker->has_seen_change)
			error_set_first(&reader->info->damage,
					"it became shorter while it was read");
		window_clear(&worker->window);
		text_clear(&worker->marker);
		bundle_decoder_close(worker->decoder);
	}
	run_reader_free(&reader->base);
}

static struct reader *perfetto_open(const struct read_request *request)
{
	const struct perfetto_index *index = request->index;
	struct perfetto_reader *reader = NEW(struct perfetto_reader);
	struct trace_info *info = request->info;

	reader->base = (struct run_reader){ .runs = &index->runs,
					    .decode_run = decode_run,
					    .end = add_cuts,
					    .is_cut = index->cut || index->losses.lacks_tail,
					    .cpus = index->cpus };
	reader->index = index;
	reader->info = info;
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
	reader->base.record_size = RECORDS_SHORT;
	return run_reader_start(&reader->base, request, perfetto_close);
}

const struct format perfetto_format = { .recognises = perfetto_recognises,
					.scan = perfetto_scan,
					.index_size = sizeof(struct perfetto_index),
					.clear_index = perfetto_clear_index,
					.open = perfetto_open };
