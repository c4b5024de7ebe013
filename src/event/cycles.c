#include "event/cycles.h"

struct cycle_reader {
	struct reader reader;
	struct reader *inner;
	int64_t cycles_per_second;
	ARRAY(struct event) batch;
};

static size_t cycles_next(struct reader *base, const struct event **events)
{
	struct cycle_reader *reader = (struct cycle_reader *)base;
	const struct event *raw;
	size_t count = reader->inner->next(reader->inner, &raw);

	ARRAY_RESERVE(&reader->batch, count);
	for (size_t i = 0; i < count; i++) {
		reader->batch.items[i] = raw[i];
		reader->batch.items[i].time_ns = time_clamped((wide_int)raw[i].time_ns * NS_PER_S /
							      reader->cycles_per_second);
	}
	base->progress = reader->inner->progress;
	*events = reader->batch.items;
	return count;
}

static void cycles_close(struct reader *base)
{
	struct cycle_reader *reader = (struct cycle_reader *)base;

	reader->inner->close(reader->inner);
	free(reader->batch.items);
	free(reader);
}

struct reader *cycles_to_ns(struct reader *inner, int64_t cycles_per_second)
{
	struct cycle_reader *reader = NEW(struct cycle_reader);

	reader->reader.next = cycles_next;
	reader->reader.close = cycles_close;
	reader->inner = inner;
	reader->cycles_per_second = cycles_per_second;
	return &reader->reader;
}
