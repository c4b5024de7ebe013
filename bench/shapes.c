/* shapes SHAPE STEPS: writes, as ftrace text, a trace whose shape is hard on an analyser. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CPU_COUNT 512
#define FIRST_TID 1000

static long now_us = 1000000000;
static long running[CPU_COUNT];

static void header(long cpu)
{
	now_us += 1 + now_us % 7;
	printf("  task-%ld [%03ld] d..2. %ld.%06ld: ", running[cpu], cpu, now_us / 1000000,
	       now_us % 1000000);
}

static void wake(const char *event, long cpu, long tid)
{
	header(cpu);
	printf("%s: comm=task pid=%ld prio=120 target_cpu=%03ld\n", event, tid, cpu);
}

static void switch_to(long cpu, const char *state, long tid)
{
	header(cpu);
	printf("sched_switch: prev_comm=task prev_pid=%ld prev_prio=120 prev_state=%s ==> "
	       "next_comm=task next_pid=%ld next_prio=120\n",
	       running[cpu], running[cpu] ? state : "R", tid);
	running[cpu] = tid;
}

/* Two threads on each CPU wake each other. */
static void take_turns(long cpu)
{
	long next = FIRST_TID + 2 * cpu + (running[cpu] == FIRST_TID + 2 * cpu);

	wake("sched_waking", cpu, next);
	switch_to(cpu, "S", next);
}

static void steady(long step)
{
	take_turns(step % 4);
}

static void cpus(long step)
{
	take_turns(step % CPU_COUNT);
}

static void starved(long step)
{
	if (!step)
		wake("sched_wakeup", 0, 7);
	take_turns(0);
}

static void short_lived(long step)
{
	header(0);
	printf("sched_process_fork: comm=task pid=%ld child_comm=task child_pid=%ld\n", running[0],
	       FIRST_TID + step);
	wake("sched_wakeup_new", 0, FIRST_TID + step);
	switch_to(0, "X", FIRST_TID + step);
}

static void runnable(long step)
{
	switch_to(0, "R", FIRST_TID + step % 5000);
}

static void names(long step)
{
	now_us += 9;
	printf("%ld.%06ld |  0)  task-7  |  %ld.000 us  |  function_%ld();\n", now_us / 1000000,
	       now_us % 1000000, 1 + step % 8, step);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*write_step)(long step);
	} shapes[] = { { "steady", steady },	 { "cpus", cpus },
		       { "starved", starved },	 { "short-lived", short_lived },
		       { "runnable", runnable }, { "names", names } };

	for (size_t i = 0; argc == 3 && i < sizeof(shapes) / sizeof(*shapes); i++) {
		if (strcmp(argv[1], shapes[i].name) != 0)
			continue;
		for (long step = 0, steps = strtol(argv[2], NULL, 10); step < steps; step++)
			shapes[i].write_step(step);
		return fflush(stdout) != 0;
	}
	return 2;
}
