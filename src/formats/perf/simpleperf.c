/*
 * Android's simpleperf writes perf.data with records and sections of its own. It leaves out the
 * formats where it has no use for them, and keeps the symbols of the files that were sampled.
 */
#include "formats/perf/file.h"
#include "formats/perfetto/proto.h"
#include "formats/tracepoint/metadata.h"

#include <inttypes.h>

enum { FEATURE_FILES = 128, FEATURE_META = 129, FEATURE_PROTO_FILES = 132 };
enum {
	RECORD_SPLIT = 32772,
	RECORD_SPLIT_END = 32773,
	RECORD_EVENT_IDS = 32774,
	RECORD_OWN_TRACING_DATA = 32777
};
enum {
	FILE_PATH = 1,
	FILE_TYPE = 2,
	FILE_LOWEST = 3,
	FILE_SYMBOL = 4,
	FILE_ELF = 6,
	ELF_OFFSET = 1
};
enum { SYMBOL_ADDRESS = 1, SYMBOL_SIZE = 2, SYMBOL_NAME = 3 };
enum { TYPE_KERNEL, TYPE_KERNEL_MODULE, TYPE_ELF, TYPE_DEX };

/* "cpu-clock,1,0\nsched:sched_switch,2,91": a name, a type and a config. */
static void take_event_names(struct perf_file *file, struct span lines)
{
	while (!span_is_empty(lines)) {
		struct span line = span_split(&lines, '\n');
		struct span name = span_split(&line, ',');
		int64_t type;
		int64_t config;

		if (!span_take_int(&line, &type) || !span_take(&line, ",") ||
		    !span_take_int(&line, &config))
			continue;
		foreach (attr, &file->attrs.all)
			if (attr->type == type && attr->config == (uint64_t)config)
				attr->name = names_keep(file->names, name);
	}
}

static void take_meta(struct perf_file *file, struct cursor pairs)
{
	while (cursor_left(&pairs)) {
		struct span key = cursor_string(&pairs);
		struct span value = cursor_string(&pairs);

		if (span_equals(key, "event_type_info"))
			take_event_names(file, value);
		else if (span_equals(key, "system_wide_collection"))
			file->some_threads_only = span_equals(value, "false");
	}
}

void simpleperf_take_feature(struct perf_file *file, unsigned feature, struct source section)
{
	if (feature == FEATURE_META) {
		SCOPED(blob) meta = source_load(&section, 0, METADATA_PART_LIMIT);

		file->is_of_simpleperf = true;
		take_meta(file, cursor_over(meta.bytes, meta.size, file->swap));
	} else if (feature == FEATURE_FILES || feature == FEATURE_PROTO_FILES) {
		file->symbol_files = section;
		file->has_proto_files = feature == FEATURE_PROTO_FILES;
	}
}

/* Its records' headers have 32 bits for the size. `bytes` is a whole record. */
static void take_tracing_data(struct perf_file *file, struct source bytes)
{
	file->tracing_data = source_from(&bytes, RECORD_HEADER_SIZE + sizeof(uint32_t));
}

bool simpleperf_take_record(struct perf_file *file, const struct read_request *request,
			    struct perf_record record, struct source place)
{
	struct cursor body = perf_record_body(record);
	struct input *input = request->input;
	uint8_t type[sizeof(uint32_t)] = { 0 };

	if (record.type == RECORD_TRACING_DATA || record.type == RECORD_OWN_TRACING_DATA)
		take_tracing_data(file, place);
	/* A record of more than 64 KiB comes in pieces. */
	if (record.type == RECORD_SPLIT) {
		file->split_size += cursor_left(&body);
		return input_spool(input, body.at, cursor_left(&body), request->err);
	}
	if (record.type == RECORD_SPLIT_END && file->split_size) {
		struct source whole =
			input_spooled_since(input, input->spool_size - file->split_size);

		source_read(&whole, 0, type, sizeof(type));
		if (load_u32(type, file->swap) == RECORD_TRACING_DATA ||
		    load_u32(type, file->swap) == RECORD_OWN_TRACING_DATA)
			take_tracing_data(file, whole);
		file->split_size = 0;
	}
	/* Events that were opened later, as for new threads, get their ids here. */
	for (uint64_t left = record.type == RECORD_EVENT_IDS ? cursor_u64(&body) : 0;
	     left && !body.failed; left--) {
		uint64_t place_of_attr = cursor_u64(&body);
		uint64_t id = cursor_u64(&body);

		if (place_of_attr < file->attrs.all.count)
			map_put(&file->attrs.all.index, id, (uint32_t)place_of_attr + 1);
	}
	return true;
}

