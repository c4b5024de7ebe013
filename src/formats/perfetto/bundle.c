#include "formats/perfetto/index.h"

#include "event/task_state.h"
#include "formats/text/body_memo.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#define MESSAGE_FIELD_LIMIT 32
#define BODY_VECTORS 2 /* enough for a switch */
/* No kernel object lies this low, and no drain has this many pointers. */
#define POINTER_INDEX_LIMIT (1U << 24)

/* The values of an event's fields, which its plan names. */
struct message {
	struct proto_field values[MESSAGE_FIELD_LIMIT]; /* with an id of 0 where there is none */
	size_t count;
};

struct plan {
	uint16_t type;
	struct meaning meaning;
	int places[ROLE_COUNT];
	int pointer_place; /* of the address of its timer or work item, or -1 */
	struct span names[MESSAGE_FIELD_LIMIT];
	size_t name_count;
};

struct bundle_decoder {
	struct trace_info *info;
	const struct interned *interned;
	struct numbering numbering;	/* of the bundle at hand */
	KEYED_ARRAY(struct plan) plans; /* by message_key() */
	ARRAY(name_id) compact_names;
	ARRAY(uint64_t) columns[COMPACT_FIELD_LIMIT];
	struct message message;
	uint64_t unread_records;
	struct name_cache cache;
	struct body_memo memo;
};

struct bundle_decoder *bundle_decoder_new(struct trace_info *info, const struct interned *interned)
{
	struct bundle_decoder *decoder = NEW(struct bundle_decoder);

	decoder->info = info;
	decoder->interned = interned;
	decoder->cache.names = info->names;
	return decoder;
}

void bundle_decoder_close(struct bundle_decoder *decoder)
{
	if (!decoder)
		return;
	decoder->info->unread_records += decoder->unread_records;
	for (size_t i = 0; i < COMPACT_FIELD_LIMIT; i++)
		free(decoder->columns[i].items);
	KEYED_CLEAR(&decoder->plans);
	free(decoder->compact_names.items);
	free(decoder);
}

static int find_field(void *owner, struct span name, enum role role)
{
	const struct plan *plan = owner;

	(void)role;
	for (size_t i = 0; i < plan->name_count; i++)
		if (span_same(plan->names[i], name))
			return (int)i;
	return -1;
}

static void complete_plan(struct bundle_decoder *decoder, struct plan *plan, struct span name)
{
	plan->type = trace_info_type(decoder->info, name);
	plan->meaning = catalog_find(name, decoder->info->names);
	if (!plan->meaning.entry ||
	    !catalog_bind(plan->meaning.entry, find_field, plan, plan->places))
		plan->meaning.kind = EVENT_OTHER;
	plan->pointer_place = MAX(find_field(plan, span_of("hrtimer"), ROLE_NUMBER),
				  find_field(plan, span_of("work"), ROLE_NUMBER));
}

/* Names the plan's fields from a DescriptorProto, and gives the event's name. */
static struct span read_descriptor(struct plan *plan, struct cursor descriptor)
{
	enum { DESCRIPTOR_NAME = 1, DESCRIPTOR_FIELD = 2, FIELD_NAME = 1, FIELD_NUMBER = 3 };
	struct proto_field field;

	for (struct cursor rest = descriptor; proto_next_of(&rest, DESCRIPTOR_FIELD, &field);) {
		uint64_t number = proto_find(field.bytes, FIELD_NUMBER).number;

		if (!number || number > MESSAGE_FIELD_LIMIT)
			continue;
		while (plan->name_count < number)
			plan->names[plan->name_count++] = span_of("");
		plan->names[number - 1] = proto_text(proto_find(field.bytes, FIELD_NAME));
	}
	return proto_text(proto_find(descriptor, DESCRIPTOR_NAME));
}

static const struct plan *plan_of(struct bundle_decoder *decoder, uint32_t id)
{
	uint64_t key = message_key(decoder->numbering, id);
	struct plan *plan = KEYED_FIND(&decoder->plans, key);
	char number[32];

	if (plan)
		return plan;
	if (decoder->plans.count == TYPE_LIMIT)
		return &decoder->plans.items[TYPE_LIMIT - 1];
	plan = KEYED_ADD(&decoder->plans, key);
	const struct ftrace_message *known = ftrace_message_find(id);
	for (struct span rest = span_of(known ? known->fields : ""); !span_is_empty(rest);)
		plan->names[plan->name_count++] = span_split(&rest, ' ');
	struct span name =
		known ? span_of(known->name) :
			read_descriptor(plan, interned_descriptor(decoder->interned, key));
	snprintf(number, sizeof(number), "ftrace_event_%" PRIu32, id);
	complete_plan(decoder, plan, span_is_empty(name) ? span_of(number) : name);
	return plan;
}

