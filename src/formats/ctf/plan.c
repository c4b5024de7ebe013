#include "formats/ctf/plan.h"

#define FIXED_SIZE_LIMIT 65536
#define VERSION(major, minor, patch) ((major)*1000000 + (minor)*1000 + (patch))

static int64_t version_part(int64_t part)
{
	return MIN(MAX(part, 0), 999);
}

static void note_tracer_faults(struct ctf_trace *trace)
{
	const struct schema *schema = trace->schema;
	struct span release = span_of(schema_text(schema, "kernel_release"));
	int64_t tracer = VERSION(version_part(schema_number(schema, "tracer_major")),
				 version_part(schema_number(schema, "tracer_minor")),
				 version_part(schema_number(schema, "tracer_patchlevel")));
	bool states_are_fixed = (tracer >= VERSION(2, 9, 15) && tracer < VERSION(2, 10, 0)) ||
				tracer >= VERSION(2, 10, 12);
	int64_t major = 0;
	int64_t minor = 0;

	if (span_take_int(&release, &major) && span_take(&release, "."))
		span_take_int(&release, &minor);
	trace->user_space = strcmp(schema_text(schema, "domain"), "ust") == 0;
	trace->unscaled_wake_prios = tracer && tracer < VERSION(2, 7, 1);
	trace->raw_states = !states_are_fixed && (major > 4 || (major == 4 && minor >= 14));
}

static const struct node *node_with_use(const struct program *program, enum use use)
{
	foreach (node, &program->nodes)
		if (node->use == use)
			return node;
	return NULL;
}

static bool is_field(const struct node *node, enum use use, unsigned bits)
{
	return node->use == use && node->type->kind == TYPE_INTEGER && node->type->bits == bits &&
	       node->type->alignment <= (bits % 8 ? 1 : 8) && !node->type->is_signed;
}

/* struct { id; variant <id> { struct { timestamp } compact; ... } } */
static enum header_form header_form_of(const struct program *header)
{
	const struct node *nodes = header->nodes.items;

	if (header->nodes.count < 6 || nodes[0].type->alignment != 8 ||
	    nodes[2].type->kind != TYPE_VARIANT || nodes[2].end != header->nodes.count ||
	    nodes[2].source != nodes[1].slot || nodes[3].end != 5 ||
	    nodes[3].type->kind != TYPE_STRUCT ||
	    nodes[3].type->alignment != nodes[4].type->alignment ||
	    nodes[1].big_endian != nodes[4].big_endian)
		return HEADER_OTHER;
	const struct mapping *short_ids = nodes[3].chosen_by;
	if (!short_ids || short_ids->low)
		return HEADER_OTHER;
	if (is_field(&nodes[1], USE_EVENT_CLASS, 5) && is_field(&nodes[4], USE_CLOCK, 27))
		return short_ids->high == 30 ? HEADER_COMPACT : HEADER_OTHER;
	if (is_field(&nodes[1], USE_EVENT_CLASS, 16) && is_field(&nodes[4], USE_CLOCK, 32))
		return short_ids->high == UINT16_MAX - 1 ? HEADER_LARGE : HEADER_OTHER;
	return HEADER_OTHER;
}

static bool find_clock(struct stream_plan *plan, struct error *err)
{
	static const struct clock_class nanoseconds = { "", NS_PER_S };
	const struct node *stamp = node_with_use(&plan->event_header, USE_CLOCK);
	const struct schema *schema = plan->trace->schema;
	const char *name = stamp && stamp->type->clock ? stamp->type->clock : plan->class->clock;

	plan->clock = schema->clocks.count ? schema->clocks.items : &nanoseconds;
	foreach (clock, &schema->clocks)
		if (name && strcmp(clock->name, name) == 0)
			plan->clock = clock;
	if (!plan->clock->frequency)
		return error_set(err, "it has a clock with no frequency");
	wide_int offset_ns =
		(wide_int)plan->clock->offset_s * NS_PER_S +
		(wide_int)plan->clock->offset_cycles * NS_PER_S / plan->clock->frequency;
	plan->offset_ns = offset_ns < 0 ? -time_clamped(-offset_ns) : time_clamped(offset_ns);
	return true;
}

/*
 * Compiles a scope that comes before an event's own. It keeps the fields' values, as an event may
 * refer to one, and is planned only after that has been read.
 */
