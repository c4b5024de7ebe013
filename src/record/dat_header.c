#include "record/dat_header.h"

#include "formats/tracedat/options.h"

#include <inttypes.h>

#define CLOCK_TEXT "[mono]\n"

void dat_add_number(struct text *out, uint64_t number, size_t size)
{
	text_add_span(
		out,
		span_at((char *)&number + (HOST_IS_BIG_ENDIAN ? sizeof(number) - size : 0), size));
}

void dat_add_sized(struct text *out, struct span text, size_t size_of_size)
{
	dat_add_number(out, span_length(text), size_of_size);
	text_add_span(out, text);
}

void dat_add_string(struct text *out, const char *string)
{
	text_add_span(out, span_at(string, strlen(string) + 1));
}

/* trace-cmd reads a name to the end of its line, and no further names after a blank one. */
void dat_add_thread_name(struct text *out, int32_t tid, const char *name)
{
	struct span first_line = span_at(name, strcspn(name, "\n"));

	if (!span_is_empty(span_trimmed(first_line)))
		text_printf(out, "%d %.*s\n", tid, SPAN_ARGS(first_line));
}

static struct span all_of(const struct text *text)
{
	return span_at(text->count ? text->items : "", text->count);
}

/* Leaves the text empty. */
static void add_option(struct text *out, enum dat_option id, struct text *text)
{
	dat_add_number(out, id, 2);
	dat_add_sized(out, span_at(text_string(text), text->count + 1), 4);
	text->count = 0;
}

static void add_options(struct text *out, const struct description *description,
			const struct cpu_track *tracks)
{
	struct text text = { 0 };

	dat_add_string(out, "options  ");
	for (unsigned cpu = 0; cpu < description->cpus; cpu++) {
		text_printf(&text,
			    "CPU: %u\nentries: 0\noverrun: %-20" PRIu64
			    "\ndropped events: %-20" PRIu64 "\nread events: %-20" PRIu64 "\n",
			    cpu, tracks[cpu].overwritten, tracks[cpu].dropped, tracks[cpu].events);
		add_option(out, OPTION_CPU_STATS, &text);
	}
	text_add(&text, PROCESSES_HEADING);
	text_add_span(&text, all_of(&description->processes));
	add_option(out, OPTION_CPU_STATS, &text);
	text_add(&text, CLOCK_TEXT);
	add_option(out, OPTION_TRACE_CLOCK, &text);
	text_add_span(&text, all_of(&description->system));
	add_option(out, OPTION_UNAME, &text);
	dat_add_number(out, OPTION_DONE, 2);
	text_clear(&text);
}

void dat_header_write(struct text *out, const struct description *description,
		      const struct cpu_track *tracks)
{
	size_t page_size = description->form.size;
	size_t size;

	out->count = 0;
	dat_add_string(out, METADATA_SIGNATURE "6");
	dat_add_number(out, HOST_IS_BIG_ENDIAN, 1);
	dat_add_number(out, sizeof(long), 1);
	dat_add_number(out, page_size, 4);
	text_add_span(out, all_of(&description->formats));
	dat_add_sized(out, all_of(&description->symbols), 4);
	dat_add_sized(out, all_of(&description->strings), 4);
	dat_add_sized(out, all_of(&description->names), 8);
	dat_add_number(out, description->cpus, 4);
	add_options(out, description, tracks);
	dat_add_string(out, "flyrecord");
	size = out->count + 2 * sizeof(uint64_t) * description->cpus + sizeof(uint64_t) +
	       strlen(CLOCK_TEXT);
	size += page_size - 1 - (size - 1) % page_size;
	for (unsigned cpu = 0; cpu < description->cpus; cpu++) {
		dat_add_number(out, size + tracks[cpu].offset, 8);
		dat_add_number(out, tracks[cpu].size, 8);
	}
	dat_add_sized(out, span_of(CLOCK_TEXT), 8);
	ARRAY_EXTEND(out, size);
}

static void load_no_symbols(void *owner, struct symbols *symbols)
{
	(void)owner;
	(void)symbols;
}

struct decoder *description_decoder(const struct description *description, struct trace_info *info)
{
	struct decoder *decoder =
		decoder_new(info, false, (struct symbol_loader){ load_no_symbols });
	struct tape formats = { window_in_memory(description->formats.count) };
	struct page_layout layout;

	memcpy(formats.window.bytes, description->formats.items, description->formats.count);
	metadata_read_headers(&formats, &layout);
	metadata_read_formats(&formats, decoder);
	metadata_read_systems(&formats, decoder);
	window_clear(&formats.window);
	return decoder;
}

void description_clear(struct description *description)
{
	text_clear(&description->formats);
	text_clear(&description->symbols);
	text_clear(&description->strings);
	text_clear(&description->names);
	text_clear(&description->processes);
	text_clear(&description->system);
}
