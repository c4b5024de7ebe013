#include "base/workers.h"
#include "formats/arrival.h"
#include "formats/format.h"
#include "formats/text/recordings.h"

#include <stdio.h>

#define BLOCK_SIZE ((uint64_t)256 << 10)
/*
 * The events that are still held for reordering at the end are spread over this many empty slices,
 * because an analysis keeps all of a slice's results in memory.
 */
#define CLOSING_SLICES 24

struct text_reader {
	struct reader reader;
	struct input *input;
	struct source source; /* as far as it has arrived */
	struct trace_info *info;
	struct names *buffers;
	uint64_t claimed;		      /* bytes */
	ARRAY(struct block) blocks;	      /* by slot */
	ARRAY(struct block_parser *) parsers; /* by worker */
	bool has_claimed_all;
	size_t closing_claims; /* that are left */
	size_t closing_turns;  /* likewise */
	bool is_delivering;    /* the block that has its turn has been added */
	struct recordings recordings;
	unsigned dialects;
	unsigned time_units;
};

static size_t closing_slices(const struct block *last)
{
	return MIN(last->offset / BLOCK_SIZE, CLOSING_SLICES);
}

static bool text_claim(struct reader *base, struct trace_slice *slice)
{
	struct text_reader *reader = (struct text_reader *)base;
	struct block *block = &reader->blocks.items[slice->slot];
	float share = 1;

	if (reader->input->arrival)
		share = arrival_await(reader->input->arrival, &reader->source,
				      reader->claimed + BLOCK_SIZE + BOUNDARY_REACH);
	block->size = 0;
	if (reader->claimed == reader->source.size)
		return reader->closing_claims && reader->closing_claims--;
	block->offset = reader->claimed;
	reader->claimed = block_boundary(&reader->source, reader->claimed + BLOCK_SIZE);
	block->size = reader->claimed - block->offset;
	reader->has_claimed_all = block->is_last = reader->claimed == reader->source.size;
	if (block->is_last)
		reader->closing_claims = closing_slices(block);
	reader->reader.progress = share * (float)reader->claimed / (float)reader->source.size;
	return true;
}

static void text_decode(struct reader *base, struct trace_slice *slice, unsigned worker)
{
	struct text_reader *reader = (struct text_reader *)base;
	struct block *block = &reader->blocks.items[slice->slot];

	if (block->size)
		block_parse(reader->parsers.items[worker], block);
}

static void take_block(struct text_reader *reader, struct block *block)
{
	const struct notices *notices = &reader->recordings.notices;

	reader->dialects |= block->dialects;
	reader->time_units |= block->time_units;
	reader->info->unread_records += block->unread_lines;
	if (error_is_set(&block->damage))
		error_set_first(&reader->info->damage, "%s", block->damage.text);
	recordings_add(&reader->recordings, block);
	bool has_losses = notices->overwritten || notices->written_events > notices->kept_events;
	reader->info->intact_cpus = has_losses || reader->recordings.number ? 0 : notices->cpus;
}

/* Lines may be out of order across blocks, so events come out some blocks after their own. */
static size_t text_deliver(struct reader *base, struct trace_slice *slice, struct event **events)
{
	struct text_reader *reader = (struct text_reader *)base;
	struct block *block = &reader->blocks.items[slice->slot];

	if (!reader->is_delivering && block->size) {
		take_block(reader, block);
		if (block->is_last) {
			recordings_end_one(&reader->recordings);
			reader->closing_turns = closing_slices(block);
		}
	} else if (!reader->is_delivering) {
		reader->closing_turns--;
	}
	size_t held = block->size && !block->is_last ?
			      REORDER_WINDOW :
			      REORDER_WINDOW / CLOSING_SLICES * reader->closing_turns;
	size_t count = reorder_take(reader->recordings.reorder, held, events);
	reader->is_delivering = count > 0;
	return count;
}

static const char *variant_of(const struct text_reader *reader)
{
	if (reader->recordings.all.from_trace_cmd)
		return "trace-cmd report text";
	if (reader->dialects & 1U << DIALECT_GRAPH)
		return "function_graph text";
	if (reader->dialects & 1U << DIALECT_LATENCY)
		return "ftrace text, latency format";
	return reader->dialects == 1U << DIALECT_PERF ? "perf script text" : "ftrace text";
}

static void describe(const struct text_reader *reader)
{
	const struct notices *notices = &reader->recordings.all;
	struct trace_info *info = reader->info;

	snprintf(info->variant, sizeof(info->variant), "%s", variant_of(reader));
	info->cpus = notices->cpus;
	/* The header does not count what a full buffer drops if it may not overwrite. */
	info->may_stop_silently = true;
	if (notices->kernel[0])
		info->kernel = names_intern(info->names, span_of(notices->kernel));
	/* The best unit that any line has; a stray line does not spoil the rest. */
	if (reader->time_units)
		info->time_unit = (enum time_unit)__builtin_ctz(reader->time_units);
}

static void text_close(struct reader *base)
{
	struct text_reader *reader = (struct text_reader *)base;

	if (reader->input->arrival && reader->has_claimed_all) {
		arrival_conclude(reader->input);
		if (error_is_set(&reader->input->damage))
			reader->info->damage = reader->input->damage;
	}
	/* A pass that stopped early has not come to the end of its recording. */
	notices_merge(&reader->recordings.all, &reader->recordings.notices);
	describe(reader);
	foreach (block, &reader->blocks) {
		free(block->events.items);
		free(block->parts.items);
	}
	foreach (parser, &reader->parsers)
		block_parser_free(*parser);
	free(reader->blocks.items);
	free(reader->parsers.items);
	reorder_free(reader->recordings.reorder);
	names_free(reader->buffers);
	free(reader);
}

static struct reader *text_open(const struct read_request *request)
{
	struct text_reader *reader = NEW(struct text_reader);
	struct source source = reader->source = request->file->source;

	reader->input = request->input;
	if (request->input->arrival)
		source.size = UNPACKED_SIZE_LIMIT;
	unsigned workers = (unsigned)MIN(request->threads, source.size / BLOCK_SIZE + 1);
	request->info->format = "text";
	reader->reader =
		(struct reader){ text_claim, text_decode, text_deliver, text_close, workers };
	reader->info = request->info;
	reader->buffers = names_new();
	for (unsigned i = 0; i < workers; i++)
		ARRAY_PUSH(&reader->parsers,
			   block_parser_new(source, reader->info, reader->buffers));
	ARRAY_EXTEND(&reader->blocks, (size_t)workers * SLOTS_PER_WORKER);
	reader->recordings = (struct recordings){ reader->info, reorder_new() };
	return &reader->reader;
}

static bool text_recognises(struct span head)
{
	/* Binary formats carry text of their own, but not before their first NUL. */
	head.end = head.start + strnlen(head.start, span_length(head));
	while (!span_is_empty(head)) {
		struct span line = line_cleaned(span_split(&head, '\n'));

		if (span_starts(line, "# tracer: ") || line_is_event(line))
			return true;
	}
	return false;
}

const struct format text_format = { .recognises = text_recognises, .open = text_open };
