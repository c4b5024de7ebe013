#include "formats/perf/file.h"
#include "formats/tracepoint/metadata.h"

#include <stdio.h>

#define PIPE_HEADER_SIZE 16
#define SECTION_SIZE 16
#define FEATURE_BITS 256
#define SMALLEST_ATTR 64
#define UPDATE_NAME 2

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_CPU_COUNT = 7,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_FOLDER = 24,
};

static struct span take_string(struct cursor *bytes)
{
	return cursor_as_text(cursor_take(bytes, cursor_u32(bytes)));
}

static void take_event_names(struct perf_file *file, struct cursor bytes)
{
	uint32_t count = cursor_u32(&bytes);
	uint32_t attr_size = cursor_u32(&bytes);

	for (uint32_t i = 0; i < count && !bytes.failed; i++) {
		uint64_t ids;

		cursor_bytes(&bytes, attr_size);
		ids = cursor_u32(&bytes);
		perf_attrs_name(&file->attrs, i, take_string(&bytes));
		cursor_bytes(&bytes, ids * 8);
	}
}

static void take_feature(struct perf_file *file, uint64_t feature, struct cursor bytes)
{
	struct span release;

	if (feature == FEATURE_OS_RELEASE) {
		release = take_string(&bytes);
		snprintf(file->kernel, sizeof(file->kernel), "%.*s", SPAN_ARGS(release));
	} else if (feature == FEATURE_CPU_COUNT) {
		file->cpus = cursor_u32(&bytes);
	} else if (feature == FEATURE_EVENT_NAMES) {
		take_event_names(file, bytes);
	}
}

void perf_take_description(struct perf_file *file, uint32_t type, struct cursor body)
{
	struct cursor ahead = body;

	if (type == RECORD_ATTR) {
		uint32_t size;

		cursor_u32(&ahead);
		size = cursor_u32(&ahead);
		ahead = cursor_take(&body, size ? size : SMALLEST_ATTR);
		perf_attrs_add(&file->attrs, ahead, body);
	} else if (type == RECORD_FEATURE) {
		uint64_t feature = cursor_u64(&body);

		take_feature(file, feature, body);
	} else if (type == RECORD_EVENT_UPDATE && cursor_u64(&body) == UPDATE_NAME) {
		size_t index = (size_t)map_get(&file->attrs.by_id, cursor_u64(&body)) - 1;

		perf_attrs_name(&file->attrs, index, cursor_as_text(body));
	} else if (type == RECORD_THREAD_MAP && cursor_u64(&body) > 0) {
		/* A recording of whole CPUs has one thread, -1. */
		file->some_threads_only = (int32_t)cursor_u64(&body) != -1;
	}
}

static struct source take_section(struct tape *tape)
{
	uint64_t offset = tape_uint(tape, 8);
	uint64_t size = tape_uint(tape, 8);
	struct source section = source_slice(&tape->window.source, offset, size);

	tape->failed |= section.size < size;
	return section;
}

static void read_attrs(struct perf_file *file, struct tape *header, struct source section,
		       uint64_t entry_size)
{
	struct tape tape = tape_over(header->window.source, file->swap);

	tape.offset = section.start - tape.window.source.start;
	for (uint64_t left = section.size / entry_size; left && !tape.failed; left--) {
		struct blob attr =
			source_load(&tape.window.source, tape.offset, entry_size - SECTION_SIZE);
		struct tape ids;

		tape.offset += entry_size - SECTION_SIZE;
		ids = tape_over(take_section(&tape), file->swap);
		perf_attrs_add(&file->attrs, cursor_over(attr.bytes, attr.size, file->swap),
			       tape_take(&ids, ids.window.source.size));
		window_clear(&ids.window);
		free(attr.bytes);
	}
	header->failed |= tape.failed;
	window_clear(&tape.window);
}

