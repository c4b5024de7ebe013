/*
 * plant SCENARIO [traced]: threads with a known cause of lateness. It needs root and four CPUs.
 * With `traced`, it turns tracing on for just the time in which they run.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)
#define USUAL_ROUNDS 4
#define ROUND_NS (100 * MS)
#define STAGES 5
#define STORM_TIMERS 10000
#define BLOCK_SIZE 4096

struct role {
	const char *scenario;
	const char *name;
	void (*play)(const struct role *role);
	int cpu;
	int fifo; /* 0 for a normal thread */
	int stage;
};

static int rounds = USUAL_ROUNDS;
static int64_t start_ns;
static sem_t turns[STAGES + 1];

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static struct timespec timespec_of(int64_t ns)
{
	return (struct timespec){ ns / SECOND, ns % SECOND };
}

static int64_t round_start(int round)
{
	return start_ns + round * ROUND_NS;
}

static void sleep_until(int64_t ns)
{
	struct timespec until = timespec_of(ns);

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void spin_until(int64_t ns)
{
	while (now_ns() < ns)
		continue;
}

static void spin(const struct role *role)
{
	(void)role;
	sleep_until(start_ns);
	spin_until(round_start(rounds));
}

static void tick(const struct role *role)
{
	(void)role;
	for (int64_t due_ns = start_ns; due_ns < round_start(rounds); due_ns += 10 * MS)
		sleep_until(due_ns);
}

static void burst(const struct role *role)
{
	(void)role;
	for (int round = 0; round < rounds; round++) {
		sleep_until(round_start(round) - 5 * MS);
		spin_until(round_start(round) + 30 * MS);
	}
}

static void spike(const struct role *role)
{
	(void)role;
	sleep_until(round_start(1) - 5 * MS);
	spin_until(round_start(3));
}

static void pass_on(const struct role *role)
{
	for (int round = 0; round < rounds; round++) {
		if (role->stage)
			sem_wait(&turns[role->stage]);
		else
			sleep_until(round_start(round));
		spin_until(now_ns() + MS / 4);
		sem_post(&turns[role->stage + 1]);
	}
}

/* They expire just after the ticker's own timer, in the same interrupt. */
static void arm_storm(const struct role *role)
{
	struct itimerspec when = { .it_value = timespec_of(round_start(2) + 1) };

	(void)role;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ STORM_TIMERS + 100, STORM_TIMERS + 100 });
	for (int i = 0; i < STORM_TIMERS; i++)
		if (timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), TFD_TIMER_ABSTIME, &when,
				    NULL))
			err(1, "timerfd");
}

static void read_disk(const struct role *role)
{
	static _Alignas(BLOCK_SIZE) char block[BLOCK_SIZE];
	const char *path = getenv("SLOW_DISK");
	int disk = path ? open(path, O_RDONLY | O_DIRECT) : -1;

	(void)role;
	for (int round = 0; round < rounds; round++) {
		sleep_until(round_start(round));
		if (read(disk, block, sizeof(block)) != sizeof(block))
			err(1, "SLOW_DISK");
	}
}

static const struct role roles[] = {
	{ "storm", "victim", tick, 1, 80 },	{ "storm", "armer", arm_storm, 1 },
	{ "rt-limit", "greedy", spin, 2, 50 },	{ "rt-limit", "bystander", spin, 2 },
	{ "pinned", "worker-a", spin, 1 },	{ "pinned", "worker-b", spin, 1 },
	{ "pinned", "worker-c", spin, 1 },	{ "relay", "leg-1", pass_on, 1, 0, 0 },
	{ "relay", "leg-2", pass_on, 2, 0, 1 }, { "relay", "leg-3", pass_on, 3, 0, 2 },
	{ "relay", "leg-4", pass_on, 1, 0, 3 }, { "relay", "leg-5", pass_on, 3, 0, 4 },
	{ "relay", "bully", burst, 2, 60 },	{ "disk", "reader", read_disk, 1 },
	{ "healthy", "ticker", tick, 1, 80 },	{ "before", "audio", tick, 1, 40 },
	{ "before", "indexer", burst, 1, 50 },	{ "after", "audio", tick, 1, 60 },
	{ "after", "indexer", burst, 1, 50 },	{ "hog", "victim", tick, 1 },
	{ "hog", "hog", burst, 1, 50 },		{ "spike", "ticker", tick, 1, 50 },
	{ "spike", "spiker", spike, 1, 80 },
};

static void *take_role(void *data)
{
	const struct role *role = data;
	struct sched_param priority = { role->fifo };
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(role->cpu, &cpus);
	pthread_setname_np(pthread_self(), role->name);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, role->fifo ? SCHED_FIFO : SCHED_OTHER, &priority))
		err(1, "%s", role->name);
	role->play(role);
	sleep_until(round_start(rounds + 5));
	return NULL;
}

static void set_tracing(const char *on)
{
	int file = open("/sys/kernel/tracing/tracing_on", O_WRONLY);

	if (write(file, on, 1) != 1)
		err(1, "tracing_on");
	close(file);
}

int main(int argc, char **argv)
{
	const char *asked_rounds = getenv("ROUNDS");
	pthread_t thread;

	if (argc < 2)
		errx(2, "name a scenario");
	if (asked_rounds)
		rounds = (int)strtol(asked_rounds, NULL, 10);
	start_ns = now_ns() + 3 * SECOND;
	for (int stage = 0; stage <= STAGES; stage++)
		sem_init(&turns[stage], 0, 0);
	for (size_t i = 0; i < sizeof(roles) / sizeof(*roles); i++)
		if (strcmp(roles[i].scenario, argv[1]) == 0)
			pthread_create(&thread, NULL, take_role, (void *)&roles[i]);
	/* The threads' starts and ends stay out of the trace. */
	sleep_until(start_ns - 20 * MS);
	if (argc > 2)
		set_tracing("1");
	sleep_until(round_start(rounds) + 60 * MS);
	if (argc > 2)
		set_tracing("0");
	return 0;
}
