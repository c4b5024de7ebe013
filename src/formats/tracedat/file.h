/* Everything in a trace.dat but its events: formats, options, and where each CPU's data lies. */
#pragma once

#include "formats/compression.h"
#include "formats/tracedat/clock.h"
#include "formats/tracepoint/metadata.h"

#define DAT_PAGE_SIZE_LIMIT (1U << 22)
#define SECTION_IS_COMPRESSED 1
#define DAT_TRACK_LIMIT 65536

/* One CPU's share of one buffer. */
struct dat_track {
	uint64_t offset;
	uint64_t size;
	uint32_t page_size;
	uint16_t cpu;
	uint8_t buffer;
	bool compressed;
	uint64_t overrun; /* the kernel's count of overwritten events */
	uint64_t dropped; /* and of those refused by a full buffer that may not overwrite */
	uint64_t read;	  /* and of those that the recorder took out */
};

/* A part of the file that is read only if it is needed. */
struct dat_part {
	struct source source;
	bool is_section; /* version 7: it has a header and may be compressed */
};

struct dat_file {
	struct source source;
	struct trace_info *info;
	struct preamble preamble;
	bool swap;
	struct page_layout page;
	struct decompressor decompressor;
	struct decoder *decoder;
	struct dat_clock clock;
	name_id buffer_clock; /* of the latest buffer that has events */
	struct dat_part kallsyms;
	struct dat_part strings;
	ARRAY(struct dat_track) tracks;
	ARRAY(name_id) buffers;
	struct event_list threads; /* notes of their processes */
};

static inline bool dat_page_size_is_sound(const struct dat_file *file, uint32_t page_size)
{
	return page_size > file->page.data_offset && page_size <= DAT_PAGE_SIZE_LIMIT;
}

/* The header of a version 7 section. */
struct dat_section {
	unsigned id;
	bool compressed;
	uint64_t size;
};

static inline struct dat_section dat_section_read(struct tape *tape)
{
	struct dat_section section = { .id = (unsigned)tape_uint(tape, 2) };

	section.compressed = tape_uint(tape, 2) & SECTION_IS_COMPRESSED;
	tape_uint(tape, 4); /* its description */
	section.size = tape_uint(tape, 8);
	return section;
}
