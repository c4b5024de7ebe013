/* The options of a trace.dat, which both versions share. */
#pragma once

#include "formats/tracedat/file.h"

enum dat_option {
	OPTION_DONE = 0,
	OPTION_DATE = 1,
	OPTION_CPU_STATS = 2,
	OPTION_BUFFER = 3,
	OPTION_TRACE_CLOCK = 4,
	OPTION_UNAME = 5,
	OPTION_OFFSET = 7,
	OPTION_CPU_COUNT = 8,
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

/* The format has no place for threads' processes, so record lists them among the statistics. */
#define PROCESSES_HEADING "Threads and their processes:\n"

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
	name_id stats_buffer; /* that the next CPU statistics belong to */
	ARRAY(struct dat_cpu_stats) stats;
};

/* Takes any option but OPTION_BUFFER, whose layout differs by version. */
void dat_options_take(struct dat_options *options, struct dat_file *file, unsigned id,
		      struct cursor data);
/* A buffer's own, from "[local] global counter" or a bare name. */
void dat_options_take_clock(struct dat_file *file, struct span text);
/* Settles the time unit and gives the tracks their statistics. Frees the options. */
void dat_options_finish(struct dat_options *options, struct dat_file *file);
/* Turns lines of a tid and its process into notes. */
void dat_read_processes(struct event_list *notes, struct span text);
