/* Names for kernel addresses, from a trace's copies of kallsyms and printk_formats. */
#pragma once

#include "base/names.h"

struct symbols;

struct symbols *symbols_new(struct names *names);
void symbols_free(struct symbols *symbols);
/* Both copy the text. */
void symbols_add_kallsyms(struct symbols *symbols, struct span text);
void symbols_add_strings(struct symbols *symbols, struct span printk_formats);
/* The constant string at the address, or the function around it, or else the number in hex. */
name_id symbols_name(struct symbols *symbols, uint64_t address);
