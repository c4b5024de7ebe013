/* Rows as aligned columns for people. It holds rows back to fit the columns to them. */
#pragma once

#include "output/output.h"
#include "output/row.h"

struct grid;

struct grid *grid_new(struct output *out, const char *indent);
void grid_row(struct grid *grid, const struct row *row);
/* A line between rows, which takes no part in the columns. It must be safe for a terminal. */
void grid_note(struct grid *grid, const char *line);
/* Writes what is held back. */
void grid_free(struct grid *grid);

/* A cell as people see it. */
void grid_write_cell(const struct output *out, struct text *to, const struct cell *cell);
/* What the row's heading cells say. */
void grid_write_heading(const struct output *out, struct text *to, const struct row *row);
