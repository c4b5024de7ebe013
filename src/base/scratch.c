#include "base/scratch.h"

#include "base/alloc.h"
#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A tenth of the room that there was stays free, but no more than this. */
#define RESERVE_LIMIT (UINT64_C(1) << 30)

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	/* /tmp is often memory, and traces are large. */
	if (folder && *folder)
		return folder;
	return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

static bool create(int *fd)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/whylate-XXXXXX", temporary_folder());
	int made = mkostemp(path, O_CLOEXEC);
	if (made < 0)
		return false;
	unlink(path);
	*fd = made;
	return true;
}

bool scratch_append(int *fd, const void *bytes, size_t size, struct error *err)
{
	return scratch_check(!size || *fd || create(fd) ? write_all(*fd, bytes, size) : errno, err);
}

bool scratch_check(int failure, struct error *err)
{
	return !failure || error_set(err,
				     "cannot keep a temporary copy in %s: %s; "
				     "set TMPDIR to a folder with room",
				     temporary_folder(), strerror(failure));
}

bool scratch_has_room(uint64_t used, uint64_t size, struct error *err)
{
	struct statvfs disk;

	/* Some file systems state no size. */
	if (statvfs(temporary_folder(), &disk) != 0 || !disk.f_blocks)
		return true;
	uint64_t free_size = (uint64_t)disk.f_bavail * disk.f_frsize;
	return size + MIN((used + free_size) / 10, RESERVE_LIMIT) <= free_size ||
	       error_set(err,
			 "needs a temporary copy that would fill %s, which has %.0f MiB free; "
			 "set TMPDIR to a folder with room",
			 temporary_folder(), (double)(used + free_size) / (1 << 20));
}
