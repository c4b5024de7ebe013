/* The blocks of CTF 1.8's metadata: trace, env, clock, stream and event. */
#include "formats/ctf/tsdl.h"

enum block_kind { BLOCK_TRACE, BLOCK_ENV, BLOCK_CLOCK, BLOCK_STREAM, BLOCK_EVENT, BLOCK_CALLSITE };

struct block {
	enum block_kind kind;
	struct clock_class clock;
	struct stream_class stream;
	struct event_class event;
};

static void assign_type(struct schema *schema, struct block *block, struct span key,
			const struct type *type)
{
	if (span_equals(key, "packet.header"))
		schema->packet_header = type;
	else if (span_equals(key, "packet.context"))
		block->stream.packet_context = type;
	else if (span_equals(key, "event.header"))
		block->stream.event_header = type;
	else if (span_equals(key, "event.context"))
		block->stream.event_context = type;
	else if (span_equals(key, "context"))
		block->event.context = type;
	else if (span_equals(key, "fields"))
		block->event.payload = type;
}

static void assign_value(struct schema *schema, struct block *block, struct span key,
			 struct token value)
{
	if (block->kind == BLOCK_ENV && value.kind == TOKEN_NUMBER)
		detail_add_number(&schema->environment, SCOPE_PAYLOAD, key, FORM_SIGNED,
				  value.number);
	else if (block->kind == BLOCK_ENV)
		detail_add_text(&schema->environment, SCOPE_PAYLOAD, key, value.text);
	else if (block->kind == BLOCK_TRACE && span_equals(key, "byte_order"))
		schema->big_endian = tsdl_byte_order(value.text) == ORDER_BIG;
	else if (block->kind == BLOCK_TRACE && span_equals(key, "uuid"))
		schema->uuid = schema_string(schema, value.text);
	else if (span_equals(key, "name"))
		block->clock.name = block->event.name = schema_string(schema, value.text);
	else if (span_equals(key, "id"))
		block->stream.id = block->event.id = (uint64_t)value.number;
	else if (span_equals(key, "stream_id"))
		block->event.stream_class = (uint64_t)value.number;
	else if (span_equals(key, "freq"))
		block->clock.frequency = (uint64_t)value.number;
	else if (span_equals(key, "offset_s"))
		block->clock.offset_s = value.number;
	else if (span_equals(key, "offset"))
		block->clock.offset_cycles = value.number;
}

static void take_block(struct tsdl *tsdl, enum block_kind kind)
{
	struct block block = { kind,
			       { .name = "", .frequency = NS_PER_S },
			       .event.name = "unnamed" };
	size_t outer_names = tsdl->schema->named_types.count;
	struct schema *schema = tsdl->schema;

	tsdl_expect(tsdl, "{");
	while (tsdl_in_block(tsdl)) {
		if (tsdl_take_alias(tsdl))
			continue;
		struct span key = tsdl_take(tsdl, TOKEN_WORD).text;
		if (tsdl_accept(tsdl, ":=")) {
			assign_type(schema, &block, key, tsdl_take_type(tsdl, false));
			tsdl_expect(tsdl, ";");
		} else {
			assign_value(schema, &block, key, tsdl_take_value(tsdl));
		}
	}
	tsdl->schema->named_types.count = outer_names;
	if (tsdl->failed)
		return;
	if (kind == BLOCK_CLOCK)
		ARRAY_PUSH(&schema->clocks, block.clock);
	else if (kind == BLOCK_STREAM)
		ARRAY_PUSH(&schema->streams, block.stream);
	else if (kind == BLOCK_EVENT)
		ARRAY_PUSH(&schema->events, block.event);
}

bool tsdl_parse(struct schema *schema, struct span text, struct error *err)
{
	static const char *const keywords[] = { "trace",  "env",   "clock",
						"stream", "event", "callsite" };
	struct tsdl tsdl = { schema, text, text, err };

	tsdl_advance(&tsdl);
	schema->version = 1;
	while (tsdl.token.kind != TOKEN_END) {
		size_t kind = 0;

		if (tsdl_take_alias(&tsdl))
			continue;
		while (kind < COUNT_OF(keywords) && !tsdl_accept(&tsdl, keywords[kind]))
			kind++;
		if (kind < COUNT_OF(keywords))
			take_block(&tsdl, (enum block_kind)kind);
		else
			tsdl_take_type(&tsdl, false);
		tsdl_expect(&tsdl, ";");
	}
	return !tsdl.failed;
}
