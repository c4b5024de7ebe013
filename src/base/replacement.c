#include "base/replacement.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_SIZE (PATH_MAX + 32)

/* It is shared with a forked process, which may have to remove a file that was made later. */
static char *temporary;

static void remove_temporary(void)
{
	if (!temporary || !*temporary)
		return;
	unlink(temporary);
	*temporary = '\0';
}

static void remove_and_end(int number)
{
	remove_temporary();
	raise(number);
}

static void watch_exits(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	const struct sigaction removal = { .sa_handler = remove_and_end,
					   .sa_flags = (int)SA_RESETHAND };
	static bool watching;
	struct sigaction before;

	for (size_t i = 0; !watching && i < COUNT_OF(endings); i++)
		if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(endings[i], &removal, NULL);
	watching = watching || atexit(remove_temporary) == 0;
}

static bool refuse(const struct replacement *file, int number, struct error *err)
{
	return error_set(err, "cannot write %.300s: %s", file->name, strerror(number));
}

static int create_beside(const char *path, const struct stat *old, struct audience audience)
{
	mode_t mask = umask(0);

	umask(mask);
	void *page = temporary ?:
				 mmap(NULL, TEMPORARY_SIZE, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return -1;
	temporary = page;
	watch_exits();
	snprintf(temporary, TEMPORARY_SIZE, "%.*s.whylate-XXXXXX", (int)(basename(path) - path),
		 path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		*temporary = '\0';
	else
		fchmod(fd,
		       (old ? old->st_mode : 0666 & ~mask) & audience_allowed_mode(&audience, fd));
	return fd;
}

bool replacement_open(struct replacement *file, const char *name, struct audience audience,
		      struct error *err)
{
	struct stat old;
	bool exists = stat(name, &old) == 0;
	int fd = -1;

	*file = (struct replacement){ .name = name };
	if (exists && !S_ISREG(old.st_mode))
		fd = open(name, O_WRONLY | O_CLOEXEC);
	else if ((file->path = exists ? realpath(name, NULL) : alloc_string(name, strlen(name))))
		fd = create_beside(file->path, exists ? &old : NULL, audience);
	if (fd < 0) {
		refuse(file, errno, err);
		replacement_abandon(file);
		return false;
	}
	file->fd = fd;
	return true;
}

bool replacement_open_standard_output(struct replacement *file, struct error *err)
{
	int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	*file = (struct replacement){ MAX(fd, 0), .name = "the output",
				      .is_standard_output = true };
	return fd >= 0 || refuse(file, errno, err);
}

int write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)bytes + done, size - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

void replacement_write(struct replacement *file, const void *bytes, size_t size)
{
	if (!file->failure)
		file->failure = write_all(file->fd, bytes, size);
}

bool replacement_commit(struct replacement *file, struct error *err)
{
	if (!file->failure && file->path &&
	    (fsync(file->fd) != 0 || rename(temporary, file->path) != 0))
		file->failure = errno;
	/* As with any answer, a reader that has had enough is no failure. */
	bool ok = !file->failure || (file->is_standard_output && file->failure == EPIPE) ||
		  refuse(file, file->failure, err);
	if (ok && temporary)
		*temporary = '\0';
	replacement_abandon(file);
	return ok;
}

void replacement_abandon(struct replacement *file)
{
	if (file->fd)
		close(file->fd);
	remove_temporary();
	free(file->path);
	*file = (struct replacement){ 0 };
}
