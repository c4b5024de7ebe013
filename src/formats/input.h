/*
 * What the user named, as a list of files that can be read again and again: a file, the files
 * below a directory, or what a pipe, a compressed file or an archive holds. Anything unpacked lies
 * in one nameless temporary file, so no path from an archive reaches the file system.
 */
#pragma once

#include "base/audience.h"
#include "base/write_behind.h"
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
	/* detect_trace() sets these. */
	const struct format *format; /* NULL if it is no trace of its own */
	bool is_report;
};

struct input {
	ARRAY(struct input_file) files;
	ARRAY(int) descriptors;
	int spool_fd; /* 0 until it is needed */
	uint64_t spool_size;
	bool spools_behind; /* see input_spool_behind() */
	struct write_behind *writer;
	struct text unwritten;
	uint64_t copied_size; /* of that, what came through a pipe as it is */
	uint64_t packed_size; /* of what the user gave, as far as it has been unpacked */
	struct audience audience;
	struct arrival *arrival; /* NULL unless its only file is still being unpacked */
	struct error failure;	 /* why that file could not be unpacked */
	struct error damage;
	bool interrupted; /* by Ctrl-C, so it ends at any byte */
};

/* The folder that it is in, with its slash; empty for the top. */
static inline struct span input_file_folder(const struct input_file *file)
{
	return (struct span){ file->path, basename(file->path) };
}

/* open.c: takes a file, a folder, a pipe or an archive. "-" is standard input. */
bool input_open(struct input *input, const char *path, struct error *err);
/* Close a zeroed or half-open input too. */
void input_close(struct input *input);

/* Adds to the temporary file. */
bool input_spool(struct input *input, const void *bytes, size_t size, struct error *err);
/* While it is on, another thread does the writing, and what is spooled cannot be read yet. */
bool input_spool_behind(struct input *input, bool is_on, struct error *err);
/* Whether what has been read may unpack to this size in all. */
bool input_may_expand_to(const struct input *input, uint64_t size, struct error *err);
/* Whether so much more would fit in the temporary file. */
bool input_has_room(const struct input *input, uint64_t size, struct error *err);
/* What has been spooled since spool_size was `start`. */
struct source input_spooled_since(const struct input *input, uint64_t start);
bool input_add_file(struct input *input, const char *path, struct source source, struct error *err);

/*
 * stream.c: spools what can be read only once up to its end, or up to a Ctrl-C, which sets the
 * input's `interrupted`. From then on, Ctrl-C ends the program again.
 */
bool stream_spool(struct input *input, int fd, struct error *err);
/* unpack.c: adds the source to the input, or what it holds if it is packed. */
bool unpack_source(struct input *input, struct source source, struct error *err);
/* Whether it is packed or, without libarchive, whether it may be. Only its start is read. */
bool unpack_recognises(struct source source);
