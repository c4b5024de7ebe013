#include "event/catalog.h"
#include "event/perf_switch.h"
#include "event/reorder.h"
#include "formats/perf/contexts.h"
#include "formats/run_reader.h"
#include "formats/tracepoint/metadata.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#define EVENTS_OF_A_RECORD ((size_t)2 + CONTEXT_NOTE_LIMIT)
#define OMITTED_TYPE_LIMIT 32
#define AT_ONCE_NS (50 * NS_PER_US)
/* Omitted events must not leave a hole that model/pauses.c could take for a silence. */
#define OMISSION_LIMIT_NS (500 * NS_PER_US)

struct perf_worker {
	const struct perf_reader *reader;
	struct decoder *decoder;
	struct context_reader *contexts; /* NULL unless stacks are wanted */
	struct window window;		 /* over a segment */
	ARRAY(uint64_t) ring_bytes;	 /* by CPU, of records that were written backward */
	uint64_t unread_records;
	bool has_seen_change;
	/* Of the run at hand: */
	uint64_t offset;
	uint64_t end;
	struct event_list events;
	bool in_namespace;
	uint32_t omitted[OMITTED_TYPE_LIMIT]; /* by type */
};

struct perf_reader {
	struct run_reader base;
	const struct perf_file *file;
	struct trace_info *info;
	struct decoder *decoder;
	struct symbol_sources symbols;
	struct event *samples; /* by attr: the type and kind of one with no tracepoint record */
	const struct perf_attr *uniform;
	struct side_records side;
	bool has_contexts;
	bool *runs_in_namespace;
	bool in_namespace; /* a run that has had its turn was */
	struct perf_worker *workers[READER_WORKER_LIMIT];
};

static void load_symbols(void *owner, struct symbols *symbols)
{
	struct perf_reader *reader = owner;

	metadata_load_symbols(&reader->symbols, symbols);
	simpleperf_list_symbols(reader->file, NULL, symbols);
	perf_maps_load_kernel(&reader->file->maps,
			      modules_paths(stacks_modules(reader->info->stacks)).kallsyms,
			      symbols);
}

static bool read_tracing_data(struct perf_reader *reader, struct error *err)
{
	SCOPED(tape) tape = tape_over(reader->file->tracing_data, false);
	struct page_layout unused;
	struct preamble preamble;

	reader->decoder = decoder_new(reader->info, reader->file->swap,
				      (struct symbol_loader){ load_symbols, reader });
	if (!tape.window.source.size) {
		simpleperf_add_formats(reader->file, reader->decoder);
		return true;
	}
	metadata_read_preamble(&tape, &preamble);
	reader->symbols = metadata_read_events(&tape, &unused, reader->decoder);
	return !tape.failed ||
	       error_set(
		       err,
		       "has event formats that are cut short or damaged; copy or record it again");
}

static void describe_sample(struct perf_worker *worker, const struct perf_attr *attr,
			    struct cursor raw, struct event *event)
{
	struct detail *detail =
		raw.failed ? detail_pool_take(worker->reader->info->details) :
			     decoder_describe(worker->decoder, raw.at, cursor_left(&raw));

	if (attr->name)
		detail->name_at = detail_add_string(detail, span_of(attr->name));
	event_prepend_detail(event, detail);
}

/* These give the number of events that they made. */
static inline size_t decode_sample(struct perf_worker *worker, const struct perf_attr *attr,
				   struct cursor sample, struct event *event)
{
	const struct perf_reader *reader = worker->reader;
	const uint8_t *ids = sample.at + attr->sample.tid;
	int32_t tid = attr->sample.tid ? (int32_t)load_u32(ids + 4, sample.swap) : TID_NONE;
	struct cursor raw = perf_sample_raw(attr, sample);

