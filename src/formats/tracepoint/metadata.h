/*
 * The descriptions that trace-cmd and perf both copy from tracefs, which start alike: a signature,
 * then the page header, the event formats, kallsyms, the printk formats and the saved names.
 */
#pragma once

#include "formats/source.h"
#include "formats/tracepoint/decoder.h"

#define METADATA_SIGNATURE "\x17\x08\x44tracing"
#define METADATA_PART_LIMIT ((uint64_t)256 << 20)

/* A cursor over a source. Failure is sticky. */
struct tape {
	struct window window;
	uint64_t offset;
	bool swap;
	bool failed;
};

struct tape tape_over(struct source source, bool swap);
/* The next `size` bytes, valid until the tape next moves. */
struct cursor tape_take(struct tape *tape, uint64_t size);
uint64_t tape_uint(struct tape *tape, unsigned size);
struct span tape_string(struct tape *tape);
/* A part that starts with its size. */
struct cursor tape_take_part(struct tape *tape, unsigned size_of_size);

static inline void tape_clear(struct tape *tape)
{
	window_clear(&tape->window);
}

struct preamble {
	char version[8];
	uint32_t page_size;
};

/* Reads what follows the signature, and sets the tape's byte order. */
void metadata_read_preamble(struct tape *tape, struct preamble *preamble);

/* Where a ring-buffer page has its parts. */
struct page_layout {
	unsigned commit_offset;
	unsigned commit_size; /* the kernel's long */
	unsigned data_offset;
};

/* Gives the size of a page, or 0. */
size_t page_layout_parse(struct page_layout *page, struct span header_page);
void metadata_read_headers(struct tape *tape, struct page_layout *page);
/* A count of formats, and the formats. */
void metadata_read_formats(struct tape *tape, struct decoder *decoder);
/* A count of systems, each with its name and formats. */
void metadata_read_systems(struct tape *tape, struct decoder *decoder);
void metadata_read_cmdlines(struct tape *tape, struct decoder *decoder);

/* Where kallsyms and the printk formats lie. They are read only if they are needed. */
struct symbol_sources {
	struct source kallsyms;
	struct source strings;
};

/* A `symbol_loader`, whose owner is a struct symbol_sources. */
void metadata_load_symbols(void *owner, struct symbols *symbols);
/* The headers, ftrace's formats, the systems and the symbols, where they follow each other. */
struct symbol_sources metadata_read_events(struct tape *tape, struct page_layout *page,
					   struct decoder *decoder);
