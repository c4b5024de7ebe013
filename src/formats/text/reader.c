#include "base/pipeline.h"
#include "formats/text/recordings.h"
#include "formats/text/text.h"

#include <stdio.h>

#define BLOCK_SIZE ((uint64_t)256 << 10)
#define BLOCKS_PER_THREAD 4

struct text_reader {
	struct reader reader;
	struct source source;
	struct trace_info *info;
	struct names *buffers;
	uint64_t claimed; /* bytes */
	struct block *blocks;
	size_t block_count;
	struct block_parser **parsers; /* by thread */
	unsigned threads;
	struct pipeline *pipeline;
	struct reorder *reorder;
	bool drained;
	struct recordings recordings;
	unsigned dialects;
	unsigned time_units;
};

static bool claim_block(void *owner, size_t slot)
{
	struct text_reader *reader = owner;
	struct block *block = &reader->blocks[slot];

	if (reader->claimed == reader->source.size)
		return false;
	block->offset = reader->claimed;
	reader->claimed = block_boundary(&reader->source, reader->claimed + BLOCK_SIZE);
	block->size = reader->claimed - block->offset;
	reader->reader.progress = (float)reader->claimed / (float)reader->source.size;
	return true;
}

static void parse_block(void *owner, size_t slot, unsigned worker)
{
	struct text_reader *reader = owner;

	block_parse(reader->parsers[worker], &reader->blocks[slot]);
}

static void take_block(struct text_reader *reader, struct block *block)
{
	reader->dialects |= block->dialects;
	reader->time_units |= block->time_units;
	reader->info->unread_records += block->unread_lines;
	if (error_is_set(&block->damage))
		error_set_first(&reader->info->damage, "%s", block->damage.text);
	recordings_add(&reader->recordings, block);
}

static size_t text_next(struct reader *base, const struct event **events)
{
	struct text_reader *reader = (struct text_reader *)base;

	for (;;) {
		size_t count = reorder_take(reader->reorder, reader->drained, events);
		size_t slot;

		if (count || reader->drained)
			return count;
		reader->drained = !pipeline_next(reader->pipeline, &slot);
		if (reader->drained)
			recordings_end_one(&reader->recordings);
		else
			take_block(reader, &reader->blocks[slot]);
	}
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

	pipeline_free(reader->pipeline);
	describe(reader);
	for (size_t i = 0; i < reader->block_count; i++) {
		free(reader->blocks[i].events.items);
		free(reader->blocks[i].parts.items);
	}
	for (unsigned i = 0; i < reader->threads; i++)
		block_parser_free(reader->parsers[i]);
	free(reader->blocks);
	free(reader->parsers);
	reorder_free(reader->reorder);
	names_free(reader->buffers);
	free(reader);
}

static struct reader *text_open(const struct read_request *request, struct error *err)
{
	struct text_reader *reader = NEW(struct text_reader);

	(void)err;
	request->info->format = "text";
	reader->reader.next = text_next;
	reader->reader.close = text_close;
	reader->source = request->file->source;
	reader->info = request->info;
	reader->buffers = names_new();
	reader->threads = (unsigned)MIN(request->threads, reader->source.size / BLOCK_SIZE + 1);
	reader->parsers = alloc_zeroed(reader->threads, sizeof(struct block_parser *));
	for (unsigned i = 0; i < reader->threads; i++)
		reader->parsers[i] =
			block_parser_new(reader->source, reader->info, reader->buffers);
	reader->block_count = (size_t)reader->threads * BLOCKS_PER_THREAD;
	reader->blocks = alloc_zeroed(reader->block_count, sizeof(*reader->blocks));
	reader->reorder = reorder_new();
	reader->recordings = (struct recordings){ reader->info, reader->reorder };
	reader->pipeline = pipeline_new(&(struct pipeline_plan){
		reader, claim_block, parse_block, reader->block_count, reader->threads });
	return &reader->reader;
}

static bool text_recognises(const struct input_file *file, struct span head)
{
	(void)file;
	/* Binary formats carry text of their own, but not before their first NUL. */
	head.end = head.start + strnlen(head.start, span_length(head));
	while (!span_is_empty(head)) {
		struct span line = line_cleaned(span_split(&head, '\n'));
		struct line_header header;

		if (span_starts(line, "# tracer: ") || line_header_parse(line, &header))
			return true;
	}
	return false;
}

const struct format text_format = { .recognises = text_recognises, .open = text_open };
