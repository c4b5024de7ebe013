/* The functions of one program, library or kernel, by address. Zeroed is empty. */
#pragma once

#include "base/text.h"

struct symbol {
	uint64_t address;
	size_t name_at; /* in the table's text; 0 marks the end of the function before */
};

struct symbol_table {
	ARRAY(struct symbol) symbols;
	struct text text;
	size_t in_order; /* how many came sorted */
	bool is_sorted;	 /* the rest */
};

/* Copies the name. Of several names for one address, the first that was added is used. */
void symbol_table_add(struct symbol_table *table, uint64_t address, struct span name);

struct listed_symbol {
	uint64_t address;
	uint64_t size;
	struct span name;
};

/* With its end. */
void symbol_table_add_sized(struct symbol_table *table, struct listed_symbol symbol);
/* Says that no function that starts before the address goes on after it. */
void symbol_table_add_end(struct symbol_table *table, uint64_t address);
/*
 * The name of the function around the address, or NULL. No function is taken to be longer than
 * `size_limit`. The name is valid until the table changes.
 */
const char *symbol_table_find(struct symbol_table *table, uint64_t address, uint64_t size_limit);
void symbol_table_clear(struct symbol_table *table);

/* demangle.c: appends the short form of a C++ or Rust symbol, or any other symbol as it is. */
void demangle(struct text *out, const char *symbol);
