#include "formats/ctf/packet.h"

#define PACKET_MAGIC 0xc1fc1fc1
#define HEADER_REACH 4096

/* Shows the machine `size` bytes or more from `position`, or all that the packet has. */
static void view(struct packet_reader *reader, uint64_t position, size_t size)
{
	struct machine *machine = &reader->machine;
	struct window *window = &reader->window;
	uint64_t offset = reader->packet.offset + position / 8;

	machine->bytes =
		window_at(window, offset, source_slice(&window->source, offset, size).size);
	machine->first = machine->end = position / 8 * 8;
	if (machine->bytes && offset <= window->source.size)
		machine->end += (window->offset + window->size - offset) * 8;
	machine->end = MIN(machine->end, reader->packet.content_bits);
	machine->at = position;
	machine->failed = machine->overran = !machine->bytes;
}

bool packet_see_further(struct packet_reader *reader, uint64_t position)
{
	uint64_t end = reader->machine.end;
	uint64_t seen = end > position ? (end - position) / 8 : 0;

	if (!reader->machine.overran || seen >= EVENT_SIZE_LIMIT)
		return false;
	view(reader, position, MAX(2 * seen + 2, HEADER_REACH));
	return reader->machine.end > end;
}

static bool read_header(struct packet_reader *reader, const struct ctf_trace *trace)
{
	struct machine *machine = &reader->machine;

	machine->uses.present = 0;
	if (machine->detail)
		machine->detail->fields.count = machine->detail->strings.count = 0;
	program_run(&trace->packet_header, machine);
	if (machine->failed ||
	    (uint32_t)use_or(&machine->uses, USE_MAGIC, PACKET_MAGIC) != PACKET_MAGIC)
		return false;
	reader->packet.plan =
		ctf_trace_stream(trace, (uint64_t)use_or(&machine->uses, USE_STREAM_CLASS, 0));
	if (!reader->packet.plan)
		return false;
	program_run(&reader->packet.plan->packet_context, machine);
	return !machine->failed;
}

bool packet_open(struct packet_reader *reader, const struct ctf_trace *trace, uint64_t offset)
{
	struct machine *machine = &reader->machine;
	struct packet *packet = &reader->packet;
	const struct uses *uses = &packet->uses;
	uint64_t bits = source_from(&reader->window.source, offset).size * 8;
	uint64_t clock = machine->clock;

	*packet = (struct packet){ .offset = offset, .content_bits = bits, .end_ns = TIME_NONE };
	for (view(reader, 0, HEADER_REACH); !read_header(reader, trace); machine->clock = clock)
		if (!packet_see_further(reader, 0))
			return false;
	packet->uses = machine->uses;
	/* Either size stands for the other, and without both the packet fills its file. */
	bits = (uint64_t)use_or(uses, USE_PACKET_BITS,
				use_or(uses, USE_CONTENT_BITS, (int64_t)bits));
	packet->content_bits = (uint64_t)use_or(uses, USE_CONTENT_BITS, (int64_t)bits);
	packet->size = bits / 8 + (bits % 8 != 0);
	packet->begin_ns = stream_plan_ns(packet->plan, machine->clock);
	/* A tracer that crashed leaves the end at 0. */
	if (use_is_set(uses, USE_END_CLOCK) && (uint64_t)uses->of[USE_END_CLOCK] >= machine->clock)
		packet->end_ns = stream_plan_ns(packet->plan, (uint64_t)uses->of[USE_END_CLOCK]);
	machine->end = MIN(machine->end, packet->content_bits);
	return packet->size && packet->content_bits <= bits && machine->at <= packet->content_bits;
}
