#include "record/dat_header.h"

#include "formats/tracedat/file.h"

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

/* Leaves the text empty. */
static void add_option(struct text *out, enum dat_option id, struct text *text)
{
	dat_add_number(out, id, 2);
	dat_add_sized(out, span_at(text_string(text), text->count + 1), 4);
	text->count = 0;
}

/* Other tools show the text of this option as it is, and need not know what it means. */
static void add_section(struct text *out, const char *heading, const struct text *lines)
{
	SCOPED(text) text = { 0 };

	text_add(&text, heading);
	text_add_span(&text, text_span(lines));
	if (lines->count)
		add_option(out, OPTION_CPU_STATS, &text);
}

static void add_options(struct text *out, const struct description *description,
			const struct cpu_track *tracks)
{
	SCOPED(text) text = { 0 };

	dat_add_string(out, "options  ");
	for (unsigned cpu = 0; cpu < description->cpus; cpu++) {
		text_printf(&text,
			    "CPU: %u\nentries: 0\noverrun: %-20" PRIu64
			    "\ndropped events: %-20" PRIu64 "\nread events: %-20" PRIu64 "\n",
			    cpu, tracks[cpu].overwritten, tracks[cpu].dropped, tracks[cpu].events);
		add_option(out, OPTION_CPU_STATS, &text);
	}
	add_section(out, PROCESSES_HEADING, &description->processes);
	add_section(out, FACTS_HEADING, &description->facts);
	add_section(out, CODE_HEADING, &description->code);
	text_add(&text, CLOCK_TEXT);
	add_option(out, OPTION_TRACE_CLOCK, &text);
	text_add_span(&text, text_span(&description->system));
	add_option(out, OPTION_UNAME, &text);
	dat_add_number(out, OPTION_DONE, 2);
}

void dat_header_write(struct text *out, const struct description *description,
		      const struct cpu_track *tracks)
{
	size_t page_size = description->form.size;

	out->count = 0;
	dat_add_string(out, METADATA_SIGNATURE "6");
	dat_add_number(out, HOST_IS_BIG_ENDIAN, 1);
	dat_add_number(out, sizeof(long), 1);
	dat_add_number(out, page_size, 4);
	text_add_span(out, text_span(&description->formats));
	dat_add_sized(out, text_span(&description->symbols), 4);
	dat_add_sized(out, text_span(&description->strings), 4);
	dat_add_sized(out, text_span(&description->names), 8);
	dat_add_number(out, description->cpus, 4);
	add_options(out, description, tracks);
	dat_add_string(out, "flyrecord");
	size_t size = out->count + 2 * sizeof(uint64_t) * description->cpus + sizeof(uint64_t) +
		      strlen(CLOCK_TEXT);
	size += page_size - 1 - (size - 1) % page_size;
	for (unsigned cpu = 0; cpu < description->cpus; cpu++) {
		dat_add_number(out, size + tracks[cpu].offset, 8);
		dat_add_number(out, tracks[cpu].size, 8);
	}
	dat_add_sized(out, span_of(CLOCK_TEXT), 8);
	ARRAY_EXTEND(out, size);
}

void page_decoder_init(struct page_decoder *pages, const struct description *description)
{
	SCOPED(tape) formats = { window_in_memory(description->formats.count) };
	static struct symbol_sources none;
	struct page_layout layout;

	pages->info = (struct trace_info){ names_new(), names_new(), .cpus = description->cpus };
	pages->decoder = decoder_new(&pages->info, false,
				     (struct symbol_loader){ metadata_load_symbols, &none });
	memcpy(formats.window.bytes, description->formats.items, description->formats.count);
	metadata_read_events(&formats, &layout, pages->decoder);
}

void page_decoder_clear(struct page_decoder *pages)
{
	decoder_free(pages->decoder);
	names_free(pages->info.names);
	names_free(pages->info.types);
}

void description_clear(struct description *description)
{
	text_clear(&description->formats);
	text_clear(&description->symbols);
	text_clear(&description->strings);
	free(description->threads.items);
	text_clear(&description->names);
	text_clear(&description->processes);
	text_clear(&description->system);
	text_clear(&description->facts);
	text_clear(&description->code);
	*description = (struct description){ description->form, description->cpus };
}
