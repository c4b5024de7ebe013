/* What a uftrace directory says of its tasks, and of the programs that they ran. */
#pragma once

#include "formats/format.h"
#include "symbols/table.h"

/* A program or library. Its symbols are read when they are first needed. */
struct module {
	const char *path;
	const char *build_id; /* empty if it is not known */
	bool is_loaded;
	bool has_symbols;
	uint64_t end; /* of its last symbol; 0 if that is not known */
	struct symbol_table functions;
};

struct mapping {
	uint64_t start;
	uint64_t end; /* for a library from dlopen(), 0 until its symbols have told its size */
	int64_t since_ns;
	int32_t opened_by; /* the thread that called dlopen(), or TID_NONE */
	uint32_t module;
	uint32_t order; /* in which it was listed */
};

/* One program's run in one process, and in any children that it forks. */
struct program_run {
	int64_t start_ns;
	int32_t pid;
	const char *id;
	name_id name;
	ARRAY(struct mapping) mappings; /* by since_ns */
	bool has_dlopen;
};

struct task {
	int32_t tid;
	int32_t pid;
	int32_t parent; /* of a forked process; otherwise TID_NONE */
	int64_t start_ns;
	bool has_file;
};

struct record_file {
	const struct input_file *file;
	int32_t number; /* a tid, or a CPU */
	bool of_cpu;
};

struct uftrace_index {
	struct input *input;
	struct names *names; /* which has all the strings */
	struct span folder;
	bool swap;
	bool relative_symbols;
	ARRAY(struct module) modules;
	ARRAY(struct program_run) runs; /* by start */
	KEYED_ARRAY(struct task) tasks; /* by tid */
	ARRAY(struct record_file) files;
};

bool uftrace_scan(const struct read_request *request);
void uftrace_clear_index(void *data);
struct task *uftrace_task(const struct uftrace_index *index, int32_t tid);
/* The run that the thread was in at the time, or NULL; and when the next of its process starts. */
const struct program_run *uftrace_run(const struct uftrace_index *index, int32_t tid,
				      int64_t time_ns, int64_t *until_ns);

/* The file's name within the folder; empty if it lies elsewhere. */
struct span uftrace_file_name(const struct uftrace_index *index, const struct input_file *file);

/* modules.c. The module, with its symbols read. */
struct module *uftrace_module(struct uftrace_index *index, uint32_t position);

/* What an address meant, and when: another library can be loaded where a closed one was. */
struct known_name {
	uint64_t address;
	int64_t since_ns;
	int64_t until_ns;
	uint32_t space; /* numbers its address space */
	name_id name;
};

/* symbols.c: fills in the function's name, or else its address. It may set the trace's damage. */
void uftrace_name(struct uftrace_index *index, const struct program_run *run, int32_t pid,
		  int64_t time_ns, struct known_name *name, struct error *damage);
