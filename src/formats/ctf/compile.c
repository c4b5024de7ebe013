#include "formats/ctf/program.h"

#define NOT_FOUND UINT32_MAX

static const char *const scope_paths[] = {
	[SCOPE_PAYLOAD] = "event.fields.",
	[SCOPE_CONTEXT] = "event.context.",
	[SCOPE_STREAM_CONTEXT] = "stream.event.context.",
	[SCOPE_HEADER] = "stream.event.header.",
	[SCOPE_PACKET_CONTEXT] = "stream.packet.context.",
	[SCOPE_PACKET_HEADER] = "trace.packet.header.",
};

/* CTF 1.8 knows these by their names. */
static const struct {
	const char *name;
	enum field_scope scope;
	enum use use;
} named_uses[] = {
	{ "magic", SCOPE_PACKET_HEADER, USE_MAGIC },
	{ "stream_id", SCOPE_PACKET_HEADER, USE_STREAM_CLASS },
	{ "stream_instance_id", SCOPE_PACKET_HEADER, USE_STREAM_ID },
	{ "timestamp_begin", SCOPE_PACKET_CONTEXT, USE_CLOCK },
	{ "timestamp_end", SCOPE_PACKET_CONTEXT, USE_END_CLOCK },
	{ "content_size", SCOPE_PACKET_CONTEXT, USE_CONTENT_BITS },
	{ "packet_size", SCOPE_PACKET_CONTEXT, USE_PACKET_BITS },
	{ "events_discarded", SCOPE_PACKET_CONTEXT, USE_DISCARDED },
	{ "packet_seq_num", SCOPE_PACKET_CONTEXT, USE_SEQUENCE },
	{ "id", SCOPE_HEADER, USE_EVENT_CLASS },
	{ "timestamp", SCOPE_HEADER, USE_CLOCK },
};

struct compiler {
	struct program *program;
	struct schema *schema;
	enum field_scope scope;
	struct error *err;
};

/* A member of the node that comes before any that is still being compiled. */
static uint32_t find_below(const struct program *program, uint32_t holder, struct span path)
{
	while (holder != NOT_FOUND && !span_is_empty(path)) {
		struct span name = span_split(&path, '.');
		uint32_t parent = holder + 1;

		holder = NOT_FOUND;
		for (uint32_t i = parent; i < program->nodes.count && holder == NOT_FOUND; i++)
			if (program->nodes.items[i].parent == parent &&
			    span_equals(name, program->nodes.items[i].name))
				holder = i;
	}
	return holder;
}

static struct node *find_in_scopes(struct program *program, struct span path,
				   enum field_scope scope)
{
	for (; program; program = program->outer) {
		for (uint32_t root = (uint32_t)program->nodes.count; root-- > 0;) {
			const struct node *node = &program->nodes.items[root];

			if (node->parent || (scope != SCOPE_ANY && node->scope != scope))
				continue;
			uint32_t found = find_below(program, root, path);
			if (found != NOT_FOUND)
				return &program->nodes.items[found];
		}
	}
	return NULL;
}

/* A relative path is tried from each enclosing struct outwards, and then in the earlier scopes. */
static struct node *resolve(struct program *program, uint32_t from, struct span path)
{
	unsigned skipped = 0;

	for (size_t scope = 0; scope < COUNT_OF(scope_paths); scope++)
		if (span_take(&path, scope_paths[scope]))
			return find_in_scopes(program, path, (enum field_scope)scope);
	while (span_take(&path, "^."))
		skipped++;
	for (uint32_t parent = program->nodes.items[from].parent; parent;
	     parent = program->nodes.items[parent - 1].parent) {
		if (program->nodes.items[parent - 1].type->kind != TYPE_STRUCT ||
		    (skipped && skipped--))
			continue;
		uint32_t found = find_below(program, parent - 1, path);
		if (found != NOT_FOUND && found != from)
			return &program->nodes.items[found];
	}
	return find_in_scopes(program, path, SCOPE_ANY);
}

