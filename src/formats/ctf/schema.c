#include "formats/ctf/schema.h"

void *schema_alloc(struct schema *schema, size_t size)
{
	void *memory = alloc_zeroed(size, 1);

	ARRAY_PUSH(&schema->allocations, memory);
	return memory;
}

const char *schema_string(struct schema *schema, struct span text)
{
	return memcpy(schema_alloc(schema, span_length(text) + 1), text.start, span_length(text));
}

struct type *schema_type(struct schema *schema, enum type_kind kind)
{
	struct type *type = schema_alloc(schema, sizeof(*type));

	type->kind = kind;
	type->alignment = kind == TYPE_STRING || kind == TYPE_VARINT ? 8 : 1;
	return type;
}

const struct mapping *schema_mapping(struct schema *schema, const char *label, int64_t low,
				     int64_t high, const struct mapping *next)
{
	struct mapping *mapping = schema_alloc(schema, sizeof(*mapping));

	*mapping = (struct mapping){ label, low, high, next };
	return mapping;
}

struct member *schema_add_member(struct schema *schema, const struct member ***end,
				 const char *name, const struct type *type)
{
	struct member *member = schema_alloc(schema, sizeof(*member));

	*member = (struct member){ name, type };
	**end = member;
	*end = &member->next;
	return member;
}

struct type *schema_array(struct schema *schema, const struct type *element, uint64_t length,
			  const char *reference)
{
	struct type *array = schema_alloc(schema, sizeof(*array));

	*array = (struct type){ TYPE_ARRAY, .alignment = element->alignment, .element = element,
				.length = length, .reference = reference };
	return array;
}

const struct type *schema_named_type(const struct schema *schema, const char *name)
{
	for (size_t i = schema->named_types.count; i-- > 0;)
		if (strcmp(schema->named_types.items[i].name, name) == 0)
			return schema->named_types.items[i].type;
	return NULL;
}

const char *schema_text(const struct schema *schema, const char *names)
{
	const struct detail_field *field = detail_find(&schema->environment, SCOPE_ANY, names);

	return field && field->form == FORM_TEXT ?
		       detail_string(&schema->environment, field->text_at) :
		       "";
}

int64_t schema_number(const struct schema *schema, const char *name)
{
	const struct detail_field *field = detail_find(&schema->environment, SCOPE_ANY, name);
	struct span text = span_of(schema_text(schema, name));
	int64_t number = field ? field->number : 0;

	span_take_int(&text, &number);
	return number;
}

void schema_free(struct schema *schema)
{
	foreach (memory, &schema->allocations)
		free(*memory);
	free(schema->allocations.items);
	free(schema->named_types.items);
	free(schema->clocks.items);
	free(schema->streams.items);
	free(schema->events.items);
	detail_clear(&schema->environment);
	free(schema);
}

bool is_valid_alignment(int64_t bits)
{
	return bits > 0 && bits <= 1 << 16 && (bits & (bits - 1)) == 0;
}