/* The values of a repeated field take the places after it. */
static void read_message(struct message *message, struct cursor bytes)
{
	uint32_t last_id = 0;

	message->count = 0;
	for (struct proto_field field; proto_next(&bytes, &field); last_id = field.id) {
		size_t place = field.id == last_id ? message->count : field.id - 1;

		if (place >= MESSAGE_FIELD_LIMIT)
			continue;
		while (message->count <= place)
			message->values[message->count++].id = 0;
		message->values[place] = field;
	}
}

/* An event that the schema lacks carries its own name and those of its fields. */
static void read_generic(struct bundle_decoder *decoder, struct cursor bytes, struct plan *plan)
{
	struct proto_field name = proto_find(bytes, GENERIC_NAME);
	struct proto_field field;

	plan->name_count = 0;
	while (proto_next_of(&bytes, GENERIC_FIELD, &field) &&
	       plan->name_count < MESSAGE_FIELD_LIMIT) {
		plan->names[plan->name_count] = span_of("");
		decoder->message.values[plan->name_count].id = 0;
		for (struct proto_field part; proto_next(&field.bytes, &part);) {
			if (part.id == GENERIC_FIELD_NAME)
				plan->names[plan->name_count] = proto_text(part);
			else
				decoder->message.values[plan->name_count] = part;
		}
		plan->name_count++;
	}
	decoder->message.count = plan->name_count;
	complete_plan(decoder, plan, proto_text(name));
}

static name_id name_in(struct bundle_decoder *decoder, const struct proto_field *field)
{
	if (field->wire == WIRE_BYTES)
		return name_cache_text(&decoder->cache, proto_text(*field));
	return interned_symbol(decoder->interned, decoder->numbering, field->number) ?:
		       names_intern_address(decoder->info->names, field->number);
}

/* Perfetto numbers the pointers of each drain from 1, so a number is unique only with its drain. */
static void make_pointer_unique(struct bundle_decoder *decoder, const struct plan *plan,
				bool is_generic)
{
	if ((size_t)plan->pointer_place >= decoder->message.count)
		return;
	struct proto_field *pointer = &decoder->message.values[plan->pointer_place];
	/* Its generic events give that number as unsigned. Ours give a real address, as signed. */
	if (!pointer->id || (is_generic && pointer->id == GENERIC_FIELD_INT))
		return;
	if (pointer->number && pointer->number < POINTER_INDEX_LIMIT)
		pointer->number |= (uint64_t)decoder->numbering.drain << 32;
}

/* Perfetto packs a device's numbers as the C library does. Our own generic events are signed. */
static void repack_device(struct bundle_decoder *decoder, const struct plan *plan, bool is_generic)
{
	if (plan->meaning.kind == EVENT_OTHER ||
	    (size_t)plan->places[ROLE_DEVICE] >= decoder->message.count)
		return;
	struct proto_field *device = &decoder->message.values[plan->places[ROLE_DEVICE]];
	if (device->id && !(is_generic && device->id == GENERIC_FIELD_INT))
		device->number = (uint64_t)major(device->number) << DEVICE_MINOR_BITS |
				 minor(device->number);
}

static void assemble(struct bundle_decoder *decoder, const struct plan *plan, struct event *event)
{
	const struct message *message = &decoder->message;
	struct role_values values = { 0 };

	event->type = plan->type;
	if (plan->meaning.kind == EVENT_MARKER &&
	    (size_t)plan->places[ROLE_NAME] < message->count &&
	    message->values[plan->places[ROLE_NAME]].id) {
		marker_parse(event, proto_text(message->values[plan->places[ROLE_NAME]]),
			     decoder->info->names);
		return;
	}
	for (int role = 0; plan->meaning.kind != EVENT_OTHER && role < ROLE_COUNT; role++) {
		size_t place = (size_t)plan->places[role];

		if (place >= message->count || !message->values[place].id)
			continue;
		if (ROLE_BIT(role) & ROLES_OF_TEXT)
			role_set(&values, role, name_in(decoder, &message->values[place]));
		else
			role_set(&values, role, (int64_t)message->values[place].number);
	}
	values.of[ROLE_STATE] = task_state_of_number((uint64_t)values.of[ROLE_STATE]);
	event_assemble(event, &plan->meaning, &values);
}

