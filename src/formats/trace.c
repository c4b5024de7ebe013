#include "formats/trace.h"

#include "formats/arrival.h"
#include "formats/detect.h"

#include <sys/stat.h>

#define WRAPPER_LIMIT 4
#define PART_LIMIT 64
#define LINE_SEARCH_SIZE ((size_t)1 << 20)

/* One of the traces in a file, where several may have been joined. */
struct part {
	struct input_file file;
	void *index;
};

struct trace {
	struct event_source events;
	struct input input;
	struct part parts[PART_LIMIT];
	struct trace_info info;
	struct machine_facts machine;
	struct trace_options options;
	/* Of the part that is being read. Each gets buffers of its own. */
	size_t place;
	uint64_t further_offset; /* where the next starts in it, or 0 */
	unsigned first_buffer;
	unsigned buffers;
};

static bool refuse_unknown(const struct input *input, struct error *err)
{
	if (error_is_set(&input->damage))
		return error_set(err, "%s; copy it again", input->damage.text);
	if (!input->files.count || (input->files.count == 1 && !input->files.items[0].source.size))
		return error_set(err, "is empty; check that the recording or the copy finished");
	return error_set(
		err,
		"%s that whylate reads; give it trace.dat, perf.data, an LTTng or uftrace folder, "
		"a Perfetto or systrace file, or a tracer's text",
		input->files.count == 1 ? "is not a trace" : "holds no trace");
}

/* A line that was cut could still pass for an event, with a wrong number at its end. */
static void drop_unfinished_line(struct source *text)
{
	uint64_t start = text->size - MIN(text->size, LINE_SEARCH_SIZE);
	SCOPED(blob) tail = source_load(text, start, LINE_SEARCH_SIZE);

	text->size = start + span_length(span_through_last(blob_text(tail), '\n'));
}

/* Finds the trace, and takes off its wrappers. */
static bool find_first_part(struct input *input, struct part *part, struct error *err)
{
	struct input_file *file = NULL;

	if (!detect_trace(input, &file, err))
		return false;
	for (int depth = 0; file && file->format && file->format->unwrap; depth++) {
		uint64_t start = input->spool_size;

		if (depth == WRAPPER_LIMIT)
			return error_set(err, "is wrapped more than %d levels deep", WRAPPER_LIMIT);
		if (!file->format->unwrap(input, file->source, err))
			return false;
		file->source = input_spooled_since(input, start);
		file->format = detect_format(file);
	}
	if (!file || !file->format)
		return refuse_unknown(input, err);
	if (input->interrupted && file->format == &text_format)
		drop_unfinished_line(&file->source);
	part->file = *file;
	return true;
}

static struct read_request request_for(struct trace *trace, const struct part *part,
				       struct error *err)
{
	return (struct read_request){
		&trace->input, &part->file, part->index, &trace->info, trace->options.threads, err
	};
}

static void drop_index(struct part *part)
{
	if (part->index)
		part->file.format->clear_index(part->index);
	free(part->index);
	part->index = NULL;
}

static bool scan_once(struct trace *trace, struct part *part, struct error *err)
{
	const struct format *format = part->file.format;
	struct read_request request = request_for(trace, part, err);

	if (!format || !format->open)
		return error_set(err, "cannot be read there");
	if (!format->scan || part->index)
		return true;
	request.index = part->index = alloc_zeroed(1, format->index_size);
	if (!format->scan(&request))
		drop_index(part);
	return part->index != NULL;
}

static struct reader *open_part(struct trace *trace, const struct part *part, struct error *err)
{
	struct read_request request = request_for(trace, part, err);

	if (part == trace->parts && !trace->options.cycles_per_second)
		request.skip = trace->events.skip;
	struct reader *reader = part->file.format->open(&request);
	trace->further_offset =
		reader ? detect_further_trace(&part->file.source, reader->end_offset) : 0;
	return reader;
}

static struct reader *read_further(struct event_source *source)
{
	struct trace *trace = (struct trace *)source;
	struct part *part = &trace->parts[++trace->place];
	struct error err;

