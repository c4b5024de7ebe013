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
	uint64_t dropped; /* the kernel's count of events that a full buffer refused */
	uint64_t read;	  /* and of those that the recorder took out */
};

/* Both versions share these. */
enum dat_option {
	OPTION_DONE = 0,
	OPTION_DATE = 1,
	OPTION_CPU_STATS = 2,
	OPTION_BUFFER = 3,
	OPTION_TRACE_CLOCK = 4,
	OPTION_UNAME = 5,
	OPTION_OFFSET = 7,
	OPTION_CPU_COUNT = 8,
	OPTION_PROCESS_MAPS = 10,
	OPTION_TIME_SHIFT = 12,
	OPTION_TSC2NSEC = 14,
	/* These give the offsets of version 7's sections. */
	OPTION_HEADERS = 16,
	OPTION_FTRACE_FORMATS = 17,
	OPTION_EVENT_FORMATS = 18,
	OPTION_KALLSYMS = 19,
	OPTION_PRINTK = 20,
	OPTION_CMDLINES = 21,
	OPTION_TEXT_BUFFER = 22,
	OPTION_LIMIT
};

/* The format has no place for these, so record lists them among the statistics. */
#define PROCESSES_HEADING "Threads and their processes:\n"
#define FACTS_HEADING "Facts about the machine:\n"
#define CODE_HEADING "The code in user stacks:\n"

struct dat_cpu_stats {
	name_id buffer;
	int64_t cpu;
	int64_t records; /* still in the buffer, or read from it */
	int64_t read;
	int64_t overrun;
	int64_t dropped;
};

/* What is gathered from options, to be used once all are read. */
struct dat_options {
	bool cut; /* some could not be read */
	bool seen[OPTION_LIMIT];
	uint64_t sections[OPTION_LIMIT];
	name_id stats_buffer;			 /* that the next CPU statistics belong to */
	KEYED_ARRAY(struct dat_cpu_stats) stats; /* by buffer and CPU */
};

struct dat_file {
	struct source source;
	struct trace_info *info;
	struct preamble preamble;
	bool swap;
	struct page_layout page;
	struct decompressor decompressor;
	struct decoder *decoder;
	struct dat_options options;
	struct dat_clock clock;
	name_id buffer_clock;	       /* of the latest buffer that has events */
	struct symbol_sources symbols; /* of version 6 */
	ARRAY(struct dat_track) tracks;
	struct dat_track text; /* a latency tracer's, if that has a size, in place of tracks */
	ARRAY(name_id) buffers;
	struct event_list threads; /* notes of their processes */
	struct spaces spaces;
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

/* header.c. Clear the file whether or not this succeeds. */
bool dat_file_read(struct dat_file *file, struct source source, struct trace_info *info,
		   struct error *err);
void dat_file_clear(struct dat_file *file);
/* salvage.c. `offset` is that of the first section. */
void dat_salvage(struct dat_file *file, uint64_t offset);

/* options.c: takes any option but OPTION_BUFFER, whose layout differs by version. */
void dat_options_take(struct dat_file *file, unsigned id, struct cursor data);
/* A buffer's own, from "[local] global counter" or a bare name. */
void dat_options_take_clock(struct dat_file *file, struct span text);
/* Settles the time unit and gives the tracks their statistics. */
void dat_options_finish(struct dat_file *file);
/* Turns lines of a tid and its process into notes. */
void dat_read_processes(struct event_list *notes, struct span text);

/* user_code.c: what addresses in user stacks mean, as record and trace-cmd --proc-map save it. */
void dat_read_code(struct spaces *spaces, const struct trace_info *info, struct span text);
void dat_read_process_map(struct spaces *spaces, const struct trace_info *info, struct span text);