	event->cpu = attr->sample.cpu ?
			     cpu_checked(load_u32(sample.at + attr->sample.cpu, sample.swap)) :
			     CPU_NONE;
	event->buffer = 0;
	raw.failed |= attr->type != ATTR_TYPE_TRACEPOINT;
	if (raw.failed) {
		const struct event *like = &reader->samples[attr - reader->file->attrs.all.items];

		*event = (struct event){ .time_ns = event->time_ns,
					 .tid = tid_checked(tid),
					 .pid = TID_NONE,
					 .type = like->type,
					 .cpu = event->cpu,
					 .kind = like->kind };
	} else if (UNLIKELY(!decoder_decode(worker->decoder, raw.at, cursor_left(&raw), event))) {
		worker->unread_records++;
		return 0;
	}
	/* The thread that comes in is not traced, so nothing says how long it stays. */
	if (UNLIKELY(reader->side.only_arrivals) && event->kind == EVENT_SWITCH) {
		if (raw.failed)
			perf_switch_assemble(event, (struct perf_switch){ .leaves = true });
		event->sched_switch.next_tid = TID_NONE;
	}
	/* In a pid namespace, the sample's ids are not the tracepoint's. */
	if (tid == event->tid && attr->sample.tid)
		event->pid = tid_checked((int32_t)load_u32(ids, sample.swap));
	else if (tid > 0)
		worker->in_namespace = true;
	if (!trace_info_wants_detail(reader->info, event))
		return 1;
	describe_sample(worker, attr, raw, event);
	return 2;
}

static inline size_t decode_record(struct perf_worker *worker, const struct perf_attr *attr,
				   struct perf_record record, struct event *event)
{
	size_t count =
		record.type == RECORD_SAMPLE ?
			decode_sample(worker, attr,
				      cursor_over(record.bytes, record.size, record.swap), event) :
			side_record_decode(&worker->reader->side, attr, record, event);

	if (worker->contexts && count && record.type == RECORD_SAMPLE)
		count += context_reader_note(worker->contexts, attr, record, &event[count - 1]);
	if (UNLIKELY(attr->writes_backward) && count) {
		ARRAY_EXTEND(&worker->ring_bytes, (size_t)event->cpu + 1);
		worker->ring_bytes.items[event->cpu] += record.size;
	}
	return count;
}

/*
 * perf sched record logs sched_stat_runtime just before most switches. An unknown event shows only
 * that its CPU was running that thread, and the next event shows that too.
 */
static inline bool is_followed_at_once(const uint8_t *at, const uint8_t *next,
				       struct sample_places places)
{
	return load_u32(next, false) == RECORD_SAMPLE &&
	       load_u64(next + places.tid, false) == load_u64(at + places.tid, false) &&
	       load_u32(next + places.cpu, false) == load_u32(at + places.cpu, false) &&
	       load_u64(next + places.time, false) - load_u64(at + places.time, false) <=
		       AT_ONCE_NS;
}

/* The same for samples of one layout, as far as they lie in the window and hold no surprise. */
__attribute__((always_inline)) static inline void
decode_uniform(struct perf_worker *worker, const struct perf_attr *attr, const bool has_chains)
{
	const struct window *window = &worker->window;
	const uint8_t *at = window->bytes + (worker->offset - window->offset);
	const uint8_t *const end = window->bytes + MIN(window->size, worker->end - window->offset);
	const struct sample_places places = attr->sample;
	const size_t chain_at = attr->fixed_size + (has_chains ? sizeof(uint64_t) : 0);
	struct context_reader *contexts = worker->contexts;
	struct decoder *decoder = worker->decoder;
	const unsigned omitted_types =
		worker->reader->info->may_omit_unknown ? OMITTED_TYPE_LIMIT : 0;
	unsigned kept_cpu = UINT_MAX; /* these two are of the latest event that was kept */
	uint64_t kept_time = 0;
	struct event *event = worker->events.items + worker->events.count;
	const struct event *const last =
		worker->events.items + worker->events.capacity - EVENTS_OF_A_RECORD;

	while (event <= last && (size_t)(end - at) >= chain_at) {
		struct perf_record sample = perf_record_over(at, false);
		uint64_t frames = has_chains ? load_u64(at + attr->fixed_size, false) : 0;
		size_t chain_size = MIN(frames, UINT16_MAX) * sizeof(uint64_t);
		size_t raw_at = chain_at + chain_size + sizeof(uint32_t);

		prefetch_for_writing(event + 16);
		if (has_chains)
			perf_prefetch_records(at);
		if (UNLIKELY(sample.type != RECORD_SAMPLE || sample.size > (size_t)(end - at) ||
			     raw_at > sample.size))
			break;
		size_t raw_size = load_u32(at + raw_at - sizeof(uint32_t), false);
		int32_t tid = (int32_t)load_u32(at + places.tid + 4, false);
		uint64_t time = load_u64(at + places.time, false);
		event->time_ns = (int64_t)time;
		event->cpu = cpu_checked(load_u32(at + places.cpu, false));
		event->buffer = 0;
		if (UNLIKELY(raw_at + raw_size > sample.size || time > TIME_LIMIT ||
			     !decoder_decode(decoder, at + raw_at, raw_size, event)))
			break;
		if (tid == event->tid)
			event->pid = tid_checked((int32_t)load_u32(at + places.tid, false));
		else
			worker->in_namespace |= tid > 0;
		size_t notes =
			has_chains && contexts ?
				context_reader_note_chain(
					contexts, attr, sample,
					cursor_over(at + chain_at, chain_size, false), event) :
				0;
		/* A CPU's first event, and its first after a silence, are always kept. */
		bool is_omitted = event->kind == EVENT_OTHER && !notes &&
				  event->type < omitted_types && event->cpu == kept_cpu &&
				  time - kept_time <= OMISSION_LIMIT_NS &&
				  sample.size + chain_at <= (size_t)(end - at) &&
				  is_followed_at_once(at, at + sample.size, places);
		kept_cpu = event->cpu;
		kept_time = is_omitted ? kept_time : time;
		at += sample.size;
		if (is_omitted)
			worker->omitted[event->type]++;
		else
			event += 1 + notes;
	}
	worker->offset = window->offset + (uint64_t)(at - window->bytes);
	worker->events.count = (size_t)(event - worker->events.items);
}

