/* Looks for the file of a module where perf would, and checks that it is the traced one. */
#pragma once

#include "base/names.h"
#include "symbols/binary.h"
#include "symbols/table.h"

/* What a trace says of a file. Zeroes stand for what it does not. */
struct module_identity {
	name_id path;
	name_id build_id; /* in hexadecimal */
	enum offset_base base;
	int32_t jit_pid;       /* it is no file, but the code that this process generated */
	int32_t jit_inner_pid; /* its id in its own namespace, if `root` leads to that */
	uint32_t jit_owner;    /* a further user whose list of that code is trusted */
	uint64_t inode;
	uint64_t code_offset; /* of its executable mapping */
	uint64_t code_size;
	int64_t written_s; /* when the trace was, as a time of day */
	name_id root;	   /* a folder that the path is tried in first */
	name_id link;	   /* to the file, if it has been deleted */
};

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
