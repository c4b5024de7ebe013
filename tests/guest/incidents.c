/*
 * incidents KIND: a victim works every 20 ms, and twice a culprit makes it late in that way. It is
 * built as programs usually are, with the shared C library and without frame pointers.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define PERIOD (20 * MS)
#define STRIKE (250 * MS)
#define LENGTH (3000 * MS)
#define BLOCK (64 << 10)
#define FILE_SIZE (96 << 20)
#define CGROUP "/sys/fs/cgroup/tenant"
#define VICTIM_CPU 1
#define OTHER_CPU 2
/* The tests look for these functions in stacks, so each must keep its own frame. */
#define NAMED __attribute__((noinline))

struct kind {
	const char *name;
	void (*prepare)(void);
	void (*round)(void);
	void (*strike)(void);
	int victim_prio; /* real-time, or 0 */
	int culprit_prio;
	int culprit_cpu;
	enum { AS_THREAD, AS_PROCESS } culprit_form;
};

static const struct kind *kind;
static int64_t start;
static pid_t victim_pid;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(4096) char buffer[BLOCK];
static int files[2];

static int64_t time_on(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static int64_t now(void)
{
	return time_on(CLOCK_MONOTONIC);
}

static void sleep_until(int64_t at)
{
	struct timespec time = { at / (1000 * MS), at % (1000 * MS) };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL))
		continue;
}

static void check(int ok, const char *what)
{
	if (!ok)
		err(1, "%s", what);
}

static void put(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY);

	check(write(fd, value, strlen(value)) > 0, path);
	close(fd);
}

static void become(const char *name, int cpu, int prio)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	prctl(PR_SET_NAME, name);
	check(!sched_setaffinity(0, sizeof(cpus), &cpus), "affinity");
	check(!sched_setscheduler(0, prio ? SCHED_FIFO : SCHED_OTHER,
				  &(struct sched_param){ prio }),
	      "policy");
}

static inline __attribute__((always_inline)) void spin(int64_t length)
{
	for (int64_t end = time_on(CLOCK_THREAD_CPUTIME_ID) + length;
	     time_on(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (volatile int i = 0; i < 50000; i++)
			continue;
}

NAMED static void crunch_numbers(void)
{
	spin(STRIKE);
}

NAMED static void rebuild_index(void)
{
	spin(STRIKE);
}

static void sometimes_rebuild(void)
{
	static int rounds;

	if (++rounds % 50 == 0)
		rebuild_index();
}

static void use_inheritance(void)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&mutex, &attributes);
}

NAMED static void update_prices(void)
{
	check(!pthread_mutex_lock(&mutex), "lock");
	check(!pthread_mutex_unlock(&mutex), "unlock");
}

static void crunch_under_mutex(void)
{
	pthread_mutex_lock(&mutex);
	crunch_numbers();
	pthread_mutex_unlock(&mutex);
}

/* The disk takes 4 MB a second. */
static void open_disk(void)
{
	files[0] = open(getenv("NARROW_DISK") ?: "", O_RDWR | O_DIRECT);
	check(files[0] >= 0, "NARROW_DISK");
}

NAMED static void save_snapshot(void)
{
	for (int64_t end = now() + STRIKE; now() < end;)
		check(pwrite(files[0], buffer, BLOCK, 0) == BLOCK, "write");
}

static void save_under_mutex(void)
{
	pthread_mutex_lock(&mutex);
	save_snapshot();
	pthread_mutex_unlock(&mutex);
}

NAMED static void append_to_log(void)
{
	check(pwrite(files[0], buffer, 4096, 0) == 4096, "write");
}

NAMED static void copy_backup(void)
{
	enum { SIZE = 2 << 20 };
	static _Alignas(4096) char bulk[SIZE];

	check(pwrite(files[0], bulk, SIZE, SIZE) == SIZE, "write");
}

static void open_file(void)
{
	for (int i = 0; i < 2; i++)
		check((files[i] = open("/tmp/shared", O_RDWR | O_CREAT, 0600)) >= 0, "open");
	unlink("/tmp/shared");
}

NAMED static void read_settings(void)
{
	check(!flock(files[0], LOCK_SH), "flock");
	check(!flock(files[0], LOCK_UN), "flock");
}

static void crunch_under_flock(void)
{
	flock(files[1], LOCK_EX);
	crunch_numbers();
	flock(files[1], LOCK_UN);
}