__attribute__((flatten, noinline)) static void decode_samples(struct perf_worker *worker,
							      const struct perf_attr *attr)
{
	if (perf_attr_has_context(attr))
		decode_uniform(worker, attr, true);
	else
		decode_uniform(worker, attr, false);
}

static void decode_next(struct perf_worker *worker)
{
	const struct perf_reader *reader = worker->reader;
	struct window *window = &worker->window;
	const struct perf_file *file = reader->file;
	struct perf_record record = perf_record_at(window, worker->offset, file->swap);

	if (UNLIKELY(!record.size)) {
		worker->has_seen_change = true;
		worker->offset = worker->end;
		return;
	}
	ARRAY_RESERVE(&worker->events, worker->events.count + 2 * EVENTS_OF_A_RECORD);
	struct event *event = &worker->events.items[worker->events.count];
	const struct perf_attr *attr = perf_attrs_find(&file->attrs, record);
	event->time_ns = perf_record_time(attr, record);
	worker->offset += record.size;
	if (UNLIKELY(event->time_ns == TIME_NONE)) {
		worker->offset += perf_record_extra(record);
		return;
	}
	worker->events.count += decode_record(worker, attr, record, event);
	if (UNLIKELY(record.type == RECORD_LOST))
		event->time_ns = perf_loss_time(file, window, worker->offset, event->time_ns);
	if (UNLIKELY(reader->side.only_arrivals) && record.type == RECORD_SAMPLE)
		for (; event < worker->events.items + worker->events.count; event++)
			if (event->kind == EVENT_SWITCH &&
			    side_records_tell_of_preemption(file, window, worker->offset,
							    event->tid))
				event->sched_switch.prev_state = 0;
}

static struct perf_worker *worker_new(const struct perf_reader *reader)
{
	struct perf_worker *worker = NEW(struct perf_worker);

	worker->reader = reader;
	worker->decoder = decoder_for_thread(reader->decoder);
	if (reader->has_contexts)
		worker->contexts =
			context_reader_new(reader->file, reader->info->stacks, worker->decoder);
	return worker;
}

static void note_omitted(struct perf_worker *worker, struct event_list *events)
{
	for (uint16_t type = 0; type < OMITTED_TYPE_LIMIT; type++) {
		if (!worker->omitted[type])
			continue;
		struct event note = event_note(&events->items[events->count - 1], EVENT_OMITTED);
		note.omitted.count = worker->omitted[type];
		note.omitted.type = type;
		ARRAY_PUSH(events, note);
		worker->omitted[type] = 0;
	}
}

