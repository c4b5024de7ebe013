#include "formats/perf/scout.h"

#include "base/pipeline.h"

#define PART_SIZE ((size_t)256 << 10)
#define OVERLAP_SIZE ((size_t)4 << 10) /* for the record that crosses into the next part */
#define SLOTS 16
#define RECORD_FINISHED_ROUND 68
#define CONVINCING_SAMPLES 3

struct scouts {
	const struct perf_attrs *attrs;
	struct source source;
	uint64_t claimed;
	struct pipeline *pipeline;
	uint8_t *buffers; /* one for each thread */
	struct stretch stretches[SLOTS];
};

static bool claim(void *owner, size_t slot)
{
	struct scouts *scouts = owner;

	scouts->stretches[slot].start = scouts->claimed;
	scouts->claimed += PART_SIZE;
	return scouts->stretches[slot].start < scouts->source.size;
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
			size_t size, struct stretch *stretch)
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
				ARRAY_PUSH(&stretch->runs, run);
			run = (struct run){ time_ns, .offset = stretch->start + at };
		}
		run.last_ns = time_ns;
		run.size = stretch->start + at + length - run.offset;
	}
	if (run.size)
		ARRAY_PUSH(&stretch->runs, run);
	return at;
}

static void scout(void *owner, size_t slot, unsigned worker)
{
	struct scouts *scouts = owner;
	struct stretch *stretch = &scouts->stretches[slot];
	uint8_t *bytes = scouts->buffers + worker * (PART_SIZE + OVERLAP_SIZE);
	size_t size = source_read(&scouts->source, stretch->start, bytes, PART_SIZE + OVERLAP_SIZE);
	size_t first = 0;

	while (first < OVERLAP_SIZE && !starts_samples(bytes, first, size, scouts->attrs->swap))
		first += RECORD_HEADER_SIZE;
	stretch->runs.count = 0;
	stretch->end = stretch->start + find_runs(scouts->attrs, bytes, first, size, stretch);
	stretch->start += first;
}

struct scouts *scouts_new(const struct perf_attrs *attrs, struct source source, unsigned threads)
{
	struct scouts *scouts = NEW(struct scouts);

	scouts->attrs = attrs;
	scouts->source = source;
	scouts->buffers = alloc_zeroed(threads, PART_SIZE + OVERLAP_SIZE);
	scouts->pipeline =
		pipeline_new(&(struct pipeline_plan){ scouts, claim, scout, SLOTS, threads });
	return scouts;
}

const struct stretch *scouts_next(struct scouts *scouts)
{
	size_t slot;

	return pipeline_next(scouts->pipeline, &slot) ? &scouts->stretches[slot] : NULL;
}

void scouts_free(struct scouts *scouts)
{
	pipeline_free(scouts->pipeline);
	for (size_t slot = 0; slot < SLOTS; slot++)
		free(scouts->stretches[slot].runs.items);
	free(scouts->buffers);
	free(scouts);
}
