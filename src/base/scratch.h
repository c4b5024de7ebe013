/* Temporary files, which have no name and so go when they are closed. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Makes the file if `*fd` is 0. */
bool scratch_append(int *fd, const void *bytes, size_t size, struct error *err);
/* `failure` is the errno of a write to such a file, or 0. */
bool scratch_check(int failure, struct error *err);
/* Whether a file that has `used` bytes can take `size` more, and leave other programs some room. */
bool scratch_has_room(uint64_t used, uint64_t size, struct error *err);