static bool plan_outer_scope(struct program *program, struct program *outer, struct schema *schema,
			     enum field_scope scope, const struct type *type, struct error *err)
{
	*program = (struct program){ .outer = outer, .slots_used = outer ? outer->slots_used : 0 };
	if (!program_add(program, schema, scope, type, err))
		return false;
	foreach (node, &program->nodes)
		if (!node->slot && node->type->kind == TYPE_INTEGER &&
		    program->slots_used < SLOT_LIMIT / 2)
			node->slot = (uint8_t)++program->slots_used;
	return true;
}

static bool plan_stream(struct ctf_trace *trace, struct stream_class *class, struct error *err)
{
	struct schema *schema = trace->schema;
	struct stream_plan *plan = class->plan = schema_alloc(schema, sizeof(*plan));

	plan->trace = trace;
	plan->class = class;
	if (!plan_outer_scope(&plan->packet_context, &trace->packet_header, schema,
			      SCOPE_PACKET_CONTEXT, class->packet_context, err) ||
	    !plan_outer_scope(&plan->event_header, &plan->packet_context, schema, SCOPE_HEADER,
			      class->event_header, err))
		return false;
	plan->header_form = header_form_of(&plan->event_header);
	plan->swap = plan->header_form &&
		     plan->event_header.nodes.items[1].big_endian != HOST_IS_BIG_ENDIAN;
	const struct node *discarded = node_with_use(&plan->packet_context, USE_DISCARDED);
	plan->discarded_bits = discarded ? MIN(discarded->type->bits, 64) : 64;
	return find_clock(plan, err);
}

bool ctf_trace_plan(struct ctf_trace *trace, struct error *err)
{
	struct schema *schema = trace->schema;

	note_tracer_faults(trace);
	if (!schema->streams.count)
		ARRAY_PUSH(&schema->streams, (struct stream_class){ 0 });
	if (!plan_outer_scope(&trace->packet_header, NULL, schema, SCOPE_PACKET_HEADER,
			      schema->packet_header, err))
		return false;
	foreach (class, &schema->streams)
		if (!plan_stream(trace, class, err))
			return false;
	for (uint32_t i = 0; i < schema->events.count; i++) {
		struct stream_plan *stream =
			ctf_trace_stream(trace, schema->events.items[i].stream_class);

		if (stream)
			map_put(&stream->events, schema->events.items[i].id, i + 1);
	}
	return true;
}

void ctf_trace_clear(struct ctf_trace *trace)
{
	foreach (class, &trace->schema->events) {
		if (class->plan)
			free(class->plan->program.nodes.items);
		free(class->plan);
	}
	foreach (class, &trace->schema->streams) {
		if (!class->plan)
			break;
		free(class->plan->packet_context.nodes.items);
		free(class->plan->event_header.nodes.items);
		map_clear(&class->plan->events);
	}
	free(trace->packet_header.nodes.items);
	schema_free(trace->schema);
}

struct stream_plan *ctf_trace_stream(const struct ctf_trace *trace, uint64_t id)
{
	foreach (class, &trace->schema->streams)
		if (class->id == id || (!id && trace->schema->streams.count == 1))
			return class->plan;
	return NULL;
}

static int find_node(const struct program *program, bool in_payload, struct span name, bool text)
{
	foreach (node, &program->nodes) {
		bool is_number =
			node->type->kind == TYPE_INTEGER || node->type->kind == TYPE_VARINT;

		if (node->parent && !program->nodes.items[node->parent - 1].parent &&
		    (node->scope == SCOPE_PAYLOAD) == in_payload && span_equals(name, node->name) &&
		    (text ? node_is_text(node) : is_number))
			return (int)(node - program->nodes.items);
	}
	return -1;
}

/* A name may be text, or the address of a function. */
static int find_role(void *owner, struct span name, enum role role)
{
	int place = (ROLE_BIT(role) & ROLES_OF_TEXT) ? find_node(owner, true, name, true) : -1;

	return place >= 0 ? place : find_node(owner, true, name, false);
}

static void mark_use(struct program *program, bool in_payload, const char *name, enum use use)
{
	int place = find_node(program, in_payload, span_of(name), use == USE_COMM);

	if (place >= 0 && !node_with_use(program, use))
		program->nodes.items[place].use = (uint8_t)use;
}

