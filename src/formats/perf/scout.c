#include "formats/perf/scout.h"

#include "base/workers.h"

#define PART_SIZE ((size_t)256 << 10)
#define OVERLAP_SIZE ((size_t)4 << 10) /* for the record that crosses into the next part */
#define SCOUT_LIMIT 16
#define RECORD_FINISHED_ROUND 68
#define CONVINCING_SAMPLES 3

struct scouts {
	const struct perf_attrs *attrs;
	struct source source;
	part_taker *take;
	void *owner;
	uint8_t *buffers;	    /* one for each thread */
	struct scouted_part *parts; /* by slot */
	uint64_t claimed;
	_Atomic bool is_stopped;
};

static bool claim(void *owner, size_t slot)
{
	struct scouts *scouts = owner;

	scouts->parts[slot].start = scouts->claimed;
	scouts->claimed += PART_SIZE;
	return !scouts->is_stopped && scouts->parts[slot].start < scouts->source.size;
}

static bool starts_samples(const uint8_t *bytes, size_t at, size_t size, bool swap)
{
	for (int i = 0; i < CONVINCING_SAMPLES; i++) {
		if (at + RECORD_HEADER_SIZE > size || load_u32(bytes + at, swap) != RECORD_SAMPLE ||
		    load_u16(bytes + at + 6, swap) < RECORD_HEADER_SIZE)
			return false;
		at += load_u16(bytes + at + 6, swap);
	}
	return true;
}

/* It stops at a record that tells the scan more than a time. */
static size_t find_runs(const struct perf_attrs *attrs, const uint8_t *bytes, size_t at,
			size_t size, struct scouted_part *part)
{
	const bool swap = attrs->swap;
	struct run run = { 0 };

	for (size_t length; at < PART_SIZE && at + RECORD_HEADER_SIZE <= size; at += length) {
		const uint8_t *record = bytes + at;
		uint32_t type = load_u32(record, swap);
		const struct perf_attr *attr = attrs->all.items;
		int64_t time_ns;

		length = load_u16(record + 6, swap);
		if (length < RECORD_HEADER_SIZE || at + length > size || type == RECORD_LOST ||
		    type == RECORD_LOST_SAMPLES ||
		    (type >= RECORD_FIRST_OF_PERF && type != RECORD_FINISHED_ROUND))
			break;
		if (UNLIKELY(type != RECORD_SAMPLE))
			attr = perf_attrs_find(attrs, record, length, false);
		time_ns = perf_record_time(attr, record, type, length, swap);
		if (time_ns == TIME_NONE)
			continue;
		if (UNLIKELY(!run.size || time_ns < run.last_ns)) {
			if (run.size)
				ARRAY_PUSH(&part->runs, run);
			run = (struct run){ time_ns, .offset = part->start + at };
		}
		run.last_ns = time_ns;
		run.size = part->start + at + length - run.offset;
	}
	if (run.size)
		ARRAY_PUSH(&part->runs, run);
	return at;
}

static void scout(void *owner, size_t slot, unsigned worker)
{
	struct scouts *scouts = owner;
	struct scouted_part *part = &scouts->parts[slot];
	uint8_t *bytes = scouts->buffers + worker * (PART_SIZE + OVERLAP_SIZE);
	size_t size = source_read(&scouts->source, part->start, bytes, PART_SIZE + OVERLAP_SIZE);
	size_t first = 0;

	while (first < OVERLAP_SIZE && !starts_samples(bytes, first, size, scouts->attrs->swap))
		first += RECORD_HEADER_SIZE;
	part->runs.count = 0;
	part->end = part->start + find_runs(scouts->attrs, bytes, first, size, part);
	part->start += first;
}

static void hand_over(void *owner, size_t slot)
{
	struct scouts *scouts = owner;

	if (!scouts->is_stopped)
		scouts->is_stopped = !scouts->take(scouts->owner, &scouts->parts[slot]);
}

void scout_file(const struct perf_attrs *attrs, struct source source, unsigned threads,
		part_taker *take, void *owner)
{
	unsigned workers = MIN(threads, SCOUT_LIMIT);
	struct scouted_part parts[SCOUT_LIMIT * SLOTS_PER_WORKER] = { 0 };
	struct scouts scouts = {
		attrs, source, take, owner, alloc_zeroed(workers, PART_SIZE + OVERLAP_SIZE), parts
	};

	workers_run(&(struct work_plan){ &scouts, workers, claim, scout, hand_over });
	for (size_t slot = 0; slot < COUNT_OF(parts); slot++)
		free(parts[slot].runs.items);
	free(scouts.buffers);
}
