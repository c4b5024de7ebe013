/*
 * The part that all readers share whose files are runs (event/runs.h). A slice is the next few runs
 * to start. Any worker decodes them, and in their turn they are merged with what is left of earlier
 * runs, up to the start of the next slice.
 */
#pragma once

#include "event/runs.h"
#include "formats/format.h"

/* A format's own reader starts with one. */
struct run_reader {
	struct reader reader;
	const struct runs *runs;
	/* Parallel. Fills the empty list in time order, whatever runs the worker has had before. */
	void (*decode_run)(struct run_reader *reader, unsigned worker, const struct run *run,
			   struct event_list *events);
	/* Optional. It may change the run's events, and sees the runs in order. */
	void (*admit_run)(struct run_reader *reader, const struct run *run,
			  struct event_list *events);
	/* Optional. All runs that start before that time are admitted, and none is merged beyond
	 * it. */
	void (*before_merge)(struct run_reader *reader, int64_t until_ns);
	/* Adds the events that come after those of all runs. */
	void (*end)(struct run_reader *reader, struct event_list *events);
	struct event_list first; /* to be given before the runs' events */
	bool is_cut; /* then `cpus` is raised to take in every CPU that an event names */
	unsigned cpus;
	_Atomic bool is_abandoned; /* any worker may set it, and no more slices are claimed */
	/* The usual are perf's, and the long are those with call chains. */
	enum { RECORDS_USUAL, RECORDS_SHORT, RECORDS_LONG } record_size;
	struct run_merger *merger;
};

/* `close` must end with run_reader_free(). */
struct reader *run_reader_start(struct run_reader *reader, const struct read_request *request,
				void (*close)(struct reader *));
void run_reader_free(struct run_reader *reader);
