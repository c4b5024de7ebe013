/* What no event shows: each thread's cgroup and affinity, cgroups' limits, CPUs and disks. */
#pragma once

#include "record/dat_header.h"

struct facts;

struct facts *facts_new(void);
void facts_free(struct facts *facts);
/* Looks at all of the description's threads. */
void facts_examine_all(struct facts *facts, const struct description *description);
void facts_note_birth(struct facts *facts, int32_t tid, int64_t time_ns);
/* Looks at the young threads whose turn it is, and forgets those that ended before `since_ns`. */
void facts_update(struct facts *facts, int64_t since_ns);
/* Replaces the text with the lines. */
void facts_describe(const struct facts *facts, unsigned cpus, struct text *out);
