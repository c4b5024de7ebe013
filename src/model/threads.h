/* Every thread of a trace. The kernel reuses tids, so a thread has an id of our own. */
#pragma once

#include "model/interval.h"

enum phase {
	PHASE_UNSEEN, /* nothing is known of what it is doing */
	PHASE_BORN,
	PHASE_RUNNING,
	PHASE_WAITING,
	PHASE_ASLEEP,
	PHASE_DEAD,
};

/* Why a wait cannot be measured. A later reason outweighs an earlier one. */
enum doubt {
	DOUBT_NONE,
	DOUBT_STOPPED,	   /* a CPU was no longer recorded, but the wait is known until then */
	DOUBT_NOT_STARTED, /* a CPU was not yet recorded */
	DOUBT_MISSING,	   /* events are missing, and the recorder did not say so */
};

/* Its stack shows a sleep that only a timer or a signal ends. */
#define TIMEOUT_AT_ANY_TIME (-1)

/* What a thread is doing. Only the model reads this. */
struct activity {
	int64_t since_ns;	       /* unseen: when its last known interval began, or 0 */
	int64_t interrupted_before_ns; /* running: its CPU's total at the switch-in */
	int64_t wake_ns;
	int64_t queued_ns;	   /* waiting: when it was on a queue at the latest */
	int64_t over_by_ns;	   /* a wait that ended unseen had ended by then; or 0 */
	int64_t due_ns;		   /* of the timer that made the wake, or TIME_NONE */
	int64_t timeout_ns;	   /* of the timer that it started since its last wake, or 0 */
	struct wake_origin origin; /* only for an observer */
	struct waker waker;
	stack_id stack;	     /* at which it last left a CPU */
	uint32_t wake_order; /* the count of scheduler events on the waker's CPU */
	uint16_t cpu;	     /* where it runs, is queued, or last ran */
	uint16_t wake_cpu;
	uint8_t phase;
	uint8_t kind;	    /* of the interval under way */
	bool wake_held;	    /* `waker` is from a sched_waking that has not yet started a wait */
	bool awaits_wakeup; /* waiting: sched_waking was seen, and not yet its sched_wakeup */
	bool queued;	    /* waiting: `cpu` is more than the CPU it last ran on */
	uint8_t doubt;	    /* waiting: enum doubt */
	bool had_waking;    /* waiting: its own sched_waking was seen */
	bool maybe_asleep;  /* waiting: its switch-out could also mean a sleep */
	bool maybe_dead;    /* asleep: its switch-out could also mean its end */
	bool unexplained;   /* running: no wake came before its switch-in */
	bool first_run;	    /* running: it was born, and not yet woken */
	uint8_t moves;	    /* between CPUs, counted up to two: the first may be to pin it */
	uint8_t runs_here;  /* in a row on `last_run_cpu` */
	uint16_t last_run_cpu;
	bool left_in_softirq;
	bool has_parked_handlers;
	bool has_run;
	bool has_left;
	bool exiting;
	ARRAY(struct leg) legs; /* the finished ones of its wait */
};

struct thread {
	uint32_t id; /* counts up from 1; 0 is the idle task */
	actor actor;
	int32_t tid;
	int32_t live_tid;    /* the tid that events call it by, which an exec can swap */
	int32_t pid;	     /* TID_NONE if the trace does not tell */
	int32_t founder;     /* the tid of the oldest thread that is known to share its process */
	uint32_t sibling;    /* the id of the thread of its process that made it, or 0 */
	uint32_t parent;     /* the id of the thread that made it, or 0 */
	name_id comm;	     /* the latest */
	name_id logged_comm; /* as events give that, which the kernel may have cut */
	name_id full_name;   /* of its process, if it is the main thread and that is longer */
	name_id first_comm;
	name_id cgroup; /* the latest that an event has shown; only for an observer */
	bool named;	/* by an event's fields, not just by a line's task column */
	bool partly_traced;
	int16_t prio;
	uint8_t prio_count;
	int16_t *prios;	      /* each that it had, in order of appearance */
	int64_t unboosted_ns; /* when a boost ended, until an event shows the new priority */
	struct activity now;
};

struct identity {
	int32_t tid;
	int32_t pid;
	int32_t founder;
};

#define THREAD_CHUNK 1024U
#define RECENT_TIDS 4096U

