/*
 * What the user named, as a list of files that can be read again and again: a file, the files
 * below a directory, or what a pipe, a compressed file or an archive holds. Anything unpacked lies
 * in one nameless temporary file, so no path from an archive reaches the file system.
 */
#pragma once

#include "base/alloc.h"
#include "base/audience.h"
#include "formats/source.h"

#define INPUT_FILE_LIMIT 100000
#define UNPACKED_SIZE_LIMIT (UINT64_C(256) << 30)
/*
 * Real traces unpack to under 100 times their size. Small ones that are mostly padding go far above
 * that, so the limit starts at a size.
 */
#define EXPANSION_LIMIT 1000
#define EXPANSION_FREE_SIZE (UINT64_C(1) << 30)

struct input_file {
	char *path; /* within the directory or archive; empty for a lone file */
	struct source source;
};

struct input {
	ARRAY(struct input_file) files;
	ARRAY(int) descriptors;
	int spool_fd; /* 0 until it is needed */
	uint64_t spool_size;
	uint64_t copied_size; /* of that, what came through a pipe as it is */
	uint64_t packed_size; /* of what the user gave, as far as it has been unpacked */
	struct audience audience;
	struct error damage;
	bool interrupted; /* by Ctrl-C, so it ends at any byte */
	unsigned threads; /* that a scan may use */
};

void input_close(struct input *input);

/* Adds to the temporary file. */
bool input_spool(struct input *input, const void *bytes, size_t size, struct error *err);
/* Whether what has been read may unpack to this size in all. */
bool input_may_expand_to(const struct input *input, uint64_t size, struct error *err);
/* Whether so much more would fit in the temporary file. */
bool input_has_room(const struct input *input, uint64_t size, struct error *err);
/* What has been spooled since spool_size was `start`. */
struct source input_spooled_since(const struct input *input, uint64_t start);
bool input_add_file(struct input *input, const char *path, struct source source, struct error *err);
