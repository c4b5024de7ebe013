#include "record/proc_scan.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_PID_NAMESPACE 0xeffffffc /* the kernel's PROC_PID_INIT_INO */

int proc_next_id(DIR *folder)
{
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		struct span name = span_of(entry->d_name);
		int64_t number;

		if (span_take_int(&name, &number))
			return (int)number;
	}
	return 0;
}

struct span proc_read(struct text *buffer, const char *path_format, ...)
{
	SCOPED(text) path = { 0 };
	va_list arguments;

	va_start(arguments, path_format);
	text_vprintf(&path, path_format, arguments);
	va_end(arguments);
	buffer->count = 0;
	text_add_file(buffer, text_string(&path));
	struct span content = span_of(text_string(buffer));
	content.end -= span_ends(content, "\n");
	return span_trimmed(content);
}

bool proc_has_kernel_ids(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == FIRST_PID_NAMESPACE;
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

	for (int pid; (pid = proc_next_id(all));) {
		char path[32];
		DIR *tasks;

		snprintf(path, sizeof(path), "/proc/%d/task", pid);
		if (!ranges_allow(pids, pid) || !(tasks = opendir(path)))
			continue;
		for (int tid; (tid = proc_next_id(tasks));)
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
