/* What reader.c, which sets up a pass, shares with decode.c, which turns its runs into events. */
#pragma once

#include "formats/perf/deferred.h"
#include "formats/run_reader.h"
#include "formats/tracepoint/metadata.h"

#define OMITTED_TYPE_LIMIT 32

struct perf_worker {
	const struct perf_reader *reader;
	struct decoder *decoder;
	struct context_reader *contexts; /* NULL unless stacks are wanted */
	struct window window;		 /* over a segment */
	ARRAY(uint64_t) ring_bytes;	 /* by CPU, of records that were written backward */
	uint64_t unread_records;
	bool has_seen_change;
	/* Of the run at hand: */
	uint64_t offset;
	uint64_t end;
	struct event_list events;
	bool in_namespace;
	const struct run *presumed; /* NULL if the scan has read it */
	bool was_surprised;	    /* by something that the scan would have had to know */
	struct perf_maps found;	    /* the changes of mappings in a presumed run */
	uint32_t omitted[OMITTED_TYPE_LIMIT]; /* by type */
};

struct perf_reader {
	struct run_reader base;
	struct perf_file *file;
	struct trace_info *info;
	struct decoder *decoder;
	struct symbol_sources symbols;
	struct event *samples; /* by attr: the type and kind of one with no tracepoint record */
	const struct perf_attr *uniform;
	struct side_records side;
	bool has_contexts;
	bool has_ended;
	bool *runs_in_namespace;
	struct deferred *deferred;	    /* NULL unless stacks must wait for their turn */
	struct deferred_run *deferred_runs; /* likewise; by run */
	bool in_namespace;		    /* a run that has had its turn was */
	struct perf_worker *workers[READER_WORKER_LIMIT];
};

/* decode.c: the run reader's `decode_run`. */
void perf_decode_run(struct run_reader *base, unsigned index, const struct run *run,
		     struct event_list *events);
