/* What /proc and /sys show. */
#pragma once

#include "query/query.h"
#include "record/dat_header.h"

#include <dirent.h>

/* The time on the trace's clock. */
static inline int64_t kernel_now(void)
{
	return nanos_of_clock(CLOCK_MONOTONIC);
}

/* The next entry that is a number, or 0. The folder may be NULL. */
int proc_next_id(DIR *folder);
/* The file's text without blanks around it, which lies in `buffer`. It is empty on failure. */
__attribute__((format(printf, 2, 3))) struct span proc_read(struct text *buffer,
							    const char *path_format, ...);
/* False in a pid namespace, where /proc and perf give other ids than ftrace does. */
bool proc_has_kernel_ids(void);

/*
 * Adds the threads that now live in these processes to the description, and forgets those last seen
 * before `since_ns`.
 */
void processes_scan(struct description *description, const struct ranges *pids, int64_t since_ns);
