/* A failure, in words for the user. Only the command line prints one. */
#pragma once

#include <stdbool.h>

struct error {
	char text[640];
};

/* Both return false, so that a function can fail with `return error_set(...)`. */
__attribute__((format(printf, 2, 3))) bool error_set(struct error *err, const char *format, ...);
/* Keeps an earlier message: the first damage in a file is the cause of the rest. */
__attribute__((format(printf, 2, 3))) bool error_set_first(struct error *err, const char *format,
							   ...);

static inline bool error_is_set(const struct error *err)
{
	return err->text[0] != '\0';
}
