#include "formats/detect.h"

#include "formats/perfetto/proto.h"
#include "formats/perfetto/schema.h"
#include "formats/tracepoint/metadata.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT_HEAD_SIZE 1024
#define SIGNATURE_LIMIT 16
#define SIGNED_FORMATS 2 /* the first so many need no more than their signatures */

/* In the order in which they are tried. The last four are guessed from the content. */
static const struct format *const formats[] = {
	&tracedat_format, &perf_format,	    &ctf_format,	 &uftrace_format,
	&atrace_format,	  &systrace_format, &chrome_json_format, &utf16_format,
	&returns_format,  &pasted_format,   &text_format,	 &perfetto_format,
};

static bool has_signature(const struct format *format, struct span head)
{
	for (size_t i = 0; i < COUNT_OF(format->signatures) && format->signatures[i]; i++)
		if (span_starts(head, format->signatures[i]))
			return true;
	return false;
}

const struct format *detect_by_signature(const struct source *source)
{
	SCOPED(blob) head = source_load(source, 0, SIGNATURE_LIMIT);

	for (size_t i = 0; i < SIGNED_FORMATS; i++)
		if (has_signature(formats[i], blob_text(head)))
			return formats[i];
	return NULL;
}

static const struct format *detect_by_head(const struct input_file *file)
{
	SCOPED(blob) head = source_load(&file->source, 0, FORMAT_HEAD_SIZE);

	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		const struct format *format = formats[i];

		if (has_signature(format, blob_text(head)) ||
		    (format->recognises && format->recognises(blob_text(head))) ||
		    (format->recognises_named &&
		     format->recognises_named(file->path, blob_text(head))))
			return format;
	}
	return NULL;
}

const struct format *detect_format(const struct input_file *file)
{
	return detect_by_signature(&file->source) ?: detect_by_head(file);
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
	SCOPED(blob) head = source_load(source, 0, EXPORT_HEAD_SIZE);
	struct cursor trace = proto_over(head.bytes, head.size);
	struct cursor packet;
	struct cursor system;
	struct cursor names;
	struct cursor value;

	return take_field(&trace, TRACE_PACKET, &packet) &&
	       take_field(&packet, PACKET_SYSTEM_INFO, &system) &&
	       take_field(&packet, PACKET_SEQUENCE, &value) && !cursor_left(&packet) &&
	       take_field(&system, SYSTEM_UTSNAME, &names) && !cursor_left(&system) &&
	       take_field(&names, UTSNAME_SYSTEM, &value) &&
	       take_field(&names, UTSNAME_RELEASE, &value) && !cursor_left(&names);
}

/* A file that makes its folder one trace, whose other files could by chance look like any. */
static const struct input_file *find_folder_mark(const struct input *input)
{
	foreach (file, &input->files)
		for (size_t i = 0; i < COUNT_OF(formats); i++)
			if (formats[i]->folder_mark &&
			    strcmp(basename(file->path), formats[i]->folder_mark) == 0 &&
			    detect_format(file) == formats[i])
				return file;
	return NULL;
}

/* Sets each file's format, and marks the reports. */
static void classify_files(struct input *input)
{
	const struct input_file *mark = find_folder_mark(input);

	foreach (file, &input->files) {
		bool is_owned = mark && file != mark &&
				span_same(input_file_folder(file), input_file_folder(mark));

		file->format = is_owned ? NULL : detect_format(file);
		if (!file->format)
			continue;
		/* A lone document goes to its format, which can say what it lacks. */
		if (input->files.count > 1 && file->format->holds_trace &&
		    !file->format->holds_trace(file->source))
			file->format = NULL;
		file->is_report = !file->format || detect_export(&file->source);
	}
}

/*
 * A reader of folders would take a report for a part of its trace. An export counts as a trace only
 * where there is no other.
 */
static void drop_reports(struct input *input)
{
	bool has_original = false;
	bool has_trace = false;
	size_t kept = 0;

	foreach (file, &input->files) {
		has_trace |= file->format != NULL;
		has_original |= file->format && !file->is_report;
	}
	foreach (file, &input->files) {
		if (file->is_report && (file->format ? has_original : has_trace))
			free(file->path);
		else
			input->files.items[kept++] = *file;
	}
	input->files.count = kept;
}

bool detect_trace(struct input *input, struct input_file **found, struct error *err)
{
	classify_files(input);
	drop_reports(input);
	foreach (file, &input->files) {
		if (!*found && file->format)
			*found = file;
		else if (file->format &&
			 (file->format != (*found)->format || !file->format->spans_files))
			return error_set(
				err,
				"holds more than one trace, such as %s and %s; name one of them",
				(*found)->path, file->path);
	}
	return true;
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
	AUTO_FREE char *real_path = realpath(path, NULL);
	struct span folder = span_through_last(span_of(real_path ?: path), '/');
	SCOPED(text) head_path = { 0 };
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
	return found;
}

enum file_content detect_content(const char *path)
{
	struct input_file file = { (char[]){ "" }, open_regular(path) };
	enum file_content content;

	if (file.source.fd < 0)
		return file.source.size ? CONTENT_UNREADABLE : CONTENT_OTHER;
	const struct format *format = detect_format(&file);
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
