/*
 * Threads that go ahead of the scan. Each guesses where a record starts in its part of the file,
 * and finds the runs from there. The scan uses them only if it comes to that very place.
 */
#include "formats/perf/file.h"

#include "base/workers.h"

#define PART_SIZE ((size_t)256 << 10)
#define OVERLAP_SIZE ((size_t)4 << 10) /* for the record that crosses into the next part */
#define WORKER_LIMIT 16
#define RECORD_FINISHED_ROUND 68
#define CONVINCING_SAMPLES 3

struct prescan {
	const struct perf_file *file;
	struct source source;
	part_taker *take;
	void *owner;
	uint8_t *buffers;	    /* one for each thread */
	struct scanned_part *parts; /* by slot */
	uint64_t claimed;
	_Atomic bool is_stopped;
};

static bool claim(void *owner, size_t slot)
{
	struct prescan *prescan = owner;

	prescan->parts[slot].start = prescan->claimed;
	prescan->claimed += PART_SIZE;
	return !prescan->is_stopped && prescan->parts[slot].start < prescan->source.size;
}

static bool starts_samples(struct cursor bytes, size_t at)
{
	for (int i = 0; i < CONVINCING_SAMPLES; i++) {
		struct perf_record record;

		if (at + RECORD_HEADER_SIZE > cursor_left(&bytes))
			return false;
		record = perf_record_over(bytes.at + at, bytes.swap);
		if (record.size < RECORD_HEADER_SIZE || record.type != RECORD_SAMPLE)
			return false;
		at += record.size;
	}
	return true;
}

/* It stops at a record that tells the scan more than a time. */
static size_t find_runs(const struct perf_attrs *attrs, struct cursor bytes, size_t at,
			struct scanned_part *part)
{
	const size_t size = cursor_left(&bytes);
	struct run run = { 0 };

	for (struct perf_record record; at < PART_SIZE && at + RECORD_HEADER_SIZE <= size;
	     at += record.size) {
		const struct perf_attr *attr = attrs->all.items;
		int64_t time_ns;

		record = perf_record_over(bytes.at + at, bytes.swap);
		if (record.size < RECORD_HEADER_SIZE || at + record.size > size ||
		    record.type == RECORD_LOST || record.type == RECORD_LOST_SAMPLES ||
		    (record.type >= RECORD_FIRST_OF_PERF && record.type != RECORD_FINISHED_ROUND))
			break;
		if (UNLIKELY(record.type != RECORD_SAMPLE))
			attr = perf_attrs_find(attrs, record);
		time_ns = perf_record_time(attr, record);
		if (time_ns != TIME_NONE)
			run_extend(&run, &part->runs, time_ns, part->start + at, record.size,
				   false);
	}
	run_end(&run, &part->runs);
	return at;
}

static void scan_part(void *owner, size_t slot, unsigned worker)
{
	struct prescan *prescan = owner;
	struct scanned_part *part = &prescan->parts[slot];
	uint8_t *buffer = prescan->buffers + worker * (PART_SIZE + OVERLAP_SIZE);
	size_t size = source_read(&prescan->source, part->start, buffer, PART_SIZE + OVERLAP_SIZE);
	struct cursor bytes = cursor_over(buffer, size, prescan->file->swap);
	size_t first = 0;

	while (first < OVERLAP_SIZE && !starts_samples(bytes, first))
		first += RECORD_HEADER_SIZE;
	part->runs.all.count = 0;
	part->end = part->start + find_runs(&prescan->file->attrs, bytes, first, part);
	part->start += first;
}

static void hand_over(void *owner, size_t slot)
{
	struct prescan *prescan = owner;

	if (!prescan->is_stopped)
		prescan->is_stopped = !prescan->take(prescan->owner, &prescan->parts[slot]);
}

void perf_prescan(const struct perf_file *file, struct source source, unsigned threads,
		  part_taker *take, void *owner)
{
	unsigned workers = MIN(threads, WORKER_LIMIT);
	struct scanned_part parts[WORKER_LIMIT * SLOTS_PER_WORKER] = { 0 };
	struct prescan prescan = {
		file, source, take, owner, alloc_zeroed(workers, PART_SIZE + OVERLAP_SIZE), parts
	};

	workers_run(&(struct work_plan){ &prescan, workers, claim, scan_part, hand_over });
	for (size_t slot = 0; slot < COUNT_OF(parts); slot++)
		runs_clear(&parts[slot].runs);
	free(prescan.buffers);
}
