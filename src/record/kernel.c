#include "record/kernel.h"

#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <tracefs.h>
#include <unistd.h>

/* Between two reads, that is room for some two million events a second on each CPU. */
#define BUFFER_KB 8192
#define ALL_BUFFERS_KB (512 * 1024)
#define REMOVAL_TRIES 100

struct kernel {
	struct tracefs_instance *instance;
	int guard; /* a pipe that the guardian waits on */
	pid_t guardian;
	ARRAY(int) readers; /* by CPU; -1 for one that is not there */
	size_t page_size;
	uint8_t *page;
};

/* It outlives a crash or a SIGKILL. The instance is busy until the kernel has closed our files. */
static void guard(const char *folder, int watched)
{
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	dup2(watched, STDIN_FILENO);
	closefrom(STDOUT_FILENO);
	if (read(STDIN_FILENO, &byte, 1) == 0) {
		for (int tries = 0; rmdir(folder) != 0 && errno == EBUSY && tries < REMOVAL_TRIES;
		     tries++)
			usleep(100000);
		replacement_abandon(&(struct replacement){ 0 });
	}
	_exit(0);
}

static bool start_guardian(struct kernel *kernel, const char *tracefs, const char *name)
{
	SCOPED(text) folder = { 0 };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	text_printf(&folder, "%s/instances/%s", tracefs, name);
	kernel->guardian = fork();
	if (!kernel->guardian)
		guard(text_string(&folder), ends[0]);
	close(ends[0]);
	kernel->guard = ends[1];
	return kernel->guardian > 0;
}

static bool make_instance(struct kernel *kernel, struct error *err)
{
	const char *tracefs = NULL;
	char name[64];

	/* The library would mount it unasked. */
	if (tracefs_tracing_dir_is_mounted(false, &tracefs) != 1)
		return error_set(err, "cannot record, as tracefs is not mounted; run: sudo mount "
				      "-t tracefs nodev /sys/kernel/tracing");
	snprintf(name, sizeof(name), "whylate-%d-%lld", getpid(), (long long)kernel_now());
	if (!start_guardian(kernel, tracefs, name))
		return error_set(err, "cannot start a process: %s", strerror(errno));
	kernel->instance = tracefs_instance_create(name);
	if (kernel->instance)
		return true;
	if (geteuid() != 0)
		return error_set(err, NEEDS_PRIVILEGE);
	return error_set(err,
			 "cannot make a tracing instance in %s: %s; in a container or under kernel "
			 "lockdown, record on the host instead",
			 tracefs, strerror(errno));
}

static bool set(struct kernel *kernel, const char *file, const char *value, struct error *err)
{
	return tracefs_instance_file_write(kernel->instance, file, value) > 0 ||
	       error_set(err, "cannot set the tracing instance's %s to %s: %s", file, value,
			 strerror(errno));
}

/* An instance starts with the options that someone has given the top one. */
static bool set_up(struct kernel *kernel, unsigned cpus, struct error *err)
{
	char size[24];

	snprintf(size, sizeof(size), "%u", MIN(BUFFER_KB, ALL_BUFFERS_KB / cpus));
	tracefs_option_disable(kernel->instance, TRACEFS_OPTION_STACKTRACE);
	tracefs_option_disable(kernel->instance, TRACEFS_OPTION_USERSTACKTRACE);
	tracefs_option_disable(kernel->instance, TRACEFS_OPTION_RECORD_CMD);
	return kernel_set_tracing(kernel, false, err) &&
	       set(kernel, "options/overwrite", "1", err) &&
	       set(kernel, "trace_clock", "mono", err) && set(kernel, "buffer_size_kb", size, err);
}

static void open_readers(struct kernel *kernel, unsigned cpus)
{
	for (unsigned cpu = 0; cpu < cpus; cpu++) {
		char file[64];

		snprintf(file, sizeof(file), "per_cpu/cpu%u/trace_pipe_raw", cpu);
		ARRAY_PUSH(&kernel->readers,
			   tracefs_instance_file_open(kernel->instance, file,
						      O_RDONLY | O_NONBLOCK | O_CLOEXEC));
	}
}

struct kernel *kernel_open(const struct globs *extra, struct description *description,
			   struct text *unknown, struct error *err)
{
	struct kernel *kernel = NEW(struct kernel);
	bool ok = make_instance(kernel, err);

	description->cpus = (unsigned)MIN(MAX(sysconf(_SC_NPROCESSORS_CONF), 1), CPU_LIMIT);
	ok = ok && set_up(kernel, description->cpus, err) &&
	     kernel_formats_enable(kernel->instance, extra, description, unknown, err);
	if (!ok) {
		kernel_close(kernel);
		return NULL;
	}
	open_readers(kernel, description->cpus);
	kernel->page_size = description->form.size;
	kernel->page = alloc_zeroed(kernel->page_size, 1);
	return kernel;
}

void kernel_close(struct kernel *kernel)
{
	if (!kernel)
		return;
	foreach (fd, &kernel->readers)
		if (*fd >= 0)
			close(*fd);
	if (kernel->instance) {
		tracefs_trace_off(kernel->instance);
		tracefs_instance_destroy(kernel->instance);
		tracefs_instance_free(kernel->instance);
	}
	if (kernel->guardian > 0) {
		kill(kernel->guardian, SIGKILL);
		waitpid(kernel->guardian, NULL, 0);
	}
	if (kernel->guard)
		close(kernel->guard);
	free(kernel->readers.items);
	free(kernel->page);
	free(kernel);
}

bool kernel_set_tracing(struct kernel *kernel, bool on, struct error *err)
{
	return set(kernel, "tracing_on", on ? "1" : "0", err);
}

const uint8_t *kernel_read(struct kernel *kernel, unsigned cpu)
{
	ssize_t size = read(kernel->readers.items[cpu], kernel->page, kernel->page_size);

	return size == (ssize_t)kernel->page_size ? kernel->page : NULL;
}

uint64_t kernel_losses(struct kernel *kernel, unsigned cpu)
{
	static const char *const counts[] = { "\noverrun:", "\ncommit overrun:",
					      "\ndropped events:" };
	uint64_t losses = 0;
	char file[64];

	snprintf(file, sizeof(file), "per_cpu/cpu%u/stats", cpu);
	AUTO_FREE char *stats = tracefs_instance_file_read(kernel->instance, file, NULL);
	for (size_t i = 0; stats && i < COUNT_OF(counts); i++) {
		int64_t count = 0;

		span_int_after(span_of(stats), counts[i], &count);
		losses += (uint64_t)count;
	}
	return losses;
}

int64_t kernel_now(void)
{
	return nanos_of_clock(CLOCK_MONOTONIC);
}
