#include "cli/recording.h"

#include "cli/messages.h"
#include "cli/run.h"
#include "output/escape.h"
#include "output/paragraph.h"
#include "record/caller.h"

#include <sys/stat.h>
#include <sys/wait.h>

#define DEFAULT_NAME "trace.dat"
#define READ_INTERVAL_NS (50 * NS_PER_MS)
#define GRACE_STEPS 40

/* trace.dat, or trace-2.dat. */
static const char *name_file(struct recording *recording, unsigned number)
{
	const char *output = recording->request->output;
	struct span stem = span_of(output ? output : DEFAULT_NAME);
	bool has_ending = span_ends(stem, ".dat");

	stem.end -= has_ending ? strlen(".dat") : 0;
	recording->path.count = 0;
	text_add_span(&recording->path, stem);
	if (number)
		text_printf(&recording->path, "-%u", number);
	text_add(&recording->path, has_ending ? ".dat" : "");
	return text_string(&recording->path);
}

static bool check_name(struct recording *recording, unsigned number, struct error *err)
{
	const char *name = name_file(recording, number);
	struct stat status;

	if (lstat(name, &status) != 0)
		return true;
	if (!recording->request->force)
		return error_set(
			err, "%.300s exists; name another file with -o, or replace it with --force",
			name);
	return (stat(name, &status) == 0 && S_ISREG(status.st_mode)) ||
	       error_set(err, "%.300s is not a regular file", name);
}

bool recording_open_file(struct recording *recording, unsigned number, struct error *err)
{
	if (!replacement_open(&recording->file, name_file(recording, number),
			      (struct audience){ AUDIENCE_OWNER }, err))
		return false;
	caller_own(recording->file.fd);
	return true;
}

/* A file may have taken the name meanwhile. */
bool recording_commit_file(struct recording *recording, struct error *err)
{
	struct replacement *file = &recording->file;
	struct stat status;

	for (unsigned number = 2; !recording->request->force && lstat(file->path, &status) == 0;
	     number++) {
		free(file->path);
		file->name = name_file(recording, number);
		file->path = alloc_string(file->name, strlen(file->name));
	}
	return replacement_commit(file, err);
}

static void add_command_line(const struct request *request, struct error *err)
{
	SCOPED(text) line = { 0 };

	text_add(&line, err->text);
	for (char *const *word = request->words; *word; word++) {
		text_add_char(&line, ' ');
		escape_for_shell(&line, *word);
	}
	error_set(err, "%s", text_string(&line));
}

bool recording_open(struct recording *recording, struct error *err)
{
	static const int watched[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD };
	const struct request *request = recording->request;
	SCOPED(text) notes = { 0 };
	unsigned first = request->catches > 1;

	sigemptyset(&recording->signals);
	for (size_t i = 0; i < COUNT_OF(watched); i++) {
		struct sigaction inherited;

		/* Under nohup it goes on. */
		if (watched[i] != SIGHUP ||
		    (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN))
			sigaddset(&recording->signals, watched[i]);
	}
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &recording->signals, NULL);
	for (unsigned number = first; number <= first * request->catches; number++)
		if (!check_name(recording, number, err))
			return false;
	if (!recording_open_file(recording, first, err))
		return false;
	recording->kernel =
		kernel_open((struct kernel_order){ &request->question.query.events,
						   request->light      ? EVIDENCE_LIGHT :
						   request->all_stacks ? EVIDENCE_ALL_STACKS :
									 EVIDENCE_USUAL },
			    &recording->description, &notes, err);
	if (!recording->kernel && strcmp(err->text, NEEDS_PRIVILEGE) == 0)
		add_command_line(request, err);
	for (const char *note = NULL; (note = text_next_line(&notes, note));)
		message("%s", note);
	return recording->kernel;
}

bool recording_start(struct recording *recording, struct error *err)
{
	const struct request *request = recording->request;

	if (!request->question.paths.count)
		message("%s%s", request->until ? "watching" : "recording",
			request->duration_ns ? "" : "; Ctrl-C ends it");
	if (!kernel_set_tracing(recording->kernel, true, err))
		return false;
	recording->cpu_before_ns = nanos_of_clock(CLOCK_PROCESS_CPUTIME_ID);
	recording->start_ns = kernel_now();
	if (request->question.paths.count)
		recording->command_pid = recording->child =
			caller_run((char *const *)request->question.paths.items, err);
	return !request->question.paths.count || recording->child;
}

