/* What the addresses and cgroup ids in a perf.data mean, from the records that the scan meets. */
#pragma once

#include "formats/perf/attr.h"
#include "symbols/kernel.h"
#include "symbols/stacks.h"

/* A mapping if it has an end; otherwise a fork or an exec. */
struct space_change {
	int64_t time_ns;
	uint64_t order;
	int32_t pid;
	int32_t parent_pid;
	struct code_mapping mapping;
	struct module_identity file; /* with no path if the mapping is anonymous */
};

/* Zeroed but for `names`, it is empty. */
struct perf_maps {
	struct names *names;
	ARRAY(struct space_change) changes;
	struct spaces spaces;
	struct map build_ids; /* by path */
	struct map cgroups;   /* their paths, by id */
	struct kernel_anchor anchor;
	name_id kernel_build_id;
};

/* Whether perf_maps_take() has a use for it. */
static inline bool perf_record_changes_maps(struct perf_record record)
{
	return record.type == RECORD_MMAP || record.type == RECORD_MMAP2 ||
	       record.type == RECORD_COMM || record.type == RECORD_FORK ||
	       record.type == RECORD_CGROUP || record.type == RECORD_BUILD_ID;
}

/* `order` settles ties in time. */
void perf_maps_take(struct perf_maps *maps, const struct perf_attr *attr, struct perf_record record,
		    uint64_t order);
/* Takes a process's /proc/PID/maps. */
void perf_maps_take_listing(struct perf_maps *maps, int32_t pid, int64_t time_ns,
			    struct span lines);
/* The header's section of them. */
void perf_maps_take_build_ids(struct perf_maps *maps, struct cursor section);
/* Puts the changes in time order. */
void perf_maps_sort(struct perf_maps *maps);
/* Turns the changes into `spaces`. `written_s` is when the file was. */
void perf_maps_settle(struct perf_maps *maps, struct modules *modules, int64_t written_s);
/* From --kallsyms, from the running kernel if it is that very boot, or from perf's cache. */
void perf_maps_load_kernel(const struct perf_maps *maps, const char *kallsyms,
			   struct symbols *symbols);
void perf_maps_clear(struct perf_maps *maps);
