/* Rows, handed as they come to the writer of the output's format: grid.h, csv.h or json.h. */
#pragma once

#include "output/grid.h"

struct table {
	struct output *out;
	const struct column *columns;
	struct grid *grid; /* for text */
	const char *heading;
	uint64_t rows;
	bool is_part;
};

/* A report in parts. In JSON it is one object, which starts with the facts. */
void document_open(struct output *out, const struct column *columns, const void *facts);
void document_close(struct output *out);

/* A report's only table. In JSON, it is the last member of an open document, and closes that. */
void table_open(struct table *table, struct output *out, const struct column *columns);
/* A part of a document. People see the heading if it has rows. CSV has room for only one part. */
void table_open_part(struct table *table, struct output *out, const struct column *columns,
		     const char *key, const char *heading);
void table_row(struct table *table, const void *row);
void table_close(struct table *table);

/* Rows that can be made in any order. */
struct listing {
	const struct column *columns;
	size_t count;
	/* The row is valid until the next call. */
	const void *(*row)(void *data, size_t index);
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
