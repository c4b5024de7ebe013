/* What follows the header of a line: the event's name and its fields. */
#pragma once

#include "formats/text/header.h"
#include "formats/text/wording.h"

/* One thread's memory of the event types it has met. */
struct body_parser;

enum body_result {
	BODY_EVENT,
	BODY_PERF_SWITCH, /* an event, unless the trace has sched_switch too */
	BODY_UNFINISHED,  /* its fields are not all there, so it is only counted */
	BODY_NOTICE,	  /* no event, and nothing wrong */
	BODY_UNKNOWN,
};

struct body_parser *body_parser_new(struct trace_info *info, struct name_cache *cache);
void body_parser_free(struct body_parser *parser);

/*
 * Completes an event whose header is filled in. SOURCE_PADDING bytes must be readable after the
 * body.
 */
enum body_result body_parse(struct body_parser *parser, struct span body, enum dialect dialect,
			    struct event *event);
