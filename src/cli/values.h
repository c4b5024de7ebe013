/* Parsers for the values of options. Their errors say what a good value looks like. */
#pragma once

#include "query/query.h"

bool value_count(const char *value, int64_t least, int64_t most, int64_t *count, struct error *err);
bool value_duration(const char *value, int64_t *ns, struct error *err);
/* A duration above 0. */
bool value_length(const char *value, int64_t *ns, struct error *err);
bool value_moment(const char *value, struct moment *moment, struct error *err);
/* "1,4-7" */
bool value_ranges(const char *value, struct ranges *ranges, struct error *err);
void value_globs(const char *value, struct globs *globs);
/* The position of the word among `choices`, which have | between them. */
bool value_choice(struct span word, const char *choices, unsigned *position, struct error *err);
