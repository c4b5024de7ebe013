#include "record/caller.h"

#include "base/span.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <nss.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool id_in(const char *variable, int64_t *id)
{
	const char *value = getenv(variable);
	struct span text = span_of(value ? value : "");

	return span_take_int(&text, id) && span_is_empty(text);
}

static bool find_caller(int64_t *uid, int64_t *gid)
{
	return geteuid() == 0 && id_in("SUDO_UID", uid) && id_in("SUDO_GID", gid);
}

uid_t caller_uid(void)
{
	int64_t uid;
	int64_t gid;

	return find_caller(&uid, &gid) ? (uid_t)uid : geteuid();
}

static bool become_caller(void)
{
	int64_t uid;
	int64_t gid;

	if (!find_caller(&uid, &gid))
		return true;
	/* The other sources of users are modules, which fit only the machine's own C library. */
	if (IS_STATIC) {
		__nss_configure_lookup("passwd", "files");
		__nss_configure_lookup("group", "files");
		__nss_configure_lookup("initgroups", "files");
	}
	const struct passwd *user = getpwuid((uid_t)uid);
	if (user) {
		setenv("HOME", user->pw_dir, true);
		setenv("USER", user->pw_name, true);
		setenv("LOGNAME", user->pw_name, true);
	}
	return (user ? initgroups(user->pw_name, (gid_t)gid) : setgroups(0, NULL)) == 0 &&
	       setgid((gid_t)gid) == 0 && setuid((uid_t)uid) == 0;
}

static struct rlimit file_limit;

void caller_raise_file_limit(void)
{
	if (getrlimit(RLIMIT_NOFILE, &file_limit) == 0)
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){ file_limit.rlim_max, file_limit.rlim_max });
}

/* The pipe closes at the exec, or else carries the reason why there was none. */
pid_t caller_run(char *const *words, struct error *err)
{
	int failure = 0;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) != 0 || (child = fork()) < 0)
		return error_set(err, "cannot start a process: %s", strerror(errno));
	if (!child) {
		sigset_t none;

		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		signal(SIGPIPE, SIG_DFL);
		signal(SIGXFSZ, SIG_DFL);
		if (file_limit.rlim_max)
			setrlimit(RLIMIT_NOFILE, &file_limit);
		if (become_caller())
			execvp(words[0], words);
		failure = errno;
		_exit(write(ends[1], &failure, sizeof(failure)) < 0);
	}
	close(ends[1]);
	if (read(ends[0], &failure, sizeof(failure)) > 0)
		waitpid(child, NULL, 0);
	close(ends[0]);
	return failure ? error_set(err, "cannot run %.200s: %s", words[0], strerror(failure)) :
			 child;
}

void caller_own(int fd)
{
	int64_t uid;
	int64_t gid;

	fchmod(fd, S_IRUSR | S_IWUSR);
	/* A file system with no owners refuses, and then there is nothing to change. */
	if (find_caller(&uid, &gid))
		(void)!fchown(fd, (uid_t)uid, (gid_t)gid);
}
