/* What every thread and CPU did, written down during a pass and searched by time after it. */
#pragma once

#include "base/workers.h"
#include "model/model.h"
#include "timeline/slices.h"

/* The history of about a million events needs no temporary file. Most of it is threads' states. */
#define HISTORY_MEMORY ((size_t)12 << 20)
#define HISTORY_SIDE_MEMORY (HISTORY_MEMORY / 3)

/* A clue of model/analysis.h becomes a segment, with its value as `who` and its type as `kind`. */
enum track_sort {
	/* By thread. A wait has a segment for each queue that it was on. */
	TRACK_STATES, /* `kind` is an interval's, and `who` the waker */
	TRACK_PRIOS,
	TRACK_BOOSTS,
	TRACK_BLOCKED_IN,
	TRACK_SLEEP_STACKS,	 /* that its sleeps, and the waits after them, had until the end */
	TRACK_PREEMPTION_STACKS, /* likewise */
	TRACK_LOCK_WAITS,
	TRACK_SYSCALLS,
	TRACK_STALLS,
	TRACK_DISK_WAKES,
	TRACK_THAWS,
	TRACK_SLICES, /* `who` is the innermost, in the tree of timeline/slices.h */
	TRACK_BINDER,
	TRACK_NAMES,  /* that it had until the segment's end */
	TRACK_CHAINS, /* the chain of wakes that brought it work, where that was held up */
	TRACK_CHOSEN, /* these two are for an analysis's own use */
	TRACK_DELAYS,
	/* By CPU. `who` is the holder, or the idle state. */
	TRACK_HOLDERS,
	TRACK_IDLE_STATES,
	TRACK_SAMPLES,
	TRACK_CALLBACKS,
	TRACK_IRQ_BURSTS,
	TRACK_FREQUENCIES, /* `who` is in kHz */
	TRACK_NOISE,
	TRACK_IRQS_OFF,
	TRACK_PREEMPT_OFF,
	/* By class. */
	TRACK_THROTTLE_TIMERS,
	/* By lock, by disk, and for the machine. */
	TRACK_RELEASES,
	TRACK_REQUESTS,
	TRACK_SERVICES,
	TRACK_STOP_SIGNALS,
	TRACK_PAUSES,
	TRACK_SORT_COUNT
};

/* The end of a sleep, from when its timer or softirq was due. `cpu` is where that then ran. */
#define SEGMENT_DUE (KIND_STOPPED + 1)

/* A wait's `amount` is how much of it passed before the thread was on a queue. */
enum segment_flag {
	SEGMENT_UNSURE_WAKER = 1, /* a sleep's other flags are the analysis's own */
	SEGMENT_MIGRATED = 2,	  /* it goes on with a wait that began in another queue */
	SEGMENT_ASTRAY = 4,	  /* the thread left this queue unseen */
	SEGMENT_RACED = 8,	  /* as in struct wait_times */
	SEGMENT_SOFTIRQ = 16,	  /* what was due is a softirq */
	SEGMENT_DEFERRED = 32,	  /* which ksoftirqd ran */
};

/* A thread leaves its CPU at the same places again and again, so only changes are stored. */
struct latest_stacks {
	stack_id of[2]; /* its sleeps, and its preemptions */
};

/* An analysis that starts with a history sets `add`, and may replace the other callbacks. */
struct history {
	struct analysis analysis;
	const struct model *model;
	size_t turn;		  /* its slot plus one, if `begin_turn` is passed on */
	struct store *store;	  /* all tracks but the holders'; see store_add_in_turn() */
	struct store *holders;	  /* which come in bulk */
	bool has_handlers;	  /* among the holders */
	ARRAY(int64_t) copied_ns; /* by CPU: how far its holders are in the store */
	ARRAY(struct segment) idle_states;  /* by CPU: the one that it is in, if that has an end */
	ARRAY(struct segment) frequencies;  /* likewise */
	ARRAY(uint32_t) top_khz;	    /* by CPU: the highest so far */
	ARRAY(struct latest_stacks) stacks; /* by thread */
	ARRAY(name_id) sleep_functions;	    /* by stack */
	struct slice_tree slices;
	struct slice_log copies[SLOT_LIMIT]; /* of holders, to be packed after the turn */
};

void history_init(struct history *history, const struct model *model);
void history_clear(struct history *history);
/* For another thread to search a finished history. Close it when no thread searches any more. */
void history_open_view(struct history *view, const struct history *whole);
void history_close_view(struct history *view);

/* Its callbacks, for those that replace them to pass on to. `analysis` is the history's. */
void history_reset(struct analysis *analysis);
void history_on_state(struct analysis *analysis, const struct interval *interval,
		      const struct wake_origin *origin);
