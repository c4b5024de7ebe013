/* Serves the timechart: prints its address, opens a browser, and waits for Ctrl-C. */
#include "chart/page.h"
#include "cli/messages.h"
#include "cli/run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

/* In a session of its own, so that Ctrl-C ends only the server. */
static void open_browser(const char *address)
{
	char *browser = getenv("BROWSER");
	char *words[] = { browser && *browser ? browser : "xdg-open", (char *)address, NULL };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t child;

	if (!is_set("BROWSER") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
		return;
	posix_spawn_file_actions_init(&files);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	if (posix_spawnp(&child, words[0], &files, &attributes, words, environ) != 0)
		message("cannot run %s; open the address in a browser", words[0]);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
}

/* A pass would take the model from under the chart, and may be long, so a child makes it. */
static int list_in_child(struct session *session, struct event_listing *listing, struct error *err)
{
	struct output output = { 0 };
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) != 0 || (child = fork()) < 0) {
		error_set(err, "cannot list the events: %s", strerror(errno));
		return 0;
	}
	if (child) {
		close(ends[1]);
		return ends[0];
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pthread_sigmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	close(ends[0]);
	dup2(ends[1], STDOUT_FILENO);
	if (!event_listing_write(listing, session, &output, err))
		text_printf(&output.text, "# whylate: the trace %s\n", err->text);
	output_flush(&output);
	_exit(0);
}

static sigset_t mask_endings(int how)
{
	sigset_t endings;

	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	pthread_sigmask(how, &endings, NULL);
	return endings;
}

/* The page waits for its data until `unready` is unlocked. */
static bool start_serving(struct viewers *viewers, struct server *server, bool with_browser,
			  struct error *err)
{
	struct output *out = viewers->items->session->out;

	for (size_t i = 0; i < viewers->count; i++)
		viewers->items[i].start_listing = list_in_child;
	signal(SIGCHLD, SIG_IGN);
	pthread_mutex_lock(&viewers->unready);
	mask_endings(SIG_BLOCK); /* for the server's threads */
	bool ok = server_start(server, page_api_handle, viewers, err);
	mask_endings(SIG_UNBLOCK);
	if (!ok)
		return false;
	text_printf(&out->text, "%s\n", server_address(server));
	output_flush(out);
	if (isatty(STDERR_FILENO))
		message("serving the timechart at that address; Ctrl-C ends it");
	if (with_browser)
		open_browser(server_ticket(server));
	return true;
}

bool view_serve(struct run *run, struct viewers *viewers, struct error *err)
{
	struct server *server = server_open(run->request->port, err);
	bool ok = run_blame_output(run, server) && view_check_traces(run, viewers, err) &&
		  start_serving(viewers, server, !run->request->no_browser, err);

	if (ok) {
		ok = view_make_charts(run, viewers, err);
		sigset_t endings = mask_endings(SIG_BLOCK);

		if (!ok)
			viewers->failure = *err;
		pthread_mutex_unlock(&viewers->unready);
		if (ok)
			sigwait(&endings, &(int){ 0 });
		/* A second one need not wait for a long listing of events to end. */
		mask_endings(SIG_UNBLOCK);
	}
	server_close(server);
	return ok;
}
