#include "formats/tracepoint/layout.h"

#define FIELD_LIMIT 512
#define OFFSET_LIMIT (1 << 24)

static enum field_shape shape_of(struct span declaration, int64_t size)
{
	if (size == 4 && span_starts(declaration, "__data_loc"))
		return FIELD_DATA_LOC;
	if (size == 4 && span_starts(declaration, "__rel_loc"))
		return FIELD_REL_LOC;
	if (span_ends(declaration, "]") || (size != 1 && size != 2 && size != 4 && size != 8))
		return FIELD_ARRAY;
	return FIELD_INTEGER;
}

/* "char prev_comm[16];	offset:8;	size:16;	signed:1;" */
static void parse_field(struct layout *layout, struct span line)
{
	struct span declaration = span_trimmed(span_split(&line, ';'));
	struct field field = { .name = declaration };
	int64_t is_signed;
	int64_t offset;
	int64_t size;

	if (!span_int_after(line, "offset:", &offset) || !span_int_after(line, "size:", &size) ||
	    offset < 0 || offset > OFFSET_LIMIT || size < 0 || size > OFFSET_LIMIT ||
	    layout->fields.count == FIELD_LIMIT)
		return;
	if (span_ends(declaration, "]"))
		field.name.end = memrchr(declaration.start, '[', span_length(declaration)) ?:
					 declaration.end;
	field.name.start = field.name.end;
	while (field.name.start > declaration.start && is_word(field.name.start[-1]))
		field.name.start--;
	field.type = span_trimmed((struct span){ declaration.start, field.name.start });
	/* Kernels before 2.6.33 do not say. */
	if (!span_int_after(line, "signed:", &is_signed))
		is_signed = !span_starts(field.type, "u");
	field.offset = (uint32_t)offset;
	field.size = (uint32_t)size;
	field.shape = shape_of(declaration, size);
	field.is_signed = is_signed != 0;
	ARRAY_PUSH(&layout->fields, field);
}

void layout_parse(struct layout *layout, struct span text)
{
	*layout = (struct layout){ .text = alloc_string(text.start, span_length(text)), .id = -1 };
	text = span_at(layout->text, span_length(text));
	layout->name = layout->print_format = span_at(layout->text, 0);
	while (!span_is_empty(text)) {
		const char *end = text.end;
		struct span line = span_trimmed(span_split(&text, '\n'));

		if (span_take(&line, "name:")) {
			layout->name = span_trimmed(line);
		} else if (span_starts(line, "ID:")) {
			span_int_after(line, "ID:", &layout->id);
		} else if (span_take(&line, "field:") || span_take(&line, "field special:")) {
			parse_field(layout, line);
		} else if (span_take(&line, "print fmt:")) {
			layout->print_format = span_trimmed((struct span){ line.start, end });
			break;
		}
	}
}

void layout_clear(struct layout *layout)
{
	free(layout->text);
	free(layout->fields.items);
	*layout = (struct layout){ 0 };
}

const struct field *layout_field(const struct layout *layout, struct span name)
{
	foreach (field, &layout->fields)
		if (span_same(field->name, name))
			return field;
	return NULL;
}

struct span field_bytes(const struct field *field, const uint8_t *record, size_t size, bool swap)
{
	size_t offset = field->offset;
	size_t length = field->size ? field->size : size;

	if (field->shape == FIELD_DATA_LOC || field->shape == FIELD_REL_LOC) {
		uint32_t location = load_u32(record + offset, swap);

		offset = (location & 0xffff) + (field->shape == FIELD_REL_LOC ? offset + 4 : 0);
		length = location >> 16;
	}
	offset = MIN(offset, size);
	return span_at(record + offset, MIN(length, size - offset));
}

bool layout_element(const struct layout *layout, struct span name, struct field *element)
{
	const struct field *array = layout_field(layout, span_split(&name, '['));
	int64_t index;

	if (!array || array->shape != FIELD_ARRAY || !span_take_int(&name, &index))
		return false;
	uint32_t size = array->offset % 8 ? 4 : 8;
	*element = (struct field){ array->name, array->type, array->offset + (uint32_t)index * size,
				   size };
	return (uint64_t)index < array->size / size;
}