static void decode_run(struct run_reader *base, unsigned index, const struct run *run,
		       struct event_list *events)
{
	struct perf_reader *reader = (struct perf_reader *)base;
	struct perf_worker *worker = reader->workers[index];
	struct window *window = &worker->window;

	window_retarget(window, reader->file->segments.items[run->segment]);
	window->step = MIN(run->size, 2 * RUN_SIZE);
	worker->offset = run->offset;
	worker->end = run->offset + run->size;
	worker->events = *events;
	worker->in_namespace = false;
	if (worker->contexts)
		context_reader_begin_run(worker->contexts);
	while (worker->offset < worker->end) {
		decode_next(worker);
		if (reader->uniform && worker->offset < worker->end &&
		    worker->offset - window->offset < window->size)
			decode_samples(worker, reader->uniform);
	}
	*events = worker->events;
	if (run->flags & RUN_IS_UNORDERED)
		events_sort(events->items, events->count);
	note_omitted(worker, events);
	reader->runs_in_namespace[run - base->runs->all.items] = worker->in_namespace;
}

/* In a pid namespace, perf's notes of threads have other ids than the tracepoints. */
static void admit_run(struct run_reader *base, const struct run *run, struct event_list *events)
{
	struct perf_reader *reader = (struct perf_reader *)base;
	size_t kept = 0;

	reader->in_namespace |= reader->runs_in_namespace[run - base->runs->all.items];
	if (!reader->in_namespace)
		return;
	foreach (event, events)
		if (event->type || event->kind != EVENT_THREAD_INFO)
			events->items[kept++] = *event;
	events->count = kept;
}

static void add_last_losses(struct run_reader *base, struct event_list *events)
{
	const struct perf_reader *reader = (struct perf_reader *)base;
	AUTO_FREE ARRAY(uint64_t) ring_bytes = { 0 };
	int64_t last_ns = reader->file->last_ns;
	uint64_t most = 0;

	for (unsigned i = 0; i < base->reader.workers; i++) {
		const struct perf_worker *worker = reader->workers[i];

		ARRAY_EXTEND(&ring_bytes, worker->ring_bytes.count);
		for (size_t cpu = 0; cpu < worker->ring_bytes.count; cpu++)
			ring_bytes.items[cpu] += worker->ring_bytes.items[cpu];
	}
	/* The rings are of one size, so one that is far from as full as another has not wrapped. */
	foreach (bytes, &ring_bytes)
		most = MAX(most, *bytes);
	for (size_t cpu = 0; cpu < ring_bytes.count; cpu++)
		if (ring_bytes.items[cpu] > most / 4)
			ARRAY_PUSH(events, event_loss(last_ns, (uint16_t)cpu, 0, LOSS_OF_START, 0));
	/* Each CPU's buffer was last written out at its own time. */
	for (unsigned cpu = 0; base->is_cut && cpu < base->cpus; cpu++)
		ARRAY_PUSH(events, event_loss(last_ns, (uint16_t)cpu, 0, LOSS_CUT, 0));
}

static void perf_close(struct reader *base)
{
	struct perf_reader *reader = (struct perf_reader *)base;

	for (unsigned i = 0; i < base->workers; i++) {
		struct perf_worker *worker = reader->workers[i];

		reader->info->unread_records += worker->unread_records;
		if (worker->has_seen_change)
			error_set_first(&reader->info->damage, "it changed while it was read");
		window_clear(&worker->window);
		context_reader_free(worker->contexts);
		free(worker->ring_bytes.items);
		decoder_free(worker->decoder);
		free(worker);
	}
	free(reader->samples);
	free(reader->runs_in_namespace);
	decoder_free(reader->decoder);
	run_reader_free(&reader->base);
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
	snprintf(info->variant, sizeof(info->variant), "perf.data%s%s%s%s",
		 file->is_of_simpleperf ? " (simpleperf)" : "", file->piped ? " (pipe mode)" : "",
		 file->in_folder ? " (folder)" : "", file->compressed ? " (zstd)" : "");
	info->kernel = file->kernel ?: info->kernel;
	info->architecture = file->architecture;
	info->clock =
		names_intern(info->names, span_of(clock_name(file->attrs.all.items[0].clock)));
	info->cpus = file->cpus;
	/* These count again what the LOST records count, so they only raise the total. */
	info->stated_losses += file->lost_samples;
}

