#include "formats/detect.h"

#include "base/text.h"
#include "formats/android/android.h"
#include "formats/ctf/ctf.h"
#include "formats/perf/perf.h"
#include "formats/perfetto/perfetto.h"
#include "formats/perfetto/proto.h"
#include "formats/perfetto/schema.h"
#include "formats/text/text.h"
#include "formats/tracedat/tracedat.h"
#include "formats/tracepoint/metadata.h"
#include "formats/uftrace/uftrace.h"
#include "formats/unpack.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT_HEAD_SIZE 1024

/* The last four have no signature. */
static const struct format *const formats[] = {
	&tracedat_format, &perf_format,	    &ctf_format,	 &uftrace_format,
	&atrace_format,	  &systrace_format, &chrome_json_format, &utf16_format,
	&returns_format,  &pasted_format,   &text_format,	 &perfetto_format,
};

const struct format *detect_format(const struct input_file *file)
{
	struct blob head = source_load(&file->source, 0, FORMAT_HEAD_SIZE);
	const struct format *found = NULL;

	for (size_t i = 0; i < COUNT_OF(formats) && !found; i++)
		if (formats[i]->recognises(file, span_at(head.bytes, head.size)))
			found = formats[i];
	free(head.bytes);
	return found;
}

static bool take_field(struct cursor *message, uint32_t id, struct cursor *content)
{
	struct proto_field field;

	if (!proto_next(message, &field) || field.id != id)
		return false;
	*content = field.bytes;
	return true;
}

/*
 * An export's first packet has a system's name and release, and nothing else. Perfetto's own has
 * the machine and the version too, and comes after other packets.
 */
bool detect_export(const struct source *source)
{
	struct blob head = source_load(source, 0, EXPORT_HEAD_SIZE);
	struct cursor trace = proto_over(head.bytes, head.size);
	struct cursor packet;
	struct cursor system;
	struct cursor names;
	struct cursor value;
	bool is_export = take_field(&trace, TRACE_PACKET, &packet) &&
			 take_field(&packet, PACKET_SYSTEM_INFO, &system) &&
			 take_field(&packet, PACKET_SEQUENCE, &value) && !cursor_left(&packet) &&
			 take_field(&system, SYSTEM_UTSNAME, &names) && !cursor_left(&system) &&
			 take_field(&names, UTSNAME_SYSTEM, &value) &&
			 take_field(&names, UTSNAME_RELEASE, &value) && !cursor_left(&names);

	free(head.bytes);
	return is_export;
}

static struct span folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return span_at(path, slash ? (size_t)(slash + 1 - path) : 0);
}

/* A file that makes its folder one trace, whose other files could by chance look like any. */
static const struct input_file *find_folder_mark(const struct input *input)
{
	for (size_t i = 0; i < input->files.count; i++) {
		const struct input_file *file = &input->files.items[i];

		for (size_t place = 0; place < COUNT_OF(formats); place++)
			if (formats[place]->folder_mark &&
			    strcmp(folder_of(file->path).end, formats[place]->folder_mark) == 0 &&
			    detect_format(file) == formats[place])
				return file;
	}
	return NULL;
}

struct candidate {
	const struct format *format; /* NULL if the file is no trace of its own */
	bool is_report;
};

/* An export counts as a trace only where there is no other. False if there is none at all. */
static bool find_candidates(const struct input *input, struct candidate *candidates)
{
	const struct input_file *mark = find_folder_mark(input);
	bool has_original = false;
	bool has_export = false;

	for (size_t i = 0; i < input->files.count; i++) {
		const struct input_file *file = &input->files.items[i];
		bool is_owned = mark && file != mark &&
				span_same(folder_of(file->path), folder_of(mark->path));
		const struct format *format = is_owned ? NULL : detect_format(file);

		if (!format)
			continue;
		/* A lone document goes to its format, which can say what it lacks. */
		if (input->files.count > 1 && format->holds_trace &&
		    !format->holds_trace(file->source))
			candidates[i] = (struct candidate){ NULL, true };
		else
			candidates[i] = (struct candidate){ format, detect_export(&file->source) };
		has_original |= !candidates[i].is_report;
		has_export |= candidates[i].is_report && candidates[i].format;
	}
	for (size_t i = 0; !has_original && i < input->files.count; i++)
		candidates[i].is_report &= !candidates[i].format;
	return has_original || has_export;
}

