/*
 * What the user named, as a list of files that can be read again and again: a file, the files
 * below a directory, or what a pipe, a compressed file or an archive holds. Anything unpacked lies
 * in one nameless temporary file, so no path from an archive reaches the file system.
 */
#pragma once

#include "base/alloc.h"
#include "formats/source.h"

#define INPUT_FILE_LIMIT 100000
#define UNPACKED_SIZE_LIMIT (UINT64_C(256) << 30)

struct input_file {
	char *path; /* within the directory or archive; empty for a lone file */
	struct source source;
};

struct input {
	ARRAY(struct input_file) files;
	ARRAY(int) descriptors;
	int spool_fd; /* 0 until it is needed */
	uint64_t spool_size;
	struct error damage;
	unsigned threads; /* that a scan may use */
};

/* "-" is standard input. Close a zeroed or half-open input too. */
bool input_open(struct input *input, const char *path, struct error *err);
void input_close(struct input *input);

/* Adds to the temporary file. */
bool input_spool(struct input *input, const void *bytes, size_t size, struct error *err);
/* Whether so much more may be spooled. */
bool input_has_room(const struct input *input, uint64_t size, struct error *err);
/* What has been spooled since spool_size was `start`. */
struct source input_spooled_since(const struct input *input, uint64_t start);
bool input_add_file(struct input *input, const char *path, struct source source, struct error *err);
