#include "record/facts.h"

#include "record/proc_scan.h"

#include <inttypes.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>

/* A thread sets itself up soon after its birth, and may be gone by the end. */
#define YOUTH_NS (60 * NS_PER_S)
#define LOOKS_AT_ONCE 256
#define FEW_THREADS 4096

struct thread_facts {
	int32_t tid;
	name_id cpus;
	name_id cgroup;
	int64_t gone_ns; /* when it was first missed, or 0 */
};

struct young_thread {
	int32_t tid;
	int64_t born_ns;
	int64_t due_ns;
};

enum { QUOTA, WEIGHT, MEMORY_HIGH, LIMIT_COUNT };

static const char *const limit_names[LIMIT_COUNT] = { "cpu.max", "cpu.weight", "memory.high" };

struct cgroup_facts {
	name_id path;
	uint64_t visit; /* in which it was last read */
	name_id limits[LIMIT_COUNT];
};

struct facts {
	struct names *names;
	const char *cgroup_root; /* of the hierarchy that has the cpu controller; or NULL */
	bool is_first_version;
	KEYED_ARRAY(struct thread_facts) threads;
	ARRAY(struct young_thread) young;
	KEYED_ARRAY(struct cgroup_facts) cgroups;
	uint64_t visit;
	uint64_t tidy_visit;
	size_t tidy_count;
	struct text buffer;
};

struct facts *facts_new(void)
{
	struct facts *facts = NEW(struct facts);
	FILE *mounts = setmntent("/proc/self/mounts", "re");

	facts->names = names_new();
	for (const struct mntent *mount;
	     mounts && !facts->is_first_version && (mount = getmntent(mounts));) {
		facts->is_first_version =
			strcmp(mount->mnt_type, "cgroup") == 0 && hasmntopt(mount, "cpu");
		if (facts->is_first_version ||
		    (!facts->cgroup_root && strcmp(mount->mnt_type, "cgroup2") == 0))
			facts->cgroup_root = names_keep(facts->names, span_of(mount->mnt_dir));
	}
	if (mounts)
		endmntent(mounts);
	return facts;
}

void facts_free(struct facts *facts)
{
	if (!facts)
		return;
	names_free(facts->names);
	KEYED_CLEAR(&facts->threads);
	KEYED_CLEAR(&facts->cgroups);
	free(facts->young.items);
	text_clear(&facts->buffer);
	free(facts);
}

static struct span read_control(struct facts *facts, struct span path, const char *file)
{
	return proc_read(&facts->buffer, "%s%.*s/%s", facts->cgroup_root, SPAN_ARGS(path), file);
}

static int64_t read_number(struct facts *facts, struct span path, const char *file)
{
	struct span text = read_control(facts, path, file);
	int64_t number = 0;

	return span_take_int(&text, &number) ? number : 0;
}

/* In the second version's terms, in which a weight of 100 stands for 1,024 shares. */
static name_id read_limit(struct facts *facts, struct span path, int limit)
{
	SCOPED(text) value = { 0 };

	if (!facts->is_first_version)
		return names_intern_unless_empty(facts->names,
						 read_control(facts, path, limit_names[limit]));
	int64_t number = limit == MEMORY_HIGH ?
				 0 :
				 read_number(facts, path,
					     limit == QUOTA ? "cpu.cfs_quota_us" : "cpu.shares");
	if (number > 0 && limit == QUOTA)
		text_printf(&value, "%" PRId64 " %" PRId64, number,
			    read_number(facts, path, "cpu.cfs_period_us"));
	else if (number > 0)
		text_add_int(&value, MAX((number * 100 + 512) / 1024, 1));
	return names_intern_unless_empty(facts->names, text_span(&value));
}

/* The limits of those above it hold for it too. */
static void examine_cgroup(struct facts *facts, struct span path)
{
	for (; span_length(path) > 1; path = span_parent(path)) {
		name_id name = names_intern(facts->names, path);
		struct cgroup_facts *cgroup = KEYED_FIND_OR_ADD(&facts->cgroups, name);

		if (cgroup->visit == facts->visit)
			return;
		cgroup->path = name;
		cgroup->visit = facts->visit;
		for (int limit = 0; limit < LIMIT_COUNT; limit++)
			cgroup->limits[limit] =
				read_limit(facts, path, limit) ?: cgroup->limits[limit];
	}
}

/* Lines of "ID:CONTROLLERS:PATH". The second version's has no controllers. */
static name_id cgroup_of(struct facts *facts, int32_t tid)
{
	for (struct span lines = proc_read(&facts->buffer, "/proc/%d/cgroup", tid);
	     !span_is_empty(lines);) {
		struct span line = span_split(&lines, '\n');

		span_split(&line, ':');
		struct span controllers = span_split(&line, ':');
		bool is_ours = !facts->is_first_version && span_is_empty(controllers);
		while (!span_is_empty(controllers))
			is_ours |= span_equals(span_split(&controllers, ','), "cpu");
		if (is_ours && !span_ends(line, " (deleted)"))
			return names_intern_unless_empty(facts->names, line);
	}
	return NAME_NONE;
}

