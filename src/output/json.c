#include "output/escape.h"
#include "output/paragraph.h"
#include "output/writers.h"

void json_write_cell(struct text *out, struct cell cell)
{
	if (cell.missing) {
		text_add(out, "null");
	} else if (cell.type == CELL_TEXT) {
		escape_for_json(out, cell.text);
	} else if (cell.type == CELL_LIST) {
		text_add_char(out, '[');
		cell_write_plain(out, &cell, ", ");
		text_add_char(out, ']');
	} else if (cell.type == CELL_TIDS || cell.type == CELL_TEXTS) {
		text_add_char(out, '[');
		for (int64_t i = 0; i < cell.number; i++) {
			text_add(out, i ? ", " : "");
			if (cell.type == CELL_TIDS)
				text_add_int(out, cell.tids[i]);
			else
				escape_for_json(out, cell.texts[i]);
		}
		text_add_char(out, ']');
	} else {
		cell_write_plain(out, &cell, NULL);
	}
}

void json_write_members(struct text *out, const char *before, const struct column *columns,
			const void *row)
{
	for (; columns->size; columns++) {
		if (!columns->key)
			continue;
		text_add(out, before);
		text_add_char(out, '"');
		text_add(out, columns->key);
		text_add(out, "\": ");
		json_write_cell(out, cell_read(columns, row));
		before = ", ";
	}
}

void json_add_lines(struct text *out, const char *key, struct text *lines)
{
	text_printf(out, ", \"%s\": [", key);
	for (const char *line = NULL; (line = text_next_line(lines, line));) {
		text_add(out, line == lines->items ? "" : ", ");
		escape_for_json(out, line);
	}
	text_add_char(out, ']');
}

static const char *type_name(enum cell_type type)
{
	switch (type) {
	case CELL_TEXT:
		return "string";
	case CELL_SHARE:
		return "double";
	case CELL_FLAG:
		return "boolean";
	case CELL_LIST:
	case CELL_TIDS:
		return "array<bigint>";
	case CELL_TEXTS:
		return "array<string>";
	default:
		return "bigint";
	}
}

void json_add_schema(struct text *out, const char *table, const struct column *columns)
{
	const char *separator = "";

	text_printf(out, ", \"%s_schema\": {", table);
	for (; columns->size; columns++) {
		if (!columns->key)
			continue;
		text_printf(out, "%s\"%s\": \"%s\"", separator, columns->key,
			    type_name(columns->type));
		separator = ", ";
	}
	text_add_char(out, '}');
}
