/* Is told all that the model knows of every thread, each time before the sink is. */
#pragma once

#include "model/interval.h"

struct wait_times {
	int64_t due_ns; /* of the timer that woke it, or TIME_NONE */
	int64_t woken_ns;
	int64_t queued_ns; /* as far as the trace tells */
	uint16_t wake_cpu;
	bool raced; /* a wake met it as it left, which can make a sleep look like a preemption */
};

/* Any thread of one class runs ahead of all of the next. */
enum sched_class { CLASS_DEADLINE, CLASS_REAL_TIME, CLASS_NORMAL, CLASS_IDLE };

static inline enum sched_class class_of_prio(int prio)
{
	if (prio == PRIO_NONE || prio > PRIO_REAL_TIME_TOP)
		return CLASS_NORMAL;
	return prio < 0 ? CLASS_DEADLINE : CLASS_REAL_TIME;
}

enum clue_kind {
	CLUE_PRIO,	     /* the thread had the priority `value` until now */
	CLUE_BOOST,	     /* the thread inherits the priority `value` */
	CLUE_BLOCKED_IN,     /* the thread's latest sleep is in the function named `value` */
	CLUE_IDLE_STATE,     /* the CPU enters the state `value`, or leaves it if that is below 0 */
	CLUE_THROTTLE_TIMER, /* a timer lets throttled threads of the subject class run */
};

struct clue {
	enum clue_kind kind;
	uint32_t subject; /* a thread's id, a CPU or a class */
	int64_t time_ns;
	int32_t value;
};

/* It also gets the intervals that the trace begins or ends in, cut to the trace. */
struct observer {
	/* `due_ns` is that of the timer that ended a sleep, or TIME_NONE. */
	void (*state)(struct observer *observer, const struct interval *interval, int64_t due_ns);
	void (*wait)(struct observer *observer, const struct interval *interval, struct route route,
		     const struct wait_times *times);
	void (*clue)(struct observer *observer, const struct clue *clue);
	/* The rest are optional. A handler's run, a power state or a call: */
	void (*other)(struct observer *observer, const struct interval *interval);
	/* A stretch in which a running thread's CPU was in one handler. */
	void (*interruption)(struct observer *observer, uint32_t thread, actor handler,
			     int64_t start_ns, int64_t end_ns);
	/* These two go together. The second is given all but switches, wakes and calls. */
	void (*batch)(struct observer *observer, const struct event *events, size_t count);
	void (*event)(struct observer *observer, const struct event *event,
		      const struct detail *detail);
	kind_set other_kinds; /* that are worth following for it */
};
