/* The writer of text: aligned columns. It holds rows back to fit the columns to them. */
#pragma once

#include "output/columns.h"
#include "output/output.h"

struct grid;

struct grid *grid_new(struct output *out, const char *indent);
void grid_row(struct grid *grid, const struct column *columns, const void *row);
/* A line between rows, which takes no part in the columns. It must be safe for a terminal. */
void grid_note(struct grid *grid, const char *line);
/* Writes what is held back. */
void grid_free(struct grid *grid);

/* What the row's heading cells say. */
void grid_write_heading(const struct output *out, struct text *to, const struct column *columns,
			const void *row);
