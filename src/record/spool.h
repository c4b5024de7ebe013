/*
 * Writes a trace.dat while it is recorded.
 *
 * The format wants each CPU's pages together, and they come mixed. So they are written in chunks
 * as they come, and the chunks are put in order in place at the end. All the room that this needs
 * is taken at the start, so a full disk costs only the events that come after. The header grows at
 * the end, by the names of new threads, if there is room.
 */
#pragma once

#include "record/dat_header.h"

struct spool;

/* The file must be empty, and the description outlive the spool. Sets errno if it gives NULL. */
struct spool *spool_open(int fd, const struct description *description);
/* Gives 0, or the errno that has ended the recording. A page that is not kept counts as dropped. */
int spool_add(struct spool *spool, unsigned cpu, const uint8_t *page);
/* For the caller to add what the kernel has lost. */
struct cpu_track *spool_track(struct spool *spool, unsigned cpu);
/* Makes the file whole, and frees the spool. Gives 0 or an errno. */
int spool_close(struct spool *spool);
