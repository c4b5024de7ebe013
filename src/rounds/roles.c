#include "rounds/roles.h"

#include <fnmatch.h>

/* Deeper than this, a chain of parents is not followed. */
#define ANCESTOR_LIMIT 64

static const char *const per_cpu_names[] = {
	"migration/[0-9]*",   "ksoftirqd/[0-9]*", "ktimers/[0-9]*",
	"ktimersoftd/[0-9]*", "kworker/[0-9]*",	  "rcuc/[0-9]*",
	"cpuhp/[0-9]*",	      "watchdog/[0-9]*",  "idle_inject/*",
	"irq_work/[0-9]*",    "posixcputmr/*",	  "backlog_napi/*",
	"timerlat/[0-9]*",    "osnoise/[0-9]*",	  NULL,
};

static const char *const housekeeping_names[] = {
	"kworker/*",
	"migration/[0-9]*",
	"ksoftirqd/*",
	"ktimers*/[0-9]*",
	"rcu_preempt",
	"rcu_sched",
	"rcu_bh",
	"rcu_tasks*",
	"rcu_exp_*",
	"rcu_*gp",
	"rcu[a-z]/[0-9]*",
	"rcuo[a-z]/[0-9]*",
	"cpuhp/*",
	"watchdog/[0-9]*",
	"watchdogd",
	"idle_inject/*",
	"irq_work/*",
	"kthreadd",
	"kswapd[0-9]*",
	"kcompactd*",
	"khugepaged",
	"khungtaskd",
	"ksmd",
	"kauditd",
	"oom_reaper",
	"jbd2/*",
	"xfsaild/*",
	"ext4lazyinit",
	"flush-[0-9]*:*",
	"sugov:*",
	"kschedfreq:*",
	"cfinteractive",
	"core_ctl/*",
	"posixcputmr/*",
	"pr/tty*",
	"pr/legacy",
	"psimon",
	"events/[0-9]*",
	NULL,
};

static const char *const tracer_names[] = {
	"whylate",    "trace-cmd", "perf",     "perf-exec", "lttng*",
	"traced",     "traced_*",  "perfetto", "tracebox",  "atrace",
	"simpleperf", "uftrace",   "rtla",     "bpftrace",  NULL,
};

static bool is_named(const struct model *model, name_id name, const char *const *patterns)
{
	const char *text = names_text(model_info(model)->names, name);

	while (text && *patterns &&
	       ((**patterns != *text && **patterns != '*') ||
		strncmp(*patterns, text, strcspn(*patterns, "*[?")) != 0 ||
		fnmatch(*patterns, text, 0) != 0))
		patterns++;
	return text && *patterns;
}

bool name_is_of_housekeeping(const struct model *model, name_id comm)
{
	return is_named(model, comm, housekeeping_names);
}

bool thread_is_housekeeping(const struct model *model, const struct thread *thread)
{
	return name_is_of_housekeeping(model, thread->comm);
}

bool thread_is_per_cpu(const struct model *model, const struct thread *thread)
{
	return is_named(model, thread->comm, per_cpu_names);
}

bool thread_is_tracer(const struct model *model, const struct thread *thread)
{
	return is_named(model, thread->comm, tracer_names);
}

/* A tracer forks, and the child has the tracer's name until it runs the command. */
bool thread_is_of_traced_command(const struct model *model, const struct thread *thread)
{
	for (unsigned i = 0; i < ANCESTOR_LIMIT && !thread_is_tracer(model, thread); i++) {
		if (is_named(model, thread->first_comm, tracer_names))
			return true;
		if (!thread->parent)
			break;
		thread = threads_at(model_threads(model), thread->parent);
	}
	return false;
}

bool thread_descends_from(const struct threads *threads, const struct thread *thread,
			  uint32_t ancestor)
{
	for (unsigned i = 0; i < ANCESTOR_LIMIT && thread->parent && thread->parent != ancestor;
	     i++)
		thread = threads_at(threads, thread->parent);
	return thread->parent == ancestor;
}

bool kernel_is_preempt_rt(const struct model *model)
{
	static const char *const releases[] = { "*-rt", "*[-.+]rt[-.0-9]*", "*-realtime*", NULL };
	static const char *const own_threads[] = { "ktimers/*", "ktimersoftd/*", NULL };

	foreach_thread (thread, model_threads(model))
		if (is_named(model, thread->comm, own_threads))
			return true;
	return model_preempts_softirqs(model) ||
	       strstr(machine_fact(model_info(model)->machine, "kernel version") ?: "",
		      "PREEMPT_RT") ||
	       is_named(model, model_info(model)->kernel, releases);
}

bool thread_is_stopper(const struct model *model, const struct thread *thread)
{
	return is_named(model, thread->comm, (const char *const[]){ "migration/[0-9]*", NULL });
}

/* Below 0 if its release is an earlier one, and 0 if it is not known. */
static int compare_release(const struct model *model, int major, int minor)
{
	const struct trace_info *info = model_info(model);
	struct span release = span_of(names_text(info->names, info->kernel) ?: "");
	int64_t own[2];

	if (!span_take_int(&release, &own[0]) || !span_take(&release, ".") ||
	    !span_take_int(&release, &own[1]))
		return 0;
	return (COMPARE(own[0], major) ?: COMPARE(own[1], minor)) ?: 1;
}

bool kernel_is_before(const struct model *model, int major, int minor)
{
	return compare_release(model, major, minor) < 0;
}

bool kernel_is_at_least(const struct model *model, int major, int minor)
{
	return compare_release(model, major, minor) > 0;
}

const char *thread_cgroup(const struct model *model, const struct thread *thread)
{
	const struct trace_info *info = model_info(model);

	for (unsigned depth = 0; thread->id && depth < ANCESTOR_LIMIT; depth++) {
		const char *path = machine_fact(info->machine, "thread %d cgroup", thread->tid) ?:
					   names_text(info->names, thread->cgroup);

		if (path)
			return path;
		thread = threads_at(model_threads(model), thread->parent);
	}
	return NULL;
}
