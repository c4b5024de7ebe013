#include "formats/trace.h"

#include "event/cycles.h"
#include "formats/android/android.h"
#include "formats/ctf/ctf.h"
#include "formats/perf/perf.h"
#include "formats/perfetto/perfetto.h"
#include "formats/text/text.h"
#include "formats/tracedat/tracedat.h"
#include "formats/uftrace/uftrace.h"

#include <sys/stat.h>

#define WRAPPER_LIMIT 4

/* The last three have no signature. */
static const struct format *const formats[] = {
	&tracedat_format, &perf_format,	 &ctf_format,	  &uftrace_format, &atrace_format,
	&systrace_format, &utf16_format, &returns_format, &text_format,	   &perfetto_format,
};

struct trace {
	struct event_source events;
	struct input input;
	struct input_file *file;
	const struct format *format;
	void *index;
	struct trace_info info;
	struct trace_options options;
};

static const struct format *format_of(const struct input_file *file)
{
	struct blob head = source_load(&file->source, 0, FORMAT_HEAD_SIZE);
	const struct format *found = NULL;

	for (size_t i = 0; i < COUNT_OF(formats) && !found; i++)
		if (formats[i]->recognises(file, span_at(head.bytes, head.size)))
			found = formats[i];
	free(head.bytes);
	return found;
}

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

static struct span folder_of(const struct input_file *file)
{
	const char *slash = strrchr(file->path, '/');

	return span_at(file->path, slash ? (size_t)(slash + 1 - file->path) : 0);
}

/* A file that makes its folder one trace, whose other files could by chance look like any. */
static const struct input_file *find_folder_mark(const struct input *input)
{
	for (size_t i = 0; i < input->files.count; i++) {
		const struct input_file *file = &input->files.items[i];

		for (size_t place = 0; place < COUNT_OF(formats); place++)
			if (formats[place]->folder_mark &&
			    strcmp(folder_of(file).end, formats[place]->folder_mark) == 0 &&
			    format_of(file) == formats[place])
				return file;
	}
	return NULL;
}

static bool find_trace(struct trace *trace, struct error *err)
{
	const struct input_file *mark = find_folder_mark(&trace->input);

	for (size_t i = 0; i < trace->input.files.count; i++) {
		struct input_file *file = &trace->input.files.items[i];
		bool is_owned = mark && file != mark && span_same(folder_of(file), folder_of(mark));
		const struct format *format = is_owned ? NULL : format_of(file);

		if (!format || (format == trace->format && format->spans_files))
			continue;
		if (trace->format)
			return error_set(err,
					 "holds more than one trace, such as %s and %s; "
					 "name one of them",
					 trace->file->path, file->path);
		trace->format = format;
		trace->file = file;
	}
	return trace->format || refuse_unknown(&trace->input, err);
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
		trace->format = format_of(trace->file);
	}
	return trace->format || refuse_unknown(&trace->input, err);
}

static bool scan(struct trace *trace, struct error *err)
{
	if (!trace->format->scan)
		return true;
	trace->input.threads = trace->options.threads;
	trace->index = trace->format->scan(&trace->input, trace->file, err);
	return trace->index != NULL;
}

static struct reader *start_pass(struct event_source *source, bool with_details, struct error *err)
{
	struct trace *trace = (struct trace *)source;
	struct read_request request = { trace->file, trace->index, &trace->info,
					trace->options.threads };
	struct reader *reader;

	detail_pool_free(trace->info.details);
	trace->info = (struct trace_info){ .details = with_details ? detail_pool_new() : NULL,
					   .details_from_ns = trace->options.cycles_per_second ?
								      0 :
								      source->details_from_ns,
					   .names = trace->info.names,
					   .types = trace->info.types,
					   .damage = trace->input.damage };
	reader = trace->format->open(&request, err);
	if (reader && trace->options.cycles_per_second)
		return cycles_to_ns(reader, trace->options.cycles_per_second);
	return reader;
}

struct trace *trace_open(const char *path, const struct trace_options *options, struct error *err)
{
	struct trace *trace = NEW(struct trace);

	trace->events = (struct event_source){ start_pass, &trace->info };
	trace->options = *options;
	trace->info.names = options->names;
	trace->info.types = names_new();
	if (input_open(&trace->input, path, err) && find_trace(trace, err) && unwrap(trace, err) &&
	    scan(trace, err))
		return trace;
	trace_close(trace);
	return NULL;
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	if (trace->index)
		trace->format->free_index(trace->index);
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
