/*
 * The programs and libraries that stacks run through. A file is opened when a name is first needed,
 * and used only if it is the one that was traced. Any thread may call these functions.
 */
#pragma once

#include "base/map.h"
#include "symbols/module_files.h"
#include "symbols/table.h"

/* Both are optional, and mean what they do for perf. */
struct symbol_paths {
	const char *symfs;
	const char *kallsyms;
};

struct modules;

struct modules *modules_new(struct names *names, struct symbol_paths paths);
void modules_free(struct modules *modules);
struct symbol_paths modules_paths(const struct modules *modules);

/* Its number, from 0. The same identity gives the same number. */
uint32_t modules_add(struct modules *modules, const struct module_identity *identity);
/* A name that the trace itself holds. `source` may be empty. */
void modules_add_function(struct modules *modules, uint32_t module, uint64_t offset,
			  struct span name, struct span source);
/* With the build id of its file, if the trace gave none and the file has been opened. */
struct module_identity modules_identity(struct modules *modules, uint32_t module);

/* These two give NAME_NONE if they do not know. A source is a file and a line. */
name_id modules_function(struct modules *modules, uint32_t module, uint64_t offset);
name_id modules_source(struct modules *modules, uint32_t module, uint64_t offset);
/* What stands in for an unknown function's name, such as "libc.so.6+0x9a3c1". */
name_id modules_address(struct modules *modules, uint32_t module, uint64_t offset);
/* The path of its file, and the address that the file has for the offset; or NULL. */
const char *modules_locate(struct modules *modules, uint32_t module, uint64_t offset,
			   uint64_t *address);

/* Closes the files of those that the map lacks, and forgets their functions until they are needed.
 */
void modules_close_others(struct modules *modules, const struct map *kept);

/* Appends a sentence on the files that were needed and did not match, or were not found. */
void modules_describe_failures(struct modules *modules, bool mismatched, struct text *out);

/* Whether it is the C or C++ runtime, through which nearly every sleep goes. */
bool path_is_of_runtime(struct span path);
/* A function of the file with that path, by its offset, as the trace itself lists it. */
void modules_list_symbol(struct modules *modules, name_id path, struct listed_symbol symbol);
