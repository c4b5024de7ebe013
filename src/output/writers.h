/* The writer of each format. Reports reach them through table.h. */
#pragma once

#include "output/columns.h"
#include "output/output.h"

/* Text is a grid of aligned columns. It holds rows back to fit the columns to them. */
struct grid *grid_new(struct output *out, const char *indent);
void grid_row(struct grid *grid, const struct column *columns, const void *row);
/* Starts a line between rows. The caller adds its words, safe for a terminal, and a newline. */
struct text *grid_note(struct grid *grid);
/* Writes what is held back. */
void grid_free(struct grid *grid);
/* Frees it without that. */
void grid_discard(struct grid *grid);
/* Moves the rows of a fork's grid to the end of its own. */
void grid_join(struct grid *grid, struct grid *fork);
/* What the row's heading cells say. */
void grid_write_heading(const struct output *out, struct text *to, const struct column *columns,
			const void *row);

/* With NULL for the row, it writes the header. */
void csv_write_line(struct output *out, const struct column *columns, const void *row);

void json_write_cell(struct text *out, struct cell cell);
/* The row's members, after a brace or a comma. The caller closes the object. */
void json_write_members(struct text *out, const char *before, const struct column *columns,
			const void *row);
/* A further member, with each of the lines as a string. It cuts them apart. */
void json_add_lines(struct text *out, const char *key, struct text *lines);
/* A further member, with the type of each of the table's columns. */
void json_add_schema(struct text *out, const char *table, const struct column *columns);
