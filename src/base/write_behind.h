/* Writes buffers on a thread of its own, as writing them takes as long as filling them. */
#pragma once

#include "base/text.h"

#define WRITE_BEHIND_SIZE ((size_t)256 << 10)

struct write_behind;

/*
 * Takes the bytes, and leaves an empty text. It starts a thread if `*slot` is NULL. `will_sync`
 * says that the file is to be synced. Both give 0, or the errno of any earlier write.
 */
int write_behind_give(struct write_behind **slot, int fd, struct text *bytes, bool will_sync);
/* Waits until all is written, and leaves NULL. */
int write_behind_finish(struct write_behind **slot);
