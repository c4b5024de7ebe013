/* Names for kernel addresses, from a trace's copies of kallsyms and printk_formats. */
#pragma once

#include "base/names.h"
#include "symbols/table.h"

struct symbols;

/* Fills in the symbols when an address first needs a name, as kallsyms is large. */
struct symbol_loader {
	void (*load)(void *owner, struct symbols *symbols);
	void *owner;
};

struct symbols *symbols_new(struct names *names);
void symbols_free(struct symbols *symbols);
/* Both copy the text. A trace has one kallsyms. */
void symbols_add_kallsyms(struct symbols *symbols, struct span lines);
void symbols_add_strings(struct symbols *symbols, struct span printk_formats);

/* A symbol whose address the trace states. Zeroed is none. */
struct kernel_anchor {
	name_id name;
	uint64_t address;
};

/*
 * Reads a copy of kallsyms, unless there are functions already. If it is from another boot, the
 * anchor moves it: that is allowed only with `may_move`, and leaves out the modules.
 */
void symbols_add_file(struct symbols *symbols, const char *path, struct kernel_anchor anchor,
		      bool may_move);
/* The constant string at the address, or the function around it, or else the number in hex. */
name_id symbols_name(struct symbols *symbols, uint64_t address);

/* Whether this machine's kernel has the build id, which is in hexadecimal. */
bool kernel_runs_build(const char *build_id);
/* The address of _stext, or 0. */
uint64_t symbols_text_start(const struct symbols *symbols);
void symbols_add_function(struct symbols *symbols, struct listed_symbol symbol);
