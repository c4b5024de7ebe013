/* The one way to get results from the model. An analysis may pass on what it gets to others. */
#pragma once

#include "event/reader.h"
#include "model/interval.h"

enum wait_origin { FROM_WAKING, FROM_WAKEUP, FROM_TIMER };

/* What the caller of the model chooses. */
struct model_options {
	enum wait_origin origin;
	/* Optional; called now and then during a pass. */
	void (*progress)(void *owner, float done);
	void *owner;
	unsigned jobs; /* for work after a pass */
};

struct wait_times {
	struct wake_origin origin;
	int64_t woken_ns;
	int64_t queued_ns; /* as far as the trace tells */
	uint16_t wake_cpu;
	bool raced; /* a wake met it as it left, which can make a sleep look like a preemption */
};

/* Any thread of one class runs ahead of all of the next. */
enum sched_class { CLASS_DEADLINE, CLASS_REAL_TIME, CLASS_NORMAL };

static inline enum sched_class class_of_prio(int prio)
{
	if (prio == PRIO_NONE || prio > PRIO_REAL_TIME_TOP)
		return CLASS_NORMAL;
	return prio < 0 ? CLASS_DEADLINE : CLASS_REAL_TIME;
}

enum lock_type {
	LOCK_FUTEX,
	LOCK_PI_FUTEX,
	LOCK_CONDITION, /* any other wait on a futex, which need not be for a lock */
	LOCK_MUTEX,
	LOCK_RWSEM,
	LOCK_RT_MUTEX,
	LOCK_FILE,
	LOCK_MONITOR, /* of ART; in place of a number, it has its owner's id */
	LOCK_OTHER,
};

/* Whether a waiter spins in the kernel for as long as the owner is on a CPU. */
static inline bool lock_type_spins(enum lock_type type)
{
	return type == LOCK_PI_FUTEX || type == LOCK_MUTEX || type == LOCK_RWSEM ||
	       type == LOCK_RT_MUTEX;
}

enum stall_type { STALL_RECLAIM, STALL_CGROUP_RECLAIM, STALL_COMPACTION };

enum sample_type {
	SAMPLE_NONE,
	SAMPLE_OF_TIMERLAT,
	SAMPLE_OF_OSNOISE,
	SAMPLE_OF_OSNOISE_PERIOD, /* the longest of a period, of which only counts are known */
	SAMPLE_OF_HWLAT,
	SAMPLE_OF_SECTION,
	SAMPLE_OF_WAKEUP, /* which the scheduler's events explain, and no noise */
};

/* The amount of a sample's clue, if the trace ends in it. */
#define SAMPLE_IS_OPEN 1

enum noise_type {
	NOISE_PLAIN,
	NOISE_WITH_RESCHEDULING, /* an interrupt, after which the thread was to be preempted */
	NOISE_TIMER_FIRES,	 /* timerlat's does, on top of the actor; `amount` is how late */
	NOISE_COUNTS,		 /* `amount` has those of a period, in NOISE_COUNT_BITS each */
	NOISE_SECTION_KIND,	 /* `amount` is the kind of the section that ends, and `value` its
				    function */
};

#define NOISE_COUNT_BITS 15

static inline int64_t name_pair(name_id first, name_id second)
{
	return (int64_t)first << 32 | second;
}

/* Each says what its subject is, and what else it has. A disk or a lock has a dense number. */
enum clue_kind {
	/* Of a thread: */
	CLUE_PRIO,	 /* it had the priority `value` until now */
	CLUE_BOOST,	 /* it inherits the priority `value` */
	CLUE_BLOCKED_IN, /* its latest sleep is in the function named `value` */
	CLUE_STACK,	 /* it has left with the stack `value`, to sleep in the function `amount` */
	CLUE_LOCK_CALL,	 /* its next sleep is for a lock, if `value` is 1 */
	CLUE_LOCK_WAIT,	 /* it waited for the lock named `value`, of number `amount` and a type */
	CLUE_SYSCALL,	 /* it was in the system call named `value` */
	CLUE_STALL,	 /* it had to make memory free, in the way that the type says */
	CLUE_DISK_WAKE,	 /* a request ends its sleep, on the disk named `value`, of number `amount`
			  */
	CLUE_THAW,	 /* its sleep was a freeze, by the thread `value`, of the cgroup `amount` */
	/* It begins the slice named `value`, or ends one if that is 0; `event` is the marker. */
	CLUE_SLICE,
	CLUE_BINDER, /* the thread `value` served its call; `amount` is a pair of names */
	CLUE_MARKER, /* it has logged `event`, which is a marker of another kind; or nobody has */
	/* A tracer measured a delay of it, of a sample_type, on the CPU `value`. */
	CLUE_TRACER_SAMPLE,
	/* Of a CPU: */
	CLUE_IDLE_STATE, /* it enters the state `value`, or leaves it if that is below 0 */
	CLUE_SAMPLE,	 /* the thread `amount` had the stack `value`; type 1 is at another event */
	CLUE_CALLBACK,	 /* it ran the timer function `value`, whose slack was `amount` */
	CLUE_IRQ_BURST,	 /* all its events bore the flag of an interrupt */
	CLUE_FREQUENCY,	 /* it runs at `value` kHz from now on */
	CLUE_NOISE,	 /* the actor `value` took it for `amount`, as the noise_type says */
	CLUE_IRQS_OFF,	 /* the function `value` kept them off, in the thread `amount` */
	CLUE_PREEMPT_OFF, /* likewise */
	/* Of a class: the timer with the hash `value` lets its throttled threads run. */
	CLUE_THROTTLE_TIMER,
	/* Of a lock: the thread `value` wakes one of its waiters. */
	CLUE_RELEASE,
	/* Of a disk, for each request that ends, and at the same time: */
	CLUE_REQUEST, /* the thread `value` queued it `amount` ago, with an operation as its type */
	CLUE_SERVICE, /* its `value` sectors were in service for `amount` */
	/* Of the machine, which is subject 0: */
	CLUE_STOP_SIGNAL, /* the thread `value` sends one to the thread `amount` */
	CLUE_PAUSE,	  /* none of its CPUs ran */
	CLUE_KIND_COUNT
};

