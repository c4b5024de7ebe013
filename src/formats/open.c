/* From a path to an input: a file, a folder, a pipe or an archive. */
#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool add_directory_entry(struct input *input, const FTSENT *entry, size_t root_length,
				struct error *err)
{
	const char *path = entry->fts_path + root_length;
	int fd = open(entry->fts_accpath, O_RDONLY | O_CLOEXEC);

	path += *path == '/';
	if (fd < 0)
		return error_set(err, "cannot open %s: %s", path, strerror(errno));
	ARRAY_PUSH(&input->descriptors, fd);
	audience_narrow(&input->audience, fd);
	input->packed_size += (uint64_t)entry->fts_statp->st_size;
	return input_add_file(input, path,
			      (struct source){ fd, 0, (uint64_t)entry->fts_statp->st_size }, err);
}

static void note_folder(struct input *input, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	audience_narrow(&input->audience, fd);
	if (fd >= 0)
		close(fd);
}

static bool open_directory(struct input *input, const char *path, struct error *err)
{
	FTS *walk = fts_open((char *[]){ (char *)path, NULL }, FTS_LOGICAL | FTS_NOCHDIR, NULL);
	bool ok = walk || error_set(err, "%s", strerror(errno));
	const FTSENT *entry;

	while (ok && (entry = fts_read(walk))) {
		if (entry->fts_info == FTS_F)
			ok = add_directory_entry(input, entry, strlen(path), err);
		else if (entry->fts_info == FTS_D)
			note_folder(input, entry->fts_accpath);
		else if (entry->fts_info == FTS_DNR)
			ok = error_set(err, "cannot list %s: %s", entry->fts_path,
				       strerror(entry->fts_errno));
	}
	if (walk)
		fts_close(walk);
	return ok;
}

static int compare_paths(const void *a, const void *b)
{
	const struct input_file *left = a;
	const struct input_file *right = b;
	int by_path = strverscmp(left->path, right->path);

	return by_path ?: COMPARE(left->source.start, right->source.start);
}

static bool open_descriptor(struct input *input, int fd, const char *path, struct error *err)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return error_set(err, "%s", strerror(errno));
	if (S_ISDIR(status.st_mode))
		return open_directory(input, path, err);
	if (isatty(fd))
		return error_set(err, "is a terminal; name a trace file or pipe one in");
	/* The files of tracefs claim to be regular and empty. */
	if (!S_ISREG(status.st_mode) || status.st_size == 0)
		return stream_spool(input, fd, err) &&
		       unpack_source(input, input_spooled_since(input, 0), err);
	uint64_t start = (uint64_t)MIN(lseek(fd, 0, SEEK_CUR), status.st_size);
	return unpack_source(input, (struct source){ fd, start, (uint64_t)status.st_size - start },
			     err);
}

bool input_open(struct input *input, const char *path, struct error *err)
{
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_set(err, "%s", strerror(errno));
	ARRAY_PUSH(&input->descriptors, fd);
	input->audience.reach = AUDIENCE_EVERYONE;
	audience_narrow(&input->audience, fd);
	if (!open_descriptor(input, fd, path, err))
		return false;
	ARRAY_SORT(&input->files, compare_paths);
	return true;
}
