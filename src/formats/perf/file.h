/* What a perf.data says about itself, and where its records lie. */
#pragma once

#include "event/runs.h"
#include "formats/format.h"
#include "formats/perf/attr.h"
#include "formats/perf/maps.h"
#include "formats/tracepoint/decoder.h"

/* A run ends where the file passes a multiple of this. */
#define RUN_SIZE ((uint64_t)256 << 10)
#define RUN_IS_UNORDERED 1
#define RUN_IS_PRESUMED 2 /* the scan has not read it; see outline.c */

/* What is known of the runs that are presumed. */
enum outline_state { OUTLINE_NONE, OUTLINE_UNTRIED, OUTLINE_DOUBTFUL, OUTLINE_CONFIRMED };

struct perf_file {
	struct names *names;
	struct perf_attrs attrs;
	bool swap;
	bool piped;
	bool in_folder; /* its records are in the files beside it */
	bool compressed;
	bool cut;	 /* within its records */
	bool lacks_tail; /* the file is whole, but its last records are not all in it */
	bool features_cut;
	bool has_losses; /* it has records of them */
	uint64_t end;	 /* of the last part that its header names, or of a pipe's records */
	bool some_threads_only;
	struct source tracing_data; /* empty if there is none */
	name_id kernel;
	name_id architecture;
	struct perf_maps maps;
	unsigned cpus;
	uint64_t lost_samples;
	ARRAY(struct source) segments; /* each is whole records */
	struct runs runs;
	enum outline_state outline;
	int64_t last_ns;
	int64_t written_s; /* when the file was */
	/* Of simpleperf: */
	bool is_of_simpleperf;
	bool has_switch_records; /* of single threads */
	bool has_proto_files;
	struct source symbol_files;
	uint64_t split_size; /* of the pieces of a record that have been spooled */
};

/* index.c: the format's `scan` and `clear_index`. */
bool perf_scan(const struct read_request *request);
void perf_clear_index(void *index);
/* Makes the index anew, and presumes nothing. */
bool perf_scan_again(const struct read_request *request);

/* Its attrs are alike and do not change, and each ring's records come oldest first. */
static inline bool perf_file_is_plain(const struct perf_file *file)
{
	return !file->piped && !file->is_of_simpleperf && file->attrs.alike &&
	       !file->attrs.overwrites;
}

/* header.c: reads all but the records, and adds the segment that holds them. */
bool perf_read_header(struct perf_file *file, struct source source, struct error *err);
bool perf_starts_at(const struct source *source, uint64_t offset);
/* Takes a record that describes the recording, as pipe mode has in place of a header. */
void perf_take_description(struct perf_file *file, struct perf_record record);

/* simpleperf.c */
void simpleperf_take_feature(struct perf_file *file, unsigned feature, struct source section);
/* `place` is where the record lies. False if the temporary file fails. */
bool simpleperf_take_record(struct perf_file *file, const struct read_request *request,
			    struct perf_record record, struct source place);
/* For a file without formats. That of sched_switch is the same in every kernel. */
void simpleperf_add_formats(const struct perf_file *file, struct decoder *decoder);
/* Gives them to whichever of the two is not NULL. */
void simpleperf_list_symbols(const struct perf_file *file, struct modules *modules,
			     struct symbols *kernel);

/* outline.c: adds, in the file's order, the runs that need not be scanned. */
void perf_outline(const struct perf_file *file, unsigned threads, struct runs *presumed);

/* scan.c: finds the runs of every segment, and takes those that are presumed as they are. */
bool perf_scan_records(const struct read_request *request, const struct runs *presumed);
/* Where a few samples in a row seem to start, or `limit` if nowhere before that. */
size_t perf_guess_first_sample(struct cursor bytes, size_t limit);

/* Whether it tells the scan more than a time or a mapping. */
static inline bool perf_record_needs_scan(struct perf_record record)
{
	return record.type == RECORD_LOST || record.type == RECORD_LOST_SAMPLES ||
	       (record.type >= RECORD_FIRST_OF_PERF && record.type != RECORD_FINISHED_ROUND);
}

/* The time of a record of a kind that we use, or TIME_NONE for any other. */
static inline int64_t perf_record_time(const struct perf_attr *attr, struct perf_record record)
{
	uint32_t type = record.type;
	uint64_t time = 0;

	if (type == RECORD_SAMPLE) {
		if (UNLIKELY(record.size < attr->fixed_size || !attr->sample.time))
			return TIME_NONE;
		time = load_u64(record.bytes + attr->sample.time, record.swap);
	} else if ((type != RECORD_LOST && type != RECORD_COMM && type != RECORD_FORK &&
		    type != RECORD_SWITCH && type != RECORD_SWITCH_CPU_WIDE) ||
		   record.size < (size_t)RECORD_HEADER_SIZE + attr->trailer_size) {
		return TIME_NONE;
	} else {
		return perf_trailer_time(attr, record);
	}
	return time > TIME_LIMIT ? 0 : (int64_t)time;
}

/*
 * scan.c: the time of a loss whose own is `time_ns`, and whose record ends at `offset`. It moves
 * the window.
 */
int64_t perf_loss_time(const struct perf_file *file, struct window *window, uint64_t offset,
		       int64_t time_ns);

/* Some records are followed by data that their size leaves out. */
static inline uint64_t perf_record_extra(struct perf_record record)
{
	struct cursor body = perf_record_body(record);

	/* Old versions of simpleperf have the data within the record. */
	if (record.type == RECORD_TRACING_DATA)
		return cursor_left(&body) <= sizeof(uint64_t) ? cursor_u32(&body) : 0;
	uint64_t size = record.type == RECORD_AUXTRACE ? cursor_u64(&body) : 0;
	return MIN(size, (uint64_t)INT64_MAX / 2);
}

/* side_records.c: records other than samples, which are losses, names, forks and switches. */
struct side_records {
	struct trace_info *info;
	uint16_t switch_type; /* for switch records; 0 if the tracepoint was recorded */
	bool only_arrivals;   /* of those, as the tracepoint tells when the traced threads leave */
};

/* Whether the thread's switch record, which soon follows the offset, says that it was preempted. */
bool side_records_tell_of_preemption(const struct perf_file *file, struct window *window,
				     uint64_t offset, int32_t tid);
/* The event has its time already. Gives the number of events that it made, up to two. */
size_t side_record_decode(const struct side_records *side, const struct perf_attr *attr,
			  struct perf_record record, struct event *event);
