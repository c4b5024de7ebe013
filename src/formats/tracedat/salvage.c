/*
 * Version 7 writes the index of a buffer after its data, so a file that was cut has lost it. This
 * finds the sections and each CPU's data again by walking the file.
 */
#include "formats/tracedat/file.h"

#include "formats/tracedat/ring_page.h"

static uint64_t page_aligned(uint64_t offset, uint32_t page_size)
{
	return (offset + page_size - 1) / page_size * page_size;
}

static uint64_t measure_chunks(struct tape *tape)
{
	uint64_t start = tape->offset;

	for (uint64_t left = tape_uint(tape, 4); left && !tape->failed; left--) {
		uint64_t packed_size = tape_uint(tape, 4);

		tape->offset += 4 + packed_size;
	}
	return tape->failed ? tape->window.source.size : tape->offset - start;
}

/* A CPU's pages end with its stated number of records, or where time starts again. */
static uint64_t measure_pages(const struct dat_file *file, struct tape *tape, int64_t records)
{
	uint64_t start = tape->offset;
	uint64_t last_stamp = 0;

	while (records > 0) {
		uint64_t page_start = tape->offset;
		struct cursor bytes = tape_take(tape, file->preamble.page_size);
		struct ring_page page;
		const uint8_t *record;
		size_t size;

		if (tape->failed)
			return tape->window.source.size;
		ring_page_open(&page, bytes, &file->page);
		if (page.stamp < last_stamp)
			return page_start - start;
		last_stamp = page.stamp;
		while (ring_page_next(&page, &record, &size))
			records--;
	}
	return tape->offset - start;
}

/* The statistics name the buffers in the file's order. */
static name_id next_buffer_name(const struct dat_file *file)
{
	foreach (stats, &file->options.stats) {
		bool indexed = false;

		foreach (buffer, &file->buffers)
			indexed |= *buffer == stats->buffer;
		if (!indexed && stats->records > 0)
			return stats->buffer;
	}
	return NAME_NONE;
}

/* CPUs follow each other at page boundaries, and those with no events take no room. */
static void salvage_buffer(struct dat_file *file, struct tape *tape, bool compressed)
{
	name_id name = next_buffer_name(file);
	struct dat_track track = { .page_size = file->preamble.page_size,
				   .buffer = (uint8_t)file->buffers.count,
				   .compressed = compressed };

	if (file->buffers.count == BUFFER_LIMIT || !dat_page_size_is_sound(file, track.page_size))
		return;
	ARRAY_PUSH(&file->buffers, name);
	track.offset = tape->offset;
	for (size_t i = 0; i < file->options.stats.count && i < DAT_TRACK_LIMIT; i++) {
		const struct dat_cpu_stats *stats = &file->options.stats.items[i];

		if (stats->buffer != name || stats->records <= 0 ||
		    (uint64_t)stats->cpu >= CPU_LIMIT)
			continue;
		track.cpu = (uint16_t)stats->cpu;
		tape->offset = track.offset =
			page_aligned(track.offset + track.size, track.page_size);
		track.size = compressed ? measure_chunks(tape) :
					  measure_pages(file, tape, stats->records);
		ARRAY_PUSH(&file->tracks, track);
	}
}

void dat_salvage(struct dat_file *file, uint64_t offset)
{
	SCOPED(tape) tape = tape_over(file->source, file->swap);
	size_t buffers = 0;

	for (tape.offset = offset;;) {
		struct dat_section section = dat_section_read(&tape);

		if (tape.failed)
			break;
		if (section.id == OPTION_BUFFER && ++buffers > file->buffers.count) {
			salvage_buffer(file, &tape, section.compressed);
			break;
		}
		if (section.size > file->source.size)
			break;
		tape.offset += section.size;
	}
}