struct clue {
	enum clue_kind kind;
	uint32_t subject;
	int64_t time_ns;
	int32_t value;
	uint8_t type;
	int64_t amount;
	int64_t length_ns; /* of the stretch that ends at the time; 0 for a moment */
	const struct event *event;
};

/* An interval that the trace may have hidden, or that it does not show whole. */
struct unmeasured {
	struct interval within; /* the times between which it lay, and what else is known */
	int64_t longest_ns;
	bool is_many; /* it stands for any number, of any kind */
};

/* Intervals come nearly in the order of their ends. All is optional, but `kinds` needs `add`. */
struct analysis {
	kind_set kinds;		/* that it wants; a selection sets them from its query */
	bool wants_open_states; /* add_open() also gets the sleeps and runs that the trace ends in
				 */
	bool wants_holders;	/* model_holders() and routes, which an observer always gets */
	bool wants_few_flushes; /* as each may cost it a look at each thread for each open wait */
	bool wants_processes;	/* every thread's pid from its first interval on */
	bool wants_stacks;	/* in its intervals; an observer always gets them */
	bool wants_details;
	bool wants_all_details;	 /* if not, a switch or a wake comes with none */
	int64_t details_from_ns; /* an earlier event may come with another's */
	bool done;		 /* set it to end the pass early */

	/* A pass starts, at the trace's first event. False refuses the trace. */
	bool (*begin)(struct analysis *analysis, int64_t start_ns, struct error *err);
	/* Follows `begin`. Drop what an earlier pass gave. It is needed unless the model is
	 * settled. */
	void (*reset)(struct analysis *analysis);
	/* It runs within the turn, so it may look at the model. */
	void (*add)(struct analysis *analysis, const struct interval *interval, struct route route);
	/*
	 * May stand in for `add`. It runs after the turn, beside the model and the other callbacks,
	 * so it must not use what they change. It is not for an analysis that wants holders.
	 */
	void (*add_batch)(struct analysis *analysis, const struct interval_batch *batch);
	/*
	 * For an analysis that needs the turn, but leaves some of its work for later. It keeps that
	 * by the slot of base/workers.h, and does it in the second, under the terms of `add_batch`.
	 * The end of the pass counts as a turn. The second is not called before `reset`.
	 */
	void (*begin_turn)(struct analysis *analysis, size_t slot);
	void (*after_turn)(struct analysis *analysis, size_t slot);
	/* A wait that is still open where the recording ends. */
	void (*add_open)(struct analysis *analysis, const struct interval *interval,
			 struct route route);
	/* One that a gap or a contradiction spoils. It has the times between which it was lost. */
	void (*leave_out)(struct analysis *analysis, const struct interval *interval);
	void (*add_unmeasured)(struct analysis *analysis, const struct unmeasured *unmeasured);
	/*
	 * Each event, before the intervals that it ends, with its current thread filled in as far
	 * as that is known. Its detail is NULL unless it is wanted. An analysis that has this is
	 * given one pass, once the model is settled.
	 */
	void (*add_event)(struct analysis *analysis, const struct described_event *event);
	/* The holders of the waits so far are about to be forgotten. */
	void (*flush)(struct analysis *analysis);
	/* The time after which it needs no interval, or 0. See early_stop.c. */
	int64_t (*needed_until)(struct analysis *analysis);

	/*
	 * The analysis itself, or a part of it, whose callbacks below are told all that the model
	 * knows of every thread, whatever the query. That includes the intervals that the trace
	 * begins or ends in, cut to the trace. They run within the turn, each time before `add`.
	 */
	struct analysis *observer;
	/* An observer needs these three. Only a sleep has an origin. */
	void (*on_state)(struct analysis *analysis, const struct interval *interval,
			 const struct wake_origin *origin);
	void (*on_wait)(struct analysis *analysis, const struct interval *interval,
			struct route route, const struct wait_times *times);
	void (*on_clue)(struct analysis *analysis, const struct clue *clue);
	/* A handler's run, a power state or a call. */
	void (*on_other)(struct analysis *analysis, const struct interval *interval);
	kind_set other_kinds; /* that it is to be given */
	/* A stretch in which a running thread's CPU was in one handler. */
	void (*on_interruption)(struct analysis *analysis, uint32_t thread, actor handler,
				int64_t start_ns, int64_t end_ns);
	/* These two go together. The second is given all but switches, wakes and calls. */
	void (*on_events)(struct analysis *analysis, const struct event *events, size_t count);
	void (*on_event)(struct analysis *analysis, const struct event *event,
			 const struct detail *detail);
};

/* An `add_batch` for an analysis whose `add` is fit to run after the turn. */
static inline void analysis_add_each(struct analysis *analysis, const struct interval_batch *batch)
{
	for (size_t i = 0, count = batch->count; i < count; i++)
		analysis->add(analysis, &batch->items[i], (struct route){ 0 });
}

/* Its pass may stop anywhere, so the model goes on describing the whole pass before that. */
static inline bool analysis_only_lists(const struct analysis *analysis)
{
	return analysis->add_event && !analysis->kinds;
}
