/* Temporary files, which have no name and so go when they are closed. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Makes the file if `*fd` is 0. */
bool scratch_append(int *fd, const void *bytes, size_t size, struct error *err);