	if (!trace->further_offset)
		return NULL;
	trace->first_buffer = trace->buffers;
	if (trace->place == PART_LIMIT) {
		error_set_first(&trace->info.damage, "it holds more than the limit of %d traces",
				PART_LIMIT);
		return NULL;
	}
	part->file = (struct input_file){ part[-1].file.path, source_from(&part[-1].file.source,
									  trace->further_offset) };
	part->file.format = detect_format(&part->file);
	struct reader *reader = scan_once(trace, part, &err) ? open_part(trace, part, &err) : NULL;
	if (!reader)
		error_set_first(&trace->info.damage, "a further trace in it %.400s", err.text);
	else if (error_is_set(&trace->input.damage))
		error_set_first(&trace->info.damage, "%s", trace->input.damage.text);
	return reader;
}

static void adjust(struct event_source *source, struct event *events, size_t count)
{
	struct trace *trace = (struct trace *)source;
	int64_t hz = trace->options.cycles_per_second;

	for (size_t i = 0; hz && i < count; i++)
		events[i].time_ns = time_clamped((wide_int)events[i].time_ns * NS_PER_S / hz);
	for (size_t i = 0; (trace->place || trace->further_offset) && i < count; i++) {
		events[i].buffer =
			(uint8_t)MIN(trace->first_buffer + events[i].buffer, BUFFER_LIMIT - 1);
		trace->buffers = MAX(trace->buffers, events[i].buffer + 1U);
	}
}

static bool check(const struct event_source *source, struct error *err)
{
	const struct error *failure = &((const struct trace *)source)->input.failure;

	return !error_is_set(failure) || error_set(err, "%s", failure->text);
}

static struct reader *start_pass(struct event_source *source, bool with_details, struct error *err)
{
	struct trace *trace = (struct trace *)source;
	struct trace_info *info = &trace->info;

	detail_pool_free(info->details);
	*info = (struct trace_info){ info->names,
				     info->types,
				     info->stacks,
				     info->machine,
				     with_details ? detail_pool_new() : NULL,
				     source->wants_stacks,
				     source->may_omit_unknown,
				     .damage = trace->input.damage };
	info->is_surveyed = source->is_surveyed;
	info->wants_all_details = source->wants_all_details;
	info->details_from_ns = trace->options.cycles_per_second ? 0 : source->details_from_ns;
	trace->place = trace->first_buffer = trace->buffers = 0;
	struct reader *reader = open_part(trace, trace->parts, err);
	if (!info->stated_losses && !info->keeps_only_newest && !error_is_set(&info->damage) &&
	    !trace->further_offset)
		info->intact_cpus = info->cpus;
	return reader;
}

struct trace *trace_open(const char *path, const struct trace_options *options, struct error *err)
{
	struct trace *trace = NEW(struct trace);

	trace->events =
		(struct event_source){ start_pass, read_further, adjust, check, &trace->info };
	trace->options = *options;
	trace->info.names = options->names;
	trace->info.types = names_new();
	trace->info.stacks = stacks_new(options->names, options->symbol_paths);
	trace->info.machine = &trace->machine;
	trace->machine.names = options->names;
	bool ok = input_open(&trace->input, path, err) &&
		  find_first_part(&trace->input, trace->parts, err) &&
		  scan_once(trace, trace->parts, err);
	/* It is the cause of any cut that was found. */
	if (trace->input.interrupted)
		error_set(&trace->input.damage, INTERRUPTION);
	if (ok)
		return trace;
	if (trace->input.interrupted)
		error_set(err, INTERRUPTION ", and what came before %s", err->text);
	trace_close(trace);
	return NULL;
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	for (size_t i = 0; i < PART_LIMIT; i++)
		drop_index(&trace->parts[i]);
	detail_pool_free(trace->info.details);
	arrival_free(trace->input.arrival);
	input_close(&trace->input);
	stacks_free(trace->info.stacks);
	map_clear(&trace->machine.values);
	names_free(trace->info.types);
	free(trace);
}

struct event_source *trace_events(struct trace *trace)
{
	return &trace->events;
}

bool trace_has_file(const struct trace *trace, const char *path)
{
	struct stat named;
	struct stat own;

	if (stat(path, &named) != 0)
		return false;
	foreach (fd, &trace->input.descriptors)
		if (fstat(*fd, &own) == 0 && own.st_dev == named.st_dev &&
		    own.st_ino == named.st_ino)
			return true;
	return false;
}

bool trace_is_export(const struct trace *trace)
{
	return detect_export(&trace->parts[0].file.source);
}

struct audience trace_audience(const struct trace *trace)
{
	return trace->input.audience;
}
