/* Input that can be read only once, such as a pipe or the kernel's trace_pipe. */
#pragma once

#include "formats/input.h"

/*
 * Spools it up to its end, or up to a Ctrl-C, which sets the input's `interrupted`. From then on,
 * Ctrl-C ends the program again.
 */
bool stream_spool(struct input *input, int fd, struct error *err);
