/* Looks for the file of a module where perf would, and checks that it is the traced one. */
#pragma once

#include "symbols/modules.h"
#include "symbols/table.h"

/* Zeroed is empty. */
struct module_file {
	struct binary *binary; /* or NULL */
	const char *path;      /* of that, among the names */
	enum { FILE_NOT_NEEDED, FILE_MISSING, FILE_MISMATCHED } failure;
	struct symbol_table generated; /* by address, from /tmp/perf-PID.map */
};

void module_file_find(struct module_file *file, const struct module_identity *identity,
		      struct names *names, const char *symfs);
void module_file_clear(struct module_file *file);

/* Appends the folder in which perf keeps copies of what it has recorded. */
void perf_cache_add_path(struct text *out);
