/* What a perf.data says about itself, and where its records lie. */
#pragma once

#include "event/runs.h"
#include "formats/format.h"
#include "formats/perf/attr.h"

struct perf_file {
	struct perf_attrs attrs;
	bool swap;
	bool piped;
	bool in_folder; /* its records are in the files beside it */
	bool compressed;
	bool cut;	 /* within its records */
	bool lacks_tail; /* the file is whole, but its last records are not all in it */
	bool features_cut;
	uint64_t end; /* of the last part that its header names, or of a pipe's records */
	bool some_threads_only;
	struct source tracing_data; /* empty if there is none */
	char kernel[64];
	unsigned cpus;
	uint64_t lost_samples;
	ARRAY(struct source) segments; /* each is whole records */
	struct runs runs;
	uint64_t run_bytes;
	int64_t last_ns;
};

/* index.c: the format's `scan` and `clear_index`. */
bool perf_scan(const struct read_request *request);
void perf_clear_index(void *index);

/* header.c: reads all but the records, and adds the segment that holds them. */
bool perf_read_header(struct perf_file *file, struct source source, struct error *err);
bool perf_starts_at(const struct source *source, uint64_t offset);
/* Takes a record that describes the recording, as pipe mode has in place of a header. */
void perf_take_description(struct perf_file *file, uint32_t type, struct cursor body);

/* scan.c: finds the runs of every segment. */
bool perf_scan_records(const struct read_request *request);

/* The time of a record of a kind that we use, or TIME_NONE for any other. */
static inline int64_t perf_record_time(const struct perf_attr *attr, const uint8_t *record,
				       uint32_t type, size_t size, bool swap)
{
	uint64_t time;

	if (type == RECORD_SAMPLE) {
		if (UNLIKELY(size < attr->fixed_size || !attr->sample.time))
			return TIME_NONE;
		time = load_u64(record + attr->sample.time, swap);
	} else {
		if ((type != RECORD_LOST && type != RECORD_COMM && type != RECORD_FORK &&
		     type != RECORD_SWITCH && type != RECORD_SWITCH_CPU_WIDE) ||
		    size < (size_t)RECORD_HEADER_SIZE + attr->trailer_size)
			return TIME_NONE;
		time = attr->trailer.time ? load_u64(record + size - attr->trailer.time, swap) : 0;
	}
	/* What perf writes of threads that are already running has a time of 0 or -1. */
	return time > TIME_LIMIT ? 0 : (int64_t)time;
}

/*
 * scan.c: the time of a loss whose own is `time_ns`, and whose record ends at `offset`. It moves
 * the window.
 */
int64_t perf_loss_time(const struct perf_attrs *attrs, struct window *window, uint64_t offset,
		       int64_t time_ns);

/* Some records are followed by data that their size leaves out. */
static inline uint64_t perf_record_extra(const uint8_t *record, uint32_t type, size_t size,
					 bool swap)
{
	if (type == RECORD_TRACING_DATA && size >= 12)
		return load_u32(record + RECORD_HEADER_SIZE, swap);
	if (type == RECORD_AUXTRACE && size >= 16)
		return MIN(load_u64(record + RECORD_HEADER_SIZE, swap), (uint64_t)INT64_MAX / 2);
	return 0;
}
