#include "formats/trace.h"

#include "formats/detect.h"
#include "formats/open.h"
#include "formats/text/text.h"

#include <sys/stat.h>

#define WRAPPER_LIMIT 4
#define APPENDED_LIMIT 63
#define LINE_SEARCH_SIZE ((size_t)1 << 20)

/* A further trace in the same file. */
struct appended {
	const struct format *format;
	struct input_file file;
	void *index;
};

struct trace {
	struct event_source events;
	struct input input;
	struct input_file *file;
	const struct format *format;
	void *index;
	struct appended appended[APPENDED_LIMIT];
	struct trace_info info;
	struct trace_options options;
	/* Of the trace that is being read, if several were joined. Each gets buffers of its own. */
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

/* Leaves the format NULL if there is no trace. */
static bool find_trace(struct trace *trace, struct error *err)
{
	struct error ambiguity = { { 0 } };

	trace->file = detect_trace(&trace->input, &ambiguity);
	if (error_is_set(&ambiguity))
		return error_set(err, "%s", ambiguity.text);
	trace->format = trace->file ? detect_format(trace->file) : NULL;
	return true;
}

static bool unwrap(struct trace *trace, struct error *err)
{
	for (int depth = 0; trace->format && trace->format->unwrap; depth++) {
		uint64_t start = trace->input.spool_size;

		if (depth == WRAPPER_LIMIT)
			return error_set(err, "is wrapped more than %d levels deep", WRAPPER_LIMIT);
		if (!trace->format->unwrap(&trace->input, trace->file->source, err))
			return false;
		trace->file->source = input_spooled_since(&trace->input, start);
		trace->format = detect_format(trace->file);
	}
	if (!trace->format)
		refuse_unknown(&trace->input, err);
	return trace->format != NULL;
}

/* A line that was cut could still pass for an event, with a wrong number at its end. */
static void drop_unfinished_line(struct source *text)
{
	uint64_t start = text->size - MIN(text->size, LINE_SEARCH_SIZE);
	struct blob tail = source_load(text, start, LINE_SEARCH_SIZE);
	const uint8_t *newline = memrchr(tail.bytes, '\n', tail.size);

	text->size = start + (newline ? (uint64_t)(newline + 1 - tail.bytes) : 0);
	free(tail.bytes);
}

static bool scan(struct trace *trace, struct error *err)
{
	if (trace->input.interrupted && trace->format == &text_format)
		drop_unfinished_line(&trace->file->source);
	if (!trace->format->scan)
		return true;
	trace->input.threads = trace->options.threads;
	trace->index = trace->format->scan(&trace->input, trace->file, err);
	return trace->index != NULL;
}

static struct reader *open_further(struct trace *trace, struct appended *next, struct error *err)
{
	const struct format *format = next->format = detect_format(&next->file);

	if (!format || !format->open) {
		error_set(err, "cannot be read there");
		return NULL;
	}
	if (format->scan && !next->index &&
	    !(next->index = format->scan(&trace->input, &next->file, err)))
		return NULL;
	return format->open(&(struct read_request){ &next->file, next->index, &trace->info,
						    trace->options.threads },
			    err);
}

static struct reader *look_beyond(struct trace *trace, const struct input_file *file,
				  struct reader *reader)
{
	trace->further_offset =
		reader ? detect_further_trace(&file->source, reader->end_offset) : 0;
	return reader;
}

static struct reader *read_further(struct event_source *source)
{
	struct trace *trace = (struct trace *)source;
	size_t place = ++trace->place;
	const struct input_file *before =
		place > 1 ? &trace->appended[place - 2].file : trace->file;
	uint64_t offset = trace->further_offset;
	struct reader *reader;
	struct error err;

	if (!offset)
		return NULL;
	trace->first_buffer = trace->buffers;
	if (place > APPENDED_LIMIT) {
		error_set_first(&trace->info.damage, "it holds more than the limit of %d traces",
				APPENDED_LIMIT + 1);
		return NULL;
	}
	trace->appended[place - 1].file =
		(struct input_file){ before->path,
				     source_slice(&before->source, offset, UINT64_MAX) };
	reader = open_further(trace, &trace->appended[place - 1], &err);
	if (!reader)
		error_set_first(&trace->info.damage, "a further trace in it %.400s", err.text);
	else if (error_is_set(&trace->input.damage))
		error_set_first(&trace->info.damage, "%s", trace->input.damage.text);
	return look_beyond(trace, &trace->appended[place - 1].file, reader);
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

static struct reader *start_pass(struct event_source *source, bool with_details, struct error *err)
{
	struct trace *trace = (struct trace *)source;
	struct read_request request = { trace->file, trace->index, &trace->info,
					trace->options.threads };
	struct trace_info *info = &trace->info;
	struct reader *reader;

	detail_pool_free(trace->info.details);
	trace->info = (struct trace_info){ .details = with_details ? detail_pool_new() : NULL,
					   .details_from_ns = trace->options.cycles_per_second ?
								      0 :
								      source->details_from_ns,
					   .names = trace->info.names,
					   .types = trace->info.types,
					   .damage = trace->input.damage };
	trace->place = trace->first_buffer = trace->buffers = 0;
	reader = look_beyond(trace, trace->file, trace->format->open(&request, err));
	if (!info->stated_losses && !info->keeps_only_newest && !error_is_set(&info->damage) &&
	    !trace->further_offset)
		info->intact_cpus = info->cpus;
	return reader;
}

struct trace *trace_open(const char *path, const struct trace_options *options, struct error *err)
{
	struct trace *trace = NEW(struct trace);
	bool ok;

	trace->events = (struct event_source){ start_pass, read_further, adjust, &trace->info };
	trace->options = *options;
	trace->info.names = options->names;
	trace->info.types = names_new();
	ok = input_open(&trace->input, path, err) && find_trace(trace, err) && unwrap(trace, err) &&
	     scan(trace, err);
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
	if (trace->format && trace->index)
		trace->format->free_index(trace->index);
	for (size_t i = 0; i < APPENDED_LIMIT; i++)
		if (trace->appended[i].index)
			trace->appended[i].format->free_index(trace->appended[i].index);
	detail_pool_free(trace->info.details);
	input_close(&trace->input);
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
	for (size_t i = 0; i < trace->input.descriptors.count; i++)
		if (fstat(trace->input.descriptors.items[i], &own) == 0 &&
		    own.st_dev == named.st_dev && own.st_ino == named.st_ino)
			return true;
	return false;
}

bool trace_is_export(const struct trace *trace)
{
	return detect_export(&trace->file->source);
}

struct audience trace_audience(const struct trace *trace)
{
	return trace->input.audience;
}
