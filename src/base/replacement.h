/*
 * A file that takes the place of another only once it is whole. Until then it has a temporary name
 * beside it, which goes if the program is interrupted. One may be open at a time.
 */
#pragma once

#include "base/audience.h"
#include "base/error.h"

#include <stddef.h>

/* Zeroed is closed. */
struct replacement {
	int fd;
	int failure; /* an errno; from then on, nothing is written */
	const char *name;
	bool is_standard_output;
	char *path; /* with its links resolved; NULL for a device or a pipe, written in place */
};

/* `name` must outlive it. No one outside the audience can read the file, at any time. */
bool replacement_open(struct replacement *file, const char *name, struct audience audience,
		      struct error *err);
bool replacement_open_standard_output(struct replacement *file, struct error *err);
void replacement_write(struct replacement *file, const void *bytes, size_t size);
/* Both close it. The first fails if any write has. */
bool replacement_commit(struct replacement *file, struct error *err);
void replacement_abandon(struct replacement *file);

/* Gives 0 or an errno. */
int write_all(int fd, const void *bytes, size_t size);
