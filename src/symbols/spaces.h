/* What each process had mapped, and when. Zeroed is empty. */
#pragma once

#include "base/map.h"

#include <stdbool.h>

/* In a mapping that only hides an older one. */
#define MODULE_ANONYMOUS UINT32_MAX

struct code_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset; /* of its start, in the module */
	uint32_t module;
};

/* An address space, for as long as no address in it changes its meaning. */
struct space {
	uint32_t parent; /* whose mappings it has too, unless its own hide them; or 0 */
	int32_t pid;
	int64_t since_ns;
	ARRAY(struct code_mapping) mappings; /* by address */
};

struct process_spaces {
	ARRAY(uint32_t); /* by time */
};

struct spaces {
	ARRAY(struct space) all; /* by id, less one */
	KEYED_ARRAY(struct process_spaces) processes;
};

/* These must come in time order. An exec starts a space with a `parent_pid` of 0. */
void spaces_start(struct spaces *spaces, int32_t pid, int32_t parent_pid, int64_t time_ns);
void spaces_map(struct spaces *spaces, int32_t pid, int64_t time_ns, struct code_mapping mapping);
void spaces_clear(struct spaces *spaces);

/* Its id, or 0 if nothing is known of the process. */
uint32_t spaces_at(const struct spaces *spaces, int32_t pid, int64_t time_ns);

static inline size_t spaces_mapping_count(const struct spaces *spaces, uint32_t space)
{
	return space ? spaces->all.items[space - 1].mappings.count : 0;
}

/* A process had the space from the first time until the second. */
struct space_stay {
	int64_t since_ns;
	int64_t until_ns;
	int32_t pid;
	uint32_t space;
};

/* The same, but forked processes get one id for as long as they map nothing of their own. */
struct space_stay spaces_shared_stay(const struct spaces *spaces, int32_t pid, int64_t time_ns);

/* One thread's memory of those. Zero it at first, and whenever the spaces change. */
struct space_cache {
	struct space_stay stays[256];
};

static inline uint32_t space_cache_at(struct space_cache *cache, const struct spaces *spaces,
				      int32_t pid, int64_t time_ns)
{
	struct space_stay *stay = &cache->stays[(uint32_t)pid % COUNT_OF(cache->stays)];

	if (UNLIKELY(stay->pid != pid || time_ns < stay->since_ns || time_ns >= stay->until_ns))
		*stay = spaces_shared_stay(spaces, pid, time_ns);
	return stay->space;
}

/* NULL if no file is mapped there. */
const struct code_mapping *spaces_find(const struct spaces *spaces, uint32_t space,
				       uint64_t address);