void history_on_wait(struct analysis *analysis, const struct interval *interval, struct route route,
		     const struct wait_times *times);
void history_on_clue(struct analysis *analysis, const struct clue *clue);
void history_begin_turn(struct analysis *analysis, size_t slot);
void history_after_turn(struct analysis *analysis, size_t slot);
void history_flush(struct analysis *analysis);

/* history_on_clue() does this for a CLUE_STACK that names a function. */
void history_on_stack(struct history *history, const struct clue *clue);
/* history_on_state() does this for a sleep. `start_ns` is where its segment starts. */
void history_note_stack(struct history *history, const struct interval *interval, int64_t start_ns);

/* Whose wake it was: the work of a softirq that a thread raised itself is that thread's. */
static inline struct waker waker_at_origin(struct waker logged, const struct wake_origin *origin)
{
	return origin->raiser && !origin->raiser_is_guessed ?
		       (struct waker){ actor_of(ACTOR_THREAD, origin->raiser), NAME_NONE, true } :
		       logged;
}

/* What history_on_state() writes down. */
static inline struct segment segment_of_state(const struct interval *interval,
					      const struct wake_origin *origin)
{
	struct waker waker = waker_at_origin(interval->waker, origin);

	return (struct segment){ interval->start_ns,
				 origin->due_ns != TIME_NONE ? origin->due_ns : interval->end_ns,
				 0,
				 waker.who,
				 interval->cpu,
				 interval->kind,
				 waker.who && !waker.certain ? SEGMENT_UNSURE_WAKER : 0 };
}

/* The segment at the time. In a hole, it gives false and an empty segment up to the next one. */
static inline bool history_at(const struct history *history, enum track_sort sort, uint32_t id,
			      int64_t time_ns, struct segment *segment)
{
	bool found = store_find(sort == TRACK_HOLDERS ? history->holders : history->store, sort, id,
				time_ns, segment);

	if (found && segment->start_ns <= time_ns)
		return true;
	*segment =
		(struct segment){ time_ns, found ? segment->start_ns : INT64_MAX, .cpu = CPU_NONE };
	return false;
}

/* The first segment that reaches into the stretch. */
static inline bool history_within(const struct history *history, enum track_sort sort, uint32_t id,
				  int64_t start_ns, int64_t end_ns, struct segment *segment)
{
	return store_find(history->store, sort, id, start_ns, segment) &&
	       segment->start_ns < end_ns;
}

static inline int16_t history_prio(const struct history *history, uint32_t id, int64_t time_ns)
{
	const struct thread *thread = threads_at(model_threads(history->model), id);
	struct segment segment;

	if (thread->prio_count > 1 &&
	    store_find(history->store, TRACK_PRIOS, id, time_ns, &segment))
		return (int16_t)segment.who;
	return thread->prio;
}

/* Only the history of rounds/rounds.h has a thread's earlier names. */
static inline name_id history_comm(const struct history *history, uint32_t id, int64_t time_ns)
{
	struct segment renamed;

	return store_find(history->store, TRACK_NAMES, id, time_ns, &renamed) ?
		       renamed.who :
		       threads_at(model_threads(history->model), id)->comm;
}

/* The CPU's frequency in kHz, or 0, and how long it stays so. */
struct segment history_frequency(const struct history *history, unsigned cpu, int64_t time_ns);
/* The thread's innermost slice, or 0, and how long it stays so. */
struct segment history_slice(const struct history *history, uint32_t thread, int64_t time_ns);

/* The stack that the thread had when it left its CPU for this state, or for a sleep before it. */
stack_id history_stack(const struct history *history, uint32_t thread, const struct segment *state);

/* The function in which that stack shows a sleep, or NAME_NONE. */
name_id history_sleep_function(const struct history *history, stack_id stack);

/* A clue that was given at the wake which ended the sleep. */
bool history_at_wake(const struct history *history, enum track_sort sort, uint32_t thread,
		     const struct segment *sleep, struct segment *clue);

static inline bool segment_is_wait(const struct segment *segment)
{
	return KIND_BIT(segment->kind) & KINDS_OF_WAITS;
}

static inline bool segment_is_sleep(const struct segment *segment)
{
	return KIND_BIT(segment->kind) & KINDS_OF_SLEEPS;
}

/* As store_work(). */
static inline uint64_t history_work(const struct history *history)
{
	return store_work(history->store) + store_work(history->holders);
}

/* As store_restart_work(). */
static inline void history_restart_work(const struct history *history)
{
	store_restart_work(history->store);
	store_restart_work(history->holders);
}

/* As store_check(). A history that no pass has written is sound. */
static inline bool history_check(const struct history *history, struct error *err)
{
	return !history->store ||
	       (store_check(history->store, err) && store_check(history->holders, err));
}