static void prepare_samples(struct perf_reader *reader)
{
	const struct perf_attrs *attrs = &reader->file->attrs;

	reader->samples = alloc_zeroed(attrs->all.count, sizeof(*reader->samples));
	foreach (attr, &attrs->all) {
		struct span name = catalog_bare_name(span_of(perf_attr_name(attr)));
		const struct catalog_entry *entry = catalog_named(name);

		enum event_kind kind = entry ? entry->kind : EVENT_OTHER;
		bool needs_no_fields = kind == EVENT_SAMPLE ||
				       (kind == EVENT_SWITCH && reader->side.only_arrivals);

		reader->samples[attr - attrs->all.items] =
			(struct event){ .type = trace_info_type(reader->info, name),
					.kind = needs_no_fields ? kind : EVENT_OTHER };
	}
}

static void prepare_contexts(struct perf_reader *reader, const struct read_request *request)
{
	struct perf_file *file = request->index;
	struct stat status;

	foreach (attr, &file->attrs.all)
		reader->has_contexts |=
			perf_attr_has_context(attr) ||
			reader->samples[attr - file->attrs.all.items].kind == EVENT_SAMPLE;
	if (!reader->has_contexts)
		return;
	if (file->maps.changes.count)
		simpleperf_list_symbols(file, stacks_modules(reader->info->stacks), NULL);
	perf_maps_settle(&file->maps, stacks_modules(reader->info->stacks),
			 fstat(request->file->source.fd, &status) == 0 ? status.st_mtime : 0);
}

static struct reader *perf_open(const struct read_request *request)
{
	const struct perf_file *file = request->index;
	struct perf_reader *reader = NEW(struct perf_reader);
	struct run_reader *base = &reader->base;

	reader->file = file;
	reader->info = reader->side.info = request->info;
	describe(file, request->info);
	if (!read_tracing_data(reader, request->err)) {
		perf_close(&base->reader);
		return NULL;
	}
	if (!decoder_has_format(reader->decoder, "sched_switch"))
		reader->side.switch_type = trace_info_type(reader->info, span_of("sched_switch"));
	/* simpleperf --trace-offcpu has a sample where a thread leaves, and a record where it
	 * returns. */
	reader->side.only_arrivals =
		file->is_of_simpleperf && file->has_switch_records && !reader->side.switch_type;
	if (reader->side.only_arrivals)
		reader->side.switch_type = trace_info_type(reader->info, span_of("context_switch"));
	prepare_samples(reader);
	reader->info->has_known_gaps |= file->has_losses;
	if (request->info->wants_stacks && !trace_info_only_surveys(reader->info))
		prepare_contexts(reader, request);
	reader->info->keeps_only_newest = file->attrs.overwrites;
	reader->info->some_threads_only = file->some_threads_only && !reader->side.switch_type;
	if (!file->swap && !request->info->details && !file->attrs.overwrites &&
	    !reader->side.only_arrivals)
		reader->uniform = perf_attrs_uniform(&file->attrs);
	reader->runs_in_namespace = alloc_zeroed(file->runs.all.count, sizeof(bool));
	*base = (struct run_reader){ .runs = &file->runs,
				     .decode_run = decode_run,
				     .admit_run = admit_run,
				     .end = add_last_losses,
				     .is_cut = file->cut || file->lacks_tail,
				     .cpus = MIN(file->cpus, CPU_LIMIT),
				     .record_size = perf_attr_has_context(file->attrs.all.items) ?
							    RECORDS_LONG :
							    RECORDS_USUAL };
	run_reader_start(base, request, perf_close);
	for (unsigned i = 0; i < base->reader.workers; i++)
		reader->workers[i] = worker_new(reader);
	base->reader.end_offset = file->cut ? 0 : file->end;
	return &base->reader;
}

const struct format perf_format = { .signatures = { "PERFILE2", "2ELIFREP", "PERFFILE" },
				    .scan = perf_scan,
				    .index_size = sizeof(struct perf_file),
				    .clear_index = perf_clear_index,
				    .open = perf_open };
