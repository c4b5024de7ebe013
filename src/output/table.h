/* Rows, written as they come in the output's format. */
#pragma once

#include "output/grid.h"

struct table {
	struct output *out;
	struct grid *grid; /* for text */
	uint64_t rows;
	bool nested;
};

/*
 * `columns` is any row, for the header of a CSV that may have none. `about` is what JSON has
 * beside the rows.
 */
void table_open(struct table *table, struct output *out, const struct row *columns,
		const struct row *about);
/* One of several in a report: an indented grid, or a member of a JSON object. */
void table_open_nested(struct table *table, struct output *out, const char *key);
void table_row(struct table *table, const struct row *row);
void table_close(struct table *table);

/* Rows that can be made in any order. */
struct listing {
	size_t count;
	/* With an index of `count`, it gives a row for its columns alone. */
	void (*fill)(void *data, size_t index, struct row *row);
	/* Optional. Rows of one section are neighbours, and are sorted and limited among
	 * themselves. */
	uint64_t (*section)(void *data, size_t index);
	/* Optional. Comes after the rows of the section from `first` up to `end`. */
	void (*finish_section)(void *data, struct table *table, size_t first, size_t end);
	void *data;
};

/*
 * Finds the end of the section that starts at `first`, and gives its indexes in order, for the
 * caller to free. `sort` is a column of the rows, or NULL to leave them as they are.
 */
size_t *listing_section(const struct listing *listing, size_t first, size_t *end, const char *sort);
void table_list(struct table *table, const struct listing *listing, const char *sort, size_t limit);
