#include "formats/ctf/index.h"
#include "formats/ctf/packet.h"
#include "formats/merging_reader.h"

#include <stdio.h>

#define STREAM_EVENTS 96
/* The streams of a session start within this of each other, unless one has lost its start. */
#define START_SPREAD_NS (10 * NS_PER_MS)

struct ctf_stream {
	struct stream stream;
	struct ctf_reader *reader;
	const struct data_file *file;
	const struct data_file *files_end;
	struct packet_reader packets;
	struct detail packet_detail;
	uint64_t next_offset;
	bool in_packet;
	bool has_packets;
	bool finished;
	uint64_t discarded;
	uint64_t sequence;
	uint16_t cpu;
	int64_t last_ns;
	int64_t covered_to_ns;
	struct event loss; /* to come before the next event, unless its kind is EVENT_OTHER */
	struct event events[STREAM_EVENTS + 2];
};

struct ctf_reader {
	struct merging_reader base;
	const struct ctf_index *index;
	struct trace_info *info;
	struct name_cache cache;
	struct ctf_stream streams[];
};

static void note_loss(struct ctf_stream *stream, uint64_t count, int64_t until_ns)
{
	if (stream->loss.kind == EVENT_LOST) {
		count += stream->loss.lost.count;
		until_ns = MAX(until_ns, stream->loss.lost.until_ns);
	}
	stream->loss =
		event_loss(stream->last_ns, stream->cpu, stream->file->buffer,
			   stream->file->trace->user_space ? LOSS_USER_SPACE : LOSS_GAP, count);
	stream->loss.lost.until_ns = until_ns;
}

static void note_damage(struct ctf_stream *stream)
{
	error_set_first(&stream->reader->info->damage, "%s is cut short or damaged",
			stream->file->file->path);
	note_loss(stream, 0, 0);
	if (!stream->file->trace->user_space)
		stream->loss.lost.kind = LOSS_CUT;
	stream->in_packet = false;
}

/* A packet counts what was discarded up to its end, and so at any time since the one before. */
static void check_for_losses(struct ctf_stream *stream)
{
	const struct packet *packet = &stream->packets.packet;
	uint64_t sequence = (uint64_t)use_or(&packet->uses, USE_SEQUENCE, 0);
	uint64_t discarded = (uint64_t)use_or(&packet->uses, USE_DISCARDED, 0);
	uint64_t rise =
		(discarded - stream->discarded) & UINT64_MAX >> (64 - packet->plan->discarded_bits);

	if (stream->has_packets ? sequence > stream->sequence + 1 :
				  sequence && packet->begin_ns > stream->reader->index->begin_ns +
									 START_SPREAD_NS)
		note_loss(stream, 0, 0);
	/* The count in the first packet of a later chunk may be of losses long before it. */
	if (rise && (stream->has_packets || !sequence))
		note_loss(stream, rise, MAX(packet->end_ns, packet->begin_ns));
	stream->has_packets = true;
	stream->sequence = sequence;
	stream->discarded = discarded;
}

static bool next_packet(struct ctf_stream *stream)
{
	struct ctf_reader *reader = stream->reader;
	struct packet_reader *packets = &stream->packets;

	while (stream->next_offset >= stream->file->file->source.size) {
		if (stream->next_offset > stream->file->file->source.size)
			note_damage(stream);
		if (stream->file + 1 == stream->files_end)
			return false;
		window_retarget(&packets->window, (++stream->file)->file->source);
		stream->next_offset = 0;
	}
	packets->machine.detail = reader->info->details ? &stream->packet_detail : NULL;
	stream->in_packet = packet_open(packets, stream->file->trace, stream->next_offset);
	if (!stream->in_packet) {
		note_damage(stream);
		stream->next_offset = stream->file->file->source.size;
		return true;
	}
	/* It goes on, so what was missing was a gap and not its end. */
	if (stream->loss.kind == EVENT_LOST && stream->loss.lost.kind == LOSS_CUT)
		stream->loss.lost.kind = LOSS_GAP;
	check_for_losses(stream);
	stream->covered_to_ns = packets->packet.end_ns;
	stream->next_offset += packets->packet.size;
	reader->base.work_done += packets->packet.size;
	return true;
}

static void start_detail(struct ctf_stream *stream)
{
	const struct detail *packet = &stream->packet_detail;
	struct detail *detail = detail_pool_take(stream->reader->info->details);

	foreach (field, &packet->fields) {
		struct span name = span_of(detail_string(packet, field->name_at));

		if (field->form == FORM_TEXT)
			detail_add_text(detail, field->scope, name,
					span_of(detail_string(packet, field->text_at)));
		else if (!span_ends(name, "[]"))
			detail_add_number(detail, field->scope, name, field->form, field->number);
	}
	stream->packets.machine.detail = detail;
}

/* Gives the number of events that it made, the loss before the record among them. */
static inline size_t read_record(struct ctf_stream *stream, struct event *event)
{
	struct machine *machine = &stream->packets.machine;
	struct trace_info *info = stream->reader->info;
	bool after_loss = stream->loss.kind == EVENT_LOST;
	const uint64_t position = machine->at;
	const uint64_t clock = machine->clock;

	event += after_loss;
	machine->detail = NULL;
	const struct event_class *class = record_read(&stream->packets, info, event);
	/* Most events need no detail, and are read much faster without it. */
	if (class && UNLIKELY(trace_info_wants_detail(info, event))) {
		machine->at = position;
		machine->clock = clock;
		start_detail(stream);
		class = record_read(&stream->packets, info, event);
	}
	if (UNLIKELY(!class)) {
		machine->clock = clock;
		if (machine->detail)
			detail_pool_return(info->details, machine->detail);
		if (!packet_see_further(&stream->packets, position))
			note_damage(stream);
		return 0;
	}
	event->buffer = stream->file->buffer;
	stream->last_ns = event->time_ns;
	stream->cpu = event->cpu;
	if (UNLIKELY(after_loss)) {
		event[-1] = stream->loss;
		event[-1].time_ns = event->time_ns;
		event[-1].cpu = event->cpu;
		stream->loss.kind = EVENT_OTHER;
	}
	if (!machine->detail)
		return 1U + after_loss;
	machine->detail->name_at = detail_add_string(machine->detail, span_of(class->name));
	event_prepend_detail(event, machine->detail);
	return 2U + after_loss;
}

