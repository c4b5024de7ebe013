#include "output/escape.h"
#include "output/writers.h"

static void write_cell(struct output *out, struct cell cell)
{
	SCOPED(text) list = { 0 };
	SCOPED(text) safe = { 0 };

	if (cell.missing)
		return;
	if (cell.type == CELL_TIDS || cell.type == CELL_TEXTS) {
		json_write_cell(&list, cell);
		cell = (struct cell){ CELL_TEXT, .text = text_string(&list) };
	}
	if (cell.type != CELL_TEXT) {
		cell_write_plain(&out->text, &cell, " ");
	} else if (!out->terminal) {
		escape_for_csv(&out->text, cell.text);
	} else {
		escape_for_terminal(&safe, cell.text);
		escape_for_csv(&out->text, text_string(&safe));
	}
}

void csv_write_line(struct output *out, const struct column *columns, const void *row)
{
	bool is_first = true;

	for (; columns->size; columns++) {
		if (!columns->key)
			continue;
		if (!is_first)
			text_add_char(&out->text, ',');
		is_first = false;
		if (row)
			write_cell(out, cell_read(columns, row));
		else
			text_add(&out->text, columns->key);
	}
	text_add_char(&out->text, '\n');
}
