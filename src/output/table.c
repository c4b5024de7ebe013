#include "output/table.h"

#include "output/escape.h"

static void write_csv_line(struct output *out, const struct row *row, bool keys)
{
	const char *separator = "";

	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		if (!cell->key)
			continue;
		text_add(&out->text, separator);
		separator = ",";
		if (keys) {
			text_add(&out->text, cell->key);
		} else if (cell->type == CELL_TEXT && !cell->missing && out->terminal) {
			struct text shown = { 0 };

			escape_for_terminal(&shown, cell->text);
			escape_for_csv(&out->text, text_string(&shown));
			text_clear(&shown);
		} else {
			cell_write_csv(&out->text, cell);
		}
	}
	text_add_char(&out->text, '\n');
}

void table_open(struct table *table, struct output *out, const struct row *columns,
		const struct row *about)
{
	*table = (struct table){ .out = out };
	if (out->format == FORMAT_TEXT) {
		table->grid = grid_new(out, "");
	} else if (out->format == FORMAT_CSV) {
		write_csv_line(out, columns, true);
	} else if (out->format == FORMAT_JSON) {
		text_add_char(&out->text, '{');
		row_write_members(&out->text, about);
		text_add(&out->text, about->count ? ", \"rows\": [" : "\"rows\": [");
	}
}

void table_open_nested(struct table *table, struct output *out, const char *key)
{
	*table = (struct table){ .out = out, .nested = true };
	if (out->format == FORMAT_TEXT)
		table->grid = grid_new(out, "  ");
	else
		text_printf(&out->text, ", \"%s\": [", key);
}

void table_row(struct table *table, const struct row *row)
{
	struct output *out = table->out;

	if (table->grid) {
		grid_row(table->grid, row);
	} else if (out->format == FORMAT_CSV) {
		write_csv_line(out, row, false);
	} else {
		bool alone = out->format == FORMAT_JSONL && !table->nested;

		text_add(&out->text, table->rows && !alone ? "," : "");
		text_add(&out->text, out->format == FORMAT_JSON ? "\n  {" : "{");
		row_write_members(&out->text, row);
		text_add(&out->text, alone ? "}\n" : "}");
	}
	table->rows++;
	output_drain(out);
}

void table_close(struct table *table)
{
	struct output *out = table->out;

	grid_free(table->grid);
	if (out->format == FORMAT_JSON)
		text_add(&out->text, table->rows ? "\n]" : "]");
	else if (out->format == FORMAT_JSONL && table->nested)
		text_add_char(&out->text, ']');
	if (out->format == FORMAT_JSON && !table->nested)
		text_add(&out->text, "}\n");
}

struct sort_key {
	struct cell cell;
	size_t index;
};

static int compare_keys(const void *a, const void *b)
{
	const struct sort_key *left = a;
	const struct sort_key *right = b;
	int order = cell_compare(&left->cell, &right->cell);

	return order ? order : COMPARE(left->index, right->index);
}

size_t *listing_section(const struct listing *listing, size_t first, size_t *end, const char *sort)
{
	struct sort_key *keys;
	size_t *order;
	size_t count;

	*end = listing->section ? first + 1 : listing->count;
	while (*end < listing->count &&
	       listing->section(listing->data, *end) == listing->section(listing->data, first))
		++*end;
	count = *end - first;
	order = alloc_zeroed(count, sizeof(*order));
	keys = alloc_zeroed(sort ? count : 0, sizeof(*keys));
	for (size_t i = 0; sort && i < count; i++) {
		struct row row;

		row.count = 0;
		listing->fill(listing->data, first + i, &row);
		keys[i] = (struct sort_key){ *row_find(&row, sort), first + i };
	}
	qsort(keys, sort ? count : 0, sizeof(*keys), compare_keys);
	for (size_t i = 0; i < count; i++)
		order[i] = sort ? keys[i].index : first + i;
	free(keys);
	return order;
}

void table_list(struct table *table, const struct listing *listing, const char *sort, size_t limit)
{
	for (size_t first = 0, end; first < listing->count; first = end) {
		size_t *order = listing_section(listing, first, &end, sort);

		for (size_t i = 0; i < MIN(end - first, limit) && !table->out->failure; i++) {
			struct row row;

			row.count = 0;
			listing->fill(listing->data, order[i], &row);
			table_row(table, &row);
		}
		free(order);
		if (listing->finish_section)
			listing->finish_section(listing->data, table, first, end);
	}
}
