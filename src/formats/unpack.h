/* Compressed files and archives, through libarchive. */
#pragma once

#include "formats/input.h"

/* Adds the source to the input, or what it holds if it is packed. */
bool unpack_source(struct input *input, struct source source, struct error *err);
/* Whether it is packed. Only its start is read. */
bool unpack_recognises(struct source source);
