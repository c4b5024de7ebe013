#include "base/scratch.h"

#include "base/alloc.h"
#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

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
	int made;

	snprintf(path, sizeof(path), "%s/whylate-XXXXXX", temporary_folder());
	made = mkostemp(path, O_CLOEXEC);
	if (made < 0)
		return false;
	unlink(path);
	*fd = made;
	return true;
}

bool scratch_append(int *fd, const void *bytes, size_t size, struct error *err)
{
	int failure = !size || *fd || create(fd) ? write_all(*fd, bytes, size) : errno;

	return !failure || error_set(err,
				     "cannot keep a temporary copy in %s: %s; "
				     "set TMPDIR to a folder with room",
				     temporary_folder(), strerror(failure));
}
