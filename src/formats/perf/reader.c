#include "event/catalog.h"
#include "event/cut.h"
#include "event/merge.h"
#include "formats/format.h"
#include "formats/perf/file.h"
#include "formats/perf/side_records.h"
#include "formats/tracepoint/metadata.h"

#include <stdio.h>

#define STREAM_EVENTS 96

struct run_stream {
	struct stream stream;
	struct perf_reader *reader;
	uint32_t next_run; /* plus one */
	struct window window;
	uint64_t offset; /* in the run, which is the window's source */
	struct event events[STREAM_EVENTS + 1];
};

struct perf_reader {
	struct reader reader;
	const struct perf_file *file;
	struct trace_info *info;
	struct decoder *decoder;
	struct source kallsyms;
	struct source strings;
	struct run_stream *streams;
	struct merge *merge;
	uint16_t *types; /* by attr, for samples with no tracepoint record */
	const struct perf_attr *uniform;
	uint64_t bytes_read;
	unsigned cpus;
	struct side_records side;
	ARRAY(uint64_t) ring_bytes; /* by CPU, of records that were written backward */
	bool has_ended;
	struct event_list losses; /* to be given last */
};

static void load_symbols(void *owner, struct symbols *symbols)
{
	const struct perf_reader *reader = owner;
	struct blob kallsyms = source_load(&reader->kallsyms, 0, reader->kallsyms.size);
	struct blob strings = source_load(&reader->strings, 0, reader->strings.size);

	symbols_add_kallsyms(symbols, blob_text(kallsyms));
	symbols_add_strings(symbols, blob_text(strings));
	free(kallsyms.bytes);
	free(strings.bytes);
}

static bool read_tracing_data(struct perf_reader *reader, struct error *err)
{
	struct tape tape = tape_over(reader->file->tracing_data, false);
	struct page_layout unused;
	struct preamble preamble;

	reader->decoder = decoder_new(reader->info, reader->file->swap,
				      (struct symbol_loader){ load_symbols, reader });
	if (!tape.window.source.size)
		return true;
	metadata_read_preamble(&tape, &preamble);
	metadata_read_headers(&tape, &unused);
	metadata_read_formats(&tape, reader->decoder);
	metadata_read_systems(&tape, reader->decoder);
	reader->kallsyms = tape_skip_part(&tape, 4);
	reader->strings = tape_skip_part(&tape, 4);
	window_clear(&tape.window);
	return !tape.failed ||
	       error_set(
		       err,
		       "has event formats that are cut short or damaged; copy or record it again");
}

static void describe_sample(struct perf_reader *reader, const struct perf_attr *attr,
			    struct cursor raw, struct event *event)
{
	struct detail *detail =
		raw.failed ? detail_pool_take(reader->info->details) :
			     decoder_describe(reader->decoder, raw.at, cursor_left(&raw));

	if (attr->name)
		detail->name_at = detail_add_string(detail, span_of(attr->name));
	event_prepend_detail(event, detail);
}

/* These give the number of events that they made. */
static inline size_t decode_sample(struct perf_reader *reader, const struct perf_attr *attr,
				   struct cursor sample, struct event *event)
{
	const uint8_t *ids = sample.at + attr->sample.tid;
	int32_t tid = attr->sample.tid ? (int32_t)load_u32(ids + 4, sample.swap) : TID_NONE;
	struct cursor raw = perf_sample_raw(attr, sample);

	event->cpu = attr->sample.cpu ?
			     cpu_checked(load_u32(sample.at + attr->sample.cpu, sample.swap)) :
			     CPU_NONE;
	event->buffer = 0;
	raw.failed |= attr->type != ATTR_TYPE_TRACEPOINT;
	if (raw.failed) {
		*event =
			(struct event){ .time_ns = event->time_ns,
					.tid = tid_checked(tid),
					.pid = TID_NONE,
					.type = reader->types[attr - reader->file->attrs.all.items],
					.cpu = event->cpu };
	} else if (UNLIKELY(!decoder_decode(reader->decoder, raw.at, cursor_left(&raw), event))) {
		reader->info->unread_records++;
		return 0;
	}
	/* In a pid namespace, the sample's ids are not the tracepoint's. */
	if (tid == event->tid && attr->sample.tid)
		event->pid = tid_checked((int32_t)load_u32(ids, sample.swap));
	else if (tid > 0)
		reader->side.in_namespace = true;
	if (!trace_info_wants_detail(reader->info, event))
		return 1;
	describe_sample(reader, attr, raw, event);
	return 2;
}

static inline size_t decode_record(struct perf_reader *reader, const struct perf_attr *attr,
				   struct cursor record, uint32_t type, struct event *event)
{
	size_t count = type == RECORD_SAMPLE ?
			       decode_sample(reader, attr, record, event) :
			       side_record_decode(&reader->side, attr, record, event);

