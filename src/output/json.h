/* The writer of JSON and JSON Lines. */
#pragma once

#include "output/columns.h"

/* An opening brace and the row's members. More may follow, and the caller closes it. */
void json_open_object(struct text *out, const struct column *columns, const void *row);
/* A further member, with each of the lines as a string. */
void json_add_lines(struct text *out, const char *key, const char *lines);