static inline size_t read_records(struct ctf_stream *stream, struct event *events, size_t limit)
{
	size_t count = 0;

	stream->packets.machine.detail = NULL;
	if (stream->loss.kind != EVENT_LOST)
		count = record_read_usual(&stream->packets, stream->reader->info,
					  stream->file->buffer, events, limit);
	if (!count)
		return read_record(stream, events);
	stream->last_ns = events[count - 1].time_ns;
	stream->cpu = events[count - 1].cpu;
	return count;
}

/* A tracer that stops closes each packet then. A converter only repeats the last event's time. */
static size_t add_stop(const struct ctf_stream *stream, struct event *event)
{
	if (stream->covered_to_ns <= stream->last_ns || stream->file->trace->user_space)
		return 0;
	*event = event_loss(stream->last_ns, stream->cpu, stream->file->buffer, LOSS_STOP, 0);
	event->lost.until_ns = stream->covered_to_ns;
	return 1;
}

static bool refill(struct stream *base)
{
	struct ctf_stream *stream = (struct ctf_stream *)base;
	const struct packet_reader *packets = &stream->packets;
	size_t count = 0;

	while (count < STREAM_EVENTS && !stream->finished) {
		/* Less than a byte is left only as padding. */
		if (stream->in_packet && packets->machine.at + 7 < packets->packet.content_bits) {
			count +=
				read_records(stream, &stream->events[count], STREAM_EVENTS - count);
		} else if (!next_packet(stream)) {
			stream->finished = true;
			if (stream->loss.kind == EVENT_LOST)
				stream->events[count++] = stream->loss;
			else
				count += add_stop(stream, &stream->events[count]);
		}
	}
	return stream_give(base, stream->events, count);
}

static void ctf_close(struct reader *base)
{
	struct ctf_reader *reader = (struct ctf_reader *)base;
	struct trace_info *info = reader->info;

	info->covered_to_ns = TIME_LIMIT;
	for (size_t i = 0; i < reader->index->stream_count; i++) {
		struct ctf_stream *stream = &reader->streams[i];

		if (stream->covered_to_ns > 0)
			info->covered_to_ns = MIN(info->covered_to_ns, stream->covered_to_ns);
		window_clear(&stream->packets.window);
		detail_clear(&stream->packet_detail);
	}
	merging_reader_free(&reader->base);
}

static void describe(const struct ctf_index *index, struct trace_info *info)
{
	const struct schema *schema =
		(index->kernel ? index->kernel : index->traces.items[0])->schema;
	const char *release = schema_text(schema, "kernel_release release");
	const char *tracer = schema_text(schema, "tracer_name");

	info->format = "ctf";
	int length = snprintf(info->variant, sizeof(info->variant), "CTF %s",
			      schema->version == 2 ? "2" : "1.8");
	if (span_starts(span_of(tracer), "lttng"))
		snprintf(info->variant + length, sizeof(info->variant) - (size_t)length,
			 " from LTTng %d.%d", (int)schema_number(schema, "tracer_major"),
			 (int)schema_number(schema, "tracer_minor"));
	info->kernel = release_name(info->names, span_of(release));
	info->architecture = release_name(info->names, span_of(schema_text(schema, "machine")));
	if (schema->clocks.count)
		info->clock = names_intern(info->names, span_of(schema->clocks.items[0].name));
}

static void start_streams(struct ctf_reader *reader)
{
	const struct ctf_index *index = reader->index;
	struct ctf_stream *stream = NULL;

	foreach (file, &index->files) {
		if (!stream || !file->continues) {
			stream = stream ? stream + 1 : reader->streams;
			stream->stream.refill = refill;
			stream->reader = reader;
			stream->file = file;
			stream->cpu = file->cpu;
			stream->last_ns = file->begin_ns;
			stream->packets.window =
				(struct window){ file->file->source,
						 window_step_among(index->stream_count) };
			stream->packets.machine.cache = &reader->cache;
			reader->info->covered_from_ns =
				MAX(reader->info->covered_from_ns, file->begin_ns);
			if (file->cpu != CPU_NONE)
				reader->info->cpus = MAX(reader->info->cpus, file->cpu + 1U);
		}
		stream->files_end = file + 1;
	}
}

static struct reader *ctf_open(const struct read_request *request)
{
	const struct ctf_index *index = request->index;
	size_t count = index->stream_count;
	struct ctf_reader *reader = NEW_WITH_STREAMS(struct ctf_reader, count);

	reader->base.total_work = index->total_bytes;
	reader->index = index;
	reader->info = request->info;
	reader->cache.names = request->info->names;
	describe(index, request->info);
	foreach (cut, &index->cuts)
		ARRAY_PUSH(&reader->base.last, *cut);
	start_streams(reader);
	return merging_reader_start(&reader->base,
				    merge_new(reader->streams, count, sizeof(*reader->streams)),
				    request->threads, ctf_close);
}

const struct format ctf_format = { .recognises_named = ctf_recognises,
				   .spans_files = true,
				   .scan = ctf_scan,
				   .index_size = sizeof(struct ctf_index),
				   .clear_index = ctf_clear_index,
				   .open = ctf_open };
