#include "formats/perfetto/packet.h"

#include "formats/perfetto/schema.h"

#define PACKET_KEY (TRACE_PACKET << 3 | WIRE_BYTES)
#define PACKET_SIZE_LIMIT ((uint64_t)256 << 20)
#define PACKET_PREFIX_LIMIT 11
#define PACKETS_TO_RECOGNISE 8

enum { FLAG_STATE_CLEARED = 1 };

static bool is_message(struct cursor bytes)
{
	struct proto_field field;

	while (proto_next(&bytes, &field))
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
static void parse_packet(struct packet *packet, struct cursor bytes, struct place place)
{
	const uint8_t *start = bytes.at;
	struct proto_field field;

	*packet = (struct packet){ .interned = proto_over(start, 0) };
	while (proto_next(&bytes, &field)) {
		switch (field.id) {
		case PACKET_BUNDLE:
		case PACKET_PROCESS_TREE:
		case PACKET_CONFIG:
		case PACKET_FTRACE_STATS:
		case PACKET_SERVICE_STATS:
		case PACKET_SYSTEM_INFO:
		case PACKET_DEFLATED:
		case PACKET_UUID:
		case PACKET_ZSTD:
			packet->content = field;
			packet->place =
				(struct place){ place.offset + (uint64_t)(field.bytes.at - start),
						cursor_left(&field.bytes), place.segment };
			break;
		case PACKET_INTERNED:
			packet->interned = field.bytes;
			break;
		case PACKET_SEQUENCE:
			packet->sequence_id = (uint32_t)field.number;
			break;
		case PACKET_MACHINE:
			packet->machine = (uint32_t)field.number;
			break;
		case PACKET_AFTER_DROP:
			packet->after_drop = field.number;
			break;
		case PACKET_FIRST_ON_SEQUENCE:
			packet->is_first = field.number;
			break;
		case PACKET_SEQUENCE_FLAGS:
		case PACKET_STATE_CLEARED:
			packet->clears_state |= field.number & FLAG_STATE_CLEARED;
			break;
		default:
			break;
		}
	}
	packet->is_damaged = bytes.failed;
}

bool packet_read(struct window *window, uint32_t segment, uint64_t *offset, struct packet *packet)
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
	parse_packet(packet, proto_over(bytes, size), (struct place){ body, size, segment });
	return true;
}
