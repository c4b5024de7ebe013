/* The packets of a Perfetto trace, as far as we read them. */
#include "formats/perfetto/packet.h"

#include "formats/format.h"
#include "formats/perfetto/schema.h"

#define PACKET_KEY (TRACE_PACKET << 3 | WIRE_BYTES)
#define PACKET_SIZE_LIMIT ((uint64_t)256 << 20)
#define PACKET_PREFIX_LIMIT 11
#define PACKETS_TO_RECOGNISE 8

enum { FLAG_STATE_CLEARED = 1 };

static bool is_message(struct cursor bytes)
{
	for (struct proto_field field; proto_next(&bytes, &field);)
		continue;
	return !bytes.failed;
}

bool perfetto_recognises(struct span head)
{
	struct cursor trace = proto_over(head.start, span_length(head));
	struct proto_field packet;
	int packets = 0;

	while (packets < PACKETS_TO_RECOGNISE && cursor_left(&trace)) {
		if (*trace.at != PACKET_KEY)
			return false;
		if (!proto_next(&trace, &packet))
			break;
		if (!is_message(packet.bytes))
			return false;
		packets += cursor_left(&packet.bytes) > 0;
	}
	/* A first packet that is longer than the head must at least start like one. */
	return packets || (span_length(head) == FORMAT_HEAD_SIZE && trace.failed);
}

/* `place` is where its bytes lie. */
static void parse_packet(struct packet *packet, struct cursor bytes, struct source place)
{
	const uint8_t *start = bytes.at;

	*packet = (struct packet){ .interned = proto_over(start, 0), .whole = bytes };
	for (struct proto_field field; proto_next(&bytes, &field);) {
		uint32_t id = field.id;

		if (id == PACKET_BUNDLE || id == PACKET_PROCESS_TREE || id == PACKET_CONFIG ||
		    id == PACKET_FTRACE_STATS || id == PACKET_SERVICE_STATS ||
		    id == PACKET_SYSTEM_INFO || id == PACKET_DEFLATED || id == PACKET_UUID ||
		    id == PACKET_ZSTD || id == PACKET_SAMPLE || id == PACKET_CLOCKS ||
		    id == PACKET_TRACK_EVENT || id == PACKET_TRACK || id == PACKET_CPU_INFO ||
		    id == PACKET_FRAME_TIMELINE) {
			packet->content = field;
			packet->place = source_slice(&place, (uint64_t)(field.bytes.at - start),
						     cursor_left(&field.bytes));
		} else if (id == PACKET_INTERNED) {
			packet->interned = field.bytes;
		} else if (id == PACKET_DEFAULTS) {
			packet->has_defaults = true;
		} else if (id == PACKET_SEQUENCE) {
			packet->sequence_id = (uint32_t)field.number;
		} else if (id == PACKET_MACHINE) {
			packet->machine = (uint32_t)field.number;
		} else if (id == PACKET_AFTER_DROP) {
			packet->after_drop = field.number;
		} else if (id == PACKET_FIRST_ON_SEQUENCE) {
			packet->is_first = field.number;
		} else if (id == PACKET_SEQUENCE_FLAGS || id == PACKET_STATE_CLEARED) {
			packet->clears_state |= field.number & FLAG_STATE_CLEARED;
		} else if (id == PACKET_TIME) {
			packet->time = field.number;
		} else if (id == PACKET_CLOCK_ID) {
			packet->clock = (uint32_t)field.number;
		} else if (field.wire == WIRE_BYTES) {
			packet->other_data = id;
		}
	}
	packet->is_damaged = bytes.failed;
}

bool packet_read(struct window *window, uint64_t *offset, struct packet *packet)
{
	size_t reach = source_slice(&window->source, *offset, PACKET_PREFIX_LIMIT).size;
	const uint8_t *bytes = reach ? window_at(window, *offset, reach) : NULL;
	struct cursor prefix = proto_over(bytes ? bytes : (const uint8_t *)"", bytes ? reach : 0);
	bool is_packet = cursor_u8(&prefix) == PACKET_KEY;
	uint64_t size = proto_varint(&prefix);
	uint64_t body = *offset + reach - cursor_left(&prefix);

	if (!is_packet || prefix.failed || size > PACKET_SIZE_LIMIT ||
	    !(bytes = window_at(window, body, size)))
		return false;
	*offset = body + size;
	parse_packet(packet, proto_over(bytes, size), source_slice(&window->source, body, size));
	return true;
}