/* The bits are an array of longs, and only the ever-present host name tells how long those are. */
static bool has_feature(const uint8_t *bits, unsigned feature, bool swap)
{
	bool big_endian = swap != HOST_IS_BIG_ENDIAN;

	if (big_endian && !(load_u64(bits, swap) >> FEATURE_HOSTNAME & 1) &&
	    (load_u32(bits, swap) >> FEATURE_HOSTNAME & 1))
		return load_u32(bits + (size_t)feature / 32 * 4, swap) >> feature % 32 & 1;
	return load_u64(bits + (size_t)feature / 64 * 8, swap) >> feature % 64 & 1;
}

static void read_features(struct perf_file *file, struct tape *tape, const uint8_t *bits)
{
	for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
		struct tape body;

		if (!has_feature(bits, feature, file->swap))
			continue;
		file->in_folder |= feature == FEATURE_FOLDER;
		body = tape_over(take_section(tape), file->swap);
		file->end = MAX(file->end, body.window.source.start + body.window.source.size -
						   tape->window.source.start);
		if (feature == FEATURE_TRACING_DATA)
			file->tracing_data = body.window.source;
		else if (feature <= FEATURE_EVENT_NAMES && !tape->failed)
			take_feature(file, feature, tape_take(&body, body.window.source.size));
		window_clear(&body.window);
	}
}

static bool read_sections(struct perf_file *file, struct tape *tape, struct error *err)
{
	uint8_t features[FEATURE_BITS / 8] = { 0 };
	uint64_t entry_size = tape_uint(tape, 8);
	struct source attrs = take_section(tape);
	uint64_t data_offset = tape_uint(tape, 8);
	uint64_t data_size = tape_uint(tape, 8);
	struct source data = source_slice(&tape->window.source, data_offset, data_size);

	source_read(&tape->window.source, tape->offset + SECTION_SIZE, features, sizeof(features));
	if (!tape->failed && entry_size >= SMALLEST_ATTR + SECTION_SIZE && entry_size <= UINT16_MAX)
		read_attrs(file, tape, attrs, entry_size);
	if (tape->failed || !file->attrs.all.count)
		return error_set(err,
				 "is cut short or damaged in its header; copy or record it again");
	/* Perf fills in the size, and adds the features, only when it ends in good order. */
	if (!data_size || data.size < data_size) {
		data = source_from(&tape->window.source, data_offset);
		file->cut = true;
	} else {
		file->end = tape->offset = data_offset + data_size;
		read_features(file, tape, features);
		file->features_cut = tape->failed;
	}
	ARRAY_PUSH(&file->segments, data);
	return true;
}

bool perf_starts_at(const struct source *source, uint64_t offset)
{
	char magic[9] = { 0 };

	source_read(source, offset, magic, sizeof(magic) - 1);
	return strcmp(magic, "PERFILE2") == 0 || strcmp(magic, "2ELIFREP") == 0;
}

bool perf_read_header(struct perf_file *file, struct source source, struct error *err)
{
	struct tape tape = tape_over(source, false);
	struct cursor magic = tape_take(&tape, 8);
	bool ok = true;

	if (span_equals(span_at(magic.at, cursor_left(&magic)), "PERFFILE")) {
		ok = error_set(err,
			       "is in the first perf.data format, of Linux 3.3 and before, which "
			       "whylate does not read; give it the output of perf script");
	} else {
		tape.swap = file->swap = file->attrs.swap =
			(!magic.failed && *magic.at == '2') != HOST_IS_BIG_ENDIAN;
		file->piped = tape_uint(&tape, 8) == PIPE_HEADER_SIZE;
		file->end = file->piped ? PIPE_HEADER_SIZE : 0;
		if (file->piped)
			ARRAY_PUSH(&file->segments, source_from(&source, PIPE_HEADER_SIZE));
		else
			ok = read_sections(file, &tape, err);
	}
	window_clear(&tape.window);
	return ok;
}
