#include "formats/tracepoint/metadata.h"

#include "formats/tracepoint/layout.h"

#include <stdio.h>

#define STRING_LIMIT 4096

struct tape tape_over(struct source source, bool swap)
{
	return (struct tape){ .window = { .source = source, .step = 1 << 16 }, .swap = swap };
}

struct cursor tape_take(struct tape *tape, uint64_t size)
{
	const uint8_t *bytes = NULL;
	struct cursor none = cursor_over("", 0, tape->swap);

	if (!tape->failed && size <= METADATA_PART_LIMIT)
		bytes = window_at(&tape->window, tape->offset, size);
	if (!bytes) {
		tape->failed = none.failed = true;
		return none;
	}
	tape->offset += size;
	return cursor_over(bytes, size, tape->swap);
}

uint64_t tape_uint(struct tape *tape, unsigned size)
{
	struct cursor bytes = tape_take(tape, size);

	return cursor_uint(&bytes, size);
}

struct span tape_string(struct tape *tape)
{
	struct cursor ahead = tape_take(
		tape, source_slice(&tape->window.source, tape->offset, STRING_LIMIT).size);
	struct span string = cursor_string(&ahead);

	tape->offset -= cursor_left(&ahead);
	tape->failed |= ahead.failed;
	return string;
}

struct cursor tape_take_part(struct tape *tape, unsigned size_of_size)
{
	return tape_take(tape, tape_uint(tape, size_of_size));
}

/* Steps over a part that starts with its size, and gives where it lies. */
static struct source tape_skip_part(struct tape *tape, unsigned size_of_size)
{
	uint64_t size = tape_uint(tape, size_of_size);
	struct source part = source_slice(&tape->window.source, tape->offset, size);

	tape->failed |= part.size < size || size > METADATA_PART_LIMIT;
	tape->offset += part.size;
	return part;
}

void metadata_read_preamble(struct tape *tape, struct preamble *preamble)
{
	tape_take(tape, strlen(METADATA_SIGNATURE));
	struct span version = tape_string(tape);
	snprintf(preamble->version, sizeof(preamble->version), "%.*s", SPAN_ARGS(version));
	tape->swap = (tape_uint(tape, 1) != 0) != HOST_IS_BIG_ENDIAN;
	tape_uint(tape, 1); /* the size of the recorder's long, which need not be the kernel's */
	preamble->page_size = (uint32_t)tape_uint(tape, 4);
}

size_t page_layout_parse(struct page_layout *page, struct span header_page)
{
	SCOPED(layout) layout;

	layout_parse(&layout, header_page);
	const struct field *commit = layout_field(&layout, span_of("commit"));
	const struct field *data = layout_field(&layout, span_of("data"));
	if (!commit || !data || (commit->size != 4 && commit->size != 8) || commit->offset < 8 ||
	    data->offset < commit->offset + commit->size)
		return 0;
	*page = (struct page_layout){ commit->offset, commit->size, data->offset };
	return (size_t)data->offset + data->size;
}

void metadata_read_headers(struct tape *tape, struct page_layout *page)
{
	tape->failed |= !span_equals(tape_string(tape), "header_page");
	page_layout_parse(page, cursor_as_text(tape_take_part(tape, 8)));
	tape->failed |= !span_equals(tape_string(tape), "header_event");
	tape_skip_part(tape, 8);
}

void metadata_read_formats(struct tape *tape, struct decoder *decoder)
{
	for (uint64_t left = tape_uint(tape, 4); left && !tape->failed; left--)
		decoder_add_format(decoder, cursor_as_text(tape_take_part(tape, 8)));
}

void metadata_read_systems(struct tape *tape, struct decoder *decoder)
{
	for (uint64_t left = tape_uint(tape, 4); left && !tape->failed; left--) {
		tape_string(tape);
		metadata_read_formats(tape, decoder);
	}
}

void metadata_read_cmdlines(struct tape *tape, struct decoder *decoder)
{
	decoder_add_cmdlines(decoder, cursor_as_text(tape_take_part(tape, 8)));
}

void metadata_load_symbols(void *owner, struct symbols *symbols)
{
	const struct symbol_sources *sources = owner;
	SCOPED(blob) kallsyms = source_load(&sources->kallsyms, 0, METADATA_PART_LIMIT);
	SCOPED(blob) strings = source_load(&sources->strings, 0, METADATA_PART_LIMIT);

	symbols_add_kallsyms(symbols, blob_text(kallsyms));
	symbols_add_strings(symbols, blob_text(strings));
}

struct symbol_sources metadata_read_events(struct tape *tape, struct page_layout *page,
					   struct decoder *decoder)
{
	metadata_read_headers(tape, page);
	metadata_read_formats(tape, decoder);
	metadata_read_systems(tape, decoder);
	struct source kallsyms = tape_skip_part(tape, 4);

	return (struct symbol_sources){ kallsyms, tape_skip_part(tape, 4) };
}
