/* The threads that /proc has shown lately, as a process may end before its events are looked at. */
#pragma once

#include "query/query.h"
#include "record/dat_header.h"

struct seen_thread {
	int64_t seen_ns;
	int32_t tid;
	int32_t pid;
	char name[SHORT_NAME_SIZE];
};

/* Zeroed is empty. */
struct processes {
	ARRAY(struct seen_thread) threads;
};

/* Adds those that now live in these processes, and forgets those last seen before `since_ns`. */
void processes_scan(struct processes *processes, const struct ranges *pids, int64_t now_ns,
		    int64_t since_ns);
/* Replaces its names and processes. */
void processes_describe(const struct processes *processes, struct description *description);
void processes_clear(struct processes *processes);