struct claim {
	struct thread *thread;
	int32_t tid;
};

/* Zeroed is empty. Threads never move. */
struct threads {
	ARRAY(struct thread *) chunks;
	uint32_t limit; /* one more than the highest id */
	struct map by_tid;
	struct claim recent[RECENT_TIDS]; /* the latest entries of that, by the tid's low bits */
	ARRAY(struct identity) foreseen;  /* by id, from the pass before */
};

static inline struct thread *threads_at(const struct threads *threads, uint32_t id)
{
	return &threads->chunks.items[id / THREAD_CHUNK][id % THREAD_CHUNK];
}

static inline struct thread *threads_after(const struct threads *threads, uint32_t id)
{
	return id + 1 < threads->limit ? threads_at(threads, id + 1) : NULL;
}

/* Points `each` at each thread but the idle task, in order of id. */
#define foreach_thread(each, threads)                                    \
	for (struct thread * (each) = threads_after(threads, 0); (each); \
	     (each) = threads_after(threads, (each)->id))

struct thread *threads_find_slowly(const struct threads *threads, int32_t tid);

/* The latest thread with this tid, dead or alive; or NULL. */
static inline struct thread *threads_find(const struct threads *threads, int32_t tid)
{
	const struct claim *claim = &threads->recent[(uint32_t)tid % RECENT_TIDS];

	return UNLIKELY(claim->tid != tid) ? threads_find_slowly(threads, tid) : claim->thread;
}

/* From now on, the tid names this thread. */
void threads_claim(struct threads *threads, int32_t tid, struct thread *thread);
struct thread *threads_add(struct threads *threads, int32_t tid);
/* Leaves only the idle task. With `foresee`, the same threads will know their process at once. */
void threads_restart(struct threads *threads, bool foresee);
/* Passes on what was learnt late about processes. */
void threads_finish(struct threads *threads);
void threads_clear(struct threads *threads);

void thread_add_prio(struct thread *thread, int16_t prio);
/* The kernel keeps the start of a long name, and Android gives it the end. */
bool name_is_cut_from(struct span name, struct span full_name);
/* The thread's full name, if that is what the name was cut from; or else the name. */
name_id thread_uncut_name(const struct thread *thread, name_id comm, const struct names *names);
void thread_rename(struct thread *thread, name_id comm, const struct names *names);

static inline void thread_note_name(struct thread *thread, name_id comm, const struct names *names)
{
	if (UNLIKELY(comm != thread->logged_comm || !thread->named))
		thread_rename(thread, comm, names);
}

/* Where its pid is not known, the tid of the thread that began its process stands in. */
static inline int32_t thread_process(const struct thread *thread)
{
	return thread->pid != TID_NONE ? thread->pid : thread->founder;
}

/* Since when it has been on its CPU, or TIME_NONE if it is not known to be on one. */
static inline int64_t thread_running_since(const struct thread *thread)
{
	return thread->now.phase == PHASE_RUNNING ? thread->now.since_ns : TIME_NONE;
}

/* Likewise, since when it has slept. */
static inline int64_t thread_sleeps_since(const struct thread *thread)
{
	return thread->now.phase == PHASE_ASLEEP || thread->now.maybe_asleep ?
		       thread->now.since_ns :
		       TIME_NONE;
}

/* Likewise, since when it has been in an interruptible sleep. */
static inline int64_t thread_idles_since(const struct thread *thread)
{
	return thread->now.phase == PHASE_ASLEEP && thread->now.kind == KIND_SLEEPING ?
		       thread->now.since_ns :
		       TIME_NONE;
}

/* Whether it has been off its CPU at any time since then. */
static inline bool thread_has_left_since(const struct thread *thread, int64_t time_ns)
{
	return thread->now.phase != PHASE_RUNNING || thread->now.since_ns > time_ns;
}

static inline bool thread_has_ended_at(const struct thread *thread, int64_t time_ns)
{
	return thread->now.phase == PHASE_DEAD && thread->now.since_ns == time_ns;
}

static inline bool thread_is_exiting(const struct thread *thread)
{
	return thread->now.exiting || thread->now.phase == PHASE_DEAD;
}

static inline bool thread_is_off_cpu(const struct thread *thread)
{
	return thread->now.phase == PHASE_ASLEEP || thread->now.phase == PHASE_WAITING;
}