static struct detail *describe(const struct bundle_decoder *decoder, const struct plan *plan)
{
	struct detail *detail = detail_pool_take(decoder->info->details);

	for (size_t i = 0; i < decoder->message.count; i++) {
		const struct proto_field *value = &decoder->message.values[i];
		char number[32];

		snprintf(number, sizeof(number), "field_%zu", i + 1);
		struct span name = i < plan->name_count ? plan->names[i] : span_of(number);
		if (value->id && value->wire == WIRE_BYTES)
			detail_add_text(detail, SCOPE_PAYLOAD, name, proto_text(*value));
		else if (value->id)
			detail_add_number(detail, SCOPE_PAYLOAD, name,
					  (int)i == plan->pointer_place ? FORM_HEX : FORM_SIGNED,
					  (int64_t)value->number);
	}
	return detail;
}

static void add_event(struct bundle_decoder *decoder, const struct plan *plan, struct event event,
		      struct event_list *events)
{
	add_with_detail(events, event,
			trace_info_wants_detail(decoder->info, &event) ? describe(decoder, plan) :
									 NULL);
}

static NOINLINE void decode_anew(struct bundle_decoder *decoder, struct cursor bytes,
				 struct event event, struct body_memo_entry *memo,
				 struct event_list *events)
{
	struct span whole = span_at(bytes.at, cursor_left(&bytes));
	struct proto_field body = { 0 };
	const struct plan *plan;
	struct plan generic;
	bool is_header_in_body = false;

	for (struct proto_field field; proto_next(&bytes, &field);) {
		is_header_in_body |= field.wire != WIRE_BYTES;
		if (field.id == FTRACE_TIME)
			event.time_ns = time_clamped(field.number);
		else if (field.id == FTRACE_TID)
			event.tid = tid_checked((int64_t)field.number);
		else if (field.id == FTRACE_FLAGS)
			event.context = (uint8_t)context_of_flags(field.number);
		else if (field.wire == WIRE_BYTES)
			body = field;
	}
	if (!body.id || bytes.failed) {
		decoder->unread_records++;
		return;
	}
	if (body.id == FTRACE_GENERIC) {
		read_generic(decoder, body.bytes, &generic);
		plan = &generic;
	} else {
		read_message(&decoder->message, body.bytes);
		plan = plan_of(decoder, body.id);
	}
	make_pointer_unique(decoder, plan, plan == &generic);
	repack_device(decoder, plan, plan == &generic);
	assemble(decoder, plan, &event);
	add_event(decoder, plan, event, events);
	/* Recalling it must need only the header that begin_plain() has taken. */
	if (memo && event_is_whole(&event) && !is_header_in_body && ftrace_message_find(body.id))
		body_memo_keep(memo, whole, &event);
}

/* A plain event, of which only the usual start has been read. */
struct plain_event {
	struct span body;
	struct body_memo_entry *memo;
	int64_t time_ns;
	int32_t tid;
	uint8_t context;
};

VECTOR_INLINE void begin_plain(struct bundle_decoder *decoder, struct cursor bytes,
			       struct plain_event *plain)
{
	uint64_t number;

	plain->time_ns = proto_take_number(&bytes, FTRACE_TIME, &number) ? time_clamped(number) : 0;
	plain->tid = proto_take_number(&bytes, FTRACE_TID, &number) ? tid_checked((int64_t)number) :
								      TID_NONE;
	plain->context = proto_take_number(&bytes, FTRACE_FLAGS, &number) ?
				 (uint8_t)context_of_flags(number) :
				 CONTEXT_UNKNOWN;
	plain->body = span_at(bytes.at, cursor_left(&bytes));
	plain->memo = decoder->info->wants_all_details ?
			      NULL :
			      body_memo_slot(&decoder->memo, BODY_VECTORS, plain->body);
}

VECTOR_INLINE void end_plain(struct bundle_decoder *decoder, const struct plain_event *plain,
			     uint16_t cpu, struct event_list *events)
{
	ARRAY_RESERVE(events, events->count + 1);
	struct event *event = &events->items[events->count];
	*event = (struct event){ plain->time_ns, plain->tid, TID_NONE, .cpu = cpu,
				 .context = plain->context };
	if (body_memo_recall(plain->memo, BODY_VECTORS, plain->body, event))
		events->count++;
	else
		decode_anew(decoder, proto_over(plain->body.start, span_length(plain->body)),
			    *event, plain->memo, events);
}

