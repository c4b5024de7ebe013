#include "formats/ctf/program.h"

#define DESCRIBED_ELEMENT_LIMIT 64

static void run_node(const struct node *nodes, uint32_t index, struct machine *machine);

/* The first byte of the next `bits`, or NULL if they are not there. */
static inline const uint8_t *advance(struct machine *machine, uint64_t bits)
{
	if (machine->failed)
		return NULL;
	if (machine->at > machine->end || bits > machine->end - machine->at) {
		machine->failed = machine->overran = true;
		return NULL;
	}
	const uint8_t *bytes = machine->bytes + (machine->at - machine->first) / 8;
	machine->at += bits;
	return bytes;
}

/* Of a wider integer, the first 64 bits. */
static uint64_t read_bits(struct machine *machine, unsigned bits, bool big_endian)
{
	unsigned skipped = machine->at % 8;
	const uint8_t *bytes = advance(machine, bits);
	bool swap = big_endian != HOST_IS_BIG_ENDIAN;
	wide_uint both;

	if (!bytes)
		return 0;
	bits = MIN(bits, 64);
	if (big_endian) {
		both = (wide_uint)load_u64(bytes, swap) << 64 | load_u64(bytes + 8, swap);
		return (uint64_t)(both << skipped >> (128 - bits));
	}
	both = (wide_uint)load_u64(bytes + 8, swap) << 64 | load_u64(bytes, swap);
	return (uint64_t)(both >> skipped) & UINT64_MAX >> (64 - bits);
}

static uint64_t read_varint(struct machine *machine, unsigned *bits)
{
	uint64_t value = 0;
	uint64_t byte = 0x80;

	for (*bits = 0; byte & 0x80; *bits = MIN(*bits + 7, 64)) {
		byte = read_bits(machine, 8, false);
		value |= *bits < 64 ? (byte & 0x7f) << *bits : 0;
	}
	return value;
}

/* "outer.inner", with "[]" for an element. */
static void add_path(struct text *path, const struct node *nodes, const struct node *node)
{
	const struct node *parent = node->parent ? &nodes[node->parent - 1] : NULL;

	if (!parent)
		return;
	add_path(path, nodes, parent);
	if (parent->type->kind == TYPE_ARRAY)
		text_add(path, "[]");
	else if (parent->type->kind == TYPE_STRUCT)
		text_printf(path, "%s%s", path->count ? "." : "", node->name);
}

static struct detail_field *describe(const struct node *nodes, const struct node *node,
				     struct detail *detail, enum field_form form, int64_t value)
{
	SCOPED(text) path = { 0 };

	add_path(&path, nodes, node);
	return detail_add_number(detail, node->scope, text_span(&path), form, value);
}

static void describe_real(struct detail_field *field, uint64_t value, unsigned bits)
{
	uint32_t narrow = (uint32_t)value;
	float single;

	memcpy(&single, &narrow, sizeof(single));
	if (bits == 32)
		field->real = single;
	field->form = bits == 32 || bits == 64 ? FORM_REAL : FORM_HEX;
}

static void keep_value(struct machine *machine, const struct node *node, int64_t value)
{
	machine->uses.of[node->use] = value;
	machine->uses.present |= 1U << node->use;
	role_set(&machine->roles, node->role, value);
}

static void run_number(const struct node *nodes, const struct node *node, struct machine *machine)
{
	const struct type *type = node->type;
	unsigned bits = MIN(type->bits, 64);
	uint64_t value = type->kind == TYPE_VARINT ?
				 read_varint(machine, &bits) :
				 read_bits(machine, type->bits, node->big_endian);

	if (type->is_signed && bits < 64 && (value >> (bits - 1)))
		value |= UINT64_MAX << bits;
	machine->slots[node->slot] = (int64_t)value;
	if (node->use == USE_CLOCK)
		machine_set_clock(machine, value, bits);
	keep_value(machine, node, (int64_t)value);
	if (machine->detail) {
		struct detail_field *field = describe(nodes, node, machine->detail,
						      type->is_hex    ? FORM_HEX :
						      type->is_signed ? FORM_SIGNED :
									FORM_UNSIGNED,
						      (int64_t)value);

		if (type->kind == TYPE_REAL)
			describe_real(field, value, type->bits);
	}
}

