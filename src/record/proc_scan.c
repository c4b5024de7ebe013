/* The threads that /proc has shown lately. */
#include "record/kernel.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* The next entry that is a number, or 0. */
static int next_number(DIR *folder)
{
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		struct span name = span_of(entry->d_name);
		int64_t number;

		if (span_take_int(&name, &number))
			return (int)number;
	}
	return 0;
}

static void add_thread(struct description *description, DIR *tasks, struct seen_thread thread)
{
	char path[32];

	snprintf(path, sizeof(path), "%d/comm", thread.tid);
	int fd = openat(dirfd(tasks), path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	if (read(fd, thread.name, sizeof(thread.name) - 1) >= 0)
		ARRAY_PUSH(&description->threads, thread);
	close(fd);
}

static int compare_threads(const void *a, const void *b)
{
	const struct seen_thread *left = a;
	const struct seen_thread *right = b;

	return COMPARE(left->tid, right->tid) ?: COMPARE(right->seen_ns, left->seen_ns);
}

void processes_scan(struct description *description, const struct ranges *pids, int64_t since_ns)
{
	int64_t now_ns = kernel_now();
	DIR *all = opendir("/proc");
	size_t kept = 0;

	for (int pid; (pid = next_number(all));) {
		char path[32];
		DIR *tasks;

		snprintf(path, sizeof(path), "/proc/%d/task", pid);
		if (!ranges_allow(pids, pid) || !(tasks = opendir(path)))
			continue;
		for (int tid; (tid = next_number(tasks));)
			add_thread(description, tasks, (struct seen_thread){ now_ns, tid, pid });
		closedir(tasks);
	}
	if (all)
		closedir(all);
	ARRAY_SORT(&description->threads, compare_threads);
	description->names.count = description->processes.count = 0;
	foreach (thread, &description->threads) {
		if (thread->seen_ns < since_ns ||
		    (kept && thread->tid == description->threads.items[kept - 1].tid))
			continue;
		description->threads.items[kept++] = *thread;
		dat_add_thread_name(&description->names, thread->tid, thread->name);
		text_printf(&description->processes, "%d %d\n", thread->tid, thread->pid);
	}
	description->threads.count = kept;
}