void simpleperf_add_formats(const struct perf_file *file, struct decoder *decoder)
{
	const char *machine = names_text(file->names, file->architecture) ?: "64";
	/* A 32-bit program on a 64-bit kernel is told that the machine is armv8l. */
	unsigned state_size = strstr(machine, "64") || strstr(machine, "v8") ? 8 : 4;
	SCOPED(text) format = { 0 };

	foreach (attr, &file->attrs.all) {
		if (attr->type != ATTR_TYPE_TRACEPOINT || !attr->name ||
		    strcmp(attr->name, "sched:sched_switch") != 0)
			continue;
		format.count = 0;
		text_printf(&format,
			    "name: sched_switch\nID: %" PRIu64 "\nformat:\n"
			    "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
			    "\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;\n"
			    "\tfield:int prev_prio;\toffset:28;\tsize:4;\tsigned:1;\n"
			    "\tfield:long prev_state;\toffset:32;\tsize:%u;\tsigned:1;\n"
			    "\tfield:char next_comm[16];\toffset:%u;\tsize:16;\tsigned:0;\n"
			    "\tfield:pid_t next_pid;\toffset:%u;\tsize:4;\tsigned:1;\n"
			    "\tfield:int next_prio;\toffset:%u;\tsize:4;\tsigned:1;\n",
			    attr->config, state_size, 32 + state_size, 48 + state_size,
			    52 + state_size);
		decoder_add_format(decoder, text_span(&format));
	}
}

/* One file's symbols. An address less `shift` is an offset in the file. */
struct symbol_file {
	struct span path;
	uint64_t type;
	uint64_t shift;
	struct cursor symbols;
	uint64_t count;
};

static bool next_symbol(struct symbol_file *file, bool is_proto, struct listed_symbol *symbol)
{
	struct proto_field field;

	if (is_proto && proto_next_of(&file->symbols, FILE_SYMBOL, &field)) {
		*symbol =
			(struct listed_symbol){ proto_find(field.bytes, SYMBOL_ADDRESS).number -
							file->shift,
						proto_find(field.bytes, SYMBOL_SIZE).number,
						proto_text(proto_find(field.bytes, SYMBOL_NAME)) };
		return true;
	}
	if (is_proto || !file->count--)
		return false;
	symbol->address = cursor_u64(&file->symbols) - file->shift;
	symbol->size = cursor_u32(&file->symbols);
	symbol->name = cursor_string(&file->symbols);
	return !file->symbols.failed;
}

static struct symbol_file parse_file(struct cursor bytes, bool is_proto)
{
	struct symbol_file file = { .symbols = bytes };
	struct listed_symbol unused;

	if (is_proto) {
		file.path = proto_text(proto_find(bytes, FILE_PATH));
		file.type = proto_find(bytes, FILE_TYPE).number;
		if (file.type == TYPE_ELF)
			file.shift =
				proto_find(bytes, FILE_LOWEST).number -
				proto_find(proto_find(bytes, FILE_ELF).bytes, ELF_OFFSET).number;
		return file;
	}
	file.path = cursor_string(&file.symbols);
	file.type = cursor_u32(&file.symbols);
	uint64_t lowest = cursor_u64(&file.symbols);
	file.count = cursor_u32(&file.symbols);
	struct symbol_file rest = file;
	while (next_symbol(&rest, false, &unused))
		continue;
	/* Old versions do not say where the lowest address lies in the file, so no name is safe. */
	if (file.type == TYPE_ELF && cursor_left(&rest.symbols) < sizeof(uint64_t))
		file.count = 0;
	else if (file.type == TYPE_ELF)
		file.shift = lowest - cursor_u64(&rest.symbols);
	return file;
}

void simpleperf_list_symbols(const struct perf_file *file, struct modules *modules,
			     struct symbols *kernel)
{
	SCOPED(blob) section = source_load(&file->symbol_files, 0, METADATA_PART_LIMIT);
	struct listed_symbol symbol;

	for (struct cursor rest = cursor_over(section.bytes, section.size, file->swap);
	     cursor_left(&rest);) {
		struct symbol_file own =
			parse_file(cursor_take(&rest, cursor_u32(&rest)), file->has_proto_files);
		name_id path = names_intern(file->names, own.path);

		while (own.type != TYPE_KERNEL_MODULE &&
		       next_symbol(&own, file->has_proto_files, &symbol)) {
			if (own.type == TYPE_KERNEL && kernel)
				symbols_add_function(kernel, symbol);
			else if (own.type != TYPE_KERNEL && modules)
				modules_list_symbol(modules, path, symbol);
		}
	}
}
