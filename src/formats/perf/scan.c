/*
 * Perf writes each CPU's buffer in turn, so the file is a series of stretches in time order. This
 * notes the times in each part of it, as perf's own marks of rounds do not always hold.
 *
 * Threads go ahead of the scan. Each guesses where a record starts in its part of the file, and
 * finds the runs from there. The scan uses them only if it comes to that very place.
 */
#include "base/workers.h"
#include "formats/compression.h"
#include "formats/perf/file.h"

#define SCAN_STEP ((size_t)256 << 10)
#define PART_SIZE ((size_t)256 << 10)
#define OVERLAP_SIZE ((size_t)4 << 10) /* for the record that crosses into the next part */
#define BUFFER_SIZE (SOURCE_ALIGNMENT + PART_SIZE + OVERLAP_SIZE)
#define WORKER_LIMIT 16
#define CONVINCING_SAMPLES 3

struct scanned_part {
	uint64_t start;
	size_t size;
	uint64_t end; /* of its last record */
	struct runs runs;
	ARRAY(uint64_t) map_records; /* their offsets */
};

struct scan {
	struct perf_file *file;
	const struct read_request *request;
	struct window window;
	struct run run;	  /* under way */
	bool is_unpacked; /* the segment is what compressed records held */
	bool failed;
	uint64_t offset;
	uint64_t earlier_size;	  /* of the segments before */
	struct decompressor zstd; /* compressed records hold one stream between them */
	const struct runs *presumed;
	size_t presumed_taken;
	/* For the threads that go ahead: */
	uint8_t *buffers;					    /* one for each */
	struct scanned_part parts[WORKER_LIMIT * SLOTS_PER_WORKER]; /* by slot */
	uint64_t claimed;
	size_t presumed_passed;
	_Atomic bool is_stopped;
};

static inline void run_end(const struct run *run, struct runs *ended)
{
	if (run->size)
		ARRAY_PUSH(&ended->all, *run);
}

/* Adds records to the run that is under way, if that has a size, or else starts another. */
static inline void run_extend(struct run *run, struct runs *ended, const struct run *more,
			      bool starts_run)
{
	if (UNLIKELY(starts_run || !run->size ||
		     more->offset / RUN_SIZE != run->offset / RUN_SIZE)) {
		run_end(run, ended);
		run->first_ns = run->last_ns = more->first_ns;
		run->offset = more->offset;
		run->flags = 0;
	}
	if (UNLIKELY(more->first_ns < run->last_ns || more->flags)) {
		run->flags = RUN_IS_UNORDERED;
		run->first_ns = MIN(run->first_ns, more->first_ns);
	}
	run->last_ns = MAX(run->last_ns, more->last_ns);
	run->size = more->offset + more->size - run->offset;
}

static void take_other(struct scan *scan, struct perf_record record, uint64_t offset)
{
	struct cursor body = perf_record_body(record);
	struct perf_file *file = scan->file;

	if (record.type == RECORD_COMPRESSED_2)
		body = cursor_take(&body, cursor_u64(&body));
	if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED_2)
		scan->failed =
			!scan->is_unpacked && !decompressor_spool(&scan->zstd, scan->request->input,
								  body, scan->request->err);
	else if (record.type >= RECORD_FIRST_OF_SIMPLEPERF ||
		 (record.type == RECORD_TRACING_DATA && !perf_record_extra(record)))
		scan->failed = !simpleperf_take_record(
			file, scan->request, record,
			source_slice(&scan->window.source, offset, record.size));
	else if (record.type == RECORD_TRACING_DATA)
		file->tracing_data = source_slice(&scan->window.source, offset + record.size,
						  perf_record_extra(record));
	else if (record.type == RECORD_LOST_SAMPLES &&
		 !(perf_record_misc(record) & MISC_LOST_BY_FILTER))
		file->lost_samples += cursor_u64(&body);
	else if (file->piped || record.type == RECORD_THREAD_MAP)
		perf_take_description(file, record);
}

/* The kernel writes it together with the next record, which older kernels stamp first. */
int64_t perf_loss_time(const struct perf_file *file, struct window *window, uint64_t offset,
		       int64_t time_ns)
{
	struct perf_record next = perf_record_at(window, offset, file->swap);

	if (file->attrs.overwrites || !next.size)
		return time_ns;
	int64_t next_ns = perf_record_time(perf_attrs_find(&file->attrs, next), next);
	return next_ns > 0 ? MIN(time_ns, next_ns) : time_ns;
}

static void take_map_record(const struct scan *scan, struct perf_record record, uint64_t offset)
{
	struct perf_file *file = scan->file;

	if (file->attrs.all.count && record.size)
		perf_maps_take(&file->maps, perf_attrs_find(&file->attrs, record), record,
			       scan->earlier_size + offset);
}

