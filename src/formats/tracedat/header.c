#include "formats/tracedat/header.h"

#include "formats/tracedat/options.h"
#include "formats/tracedat/salvage.h"

#include <stdio.h>

#define OPTION_SECTION_LIMIT 1024
#define LABEL_SIZE 10

static const char latency_advice[] = "holds a latency tracer's text and no events; "
				     "give whylate the output of trace-cmd report";

static struct tape tape_at(const struct dat_file *file, uint64_t offset)
{
	return tape_over(source_from(&file->source, offset), file->swap);
}

/* A tape over a version 7 section, unpacked if need be. */
static struct tape open_section(struct dat_file *file, struct source from)
{
	struct tape header = tape_over(from, file->swap);
	struct dat_section section = dat_section_read(&header);
	struct tape body = tape_over(source_slice(&from, header.offset, section.size), file->swap);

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
	window_clear(&header.window);
	return body;
}

static struct tape open_section_at(struct dat_file *file, uint64_t offset)
{
	return open_section(file, source_from(&file->source, offset));
}

static void load_part(struct dat_file *file, const struct dat_part *part, struct symbols *symbols,
		      void (*add)(struct symbols *, struct span))
{
	struct tape tape = part->is_section ? open_section(file, part->source) :
					      tape_over(part->source, file->swap);
	struct cursor text =
		tape_take(&tape, part->is_section ? tape_uint(&tape, 4) : part->source.size);

	add(symbols, cursor_as_text(text));
	window_clear(&tape.window);
}

static void load_symbols(void *owner, struct symbols *symbols)
{
	struct dat_file *file = owner;

	load_part(file, &file->kallsyms, symbols, symbols_add_kallsyms);
	load_part(file, &file->strings, symbols, symbols_add_strings);
}

