#include "formats/text/recordings.h"

/* In order of appearance, as a name's id depends on which thread met it first. */
static uint8_t renumbered(struct recordings *recordings, uint8_t buffer)
{
	if (!buffer && !recordings->number)
		return 0;
	if (recordings->renumbered[buffer])
		return recordings->renumbered[buffer];
	if (recordings->last_buffer == PERF_SWITCH_BUFFER - 1)
		error_set_first(&recordings->info->damage,
				"it holds more than the limit of %d recordings and buffers",
				PERF_SWITCH_BUFFER);
	else
		recordings->last_buffer++;
	return recordings->renumbered[buffer] = recordings->last_buffer;
}

void recordings_end_one(struct recordings *recordings)
{
	const struct notices *notices = &recordings->notices;
	struct trace_info *info = recordings->info;
	/* OpenHarmony's hitrace says that it kept none, and then prints all. */
	uint64_t kept = notices->kept_events || !recordings->entries ? notices->kept_events :
								       notices->written_events;

	info->stated_losses += notices->written_events - kept;
	if (kept > recordings->entries && !recordings->has_graph)
		info->absent_events += kept - recordings->entries;
	if (notices->overwritten || notices->written_events > kept) {
		struct event loss = event_loss(recordings->last_ns, CPU_NONE,
					       renumbered(recordings, 0), LOSS_OF_START, 0);

		reorder_add(recordings->reorder, &loss, 1);
	}
	notices_merge(&recordings->all, notices);
	recordings->notices = (struct notices){ 0 };
	recordings->number += recordings->entries > 0;
	recordings->entries = 0;
	memset(recordings->renumbered, 0, sizeof(recordings->renumbered));
}

/* The tracepoint comes before perf's own record of the same switch, and says more. */
static size_t judge_perf_switches(struct recordings *recordings, struct event *events, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		recordings->has_tracepoint_switches |=
			events[i].kind == EVENT_SWITCH && events[i].buffer != PERF_SWITCH_BUFFER;
	for (size_t i = 0; i < count; i++) {
		if (events[i].buffer != PERF_SWITCH_BUFFER) {
			events[kept++] = events[i];
		} else if (!recordings->has_tracepoint_switches) {
			events[kept] = events[i];
			events[kept++].buffer = 0;
		}
	}
	return kept;
}

void recordings_add(struct recordings *recordings, struct block *block)
{
	size_t start = 0;

	recordings->has_graph |= block->dialects & 1U << DIALECT_GRAPH;
	for (size_t place = 0; place < block->parts.count; place++) {
		const struct block_part *part = &block->parts.items[place];
		struct event *events = block->events.items + start;
		size_t count = part->end - start;

		start = part->end;
		if (place && recordings->entries)
			recordings_end_one(recordings);
		notices_merge(&recordings->notices, &part->notices);
		recordings->entries += part->entries;
		if (block->perf_switches)
			count = judge_perf_switches(recordings, events, count);
		if (!count)
			continue;
		for (size_t i = 0; (recordings->number || block->names_buffers) && i < count; i++)
			events[i].buffer = renumbered(recordings, events[i].buffer);
		recordings->last_ns = events[count - 1].time_ns;
		reorder_add(recordings->reorder, events, count);
	}
}