static const struct run *presumed_by(const struct scan *scan, size_t place, uint64_t offset)
{
	const struct runs *runs = scan->presumed;

	return place < runs->all.count && runs->all.items[place].offset <= offset ?
		       &runs->all.items[place] :
		       NULL;
}

/* Gives the offset after those that start at this one. One that the scan has passed was wrong. */
static uint64_t take_presumed(struct scan *scan, uint64_t offset)
{
	for (const struct run *run; (run = presumed_by(scan, scan->presumed_taken, offset));
	     scan->presumed_taken++) {
		if (run->offset != offset)
			continue;
		run_end(&scan->run, &scan->file->runs);
		scan->run.size = 0;
		ARRAY_PUSH(&scan->file->runs.all, *run);
		scan->file->outline = OUTLINE_UNTRIED;
		offset += run->size;
	}
	return offset;
}

/* Takes the records that start before `end`, or up to one that is cut. */
static void scan_until(struct scan *scan, uint64_t end)
{
	struct perf_file *file = scan->file;
	const struct perf_attrs *attrs = &file->attrs;
	const bool swap = file->swap;
	uint64_t offset = scan->offset;

	while (!scan->failed && scan->zstd.state != STREAM_BROKEN &&
	       (offset = take_presumed(scan, offset)) < end) {
		struct perf_record record = perf_record_at(&scan->window, offset, swap);
		int64_t time_ns = TIME_NONE;

		if (!record.size || (UNLIKELY(record.type > UINT16_MAX) &&
				     perf_starts_at(&scan->window.source, offset)))
			break;
		if (UNLIKELY(perf_record_changes_maps(record)))
			take_map_record(scan, record, offset);
		if (attrs->alike && record.type == RECORD_SAMPLE)
			time_ns = perf_record_time(attrs->all.items, record);
		else if (attrs->all.count && record.type < RECORD_FIRST_OF_PERF)
			time_ns = perf_record_time(perf_attrs_find(attrs, record), record);
		if (time_ns == TIME_NONE) {
			take_other(scan, record, offset);
			offset += record.size + perf_record_extra(record);
			continue;
		}
		file->has_switch_records |= record.type == RECORD_SWITCH;
		file->has_losses |= record.type == RECORD_LOST;
		if (UNLIKELY(record.type == RECORD_LOST))
			time_ns =
				perf_loss_time(file, &scan->window, offset + record.size, time_ns);
		run_extend(&scan->run, &file->runs,
			   &(struct run){ time_ns, time_ns, offset, record.size },
			   attrs->overwrites);
		offset += record.size;
	}
	scan->offset = offset;
}

static bool claim(void *owner, size_t slot)
{
	struct scan *scan = owner;
	struct scanned_part *part = &scan->parts[slot];
	const struct run *run;

	for (; (run = presumed_by(scan, scan->presumed_passed, scan->claimed));
	     scan->presumed_passed++)
		scan->claimed = run->offset + run->size;
	run = presumed_by(scan, scan->presumed_passed, scan->claimed + PART_SIZE);
	part->start = scan->claimed;
	part->size = run ? run->offset - part->start : PART_SIZE;
	scan->claimed += part->size;
	return !scan->is_stopped && part->start < scan->window.source.size;
}

static bool starts_samples(struct cursor bytes, size_t at)
{
	for (int i = 0; i < CONVINCING_SAMPLES; i++) {
		if (at + RECORD_HEADER_SIZE > cursor_left(&bytes))
			return false;
		struct perf_record record = perf_record_over(bytes.at + at, bytes.swap);
		if (record.size < RECORD_HEADER_SIZE || record.type != RECORD_SAMPLE)
			return false;
		at += record.size;
	}
	return true;
}

size_t perf_guess_first_sample(struct cursor bytes, size_t limit)
{
	size_t first = 0;

	while (first < limit && !starts_samples(bytes, first))
		first += RECORD_HEADER_SIZE;
	return first;
}

static size_t find_runs(const struct perf_attrs *attrs, struct cursor bytes, size_t at,
			struct scanned_part *part)
{
	const size_t size = cursor_left(&bytes);
	struct run run = { 0 };

