#include "output/table.h"

#include "output/escape.h"

void document_open(struct output *out, const struct column *columns, const void *facts)
{
	if (output_is_json(out))
		json_write_members(&out->text, "{", columns, facts);
}

void document_close(struct output *out)
{
	text_add(&out->text, output_is_json(out) ? "}\n" : "");
}

static void start(struct output *out, struct table table, const char *key)
{
	out->table = table;
	if (out->with_schema)
		json_add_schema(&out->text, key, table.columns);
	if (out->format == FORMAT_TEXT)
		out->table.grid = grid_new(out, table.is_part ? "  " : "");
	else if (out->format == FORMAT_CSV)
		csv_write_line(out, table.columns, NULL);
	else if (out->format == FORMAT_JSON || table.is_part)
		text_printf(&out->text, ", \"%s\": [", key);
}

void table_open(struct output *out, const struct column *columns)
{
	start(out, (struct table){ columns }, "rows");
}

void table_open_part(struct output *out, const struct column *columns, const char *key,
		     const char *heading)
{
	start(out, (struct table){ columns, .heading = heading, .is_part = true }, key);
}

static struct grid *grid_under_heading(struct output *out)
{
	if (out->table.heading)
		output_section(out, out->table.heading);
	out->table.heading = NULL;
	return out->table.grid;
}

static bool has_rows_alone(const struct output *out)
{
	return out->format == FORMAT_JSONL && !out->table.is_part;
}

void table_row(struct output *out, const void *row)
{
	struct table *table = &out->table;

	if (out->format == FORMAT_TEXT) {
		grid_row(grid_under_heading(out), table->columns, row);
	} else if (out->format == FORMAT_CSV) {
		csv_write_line(out, table->columns, row);
	} else {
		bool alone = has_rows_alone(out);

		text_add(&out->text, table->rows && !alone ? "," : "");
		json_write_members(&out->text, out->format == FORMAT_JSON ? "\n  {" : "{",
				   table->columns, row);
		text_add(&out->text, alone ? "}\n" : "}");
	}
	table->rows++;
	if (!table->is_fork)
		output_drain(out);
}

void table_note(struct output *out, const char *format, ...)
{
	va_list arguments;

	if (out->format != FORMAT_TEXT)
		return;
	struct text *line = grid_note(grid_under_heading(out));
	va_start(arguments, format);
	escape_vprintf(line, format, arguments);
	va_end(arguments);
	text_add_char(line, '\n');
}

void table_close(struct output *out)
{
	const struct table *table = &out->table;

	grid_free(table->grid);
	if (out->format == FORMAT_JSON)
		text_add(&out->text, table->rows ? "\n]" : "]");
	else if (out->format == FORMAT_JSONL && table->is_part)
		text_add_char(&out->text, ']');
	if (out->format == FORMAT_JSON && !table->is_part)
		document_close(out);
}

void table_fork(struct output *fork, const struct output *out)
{
	*fork = *out;
	fork->text = (struct text){ 0 };
	fork->writer = NULL;
	fork->table =
		(struct table){ out->table.columns, out->table.grid ? grid_new(fork, "") : NULL,
				.is_part = out->table.is_part, .is_fork = true };
}

void table_join(struct output *out, struct output *fork)
{
	struct table *table = &out->table;

	if (!fork->table.rows)
		return;
	if (table->grid)
		grid_join(grid_under_heading(out), fork->table.grid);
	if (table->rows && output_is_json(out) && !has_rows_alone(out))
		text_add_char(&out->text, ',');
	text_add_span(&out->text, text_span(&fork->text));
	table->rows += fork->table.rows;
	fork->table.rows = fork->text.count = 0;
	output_drain(out);
}

void table_end_fork(struct output *fork)
{
	if (fork->table.grid)
		grid_discard(fork->table.grid);
	text_clear(&fork->text);
}
