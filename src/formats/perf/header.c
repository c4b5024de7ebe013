#include "formats/perf/file.h"
#include "formats/tracepoint/metadata.h"

#define PIPE_HEADER_SIZE 16
#define SECTION_SIZE 16
#define FEATURE_BITS 256
#define SMALLEST_ATTR 64
#define UPDATE_NAME 2

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_IDS = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_ARCHITECTURE = 6,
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
		cursor_bytes(&bytes, attr_size);
		uint64_t ids = cursor_u32(&bytes);
		struct span name = take_string(&bytes);
		if (i < file->attrs.all.count)
			file->attrs.all.items[i].name = names_keep(file->names, name);
		cursor_bytes(&bytes, ids * 8);
	}
}

static void take_feature(struct perf_file *file, uint64_t feature, struct cursor bytes)
{
	if (feature == FEATURE_OS_RELEASE)
		file->kernel = release_name(file->names, take_string(&bytes));
	else if (feature == FEATURE_ARCHITECTURE)
		file->architecture = release_name(file->names, take_string(&bytes));
	else if (feature == FEATURE_BUILD_IDS)
		perf_maps_take_build_ids(&file->maps, bytes);
	else if (feature == FEATURE_CPU_COUNT)
		file->cpus = cursor_u32(&bytes);
	else if (feature == FEATURE_EVENT_NAMES)
		take_event_names(file, bytes);
}

void perf_take_description(struct perf_file *file, struct perf_record record)
{
	struct cursor body = perf_record_body(record);
	struct cursor ahead = body;

	if (record.type == RECORD_ATTR) {
		cursor_u32(&ahead);
		uint32_t size = cursor_u32(&ahead);
		ahead = cursor_take(&body, size ? size : SMALLEST_ATTR);
		perf_attrs_add(&file->attrs, ahead, body);
	} else if (record.type == RECORD_FEATURE) {
		uint64_t feature = cursor_u64(&body);

		take_feature(file, feature, body);
	} else if (record.type == RECORD_EVENT_UPDATE && cursor_u64(&body) == UPDATE_NAME) {
		uint64_t id = cursor_u64(&body);
		struct perf_attr *attr = KEYED_FIND(&file->attrs.all, id);

		if (attr)
			attr->name = names_keep(file->names, cursor_as_text(body));
	} else if (record.type == RECORD_THREAD_MAP && cursor_u64(&body) > 0) {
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

static void read_attrs(struct perf_file *file, struct tape *tape, struct source section,
		       uint64_t entry_size)
{
	const uint64_t attr_size = entry_size - SECTION_SIZE;

	tape->offset = section.start - tape->window.source.start;
	for (uint64_t left = section.size / entry_size; left && !tape->failed; left--) {
		SCOPED(blob) attr = source_load(&tape->window.source, tape->offset, attr_size);

		tape->offset += attr_size;
		SCOPED(tape) ids = tape_over(take_section(tape), file->swap);
		perf_attrs_add(&file->attrs, cursor_over(attr.bytes, attr.size, file->swap),
			       tape_take(&ids, ids.window.source.size));
	}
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
		if (!has_feature(bits, feature, file->swap))
			continue;
		struct source section = take_section(tape);
		SCOPED(tape) body = tape_over(section, file->swap);

		file->in_folder |= feature == FEATURE_FOLDER;
		file->end =
			MAX(file->end, section.start + section.size - tape->window.source.start);
		if (feature == FEATURE_TRACING_DATA)
			file->tracing_data = section;
		else if (feature <= FEATURE_EVENT_NAMES && !tape->failed)
			take_feature(file, feature, tape_take(&body, section.size));
		else if (!tape->failed)
			simpleperf_take_feature(file, feature, section);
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
	SCOPED(tape) tape = tape_over(source, false);
	struct span magic = cursor_as_text(tape_take(&tape, 8));

	if (span_equals(magic, "PERFFILE"))
		return error_set(err,
				 "is in the first perf.data format, of Linux 3.3 and before, which "
				 "whylate does not read; give it the output of perf script");
	tape.swap = file->swap = span_starts(magic, "2") != HOST_IS_BIG_ENDIAN;
	file->piped = tape_uint(&tape, 8) == PIPE_HEADER_SIZE;
	if (!file->piped)
		return read_sections(file, &tape, err);
	file->end = PIPE_HEADER_SIZE;
	ARRAY_PUSH(&file->segments, source_from(&source, PIPE_HEADER_SIZE));
	return true;
}
