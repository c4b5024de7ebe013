/* Reads all of a trace.dat but its events. */
#include "formats/tracedat/file.h"

#include <stdio.h>

#define TEXT_STEP 4096

#define OPTION_SECTION_LIMIT 1024
#define LABEL_SIZE 10

static struct tape tape_at(const struct dat_file *file, uint64_t offset)
{
	return tape_over(source_from(&file->source, offset), file->swap);
}

/* A tape over a version 7 section, unpacked if need be. */
static struct tape open_section(struct dat_file *file, uint64_t offset)
{
	SCOPED(tape) header = tape_at(file, offset);
	struct dat_section section = dat_section_read(&header);
	struct tape body = tape_over(
		source_slice(&header.window.source, header.offset, section.size), file->swap);

	if (section.compressed) {
		uint64_t packed_size = tape_uint(&header, 4);
		uint64_t size = tape_uint(&header, 4);
		struct cursor packed = tape_take(&header, packed_size);

		header.failed |= size > METADATA_PART_LIMIT;
		if (!header.failed) {
			body.window = window_in_memory(size);
			header.failed = !decompress_exactly(&file->decompressor, packed.at,
							    packed_size, body.window.bytes, size);
		}
	}
	body.failed = header.failed;
	return body;
}

/* It has failed if the file has none. */
static struct tape open_listed_section(struct dat_file *file, enum dat_option id)
{
	return open_section(file, file->options.seen[id] ? file->options.sections[id] : UINT64_MAX);
}

static void load_symbols(void *owner, struct symbols *symbols)
{
	struct dat_file *file = owner;

	if (strcmp(file->preamble.version, "6") == 0) {
		metadata_load_symbols(&file->symbols, symbols);
		return;
	}
	SCOPED(tape) kallsyms = open_listed_section(file, OPTION_KALLSYMS);
	SCOPED(tape) strings = open_listed_section(file, OPTION_PRINTK);

	symbols_add_kallsyms(symbols, cursor_as_text(tape_take_part(&kallsyms, 4)));
	symbols_add_strings(symbols, cursor_as_text(tape_take_part(&strings, 4)));
}

/* The top buffer has no name. */
static bool add_buffer(struct dat_file *file, struct span name, struct error *err)
{
	if (file->buffers.count == BUFFER_LIMIT)
		return error_set(err, "has more than the limit of %d buffers", BUFFER_LIMIT);
	ARRAY_PUSH(&file->buffers, names_intern_unless_empty(file->info->names, name));
	return true;
}

static bool refuse_cpus(struct error *err)
{
	return error_set(err, "has more than the limit of %d CPUs", CPU_LIMIT);
}

static bool add_track(struct dat_file *file, uint64_t cpu, struct dat_track track,
		      struct error *err)
{
	if (cpu >= CPU_LIMIT || file->tracks.count == DAT_TRACK_LIMIT)
		return refuse_cpus(err);
	if (!dat_page_size_is_sound(file, track.page_size))
		return error_set(err, "is damaged: it gives a page size of %u bytes",
				 track.page_size);
	track.cpu = (uint16_t)cpu;
	if (track.size)
		ARRAY_PUSH(&file->tracks, track);
	return true;
}

static bool take_label(struct tape *tape, const char *label)
{
	bool matches = span_equals(cursor_as_text(tape_take(tape, LABEL_SIZE)), label);

	if (!matches && !tape->failed)
		tape->offset -= LABEL_SIZE;
	return matches;
}

/* It follows the buffer's tracks, though some writers leave it out. */
static void read_v6_clock(struct dat_file *file, struct tape *tape, size_t tracks_before)
{
	struct cursor data = tape_take_part(tape, 8);

	if (file->tracks.count > tracks_before || !file->info->clock)
		dat_options_take_clock(file, cursor_as_text(data));
	if (!file->tracks.count)
		file->buffer_clock = NAME_NONE;
	tape->failed = false;
}

/* "flyrecord", then an offset and a size for each CPU. */
static bool read_v6_tracks(struct dat_file *file, struct tape *tape, uint8_t buffer,
			   struct error *err)
{
	size_t tracks_before = file->tracks.count;