/* Gives the type of the field that the node refers to, or NULL. */
static const struct type *link_source(struct compiler *compiler, uint32_t index)
{
	struct program *program = compiler->program;
	const char *reference = program->nodes.items[index].type->reference;
	struct node *target = reference ? resolve(program, index, span_of(reference)) : NULL;

	if (!target || (target->type->kind != TYPE_INTEGER && target->type->kind != TYPE_VARINT)) {
		error_set(compiler->err,
			  "it refers to '%.100s', which is not an earlier integer field",
			  reference ? reference : "");
		return NULL;
	}
	if (!target->slot && program->slots_used == SLOT_LIMIT - 1) {
		error_set(compiler->err, "it has too many lengths and tags in one event");
		return NULL;
	}
	if (!target->slot)
		target->slot = (uint8_t)++program->slots_used;
	program->nodes.items[index].source = target->slot;
	return target->type;
}

static const struct mapping *values_labelled(struct schema *schema, const struct type *tag,
					     const char *name)
{
	const struct mapping *values = NULL;

	for (const struct mapping *mapping = tag->mappings; mapping; mapping = mapping->next)
		if (strcmp(mapping->label, name) == 0 ||
		    (mapping->label[0] == '_' && strcmp(mapping->label + 1, name) == 0))
			values = schema_mapping(schema, name, mapping->low, mapping->high, values);
	return values;
}

static enum use use_of(const struct compiler *compiler, const struct type *type, const char *name)
{
	if (compiler->scope == SCOPE_PACKET_CONTEXT && strcmp(name, "cpu_id") == 0)
		return USE_CPU;
	if (compiler->schema->version == 2 || type->kind != TYPE_INTEGER)
		return type->use;
	for (size_t i = 0; i < COUNT_OF(named_uses); i++)
		if (named_uses[i].scope == compiler->scope && strcmp(named_uses[i].name, name) == 0)
			return named_uses[i].use;
	return compiler->scope == SCOPE_HEADER && type->clock ? USE_CLOCK : USE_NONE;
}

static bool compile(struct compiler *compiler, const struct member *member, uint32_t parent,
		    unsigned depth)
{
	struct program *program = compiler->program;
	uint32_t index = (uint32_t)program->nodes.count;
	const struct type *type = member->type;
	const struct type *tag = NULL;

	if (index == NODE_LIMIT || depth > TYPE_DEPTH_LIMIT)
		return error_set(compiler->err,
				 "it has a type that is too large or too deeply nested");
	ARRAY_PUSH(&program->nodes,
		   (struct node){ type, member->name, member->chosen_by, .parent = parent,
				  .scope = (uint8_t)compiler->scope,
				  .use = (uint8_t)use_of(compiler, type, member->name),
				  .big_endian = type->order == ORDER_OF_TRACE ?
							compiler->schema->big_endian :
							type->order == ORDER_BIG });
	if ((type->kind == TYPE_VARIANT || type->reference) &&
	    !(tag = link_source(compiler, index)))
		return false;
	if (type->element &&
	    !compile(compiler, &(struct member){ "", type->element }, index + 1, depth + 1))
		return false;
	for (const struct member *inner = type->members; inner; inner = inner->next) {
		struct member option = *inner;

		if (tag && !option.chosen_by)
			option.chosen_by = values_labelled(compiler->schema, tag, inner->name);
		if (!compile(compiler, &option, index + 1, depth + 1))
			return false;
	}
	program->nodes.items[index].end = (uint32_t)program->nodes.count;
	return true;
}

bool program_add(struct program *program, struct schema *schema, enum field_scope scope,
		 const struct type *type, struct error *err)
{
	struct compiler compiler = { program, schema, scope, err };

	return !type || compile(&compiler, &(struct member){ "", type }, 0, 0);
}
