/* Makes a table fit the terminal's width. */
#pragma once

#include "output/columns.h"

#define COLUMN_GAP 2

struct fitted_column {
	const struct column *column;
	size_t width;
	uint8_t spare; /* the column's, unless the rows are sorted by it */
	bool is_left_aligned;
	bool is_elastic; /* it has bars or a sentence */
	bool is_left_out;
};

/* A last column of text with no title is a sentence, which is wrapped instead of being shortened.
 */
bool column_is_sentence(const struct fitted_column *columns, size_t count, size_t place);
/* Leaves out spare columns, as far as narrower names and bars would not be enough. */
void fit_leave_out(struct fitted_column *columns, size_t count, size_t room);
/* Narrows the widest names and bars until a line fits, if it can. */
void fit_narrow(struct fitted_column *columns, size_t count, size_t room);