struct input_file *detect_trace(struct input *input, struct error *err)
{
	struct candidate *candidates = alloc_zeroed(input->files.count, sizeof(*candidates));
	const struct format *format = NULL;
	struct input_file *found = NULL;
	size_t kept = 0;

	if (!find_candidates(input, candidates)) {
		free(candidates);
		return NULL;
	}
	/* A reader of folders would take a report for a part of its trace. */
	for (size_t i = 0; i < input->files.count; i++) {
		if (candidates[i].is_report) {
			free(input->files.items[i].path);
		} else {
			candidates[kept] = candidates[i];
			input->files.items[kept++] = input->files.items[i];
		}
	}
	input->files.count = kept;
	for (size_t i = 0; i < kept; i++) {
		if (!candidates[i].format ||
		    (candidates[i].format == format && format->spans_files))
			continue;
		if (found) {
			error_set(err,
				  "holds more than one trace, such as %s and %s; name one of them",
				  found->path, input->files.items[i].path);
			found = NULL;
			break;
		}
		format = candidates[i].format;
		found = &input->files.items[i];
	}
	free(candidates);
	return found;
}

/* Its descriptor is below 0 unless the path leads to a regular file with bytes that can be read. */
static struct source open_regular(const char *path)
{
	struct stat status;
	uint64_t size =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;

	return (struct source){ size ? open(path, O_RDONLY | O_CLOEXEC) : -1, 0, size };
}

static bool is_in_trace_folder(const char *path)
{
	static const struct {
		const char *name;
		const struct format *format;
	} heads[] = { { "metadata", &ctf_format },
		      { "../metadata", &ctf_format }, /* for the files in index/ */
		      { "info", &uftrace_format },
		      { "data", &perf_format } };
	char *real_path = realpath(path, NULL);
	struct span folder = folder_of(real_path ? real_path : path);
	struct text head_path = { 0 };
	bool found = false;

	for (size_t i = 0; i < COUNT_OF(heads) && !found; i++) {
		struct input_file head;

		if (*heads[i].name == '.' && !span_ends(folder, "/index/"))
			continue;
		head_path.count = 0;
		text_printf(&head_path, "%.*s%s", SPAN_ARGS(folder), heads[i].name);
		head.source = open_regular(text_string(&head_path));
		head.path = head_path.items;
		if (head.source.fd < 0)
			continue;
		found = detect_format(&head) == heads[i].format;
		close(head.source.fd);
	}
	text_clear(&head_path);
	free(real_path);
	return found;
}

enum file_content detect_content(const char *path)
{
	struct input_file file = { (char[]){ "" }, open_regular(path) };
	const struct format *format;
	enum file_content content;

	if (file.source.fd < 0)
		return file.source.size ? CONTENT_UNREADABLE : CONTENT_OTHER;
	format = detect_format(&file);
	if (format == &systrace_format && !format->holds_trace(file.source))
		content = CONTENT_PAGE;
	else if (detect_export(&file.source))
		content = CONTENT_EXPORT;
	else if (format || unpack_recognises(file.source))
		content = CONTENT_TRACE;
	else
		content = is_in_trace_folder(path) ? CONTENT_PART : CONTENT_OTHER;
	close(file.source.fd);
	return content;
}

uint64_t detect_further_trace(const struct source *source, uint64_t end_offset)
{
	static const char *const signatures[] = { METADATA_SIGNATURE, "PERFILE2", "2ELIFREP",
						  "# tracer: " };
	uint64_t first = 0;

	for (size_t i = 0; end_offset && i < COUNT_OF(signatures); i++) {
		uint64_t found = source_find(source, end_offset, signatures[i]);

		first = found && (!first || found < first) ? found : first;
	}
	return first;
}
