/* Compressed files and archives, through libarchive. */
#pragma once

#include "formats/input.h"

/* Adds the source to the input, or what it holds if it is packed. */
bool unpack_source(struct input *input, const char *path, struct source source, struct error *err);
/* The same for a descriptor that can be read only once. */
bool unpack_stream(struct input *input, int fd, struct error *err);