static bool has_ended(struct recording *recording, bool was_told_to)
{
	const char *name = recording->request->question.paths.items[0];
	int status;

	if (waitpid(recording->child, &status, WNOHANG) != recording->child)
		return false;
	recording->child = 0;
	if (WIFEXITED(status) && WEXITSTATUS(status))
		message("%s exited with status %d", name, WEXITSTATUS(status));
	else if (WIFSIGNALED(status) && !was_told_to)
		message("%s was ended by a signal: %s", name, strsignal(WTERMSIG(status)));
	return true;
}

bool recording_wait(struct recording *recording)
{
	int64_t duration_ns = recording->request->duration_ns;
	int64_t left_ns =
		duration_ns ? duration_ns - (kernel_now() - recording->start_ns) : INT64_MAX;
	int number = sigtimedwait(&recording->signals, NULL,
				  &(struct timespec){ 0, MIN(MAX(left_ns, 0), READ_INTERVAL_NS) });

	if (number == SIGCHLD)
		return !recording->child || !has_ended(recording, false);
	return number < 0 && left_ns > READ_INTERVAL_NS;
}

/* A busy CPU always has more, so each is read only up to the present. */
bool recording_drain(struct recording *recording, page_taker *take, void *owner)
{
	int64_t now_ns = kernel_now();
	bool ok = true;

	kernel_refresh(recording->kernel, recording->kept_since_ns);
	for (unsigned cpu = 0; cpu < recording->description.cpus; cpu++) {
		for (const uint8_t *page; (page = kernel_read(recording->kernel, cpu));) {
			ok &= take(owner, cpu, page);
			if (time_clamped(load_u64(page, false)) > now_ns)
				break;
		}
	}
	return ok;
}

void recording_stop(struct recording *recording)
{
	struct error ignored;

	if (recording->end_ns)
		return;
	kernel_set_tracing(recording->kernel, false, &ignored);
	recording->end_ns = kernel_now();
	kernel_describe_threads(recording->kernel, recording->kept_since_ns);
	if (recording->child)
		kill(recording->child, SIGTERM);
}

void recording_report(const struct recording *recording, const char *verb)
{
	int64_t used_ns = nanos_of_clock(CLOCK_PROCESS_CPUTIME_ID) - recording->cpu_before_ns;
	pid_t pid = recording->command_pid;

	message("%s for %s, with %s lost; whylate itself used %s of a CPU%s", verb,
		DURATION_TEXT(MAX(recording->end_ns - recording->start_ns, 1)),
		COUNT_OF_TEXT(recording->lost_events, "event", "events"),
		PHRASE(units_share, share_of(used_ns, MAX(kernel_now() - recording->start_ns, 1))),
		pid ? PHRASE(text_printf, "; the command was --pid %d", pid) : "");
	if (kernel_lost_stacks(recording->kernel))
		message("%s lost, as they came faster than they could be read",
			COUNT_OF_TEXT(kernel_lost_stacks(recording->kernel), "stack was",
				      "stacks were"));
}

void recording_close(struct recording *recording)
{
	kernel_close(recording->kernel);
	recording->kernel = NULL;
	replacement_abandon(&recording->file);
	description_clear(&recording->description);
	for (int step = 0; recording->child && !has_ended(recording, true) && step < GRACE_STEPS;
	     step++)
		nanosleep(&(struct timespec){ 0, READ_INTERVAL_NS }, NULL);
	if (recording->child)
		message("%s is still running, as pid %d",
			recording->request->question.paths.items[0], recording->child);
	recording->child = 0;
	while (sigtimedwait(&recording->signals, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	sigprocmask(SIG_UNBLOCK, &recording->signals, NULL);
}

enum status recording_analyse(struct recording *recording, struct question question,
			      report_writer *report)
{
	const char *path = text_string(&recording->path);

	question.paths.items = &path;
	question.paths.count = 1;
	return run_report(recording->request, &question, report, recording->out);
}