	if (UNLIKELY(attr->writes_backward) && count) {
		ARRAY_EXTEND(&reader->ring_bytes, (size_t)event->cpu + 1);
		reader->ring_bytes.items[event->cpu] += cursor_left(&record);
	}
	return count;
}

/* The same for samples of one layout, as far as they lie in the window and hold no surprise. */
__attribute__((flatten)) static size_t decode_uniform(struct run_stream *stream,
						      const struct perf_attr *attr)
{
	const struct window *window = &stream->window;
	const uint8_t *at = window->bytes + (stream->offset - window->offset);
	const uint8_t *const end = window->bytes + window->size;
	const struct sample_places places = attr->sample;
	const size_t raw_at = attr->fixed_size + sizeof(uint32_t);
	struct decoder *decoder = stream->reader->decoder;
	struct event *event = stream->events;

	for (; event < stream->events + STREAM_EVENTS && (size_t)(end - at) >= raw_at; event++) {
		size_t size = load_u16(at + 6, false);
		size_t raw_size = load_u32(at + raw_at - sizeof(uint32_t), false);
		int32_t tid = (int32_t)load_u32(at + places.tid + 4, false);
		uint64_t time = load_u64(at + places.time, false);

		event->time_ns = (int64_t)time;
		event->cpu = cpu_checked(load_u32(at + places.cpu, false));
		event->buffer = 0;
		if (UNLIKELY(load_u32(at, false) != RECORD_SAMPLE || size > (size_t)(end - at) ||
			     raw_at + raw_size > size || time > TIME_LIMIT ||
			     !decoder_decode(decoder, at + raw_at, raw_size, event)))
			break;
		if (tid == event->tid)
			event->pid = tid_checked((int32_t)load_u32(at + places.tid, false));
		else
			stream->reader->side.in_namespace |= tid > 0;
		at += size;
	}
	stream->offset = window->offset + (uint64_t)(at - window->bytes);
	return (size_t)(event - stream->events);
}

static size_t decode_some(struct run_stream *stream)
{
	struct perf_reader *reader = stream->reader;
	const struct perf_attrs *attrs = &reader->file->attrs;
	const bool swap = attrs->swap;
	size_t count = 0;

	if (reader->uniform && stream->offset - stream->window.offset < stream->window.size)
		count = decode_uniform(stream, reader->uniform);
	while (count < STREAM_EVENTS && stream->offset < stream->window.source.size) {
		const uint8_t *record =
			window_at(&stream->window, stream->offset, RECORD_HEADER_SIZE);
		size_t size = record ? load_u16(record + 6, swap) : 0;
		struct event *event = &stream->events[count];
		const struct perf_attr *attr;
		uint32_t type;

		if (UNLIKELY(size < RECORD_HEADER_SIZE ||
			     !(record = window_at(&stream->window, stream->offset, size)))) {
			error_set_first(&reader->info->damage, "it changed while it was read");
			stream->offset = stream->window.source.size;
			break;
		}
		type = load_u32(record, swap);
		attr = perf_attrs_find(attrs, record, size, type == RECORD_SAMPLE);
		event->time_ns = perf_record_time(attr, record, type, size, swap);
		stream->offset += size;
		if (UNLIKELY(event->time_ns == TIME_NONE)) {
			stream->offset += perf_record_extra(record, type, size, swap);
			continue;
		}
		count += decode_record(reader, attr, cursor_over(record, size, swap), type, event);
		if (UNLIKELY(type == RECORD_LOST))
			event->time_ns = perf_loss_time(attrs, &stream->window, stream->offset,
							event->time_ns);
	}
	return count;
}

static bool refill(struct stream *base)
{
	struct run_stream *stream = (struct run_stream *)base;
	struct perf_reader *reader = stream->reader;
	size_t count;

	while (!(count = decode_some(stream))) {
		const struct run *run;

		reader->bytes_read += stream->window.source.size;
		reader->reader.progress =
			(float)reader->bytes_read / (float)reader->file->run_bytes;
		if (!stream->next_run)
			return false;
		run = &reader->file->runs.all.items[stream->next_run - 1];
		window_retarget(&stream->window,
				source_slice(&reader->file->segments.items[run->segment],
					     run->offset, run->size));
		stream->offset = 0;
		stream->next_run = run->next;
		base->order = run->order;
	}
	base->next = stream->events;
	base->end = stream->events + count;
	return true;
}

/* The rings are of one size, so one that is far from as full as another has not wrapped. */
static void add_overwritten_starts(struct perf_reader *reader)
{
	const uint64_t *bytes = reader->ring_bytes.items;
	uint64_t most = 0;

	for (size_t cpu = 0; cpu < reader->ring_bytes.count; cpu++)
		most = MAX(most, bytes[cpu]);
	for (size_t cpu = 0; cpu < reader->ring_bytes.count; cpu++)
		if (bytes[cpu] > most / 4)
			ARRAY_PUSH(&reader->losses, event_loss(reader->file->last_ns, (uint16_t)cpu,
							       0, LOSS_OF_START, 0));
}

