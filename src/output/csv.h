/* The writer of CSV. */
#pragma once

#include "output/columns.h"
#include "output/output.h"

/* With NULL for the row, it writes the header. */
void csv_write_line(struct output *out, const struct column *columns, const void *row);