static void mark_fields(struct event_plan *plan, const struct stream_plan *stream)
{
	struct program *program = &plan->program;
	int places[ROLE_COUNT];

	mark_use(program, false, stream->trace->user_space ? "vtid" : "tid", USE_TID);
	mark_use(program, false, stream->trace->user_space ? "vpid" : "pid", USE_PID);
	mark_use(program, false, "procname", USE_COMM);
	mark_use(program, true, "common_pid", USE_TID);
	mark_use(program, true, "perf_tid", USE_TID);
	mark_use(program, true, "perf_pid", USE_PID);
	mark_use(program, true, "common_flags", USE_FLAGS);
	if (!node_with_use(&stream->packet_context, USE_CPU)) {
		mark_use(program, false, "cpu_id", USE_CPU);
		mark_use(program, true, "cpu_id", USE_CPU);
	}
	if (!plan->meaning.entry ||
	    !catalog_bind(plan->meaning.entry, find_role, program, places)) {
		plan->meaning.kind = EVENT_OTHER;
		return;
	}
	for (int role = 0; role < ROLE_COUNT; role++) {
		struct node *node = places[role] < 0 ? NULL : &program->nodes.items[places[role]];

		if (!node)
			continue;
		node->role = (uint8_t)role;
		if ((ROLE_BIT(role) & ROLES_OF_TEXT) && !node_is_text(node))
			plan->addresses |= ROLE_BIT(role);
	}
}

/* The bytes of a node whose size is always the same whole number of them; else 0. */
static uint64_t fixed_size_of(const struct node *node)
{
	const struct type *type = node->type;
	const struct type *number = type->kind == TYPE_ARRAY ? type->element : type;

	if (!type_is_fixed_number(number) || number->bits % 8 || type->reference)
		return 0;
	if (type->kind == TYPE_ARRAY)
		return MIN(type->length, FIXED_SIZE_LIMIT) * (number->bits / 8);
	return number->bits <= 64 && (number->bits & (number->bits - 1)) == 0 ? number->bits / 8 :
										0;
}

static bool plan_fixed_layout(struct event_plan *plan)
{
	for (uint32_t i = 0; i < plan->program.nodes.count;) {
		const struct node *node = &plan->program.nodes.items[i];
		bool swap = node->big_endian != HOST_IS_BIG_ENDIAN;
		uint64_t size = fixed_size_of(node);

		if (node->type->alignment > 8 || (!size && node->type->kind != TYPE_STRUCT) ||
		    plan->size + size >= FIXED_SIZE_LIMIT)
			return false;
		if ((node->role || node->use) && plan->pick_count < COUNT_OF(plan->picks))
			plan->picks[plan->pick_count++] = (struct pick){
				plan->size,	    (uint32_t)size,	   node->role, node->use,
				node_is_text(node), node->type->is_signed, swap
			};
		plan->picked_roles |= ROLE_BIT(node->role);
		plan->picked_uses |= 1U << node->use;
		plan->size += (uint32_t)size;
		i = size ? node->end : i + 1;
	}
	return true;
}

static int prio_shift_of(const struct event_plan *plan, const struct ctf_trace *trace)
{
	enum event_kind kind = plan->meaning.kind;

	if (find_node(&plan->program, true, span_of("common_pid"), false) >= 0) /* perf's */
		return 0;
	if (trace->unscaled_wake_prios && event_kind_is_wake(kind))
		return 0;
	return PRIO_LTTNG_SHIFT;
}

bool event_plan_make(struct event_class *class, struct stream_plan *stream, struct trace_info *info,
		     struct error *err)
{
	struct event_plan *plan = NEW(struct event_plan);
	struct span name = catalog_bare_name(span_of(class->name));
	struct schema *schema = stream->trace->schema;
	struct program *program = &plan->program;

	program->outer = &stream->event_header;
	program->slots_used = program->outer->slots_used;
	if (!program_add(program, schema, SCOPE_STREAM_CONTEXT, stream->class->event_context,
			 err) ||
	    !program_add(program, schema, SCOPE_CONTEXT, class->context, err) ||
	    !program_add(program, schema, SCOPE_PAYLOAD, class->payload, err)) {
		free(program->nodes.items);
		free(plan);
		return false;
	}
	plan->type = trace_info_type(info, name);
	plan->meaning = catalog_find(name, info->names);
	mark_fields(plan, stream);
	plan->prio_shift = prio_shift_of(plan, stream->trace);
	plan->is_fixed = plan_fixed_layout(plan);
	class->plan = plan;
	return true;
}
