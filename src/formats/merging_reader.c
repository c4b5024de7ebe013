#include "formats/merging_reader.h"

#include "base/workers.h"

/* Raises `cpus` to take in those that the events name, of which the file may have nothing. */
static unsigned cpus_named_by(const struct event *events, size_t count, unsigned cpus)
{
	for (const struct event *event = events; event < events + count; event++) {
		bool has_target = event_kind_has_target_cpu(event->kind);

		if (event->type && event->cpu < CPU_LIMIT)
			cpus = MAX(cpus, event->cpu + 1U);
		if (has_target && event->task.cpu < CPU_LIMIT)
			cpus = MAX(cpus, event->task.cpu + 1U);
	}
	return cpus;
}

static bool claim(struct reader *base, struct trace_slice *slice)
{
	struct merging_reader *reader = (struct merging_reader *)base;

	reader->worker = (unsigned)(slice->slot / SLOTS_PER_WORKER);
	bool has_events =
		slice_take_list(slice, &reader->first) || merge_into_slice(reader->merge, slice);

	base->progress = (float)reader->work_done / (float)MAX(reader->total_work, 1);
	if (reader->is_cut)
		reader->cpus =
			cpus_named_by(slice->events.items, slice->events.count, reader->cpus);
	if (has_events)
		return true;
	if (reader->end)
		reader->end(reader);
	reader->end = NULL;
	return slice_take_list(slice, &reader->last);
}

struct reader *merging_reader_start(struct merging_reader *reader, struct merge *merge,
				    unsigned threads, void (*close)(struct reader *))
{
	reader->merge = merge;
	reader->reader = (struct reader){ claim, .close = close,
					  .workers = MIN(threads, SERIAL_READER_WORKERS) };
	return &reader->reader;
}

void merging_reader_free(struct merging_reader *reader)
{
	merge_free(reader->merge);
	free(reader->first.items);
	free(reader->last.items);
	free(reader);
}