static bool perf_claim(struct reader *base, struct trace_slice *slice)
{
	struct perf_reader *reader = (struct perf_reader *)base;
	bool is_cut = reader->file->cut || reader->file->lacks_tail;
	bool has_events = merge_into_slice(reader->merge, slice);

	if (is_cut)
		reader->cpus =
			cpus_named_by(slice->events.items, slice->events.count, reader->cpus);
	if (has_events || reader->has_ended)
		return has_events;
	reader->has_ended = true;
	add_overwritten_starts(reader);
	/* Each CPU's buffer was last written out at its own time. */
	for (unsigned cpu = 0; is_cut && cpu < reader->cpus; cpu++)
		ARRAY_PUSH(&reader->losses,
			   event_loss(reader->file->last_ns, (uint16_t)cpu, 0, LOSS_CUT, 0));
	return slice_take_list(slice, &reader->losses);
}

static void perf_close(struct reader *base)
{
	struct perf_reader *reader = (struct perf_reader *)base;

	merge_free(reader->merge);
	for (size_t i = 0; reader->streams && i < reader->file->runs.firsts.count; i++)
		window_clear(&reader->streams[i].window);
	free(reader->streams);
	free(reader->types);
	free(reader->losses.items);
	free(reader->ring_bytes.items);
	decoder_free(reader->decoder);
	free(reader);
}

static const char *clock_name(int32_t clock)
{
	static const char *const names[] = {
		[0] = "realtime", [1] = "mono", [4] = "mono_raw", [7] = "boot", [11] = "tai"
	};

	return clock >= 0 && (size_t)clock < COUNT_OF(names) && names[clock] ? names[clock] :
									       "perf";
}

static void describe(const struct perf_file *file, struct trace_info *info)
{
	info->format = "perf.data";
	snprintf(info->variant, sizeof(info->variant), "perf.data%s%s%s",
		 file->piped ? " (pipe mode)" : "", file->in_folder ? " (folder)" : "",
		 file->compressed ? " (zstd)" : "");
	if (file->kernel[0])
		info->kernel = names_intern(info->names, span_of(file->kernel));
	info->clock =
		names_intern(info->names, span_of(clock_name(file->attrs.all.items[0].clock)));
	info->cpus = file->cpus;
	/* These count again what the LOST records count, so they only raise the total. */
	info->stated_losses += file->lost_samples;
}

static void start_streams(struct perf_reader *reader)
{
	size_t count = reader->file->runs.firsts.count;

	reader->streams = alloc_zeroed(count, sizeof(*reader->streams));
	for (size_t i = 0; i < count; i++) {
		reader->streams[i].stream.refill = refill;
		reader->streams[i].reader = reader;
		reader->streams[i].next_run = reader->file->runs.firsts.items[i];
		reader->streams[i].window.step = window_step_among(count);
	}
	reader->merge = merge_new(reader->streams, count, sizeof(*reader->streams));
}

static struct reader *perf_open(const struct read_request *request)
{
	struct perf_reader *reader = NEW(struct perf_reader);
	const struct perf_file *file = request->index;

	reader->reader.claim = perf_claim;
	reader->reader.workers = MIN(request->threads, SERIAL_READER_WORKERS);
	reader->reader.close = perf_close;
	reader->file = file;
	reader->cpus = MIN(file->cpus, CPU_LIMIT);
	reader->info = reader->side.info = request->info;
	describe(file, request->info);
	reader->reader.end_offset = file->cut ? 0 : file->end;
	if (!read_tracing_data(reader, request->err)) {
		perf_close(&reader->reader);
		return NULL;
	}
	reader->types = alloc_zeroed(file->attrs.all.count, sizeof(*reader->types));
	for (size_t i = 0; i < file->attrs.all.count; i++) {
		const struct perf_attr *attr = &file->attrs.all.items[i];

		reader->types[i] = trace_info_type(
			reader->info,
			catalog_bare_name(
				span_of(attr->name ? attr->name : perf_attr_usual_name(attr))));
	}
	if (!decoder_has_format(reader->decoder, "sched_switch"))
		reader->side.switch_type = trace_info_type(reader->info, span_of("sched_switch"));
	reader->info->keeps_only_newest = file->attrs.overwrites;
	reader->info->some_threads_only = file->some_threads_only && !reader->side.switch_type;
	if (!file->swap && !request->info->details && !file->attrs.overwrites)
		reader->uniform = perf_attrs_uniform(&file->attrs);
	start_streams(reader);
	return &reader->reader;
}

const struct format perf_format = { .signatures = { "PERFILE2", "2ELIFREP", "PERFFILE" },
				    .scan = perf_scan,
				    .index_size = sizeof(struct perf_file),
				    .clear_index = perf_clear_index,
				    .open = perf_open };
