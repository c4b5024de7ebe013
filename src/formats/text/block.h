/* A run of whole lines, parsed without knowledge of the others so that threads can share a file. */
#pragma once

#include "formats/source.h"
#include "formats/text/header.h"
#include "formats/text/notices.h"

#define LINE_LENGTH_LIMIT ((size_t)1 << 16)

/* Marks the events that perf's switch records gave, until the reader has judged them. */
#define PERF_SWITCH_BUFFER (BUFFER_LIMIT - 1)

/* The lines of a block from one header up to the next. */
struct block_part {
	size_t end;	  /* of its events, which are in time order */
	uint64_t entries; /* the lines that are, or may be, events */
	struct notices notices;
};

struct block {
	uint64_t offset;
	size_t size;
	bool is_last;
	/* The rest is the parser's result. */
	struct event_list events;
	ARRAY(struct block_part) parts; /* each but the first starts with a header */
	uint64_t unread_lines;
	uint64_t perf_switches;
	bool names_buffers;
	unsigned dialects;   /* a bit for each that was met */
	unsigned time_units; /* likewise */
	struct error damage;
};

/* block_boundary() looks at less than this, from its offset on. */
#define BOUNDARY_REACH (8 * LINE_LENGTH_LIMIT + 1)

/* Where a block may end, at or a little after `offset`. */
uint64_t block_boundary(const struct source *source, uint64_t offset);

/* A line without what saving or pasting adds to its ends. */
struct span line_cleaned(struct span line);

struct block_parser;

/* `buffers` numbers the named buffers, and is shared between parsers. */
struct block_parser *block_parser_new(struct source source, struct trace_info *info,
				      struct names *buffers);
void block_parser_free(struct block_parser *parser);
void block_parse(struct block_parser *parser, struct block *block);