	if (take_label(tape, "latency  ")) {
		file->text = (struct dat_track){ tape->offset, UINT64_MAX / 2, TEXT_STEP };
		return true;
	}
	tape->failed |= !take_label(tape, "flyrecord");
	if (!tape->failed && file->info->cpus > CPU_LIMIT)
		return refuse_cpus(err);
	for (unsigned cpu = 0; cpu < file->info->cpus && !tape->failed; cpu++) {
		struct dat_track track = { .page_size = file->preamble.page_size,
					   .buffer = buffer };

		track.offset = tape_uint(tape, 8);
		track.size = tape_uint(tape, 8);
		if (!tape->failed && !add_track(file, cpu, track, err))
			return false;
	}
	if (file->options.seen[OPTION_TRACE_CLOCK] && !tape->failed)
		read_v6_clock(file, tape, tracks_before);
	return true;
}

static bool read_v6(struct dat_file *file, struct tape *tape, struct error *err)
{
	uint64_t instances[BUFFER_LIMIT] = { 0 };

	file->symbols = metadata_read_events(tape, &file->page, file->decoder);
	metadata_read_cmdlines(tape, file->decoder);
	file->info->cpus = (unsigned)tape_uint(tape, 4);
	add_buffer(file, span_of(""), err);
	bool has_options = take_label(tape, "options  ");

	for (unsigned id; has_options && (id = (unsigned)tape_uint(tape, 2)) != OPTION_DONE;) {
		struct cursor data = tape_take_part(tape, 4);

		if (id != OPTION_BUFFER) {
			dat_options_take(file, id, data);
			continue;
		}
		instances[file->buffers.count % BUFFER_LIMIT] = cursor_u64(&data);
		if (!add_buffer(file, cursor_string(&data), err))
			return false;
	}
	if (!read_v6_tracks(file, tape, 0, err))
		return false;
	for (size_t i = 1; i < file->buffers.count && !tape->failed; i++) {
		SCOPED(tape) instance = tape_at(file, instances[i]);

		if (!read_v6_tracks(file, &instance, (uint8_t)i, err))
			return false;
		if (instance.failed)
			error_set_first(&file->info->damage,
					"it is cut short: a buffer is missing");
	}
	return true;
}

static bool read_v7_buffer(struct dat_file *file, struct cursor option, struct error *err)
{
	SCOPED(tape) section = tape_at(file, cursor_u64(&option));
	struct dat_track track = { .buffer = (uint8_t)file->buffers.count };
	bool ok = add_buffer(file, cursor_string(&option), err);
	struct span clock = cursor_string(&option);

	track.compressed = dat_section_read(&section).compressed;
	track.page_size = cursor_u32(&option);
	for (uint32_t left = cursor_u32(&option); ok && left && !option.failed; left--) {
		uint32_t cpu = cursor_u32(&option);

		track.offset = cursor_u64(&option);
		track.size = cursor_u64(&option);
		ok = option.failed || add_track(file, cpu, track, err);
		if (track.size)
			dat_options_take_clock(file, clock);
	}
	return ok;
}

/* Reads one section of options, and gives the offset of the next, or 0. */
static bool read_v7_options(struct dat_file *file, uint64_t *offset, struct error *err)
{
	SCOPED(tape) tape = open_section(file, *offset);

	for (;;) {
		unsigned id = (unsigned)tape_uint(&tape, 2);
		struct cursor data = tape_take_part(&tape, 4);

		if (tape.failed) {
			file->options.cut = true;
			error_set_first(&file->info->damage,
					"it is cut short or damaged: part of its index is missing");
		}
		if (tape.failed || id == OPTION_DONE) {
			*offset = cursor_u64(&data);
			return true;
		}
		if (id != OPTION_BUFFER)
			dat_options_take(file, id, data);
		else if (!read_v7_buffer(file, data, err))
			return false;
	}
}