/* One write holds the inode's lock from start to end. */
NAMED static void dump_table(void)
{
	void *table = mmap(NULL, FILE_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(pwrite(files[1], table, FILE_SIZE, 0) == FILE_SIZE, "write");
	munmap(table, FILE_SIZE);
}

static void join_cgroup(void)
{
	rmdir(CGROUP);
	check(!mkdir(CGROUP, 0755), CGROUP);
	put(CGROUP "/cgroup.procs", "0");
}

static void join_cgroup_with_quota(void)
{
	join_cgroup();
	put(CGROUP "/cpu.max", "80000 300000");
}

NAMED static void burn_quota(void)
{
	spin(100 * MS);
}

static void stop_victim(void)
{
	kill(victim_pid, SIGSTOP);
	sleep_until(now() + STRIKE);
	kill(victim_pid, SIGCONT);
}

static void freeze_victim(void)
{
	put("/sys/fs/cgroup/cgroup.procs", "0");
	put(CGROUP "/cgroup.freeze", "1");
	sleep_until(now() + STRIKE);
	put(CGROUP "/cgroup.freeze", "0");
}

static void *hold_briefly(void *unused)
{
	become("holder", OTHER_CPU, 0);
	pthread_mutex_lock(&mutex);
	spin(10 * MS);
	pthread_mutex_unlock(&mutex);
	return unused;
}

static void crunch_over_holder(void)
{
	pthread_t holder;

	pthread_create(&holder, NULL, hold_briefly, NULL);
	while (!pthread_mutex_trylock(&mutex)) {
		pthread_mutex_unlock(&mutex);
		sleep_until(now() + 2 * MS);
	}
	crunch_numbers();
	pthread_join(holder, NULL);
}

static const struct kind kinds[] = {
	{ "hog", NULL, NULL, crunch_numbers, 10, 20, VICTIM_CPU, AS_PROCESS },
	{ "own-code", NULL, sometimes_rebuild },
	{ "mutex", NULL, update_prices, crunch_under_mutex, 0, 0, OTHER_CPU },
	{ "pi-mutex", use_inheritance, update_prices, crunch_under_mutex, 30, 0, OTHER_CPU },
	{ "inversion", NULL, update_prices, crunch_over_holder, 30, 20, OTHER_CPU },
	{ "mutex-disk", open_disk, update_prices, save_under_mutex, 0, 0, OTHER_CPU },
	{ "disk", open_disk, append_to_log, copy_backup, 0, 0, OTHER_CPU, AS_PROCESS },
	{ "flock", open_file, read_settings, crunch_under_flock, 0, 0, OTHER_CPU, AS_PROCESS },
	{ "inode-lock", open_file, append_to_log, dump_table, 0, 0, OTHER_CPU, AS_PROCESS },
	{ "quota", join_cgroup_with_quota, NULL, burn_quota, 0, 0, VICTIM_CPU, AS_PROCESS },
	{ "sigstop", NULL, NULL, stop_victim, 0, 0, OTHER_CPU, AS_PROCESS },
	{ "freezer", join_cgroup, NULL, freeze_victim, 0, 0, OTHER_CPU, AS_PROCESS },
};

static void *run_culprit(void *unused)
{
	become("culprit", kind->culprit_cpu, kind->culprit_prio);
	for (int strike = 1; kind->strike && strike < 3; strike++) {
		sleep_until(start + strike * LENGTH / 3 + PERIOD / 2);
		kind->strike();
	}
	sleep_until(start + LENGTH);
	return unused;
}

static void run_victim(void)
{
	pthread_t culprit;

	victim_pid = getpid();
	if (kind->prepare)
		kind->prepare();
	start = now() + 100 * MS;
	if (kind->culprit_form == AS_THREAD)
		pthread_create(&culprit, NULL, run_culprit, NULL);
	else if (!fork())
		exit(run_culprit(NULL) != NULL);
	become("victim", VICTIM_CPU, kind->victim_prio);
	for (int64_t due = start; due < start + LENGTH;
	     due += (now() - due) / PERIOD * PERIOD + PERIOD) {
		sleep_until(due);
		spin(MS / 2);
		if (kind->round)
			kind->round();
	}
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(kinds) / sizeof(*kinds); i++)
		if (strcmp(argv[1], kinds[i].name) == 0)
			kind = &kinds[i];
	if (!kind)
		errx(2, "name one of the kinds in incidents.c");
	run_victim();
	while (wait(NULL) > 0)
		continue;
	return 0;
}