	for (struct perf_record record; at < part->size && at + RECORD_HEADER_SIZE <= size;
	     at += record.size) {
		const struct perf_attr *attr = attrs->all.items;

		perf_prefetch_records(bytes.at + at);
		record = perf_record_over(bytes.at + at, bytes.swap);
		if (record.size < RECORD_HEADER_SIZE || at + record.size > size ||
		    perf_record_needs_scan(record))
			break;
		if (UNLIKELY(record.type != RECORD_SAMPLE)) {
			attr = perf_attrs_find(attrs, record);
			if (perf_record_changes_maps(record))
				ARRAY_PUSH(&part->map_records, part->start + at);
		}
		int64_t time_ns = perf_record_time(attr, record);
		if (time_ns != TIME_NONE)
			run_extend(&run, &part->runs,
				   &(struct run){ time_ns, time_ns, part->start + at, record.size },
				   false);
	}
	run_end(&run, &part->runs);
	return at;
}

static void scan_part(void *owner, size_t slot, unsigned worker)
{
	struct scan *scan = owner;
	struct scanned_part *part = &scan->parts[slot];
	uint8_t *buffer = source_align(&scan->window.source, part->start,
				       scan->buffers + worker * BUFFER_SIZE);
	size_t size =
		source_read(&scan->window.source, part->start, buffer, part->size + OVERLAP_SIZE);
	struct cursor bytes = cursor_over(buffer, size, scan->file->swap);
	size_t first = perf_guess_first_sample(bytes, OVERLAP_SIZE);

	part->runs.all.count = part->map_records.count = 0;
	part->end = part->start + find_runs(&scan->file->attrs, bytes, first, part);
	part->start += first;
}

static void take_part(void *owner, size_t slot)
{
	struct scan *scan = owner;
	const struct scanned_part *part = &scan->parts[slot];

	if (scan->is_stopped)
		return;
	scan_until(scan, part->start);
	if (scan->offset == part->start) {
		foreach (run, &part->runs.all)
			run_extend(&scan->run, &scan->file->runs, run, false);
		foreach (offset, &part->map_records)
			take_map_record(scan,
					perf_record_at(&scan->window, *offset, scan->file->swap),
					*offset);
		scan->offset = part->end;
	}
	scan->is_stopped = scan->failed || scan->zstd.zstd;
}

static void scan_in_parts(struct scan *scan, unsigned workers)
{
	scan->buffers = alloc_zeroed(workers, BUFFER_SIZE);
	workers_run(&(struct work_plan){ scan, workers, claim, scan_part, take_part });
	for (size_t slot = 0; slot < COUNT_OF(scan->parts); slot++) {
		runs_clear(&scan->parts[slot].runs);
		free(scan->parts[slot].map_records.items);
	}
	free(scan->buffers);
}

static void scan_segment(struct scan *scan)
{
	const struct source *source = &scan->window.source;
	struct perf_file *file = scan->file;

	if (perf_file_is_plain(file) && scan->request->threads > 1)
		scan_in_parts(scan, MIN(scan->request->threads, WORKER_LIMIT));
	scan_until(scan, source->size);
	run_end(&scan->run, &file->runs);
	bool is_broken = scan->zstd.state == STREAM_BROKEN;
	if (file->piped && !scan->is_unpacked)
		file->end += scan->offset;
	if (scan->offset == source->size && !is_broken)
		return;
	/* perf record -z may end without flushing its compressor. */
	if (scan->is_unpacked && !file->piped && !file->features_cut)
		file->lacks_tail = true;
	else
		file->cut |= scan->is_unpacked || !file->piped || is_broken ||
			     !perf_starts_at(source, scan->offset);
}

bool perf_scan_records(const struct read_request *request, const struct runs *presumed)
{
	struct perf_file *file = request->index;
	struct input *input = request->input;
	size_t own_segments = file->segments.count;
	const struct runs none = { 0 };
	uint64_t earlier_size = 0;
	bool ok = true;

	for (uint32_t i = 0; ok && i < file->segments.count; i++) {
		struct scan scan = { file,
				     request,
				     { file->segments.items[i], SCAN_STEP },
				     { .segment = i },
				     i >= own_segments,
				     .earlier_size = earlier_size,
				     .zstd.method = COMPRESSION_ZSTD,
				     .presumed = i ? &none : presumed };
		uint64_t spool_start = input->spool_size;

		scan_segment(&scan);
		ok = !scan.failed;
		earlier_size += scan.window.source.size;
		if (scan.zstd.zstd)
			ARRAY_PUSH(&file->segments, input_spooled_since(input, spool_start));
		decompressor_clear(&scan.zstd);
		window_clear(&scan.window);
	}
	file->compressed = file->segments.count > own_segments;
	foreach (run, &file->runs.all)
		file->last_ns = MAX(file->last_ns, run->last_ns);
	/* Where the newest record comes first, the later place in the file wins a tie. */
	if (file->attrs.overwrites)
		ARRAY_REVERSE(&file->runs.all);
	return ok && runs_settle(&file->runs, request->err);
}
