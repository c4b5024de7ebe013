/* A failure, in words for the user. Only the command line prints one. */
#pragma once

#include <stdbool.h>

struct error {
	char text[640];
};

/* Returns false, so that a function can fail with `return error_set(...)`. */
__attribute__((format(printf, 2, 3))) bool error_set(struct error *err, const char *format, ...);
/* The same, but keeps an earlier message: the first damage in a file is the cause of the rest. */
#define error_set_first(err, ...) (error_is_set(err) ? false : error_set(err, __VA_ARGS__))

static inline bool error_is_set(const struct error *err)
{
	return err->text[0] != '\0';
}
