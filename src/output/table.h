/* Rows, handed as they come to the writer of the output's format. One table is open at a time. */
#pragma once

#include "output/writers.h"

/* A report in parts. In JSON it is one object, which starts with the facts. */
void document_open(struct output *out, const struct column *columns, const void *facts);
void document_close(struct output *out);

/* A report's only table. In JSON, it is the last member of an open document, and closes that. */
void table_open(struct output *out, const struct column *columns);
/* A part of a document. People see the heading if it has rows. CSV has room for only one part. */
void table_open_part(struct output *out, const struct column *columns, const char *key,
		     const char *heading);
void table_row(struct output *out, const void *row);
/* A line between rows, which only people see. */
__attribute__((format(printf, 2, 3))) void table_note(struct output *out, const char *format, ...);
void table_close(struct output *out);

/*
 * Another thread can write the next rows of an open table to a fork, which keeps them. A join moves
 * them to the table, and leaves the fork ready for more.
 */
void table_fork(struct output *fork, const struct output *out);
void table_join(struct output *out, struct output *fork);
void table_end_fork(struct output *fork);

/* Rows that can be made in any order. */
struct listing {
	const struct column *columns;
	/* The row is valid until the next call. */
	const void *(*row)(struct listing *listing, size_t index);
	const char *sort; /* a column's key, or NULL to leave them as they are */
	size_t limit;
	/* Optional. It stands in for table_row(). */
	void (*write)(struct listing *listing, size_t index);
};

/* Sorts the rows from `first` up to `end`, and writes as many as the limit allows. */
void table_list(struct output *out, struct listing *listing, size_t first, size_t end);