FOR_EACH_PROCESSOR static void decode_plain(struct bundle_decoder *decoder, struct cursor bytes,
					    uint16_t cpu, struct event_list *events)
{
	struct plain_event ahead[BODY_MEMO_AHEAD];
	struct proto_field field;

	for (size_t count = BODY_MEMO_AHEAD; count == BODY_MEMO_AHEAD;) {
		for (count = 0; count < BODY_MEMO_AHEAD && proto_next(&bytes, &field);)
			if (field.id == BUNDLE_EVENT)
				begin_plain(decoder, field.bytes, &ahead[count++]);
		for (size_t i = 0; i < count; i++)
			end_plain(decoder, &ahead[i], cpu, events);
	}
}

static void read_columns(struct bundle_decoder *decoder, struct cursor compact)
{
	decoder->compact_names.count = 0;
	for (size_t i = 0; i < COMPACT_FIELD_LIMIT; i++)
		decoder->columns[i].count = 0;
	for (struct proto_field field; proto_next(&compact, &field);) {
		if (field.id == COMPACT_NAMES) {
			ARRAY_PUSH(&decoder->compact_names, name_in(decoder, &field));
		} else if (field.id < COMPACT_FIELD_LIMIT) {
			if (field.wire == WIRE_VARINT)
				ARRAY_PUSH(&decoder->columns[field.id], field.number);
			while (cursor_left(&field.bytes))
				ARRAY_PUSH(&decoder->columns[field.id], proto_varint(&field.bytes));
		}
	}
}

struct compact_column {
	enum compact_field field;
	enum role role;
};

/* A compact switch does not say who leaves, nor a compact waking who wakes. The model knows. */
static void decode_compact(struct bundle_decoder *decoder, uint32_t message,
			   enum compact_field times, const struct compact_column columns[4],
			   uint16_t cpu, struct event_list *events)
{
	const struct plan *plan = plan_of(decoder, message);
	uint64_t time = 0;

	decoder->message.count = 0;
	for (size_t row = 0; row < decoder->columns[times].count; row++) {
		struct event event = {
			.tid = TID_NONE, .pid = TID_NONE, .type = plan->type, .cpu = cpu
		};
		struct role_values values = { 0 };

		event.time_ns = time_clamped(time += decoder->columns[times].items[row]);
		for (size_t i = 0; i < 4 && row < decoder->columns[columns[i].field].count; i++)
			role_set(&values, columns[i].role,
				 (int64_t)decoder->columns[columns[i].field].items[row]);
		if (__builtin_popcount(values.present) < 4 ||
		    (uint64_t)values.of[ROLE_NAME] >= decoder->compact_names.count) {
			decoder->unread_records++;
			continue;
		}
		values.of[ROLE_NAME] = decoder->compact_names.items[values.of[ROLE_NAME]];
		values.of[ROLE_STATE] = task_state_of_number((uint64_t)values.of[ROLE_STATE]);
		if (message == MESSAGE_WAKING && row < decoder->columns[COMPACT_WAKING_FLAGS].count)
			event.context = (uint8_t)context_of_flags(
				decoder->columns[COMPACT_WAKING_FLAGS].items[row]);
		event_assemble(&event, &plan->meaning, &values);
		add_event(decoder, plan, event, events);
	}
}

void bundle_decode(struct bundle_decoder *decoder, struct cursor bytes, struct bundle bundle,
		   struct event_list *events)
{
	static const struct compact_column of_waking[] = { { COMPACT_WAKING_TID, ROLE_TID },
							   { COMPACT_WAKING_CPU, ROLE_CPU },
							   { COMPACT_WAKING_PRIO, ROLE_PRIO },
							   { COMPACT_WAKING_NAME, ROLE_NAME } };
	static const struct compact_column of_switch[] = { { COMPACT_SWITCH_TID, ROLE_TID },
							   { COMPACT_SWITCH_STATE, ROLE_STATE },
							   { COMPACT_SWITCH_PRIO, ROLE_PRIO },
							   { COMPACT_SWITCH_NAME, ROLE_NAME } };

	decoder->numbering = bundle.numbering;
	/* At equal times, this order is the likeliest: a waking, a plain event, a switch. */
	read_columns(decoder, bundle.has_compact ? proto_find(bytes, BUNDLE_COMPACT).bytes :
						   proto_over(bytes.at, 0));
	decode_compact(decoder, MESSAGE_WAKING, COMPACT_WAKING_TIME, of_waking, bundle.cpu, events);
	decode_plain(decoder, bytes, bundle.cpu, events);
	decode_compact(decoder, MESSAGE_SWITCH, COMPACT_SWITCH_TIME, of_switch, bundle.cpu, events);
}
