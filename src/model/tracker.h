/*
 * A tracker follows one part of the kernel. Its file declares the events that it needs, and keeps
 * its state to itself. Those in power/ know no more of the model than this header and model.h
 * show. The others also use the state of its core, in state.h.
 */
#pragma once

#include "event/catalog.h"
#include "model/threads.h"

/* Trackers that share an event, and all hooks, are called in this order. */
#define FOR_EACH_TRACKER(X) \
	X(switch)           \
	X(wake)             \
	X(lifecycle)        \
	X(boost)            \
	X(softirq_raise)    \
	X(interrupt)        \
	X(timer)            \
	X(clue)             \
	X(stack)            \
	X(syscall)          \
	X(lock)             \
	X(disk)             \
	X(memory)           \
	X(stop)             \
	X(cgroup)           \
	X(pause)            \
	X(call)             \
	X(marker)           \
	X(monitor)          \
	X(binder)           \
	X(noise)            \
	X(section)          \
	X(wakeup)           \
	X(handler)          \
	X(cpu_power)        \
	X(device)           \
	X(old_power)

struct tracker {
	const struct catalog_entry *events;
	size_t event_count;
	/* The rest is optional. If it names kinds of interval, it runs only when one is wanted. */
	kind_set kinds;
	kind_set detail_kinds; /* those that no value of --of includes by default */
	bool always_runs;
	bool gives_clues;     /* it runs for an observer too; without `kinds`, only for one */
	bool hooks_on_demand; /* on_switch and on_wake wait for tracker_demand_hooks() */
	size_t state_size;    /* each pass starts with zeroes */
	void (*on_switch)(struct model *model, const struct event *event, const struct thread *prev,
			  const struct thread *next);
	/* Only with an observer. The thread's waker is set, and its sleep has not yet ended. */
	void (*on_wake)(struct model *model, const struct event *event,
			const struct thread *thread);
	/* Events of this CPU are missing from here on. */
	void (*on_gap)(struct model *model, unsigned cpu);
	/* The trace has ended, in a pass whose results count. */
	void (*finish)(struct model *model);
	/* Frees what the state points to. */
	void (*clear)(void *state);
};

#define DECLARE_TRACKER(name) extern const struct tracker name##_tracker;
#define NUMBER_TRACKER(name) TRACKER_##name,

FOR_EACH_TRACKER(DECLARE_TRACKER)

enum tracker_id { FOR_EACH_TRACKER(NUMBER_TRACKER) TRACKER_COUNT };

/* The trackers' life. Only those that give one of `wanted`, or that are always needed, will run. */
void trackers_begin_pass(struct model *model, kind_set wanted);
void trackers_finish(struct model *model);
void trackers_free(struct model *model);
/* The kinds of interval that events of this kind go into, apart from threads' states. */
kind_set trackers_kinds_of(enum event_kind kind);

/* What a tracker may ask of the model. The state is NULL if the tracker does not run. */
void *tracker_state(const struct model *model, enum tracker_id tracker);
void tracker_demand_hooks(struct model *model, enum tracker_id tracker);
struct names *tracker_names(const struct model *model);
/* Whether events of any CPU may be missing between then and now. */
bool tracker_has_gap_since(const struct model *model, int64_t since_ns);
/* Whether the file lacks the end of some CPU's events from here on. */
bool tracker_is_cut(const struct model *model);
/* The thread that logged the event, or NULL. */
struct thread *logging_thread(struct model *model, const struct event *event);

/* Its name, priority and stack are those that the thread has now. */
struct interval interval_of_thread(const struct model *model, const struct thread *thread,
				   enum interval_kind kind, name_id name, int64_t start_ns);

/* One that ends now, of a thread that may be NULL or idle. */
struct interval interval_of_logger(const struct model *model, const struct thread *thread,
				   enum interval_kind kind, name_id name, uint16_t cpu,
				   int64_t start_ns);

/* For intervals other than threads' states. One that overlaps a gap is counted and left out. */
void emit_unless(struct model *model, const struct interval *interval, bool overlaps_gap);
/* One that is still open when the trace ends. */
void emit_unfinished(struct model *model, const struct interval *interval);
/* The same, for the observer alone. */
void show_unfinished(struct model *model, const struct interval *interval);
/* The same as emit_unless(), where only the gaps of the interval's own CPU matter. */
void emit_on_cpu(struct model *model, const struct interval *interval);
/* Counts intervals that a gap has cut off, of which no more is known. */
void leave_out_unknown(struct model *model, kind_set kinds, int64_t since_ns, size_t count);
