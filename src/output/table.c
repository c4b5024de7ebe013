#include "output/table.h"

#include "output/csv.h"
#include "output/json.h"

void document_open(struct output *out, const struct column *columns, const void *facts)
{
	if (output_is_json(out))
		json_open_object(&out->text, columns, facts);
}

void document_close(struct output *out)
{
	text_add(&out->text, output_is_json(out) ? "}\n" : "");
}

void table_open(struct table *table, struct output *out, const struct column *columns)
{
	*table = (struct table){ out, columns };
	if (out->format == FORMAT_TEXT)
		table->grid = grid_new(out, "");
	else if (out->format == FORMAT_CSV)
		csv_write_line(out, columns, NULL);
	else if (out->format == FORMAT_JSON)
		text_add(&out->text, ", \"rows\": [");
}

void table_open_part(struct table *table, struct output *out, const struct column *columns,
		     const char *key, const char *heading)
{
	*table = (struct table){ out, columns, .is_part = true, .heading = heading };
	if (out->format == FORMAT_TEXT)
		table->grid = grid_new(out, "  ");
	else if (out->format == FORMAT_CSV)
		csv_write_line(out, columns, NULL);
	else
		text_printf(&out->text, ", \"%s\": [", key);
}

void table_row(struct table *table, const void *row)
{
	struct output *out = table->out;

	if (table->grid) {
		if (table->heading && !table->rows)
			output_section(out, table->heading);
		grid_row(table->grid, table->columns, row);
	} else if (out->format == FORMAT_CSV) {
		csv_write_line(out, table->columns, row);
	} else {
		bool alone = out->format == FORMAT_JSONL && !table->is_part;

		text_add(&out->text, table->rows && !alone ? "," : "");
		text_add(&out->text, out->format == FORMAT_JSON ? "\n  " : "");
		json_open_object(&out->text, table->columns, row);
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
	else if (out->format == FORMAT_JSONL && table->is_part)
		text_add_char(&out->text, ']');
	if (out->format == FORMAT_JSON && !table->is_part)
		document_close(out);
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
	const struct column *by = sort ? columns_find(listing->columns, sort) : NULL;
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
	for (size_t i = 0; sort && i < count; i++)
		keys[i] = (struct sort_key){ cell_read(by, listing->row(listing->data, first + i)),
					     first + i };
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

		for (size_t i = 0; i < MIN(end - first, limit) && !table->out->failure; i++)
			table_row(table, listing->row(listing->data, order[i]));
		free(order);
		if (listing->finish_section)
			listing->finish_section(listing->data, table, first, end);
	}
}
