/* What follows the header of a line: the event's name and its fields. */
#pragma once

#include "formats/text/header.h"
#include "formats/text/notices.h"
#include "formats/text/wording.h"

#define RECENT_TYPE_BITS 8

/* One thread's memory of the event types it has met. Zeroed but for the first two, it is ready. */
struct body_parser {
	struct trace_info *info;
	struct name_cache *cache;
	KEYED_ARRAY(struct known_type) types;	/* by the hash of their label */
	uint32_t recent[1 << RECENT_TYPE_BITS]; /* in `types`, plus one, by how a body starts */
	struct text scratch;
};

enum body_result {
	BODY_EVENT,
	BODY_PERF_SWITCH, /* an event, unless the trace has sched_switch too */
	BODY_UNFINISHED,  /* its fields are not all there, so it is only counted */
	BODY_NOTICE,	  /* no event, and nothing wrong */
	BODY_UNKNOWN,
};

void body_parser_clear(struct body_parser *parser);

/*
 * Completes an event whose header is filled in. SOURCE_PADDING bytes must be readable after the
 * body.
 */
enum body_result body_parse(struct body_parser *parser, struct span body, enum dialect dialect,
			    struct event *event);
/* Makes the first line after the header of irqsoff or preemptoff stand for the whole section. */
void body_make_section(struct body_parser *parser, const struct section_notice *notice,
		       struct span body, struct event *event);

/* describe.c: the slow path. An event's fields by name, and names that whylate itself escaped. */
struct detail *describe_line(struct trace_info *info, const struct line_header *header,
			     const struct event *event);
name_id unescape_name(struct names *names, name_id name);
