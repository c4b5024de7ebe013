/* Sets up a pass over a perf.data, and ends it. */
#include "formats/perf/reader.h"

#include "event/catalog.h"

#include <stdio.h>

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

static struct perf_worker *worker_new(const struct perf_reader *reader)
{
	struct perf_worker *worker = NEW(struct perf_worker);

	worker->reader = reader;
	worker->decoder = decoder_for_thread(reader->decoder);
	worker->found.names = reader->file->names;
	if (reader->has_contexts)
		worker->contexts =
			context_reader_new(&reader->file->maps, reader->file->architecture,
					   reader->info->stacks, worker->decoder);
	return worker;
}

/* In a pid namespace, perf's notes of threads have other ids than the tracepoints. */
static void drop_thread_notes(struct event_list *events)
{
	size_t kept = 0;

	foreach (event, events)
		if (event->type || event->kind != EVENT_THREAD_INFO)
			events->items[kept++] = *event;
	events->count = kept;
}

static void admit_run(struct run_reader *base, const struct run *run, struct event_list *events)
{
	struct perf_reader *reader = (struct perf_reader *)base;
	size_t place = (size_t)(run - base->runs->all.items);

	reader->in_namespace |= reader->runs_in_namespace[place];
	if (reader->in_namespace)
		drop_thread_notes(events);
	if (reader->deferred)
		deferred_admit(reader->deferred, &reader->deferred_runs[place], events);
}

static void resolve_stacks(struct run_reader *base, int64_t until_ns)
{
	deferred_resolve(((struct perf_reader *)base)->deferred, until_ns);
}

static void add_last_losses(struct run_reader *base, struct event_list *events)
{
	struct perf_reader *reader = (struct perf_reader *)base;
	AUTO_FREE ARRAY(uint64_t) ring_bytes = { 0 };
	int64_t last_ns = reader->file->last_ns;
	uint64_t most = 0;

	reader->has_ended = true;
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
		perf_maps_clear(&worker->found);
		decoder_free(worker->decoder);
		free(worker);
	}
	reader->info->was_abandoned |= reader->base.is_abandoned;
	if (reader->file->outline == OUTLINE_UNTRIED)
		reader->file->outline = reader->has_ended && !reader->base.is_abandoned ?
						OUTLINE_CONFIRMED :
						OUTLINE_DOUBTFUL;
	for (size_t i = 0; reader->deferred && i < reader->file->runs.all.count; i++)
		deferred_run_clear(&reader->deferred_runs[i]);
	free(reader->deferred_runs);
	deferred_free(reader->deferred);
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

static void prepare_contexts(struct perf_reader *reader)
{
	struct perf_file *file = reader->file;

	foreach (attr, &file->attrs.all)
		reader->has_contexts |=
			perf_attr_has_context(attr) ||
			reader->samples[attr - file->attrs.all.items].kind == EVENT_SAMPLE;
	if (!reader->has_contexts)
		return;
	if (file->outline) {
		perf_maps_sort(&file->maps);
		reader->deferred = deferred_new(file, reader->info->stacks, reader->decoder);
		reader->deferred_runs =
			alloc_zeroed(file->runs.all.count, sizeof(*reader->deferred_runs));
		return;
	}
	if (file->maps.changes.count)
		simpleperf_list_symbols(file, stacks_modules(reader->info->stacks), NULL);
	perf_maps_settle(&file->maps, stacks_modules(reader->info->stacks), file->written_s);
}

/* Only a first pass may start over, so a later one needs runs that are certain. */
static bool scan_whole(const struct read_request *request)
{
	struct perf_file *file = request->index;

	if (!perf_scan_again(request)) {
		file->outline = OUTLINE_DOUBTFUL;
		return false;
	}
	if (error_is_set(&request->input->damage))
		error_set_first(&request->info->damage, "%s", request->input->damage.text);
	return true;
}

static struct reader *perf_open(const struct read_request *request)
{
	struct perf_file *file = request->index;

	if (file->outline == OUTLINE_DOUBTFUL && !scan_whole(request))
		return NULL;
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
		prepare_contexts(reader);
	reader->info->keeps_only_newest = file->attrs.overwrites;
	reader->info->some_threads_only = file->some_threads_only && !reader->side.switch_type;
	if (!file->swap && !request->info->details && !file->attrs.overwrites &&
	    !reader->side.only_arrivals)
		reader->uniform = perf_attrs_uniform(&file->attrs);
	reader->runs_in_namespace = alloc_zeroed(file->runs.all.count, sizeof(bool));
	*base = (struct run_reader){ .runs = &file->runs,
				     .decode_run = perf_decode_run,
				     .admit_run = admit_run,
				     .before_merge = reader->deferred ? resolve_stacks : NULL,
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
