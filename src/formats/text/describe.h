/* The slow path for text: an event's fields by name, and names that whylate itself escaped. */
#pragma once

#include "formats/text/header.h"

struct detail *describe_line(struct trace_info *info, const struct line_header *header,
			     const struct event *event);
name_id unescape_name(struct names *names, name_id name);
