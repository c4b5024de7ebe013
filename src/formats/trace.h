/* Opens any input, finds its format from its content, and reads it as often as needed. */
#pragma once

#include "base/audience.h"
#include "event/reader.h"

/* The damage of a trace whose pipe was still open. */
#define INTERRUPTION "Ctrl-C stopped the reading early"

struct trace;

struct trace_options {
	unsigned threads;
	struct names *names;	   /* which must outlive the trace */
	int64_t cycles_per_second; /* for a trace that counts cycles; otherwise 0 */
	struct symbol_paths symbol_paths;
};

struct trace *trace_open(const char *path, const struct trace_options *options, struct error *err);
void trace_close(struct trace *trace);
/* Lives as long as the trace. */
struct event_source *trace_events(struct trace *trace);
/* Whether the path leads to the trace, or to a file of its folder. */
bool trace_has_file(const struct trace *trace, const char *path);
/* Whether `whylate export` wrote it. */
bool trace_is_export(const struct trace *trace);
/* Who may read all of it. */
struct audience trace_audience(const struct trace *trace);
