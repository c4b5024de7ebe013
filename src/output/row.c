#include "output/row.h"

#include "output/escape.h"

const struct cell *row_find(const struct row *row, const char *key)
{
	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		struct span name = span_of(cell->key ? cell->key : "");

		if (cell->key && span_take(&name, key) &&
		    (span_is_empty(name) || span_equals(name, "_ns")))
			return cell;
	}
	return NULL;
}

int cell_compare(const struct cell *a, const struct cell *b)
{
	if (a->missing || b->missing)
		return COMPARE(a->missing, b->missing);
	switch (a->type) {
	case CELL_COUNT:
	case CELL_DURATION:
		return COMPARE(b->number, a->number);
	case CELL_SHARE:
		return COMPARE(b->share, a->share);
	case CELL_TEXT:
		return strcasecmp(a->text, b->text);
	case CELL_PRIOS:
		return COMPARE(a->prios[0], b->prios[0]);
	default:
		return COMPARE(a->number, b->number);
	}
}

static void write_plain(struct text *out, const struct cell *cell, const char *separator)
{
	if (cell->type == CELL_SHARE) {
		text_printf(out, "%.12g", cell->share);
	} else if (cell->type == CELL_FLAG) {
		text_add(out, cell->number ? "true" : "false");
	} else if (cell->type == CELL_PRIOS) {
		for (int64_t i = 0; i < cell->number; i++) {
			text_add(out, i ? separator : "");
			text_add_int(out, cell->prios[i]);
		}
	} else {
		text_add_int(out, cell->number);
	}
}

void cell_write_json(struct text *out, const struct cell *cell)
{
	if (cell->missing) {
		text_add(out, "null");
	} else if (cell->type == CELL_TEXT) {
		escape_for_json(out, cell->text);
	} else if (cell->type == CELL_JSON) {
		text_add(out, cell->text);
	} else if (cell->type == CELL_PRIOS) {
		text_add_char(out, '[');
		write_plain(out, cell, ", ");
		text_add_char(out, ']');
	} else {
		write_plain(out, cell, NULL);
	}
}

void cell_write_csv(struct text *out, const struct cell *cell)
{
	if (cell->missing)
		return;
	if (cell->type == CELL_TEXT)
		escape_for_csv(out, cell->text);
	else
		write_plain(out, cell, " ");
}

void row_write_members(struct text *out, const struct row *row)
{
	const char *separator = "\"";

	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		if (!cell->key)
			continue;
		text_add(out, separator);
		text_add(out, cell->key);
		text_add(out, "\": ");
		cell_write_json(out, cell);
		separator = ", \"";
	}
}

void row_hide(struct row *row, const char *keys)
{
	for (struct span rest = span_of(keys); !span_is_empty(rest);) {
		struct span key = span_split(&rest, ' ');

		for (size_t i = 0; i < row->count; i++)
			if (row->cells[i].key && span_equals(key, row->cells[i].key))
				row->cells[i].title = NULL;
	}
}
