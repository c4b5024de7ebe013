/* An ELF file: its build id, its functions and their source lines. Nothing is fetched. */
#pragma once

#include "base/text.h"

struct binary;

/* How a trace counts its way to an instruction of a file. */
enum offset_base {
	FROM_FILE_START,
	FROM_LOAD_ADDRESS, /* of the file's first mapping */
	FROM_CODE_MAPPING, /* the executable one */
	FROM_ZERO,	   /* it is the address that the file itself uses */
};

/* NULL unless the path leads to a regular file in ELF format. */
struct binary *binary_open(const char *path);
void binary_close(struct binary *binary);
/* In hexadecimal; empty if it has none. */
const char *binary_build_id(const struct binary *binary);
/* Takes over a file with the symbols and lines that were stripped from this one. */
void binary_set_debug_file(struct binary *binary, struct binary *debug_file);
/* The name under which that file was split off, or NULL. */
const char *binary_debug_link(const struct binary *binary);

/* Whether the loader could have made an executable mapping of that part of it. */
bool binary_fits_mapping(const struct binary *binary, uint64_t offset, uint64_t size);
/* False if no code lies there. */
bool binary_address_of(const struct binary *binary, enum offset_base base, uint64_t offset,
		       uint64_t *address);
/* The symbol around the address, or NULL. It lives as long as the binary. */
const char *binary_symbol(struct binary *binary, uint64_t address);
/* Appends "prices.c:88", if that is known. For inlined code it is the line that called it. */
void binary_add_source(struct binary *binary, uint64_t address, struct text *out);