/* The top buffer has no name. */
static bool add_buffer(struct dat_file *file, struct span name, struct error *err)
{
	if (file->buffers.count == BUFFER_LIMIT)
		return error_set(err, "has more than the limit of %d buffers", BUFFER_LIMIT);
	ARRAY_PUSH(&file->buffers,
		   span_is_empty(name) ? NAME_NONE : names_intern(file->info->names, name));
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

/* "flyrecord", then an offset and a size for each CPU. */
static bool read_v6_tracks(struct dat_file *file, struct tape *tape, uint8_t buffer,
			   struct error *err)
{
	if (take_label(tape, "latency  "))
		return error_set(err, "%s", latency_advice);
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
	return true;
}

/* It follows the buffer's tracks, though some writers leave it out. */
static void read_v6_clock(struct dat_file *file, struct tape *tape, size_t tracks_before)
{
	struct cursor data = tape_take(tape, tape_uint(tape, 8));

	if (file->tracks.count > tracks_before || !file->info->clock)
		dat_options_take_clock(file, cursor_as_text(data));
	if (!file->tracks.count)
		file->buffer_clock = NAME_NONE;
	tape->failed = false;
}

static bool read_v6_instance(struct dat_file *file, uint64_t offset, uint8_t buffer, bool has_clock,
			     struct error *err)
{
	struct tape tape = tape_at(file, offset);
	size_t tracks_before = file->tracks.count;
	bool ok = read_v6_tracks(file, &tape, buffer, err);

	if (has_clock && !tape.failed)
		read_v6_clock(file, &tape, tracks_before);
	if (tape.failed)
		error_set_first(&file->info->damage, "it is cut short: a buffer is missing");
	window_clear(&tape.window);
	return ok;
}

static bool read_v6(struct dat_file *file, struct tape *tape, struct dat_options *options,
		    struct error *err)
{
	uint64_t instances[BUFFER_LIMIT] = { 0 };
	struct cursor data;
	unsigned id;

	metadata_read_headers(tape, &file->page);
	metadata_read_formats(tape, file->decoder);
	metadata_read_systems(tape, file->decoder);
	file->kallsyms.source = tape_skip_part(tape, 4);
	file->strings.source = tape_skip_part(tape, 4);
	metadata_read_cmdlines(tape, file->decoder);
	file->info->cpus = (unsigned)tape_uint(tape, 4);
	add_buffer(file, span_of(""), err);
	if (take_label(tape, "options  ")) {
		while ((id = (unsigned)tape_uint(tape, 2)) != OPTION_DONE) {
			data = tape_take(tape, tape_uint(tape, 4));
			if (id != OPTION_BUFFER) {
				dat_options_take(options, file, id, data);
				continue;
			}
			instances[file->buffers.count % BUFFER_LIMIT] = cursor_u64(&data);
			if (!add_buffer(file, cursor_string(&data), err))
				return false;
		}
	}
	if (!read_v6_tracks(file, tape, 0, err))
		return false;
	if (options->seen[OPTION_TRACE_CLOCK] && !tape->failed)
		read_v6_clock(file, tape, 0);
	for (size_t i = 1; i < file->buffers.count && !tape->failed; i++)
		if (!read_v6_instance(file, instances[i], (uint8_t)i,
				      options->seen[OPTION_TRACE_CLOCK], err))
			return false;
	return true;
}

static bool read_v7_buffer(struct dat_file *file, struct cursor option, struct error *err)
{
	struct tape section = tape_at(file, cursor_u64(&option));
	struct dat_track track = { .buffer = (uint8_t)file->buffers.count };
	bool ok = add_buffer(file, cursor_string(&option), err);
	struct span clock = cursor_string(&option);

	track.compressed = dat_section_read(&section).compressed;
	window_clear(&section.window);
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
static bool read_v7_options(struct dat_file *file, struct dat_options *options, uint64_t *offset,
			    struct error *err)
{
	struct tape tape = open_section_at(file, *offset);
	bool ok = true;

	*offset = 0;
	while (ok) {
		unsigned id = (unsigned)tape_uint(&tape, 2);
		struct cursor data = tape_take(&tape, tape_uint(&tape, 4));

		if (tape.failed) {
			options->cut = true;
			error_set_first(&file->info->damage,
					"it is cut short or damaged: part of its index is missing");
			break;
		}
		if (id == OPTION_DONE) {
			*offset = cursor_u64(&data);
			break;
		}
		if (id == OPTION_BUFFER)
			ok = read_v7_buffer(file, data, err);
		else
			dat_options_take(options, file, id, data);
	}
	window_clear(&tape.window);
	return ok;
}

static bool read_v7_section(struct dat_file *file, const struct dat_options *options,
			    enum dat_option id)
{
	struct tape tape;

	if (!options->seen[id])
		return id != OPTION_HEADERS;
	tape = open_section_at(file, options->sections[id]);
	if (id == OPTION_HEADERS)
		metadata_read_headers(&tape, &file->page);
	else if (id == OPTION_FTRACE_FORMATS)
		metadata_read_formats(&tape, file->decoder);
	else if (id == OPTION_EVENT_FORMATS)
		metadata_read_systems(&tape, file->decoder);
	else
		metadata_read_cmdlines(&tape, file->decoder);
	window_clear(&tape.window);
	return !tape.failed;
}

static struct dat_part v7_part(const struct dat_file *file, const struct dat_options *options,
			       enum dat_option id)
{
	return (struct dat_part){ source_slice(&file->source, options->sections[id],
					       options->seen[id] ? UINT64_MAX : 0),
				  true };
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

static bool read_v7(struct dat_file *file, struct tape *tape, struct dat_options *options,
		    struct error *err)
{
	uint64_t offset;

	if (!read_v7_compression(file, tape, err))
		return false;
	offset = tape_uint(tape, 8);
	for (int sections = 0; offset && sections < OPTION_SECTION_LIMIT; sections++)
		if (!read_v7_options(file, options, &offset, err))
			return false;
	tape->failed |= !read_v7_section(file, options, OPTION_HEADERS) ||
			!read_v7_section(file, options, OPTION_FTRACE_FORMATS) ||
			!read_v7_section(file, options, OPTION_EVENT_FORMATS);
	if (!tape->failed && options->cut)
		dat_salvage(file, options, tape->offset);
	if (!read_v7_section(file, options, OPTION_CMDLINES))
		error_set_first(&file->info->damage, "its list of thread names is damaged");
	file->kallsyms = v7_part(file, options, OPTION_KALLSYMS);
	file->strings = v7_part(file, options, OPTION_PRINTK);
	if (!file->buffers.count && options->seen[OPTION_TEXT_BUFFER])
		return error_set(err, "%s", latency_advice);
	return true;
}

bool dat_file_read(struct dat_file *file, struct source source, struct trace_info *info,
		   struct error *err)
{
	struct tape tape = tape_over(source, false);
	struct dat_options options = { 0 };
	bool ok = true;

	*file = (struct dat_file){ .source = source, .info = info };
	metadata_read_preamble(&tape, &file->preamble);
	file->swap = tape.swap;
	file->decoder = decoder_new(info, file->swap, (struct symbol_loader){ load_symbols, file });
	snprintf(info->variant, sizeof(info->variant), "trace.dat v%s", file->preamble.version);
	if (strcmp(file->preamble.version, "6") == 0)
		ok = read_v6(file, &tape, &options, err);
	else if (strcmp(file->preamble.version, "7") == 0)
		ok = read_v7(file, &tape, &options, err);
	else if (!tape.failed)
		ok = error_set(err,
			       "is a trace.dat of version %s, and whylate reads 6 and 7; "
			       "use trace-cmd convert --file-version 7",
			       file->preamble.version);
	if (ok && (tape.failed || !file->page.commit_size))
		ok = error_set(err, "is cut short or damaged before its first event; "
				    "copy or record it again");
	dat_options_finish(&options, file);
	window_clear(&tape.window);
	return ok;
}

void dat_file_clear(struct dat_file *file)
{
	decompressor_clear(&file->decompressor);
	decoder_free(file->decoder);
	dat_clock_clear(&file->clock);
	free(file->tracks.items);
	free(file->buffers.items);
	free(file->threads.items);
}
