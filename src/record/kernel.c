#include "record/kernel.h"

#include "base/replacement.h"
#include "record/stack_log.h"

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
/* A stack with no later event is held back this long, as one may be on its way into the buffer. */
#define STACK_DELAY_NS (100 * NS_PER_MS)

struct kernel {
	struct tracefs_instance *instance;
	int guard; /* a pipe that the guardian waits on */
	pid_t guardian;
	ARRAY(int) readers; /* by CPU; -1 for one that is not there */
	struct description *description;
	uint8_t *page;
	bool is_tracing;
	struct facts *facts; /* NULL if the ids in /proc are not the trace's */
	int64_t since_ns;
	/* These are set if stacks are taken: */
	struct stack_log *stacks;
	struct weaver *weavers; /* by CPU */
	int64_t collected_ns;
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
		/* This removes the recording's temporary file. */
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

/* perf's probes are added after ftrace's, so that each stack follows its event. */
static void open_stacks(struct kernel *kernel, enum evidence evidence, struct text *notes)
{
	const struct description *description = kernel->description;
	struct error err = { "this runs in a pid namespace; record on the host instead" };

	if (kernel->facts)
		kernel->stacks = stack_log_open(description, evidence == EVIDENCE_ALL_STACKS, &err);
	if (!kernel->stacks) {
		text_printf(notes, "no stacks are recorded, as %s\n", err.text);
		return;
	}
	kernel->weavers = alloc_zeroed(description->cpus, sizeof(*kernel->weavers));
	for (unsigned cpu = 0; cpu < description->cpus; cpu++)
		kernel->weavers[cpu].maker.form = &description->form;
}

struct kernel *kernel_open(struct kernel_order order, struct description *description,
			   struct text *notes, struct error *err)
{
	struct kernel *kernel = NEW(struct kernel);
	bool ok = make_instance(kernel, err);

	kernel->description = description;
	description->cpus = (unsigned)MIN(MAX(sysconf(_SC_NPROCESSORS_CONF), 1), CPU_LIMIT);
	ok = ok && set_up(kernel, description->cpus, err) &&
	     kernel_formats_enable(kernel->instance, order, description, notes, err);
	if (!ok) {
		kernel_close(kernel);
		return NULL;
	}
	open_readers(kernel, description->cpus);
	kernel->page = alloc_zeroed(description->form.size, 1);
	kernel->facts = proc_has_kernel_ids() ? facts_new() : NULL;
	if (order.evidence != EVIDENCE_LIGHT)
		open_stacks(kernel, order.evidence, notes);
	kernel_describe_threads(kernel, 0);
	return kernel;
}

void kernel_close(struct kernel *kernel)
{
	if (!kernel)
		return;
	stack_log_close(kernel->stacks);
	for (unsigned cpu = 0; kernel->weavers && cpu < kernel->description->cpus; cpu++)
		weaver_clear(&kernel->weavers[cpu]);
	free(kernel->weavers);
	facts_free(kernel->facts);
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
	if (kernel->stacks)
		stack_log_set_enabled(kernel->stacks, on);
	kernel->is_tracing = on;
	return set(kernel, "tracing_on", on ? "1" : "0", err);
}

static void collect_stacks(struct kernel *kernel)
{
	kernel->collected_ns =
		stack_log_collect(kernel->stacks, kernel->weavers, kernel->facts, kernel->since_ns);
}

void kernel_refresh(struct kernel *kernel, int64_t since_ns)
{
	kernel->since_ns = since_ns;
	if (kernel->stacks)
		collect_stacks(kernel);
	if (kernel->facts)
		facts_update(kernel->facts, since_ns);
}

static const uint8_t *read_page(struct kernel *kernel, unsigned cpu)
{
	size_t size = kernel->description->form.size;

	return read(kernel->readers.items[cpu], kernel->page, size) == (ssize_t)size ?
		       kernel->page :
		       NULL;
}

const uint8_t *kernel_read(struct kernel *kernel, unsigned cpu)
{
	const uint8_t *page;

	if (!kernel->stacks)
		return read_page(kernel, cpu);
	struct weaver *weaver = &kernel->weavers[cpu];
	while (!(page = weaver_next_page(weaver))) {
		if (!read_page(kernel, cpu)) {
			weaver_flush(weaver, kernel->collected_ns -
						     (kernel->is_tracing ? STACK_DELAY_NS : 0));
			return weaver_next_page(weaver);
		}
		if (page_examine(&kernel->description->form, kernel->page).last_ns >
		    kernel->collected_ns)
			collect_stacks(kernel);
		weaver_add_page(weaver, kernel->page);
	}
	return page;
}

uint64_t kernel_lost_stacks(const struct kernel *kernel)
{
	return kernel->stacks ? stack_log_losses(kernel->stacks) : 0;
}

void kernel_describe_threads(struct kernel *kernel, int64_t since_ns)
{
	processes_scan(kernel->description, &(struct ranges){ 0 }, since_ns);
	if (!kernel->facts)
		return;
	facts_examine_all(kernel->facts, kernel->description);
	facts_describe(kernel->facts, kernel->description->cpus, &kernel->description->facts);
}

void kernel_describe_code(struct kernel *kernel, int64_t since_ns)
{
	if (kernel->stacks)
		stack_log_describe(kernel->stacks, since_ns, &kernel->description->code);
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