static bool read_v7_section(struct dat_file *file, enum dat_option id)
{
	SCOPED(tape) tape = open_listed_section(file, id);

	if (!file->options.seen[id])
		return id != OPTION_HEADERS;
	if (id == OPTION_HEADERS)
		metadata_read_headers(&tape, &file->page);
	else if (id == OPTION_FTRACE_FORMATS)
		metadata_read_formats(&tape, file->decoder);
	else if (id == OPTION_EVENT_FORMATS)
		metadata_read_systems(&tape, file->decoder);
	else
		metadata_read_cmdlines(&tape, file->decoder);
	return !tape.failed;
}

static bool read_v7_compression(struct dat_file *file, struct tape *tape, struct error *err)
{
	struct span name = tape_string(tape);

	if (span_equals(name, "zstd"))
		file->decompressor.method = COMPRESSION_ZSTD;
	else if (span_equals(name, "zlib"))
		file->decompressor.method = COMPRESSION_ZLIB;
	else if (!span_equals(name, "none") && !tape->failed)
		return error_set(err,
				 "is compressed with %.*s, which whylate does not read; "
				 "use trace-cmd convert --compression zstd",
				 SPAN_ARGS(name));
	if (file->decompressor.method != COMPRESSION_NONE)
		snprintf(file->info->variant, sizeof(file->info->variant), "trace.dat v7 (%.*s)",
			 SPAN_ARGS(name));
	tape_string(tape);
	return true;
}

static bool read_v7(struct dat_file *file, struct tape *tape, struct error *err)
{
	if (!read_v7_compression(file, tape, err))
		return false;
	uint64_t offset = tape_uint(tape, 8);
	for (int sections = 0; offset && sections < OPTION_SECTION_LIMIT; sections++)
		if (!read_v7_options(file, &offset, err))
			return false;
	tape->failed |= !read_v7_section(file, OPTION_HEADERS) ||
			!read_v7_section(file, OPTION_FTRACE_FORMATS) ||
			!read_v7_section(file, OPTION_EVENT_FORMATS);
	if (!tape->failed && file->options.cut)
		dat_salvage(file, tape->offset);
	if (!read_v7_section(file, OPTION_CMDLINES))
		error_set_first(&file->info->damage, "its list of thread names is damaged");
	if (!file->tracks.count && file->options.seen[OPTION_TEXT_BUFFER]) {
		offset = file->options.sections[OPTION_TEXT_BUFFER];
		SCOPED(tape) header = tape_at(file, offset);
		struct dat_section section = dat_section_read(&header);

		tape->failed |= header.failed;
		file->text = (struct dat_track){ offset + header.offset, section.size, TEXT_STEP,
						 .compressed = section.compressed };
	}
	return true;
}

bool dat_file_read(struct dat_file *file, struct source source, struct trace_info *info,
		   struct error *err)
{
	SCOPED(tape) tape = tape_over(source, false);
	bool ok = true;

	*file = (struct dat_file){ .source = source, .info = info };
	metadata_read_preamble(&tape, &file->preamble);
	file->swap = tape.swap;
	file->decoder = decoder_new(info, file->swap, (struct symbol_loader){ load_symbols, file });
	decoder_set_spaces(file->decoder, &file->spaces);
	snprintf(info->variant, sizeof(info->variant), "trace.dat v%s", file->preamble.version);
	if (strcmp(file->preamble.version, "6") == 0)
		ok = read_v6(file, &tape, err);
	else if (strcmp(file->preamble.version, "7") == 0)
		ok = read_v7(file, &tape, err);
	else if (!tape.failed)
		ok = error_set(err,
			       "is a trace.dat of version %s, and whylate reads 6 and 7; "
			       "use trace-cmd convert --file-version 7",
			       file->preamble.version);
	if (ok && (tape.failed || !file->page.commit_size))
		ok = error_set(err, "is cut short or damaged before its first event; "
				    "copy or record it again");
	dat_options_finish(file);
	return ok;
}

void dat_file_clear(struct dat_file *file)
{
	decompressor_clear(&file->decompressor);
	decoder_free(file->decoder);
	spaces_clear(&file->spaces);
	dat_clock_clear(&file->clock);
	KEYED_CLEAR(&file->options.stats);
	free(file->tracks.items);
	free(file->buffers.items);
	free(file->threads.items);
}