/* False if it has ended. */
static bool examine_thread(struct facts *facts, int32_t tid)
{
	struct span status = proc_read(&facts->buffer, "/proc/%d/status", tid);

	if (span_find(status, "\nState:\tZ") || !span_skip_past(&status, "\nCpus_allowed_list:"))
		return false;
	struct thread_facts *thread = KEYED_FIND_OR_ADD(&facts->threads, (uint32_t)tid);
	thread->tid = tid;
	thread->gone_ns = 0;
	thread->cpus =
		names_intern_unless_empty(facts->names, span_trimmed(span_split(&status, '\n')));
	thread->cgroup = cgroup_of(facts, tid) ?: thread->cgroup;
	if (thread->cgroup && facts->cgroup_root)
		examine_cgroup(facts, span_of(names_text(facts->names, thread->cgroup)));
	return true;
}

void facts_examine_all(struct facts *facts, const struct description *description)
{
	facts->visit++;
	foreach (thread, &description->threads)
		examine_thread(facts, thread->tid);
}

void facts_note_birth(struct facts *facts, int32_t tid, int64_t time_ns)
{
	ARRAY_PUSH(&facts->young, (struct young_thread){ tid, time_ns, time_ns });
}

static bool lives(int32_t tid)
{
	return sched_getscheduler(tid) >= 0;
}

void facts_update(struct facts *facts, int64_t since_ns)
{
	int64_t now_ns = kernel_now();
	unsigned looks = 0;
	size_t kept = 0;

	facts->visit++;
	foreach (young, &facts->young) {
		if (young->due_ns <= now_ns && !lives(young->tid))
			continue;
		if (young->due_ns <= now_ns && looks++ < LOOKS_AT_ONCE) {
			if (!examine_thread(facts, young->tid) ||
			    now_ns - young->born_ns > YOUTH_NS)
				continue;
			young->due_ns = now_ns + (now_ns - young->born_ns) / 2;
		}
		facts->young.items[kept++] = *young;
	}
	facts->young.count = kept;
	if (facts->threads.count < facts->tidy_count)
		return;
	foreach (thread, &facts->threads)
		if (!thread->gone_ns && !lives(thread->tid))
			thread->gone_ns = now_ns;
	KEYED_KEEP(thread, &facts->threads, (uint32_t)thread->tid,
		   !thread->gone_ns || thread->gone_ns >= since_ns);
	/* A cgroup that is still in use is read again before a file is saved. */
	KEYED_KEEP(cgroup, &facts->cgroups, cgroup->path,
		   !since_ns || cgroup->visit >= facts->tidy_visit);
	facts->tidy_visit = facts->visit;
	facts->tidy_count = facts->threads.count + facts->threads.count / 2 + FEW_THREADS;
}

__attribute__((format(printf, 3, 4))) static void add_fact(struct text *out, struct span value,
							   const char *key_format, ...)
{
	va_list arguments;

	if (span_is_empty(value))
		return;
	va_start(arguments, key_format);
	text_vprintf(out, key_format, arguments);
	va_end(arguments);
	text_printf(out, "\t%.*s\n", SPAN_ARGS(value));
}

static void describe_machine(unsigned cpus, struct text *out)
{
	SCOPED(text) buffer = { 0 };

	add_fact(out, proc_read(&buffer, "/proc/sys/kernel/version"), "kernel version");
	add_fact(out, proc_read(&buffer, "/proc/sys/kernel/sched_rt_runtime_us"),
		 "sysctl kernel.sched_rt_runtime_us");
	for (unsigned cpu = 0; cpu < cpus; cpu++) {
		add_fact(out, proc_read(&buffer, "/sys/devices/system/cpu/cpu%u/cpu_capacity", cpu),
			 "cpu %u capacity", cpu);
		add_fact(out,
			 proc_read(&buffer,
				   "/sys/devices/system/cpu/cpu%u/cpufreq/cpuinfo_max_freq", cpu),
			 "cpu %u max_khz", cpu);
	}
	/* "MAJOR MINOR NAME", and then counts. */
	for (struct span lines = proc_read(&buffer, "/proc/diskstats"); !span_is_empty(lines);) {
		struct span line = span_split(&lines, '\n');
		struct span major = span_take_field(&line);
		struct span minor = span_take_field(&line);

		add_fact(out, span_take_field(&line), "disk %.*s:%.*s", SPAN_ARGS(major),
			 SPAN_ARGS(minor));
	}
}

static struct span text_of(const struct facts *facts, name_id name)
{
	return span_of(names_text(facts->names, name) ?: "");
}

void facts_describe(const struct facts *facts, unsigned cpus, struct text *out)
{
	out->count = 0;
	describe_machine(cpus, out);
	if (facts->cgroup_root)
		add_fact(out, span_of(facts->is_first_version ? "1" : "2"), "cgroup version");
	foreach (cgroup, &facts->cgroups)
		for (int limit = 0; limit < LIMIT_COUNT; limit++)
			add_fact(out, text_of(facts, cgroup->limits[limit]), "cgroup %s %s",
				 names_text(facts->names, cgroup->path), limit_names[limit]);
	foreach (thread, &facts->threads) {
		add_fact(out, text_of(facts, thread->cpus), "thread %d cpus", thread->tid);
		add_fact(out, text_of(facts, thread->cgroup), "thread %d cgroup", thread->tid);
	}
}
