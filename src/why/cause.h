/* Why a thread did not run, for each part of a wait. docs/why.md states the rules. */
#pragma once

#include "timeline/history.h"

enum cause {
	CAUSE_OUTRANKED,
	CAUSE_SHARED,
	CAUSE_NOT_PREEMPTED,
	CAUSE_INVERSION,
	CAUSE_IRQ,
	CAUSE_SOFTIRQ,
	CAUSE_IDLE_EXIT,
	CAUSE_THROTTLED,
	CAUSE_TIMER_LATE,
	CAUSE_RUNNING,
	CAUSE_SLEEPING,
	CAUSE_BLOCKED,
	CAUSE_UNKNOWN,
	CAUSE_COUNT
};

const char *cause_name(enum cause cause);

struct part {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t thread;
	uint32_t depth; /* how many wakers it is from the victim */
	/* For an idle CPU, the id is the idle state plus one, if that is known. */
	actor by;
	name_id blocked_in;
	int16_t prio;
	int16_t by_prio;
	uint16_t cpu;
	uint8_t cause;
	bool waits;	   /* for a CPU */
	bool likely;	   /* the cause is not proved */
	bool unsure_waker; /* the path came here through one */
	bool by_waker;	   /* the handler that made the wake is still running */
	bool interrupted;  /* it was on its CPU, under a handler */
};

struct part_taker {
	void (*take)(struct part_taker *taker, const struct part *part);
};

/*
 * Each splits `whole`, which lies within the stay and has its times, thread and depth set.
 * `victim_prio` is that of the thread that the path leads to.
 */
void causes_of_wait(const struct history *history, const struct stay *wait, struct part whole,
		    int16_t victim_prio, struct part_taker *taker);
void causes_of_late_timer(const struct history *history, const struct stay *late, struct part whole,
			  struct part_taker *taker);
void causes_of_running(const struct history *history, const struct stay *running, struct part whole,
		       struct part_taker *taker);