static void run_text(const struct node *nodes, const struct node *node, struct machine *machine,
		     uint64_t size)
{
	const uint8_t *bytes = advance(machine, MIN(size, UINT64_MAX / 8) * 8);

	if (!bytes)
		return;
	struct span text = span_at(bytes, strnlen((const char *)bytes, size));
	if (node->role || node->use)
		keep_value(machine, node, name_cache_padded(machine->cache, text));
	if (machine->detail) {
		struct detail_field *field = describe(nodes, node, machine->detail, FORM_TEXT, 0);

		field->text_at = detail_add_string(machine->detail, text);
	}
}

static void run_string(const struct node *nodes, const struct node *node, struct machine *machine)
{
	const uint8_t *bytes = advance(machine, 0);

	if (bytes)
		run_text(nodes, node, machine,
			 strnlen((const char *)bytes, (machine->end - machine->at) / 8) + 1);
}

static void run_array(const struct node *nodes, uint32_t index, struct machine *machine)
{
	const struct node *node = &nodes[index];
	const struct type *element = node->type->element;
	uint64_t length =
		node->source ? (uint64_t)machine->slots[node->source] : node->type->length;
	struct detail *detail = machine->detail;

	if (node_is_text(node)) {
		run_text(nodes, node, machine, length);
		return;
	}
	if (type_is_fixed_number(element) && element->bits % element->alignment == 0 && !detail) {
		advance(machine, MIN(length, UINT32_MAX) * element->bits);
		return;
	}
	for (uint64_t i = 0; i < length && !machine->failed; i++) {
		uint64_t before = machine->at;

		machine->detail = i < DESCRIBED_ELEMENT_LIMIT ? detail : NULL;
		run_node(nodes, index + 1, machine);
		if (machine->at == before) /* the rest take no room either */
			break;
	}
	machine->detail = detail;
}

static bool is_chosen(const struct mapping *values, int64_t tag)
{
	for (; values; values = values->next)
		if ((uint64_t)tag - (uint64_t)values->low <=
		    (uint64_t)values->high - (uint64_t)values->low)
			return true;
	return false;
}

static void run_variant(const struct node *nodes, uint32_t index, struct machine *machine)
{
	uint32_t option = index + 1;

	while (option < nodes[index].end &&
	       !is_chosen(nodes[option].chosen_by, machine->slots[nodes[index].source]))
		option = nodes[option].end;
	if (option < nodes[index].end)
		run_node(nodes, option, machine);
	else if (!nodes[index].type->is_optional)
		machine->failed = true;
}

static void run_node(const struct node *nodes, uint32_t index, struct machine *machine)
{
	const struct node *node = &nodes[index];
	uint64_t alignment = node->type->alignment;

	machine->at = (machine->at + alignment - 1) & ~(alignment - 1);
	switch (node->type->kind) {
	case TYPE_STRING:
		run_string(nodes, node, machine);
		break;
	case TYPE_STRUCT:
		for (uint32_t member = index + 1; member < node->end && !machine->failed;
		     member = nodes[member].end)
			run_node(nodes, member, machine);
		break;
	case TYPE_VARIANT:
		run_variant(nodes, index, machine);
		break;
	case TYPE_ARRAY:
		run_array(nodes, index, machine);
		break;
	default:
		run_number(nodes, node, machine);
	}
}

void program_run(const struct program *program, struct machine *machine)
{
	for (uint32_t root = 0; root < program->nodes.count; root = program->nodes.items[root].end)
		run_node(program->nodes.items, root, machine);
}
