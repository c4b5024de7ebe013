/* The tracks of a timechart: what each shows, and of what. The page gathers them into rows. */
#pragma once

#include "rounds/rounds.h"
#include "timeline/tracks.h"

/* Unless a comment says otherwise, a track has no subject or name, and a segment has no `who`. */
enum track_type {
	/* The subject is a CPU. */
	TRACK_TYPE_CPU,		/* `who` is the thread; idling is asleep */
	TRACK_TYPE_CPU_SOFTIRQ, /* `who` is a label */
	TRACK_TYPE_CPU_IRQ,	/* likewise */
	TRACK_TYPE_QUEUE,	/* `who` is how many wait */
	TRACK_TYPE_IDLE,	/* `who` is the state */
	TRACK_TYPE_FREQ,	/* `who` is in kHz */
	TRACK_TYPE_RESIDENCY,	/* named by a state */
	TRACK_TYPE_EXPECTED,
	TRACK_TYPE_PREDICTED,
	TRACK_TYPE_CPU_CALLS, /* as functions, of the idle task or of no known thread */
	/* The subject is a thread. `flags` is the priority less 120. */
	/*
	 * A wake-up's `who` is the waker, and its `amount` twice the waker's CPU, plus one if that
	 * is unsure. The `who` of any other time off the CPU is a stack.
	 */
	TRACK_TYPE_STATES,
	TRACK_TYPE_INTERRUPTED, /* `who` is a label */
	TRACK_TYPE_FUNCTIONS,	/* likewise; `amount` is cut from its start; placed by depth */
	TRACK_TYPE_SLICES,	/* likewise */
	TRACK_TYPE_SAMPLES,	/* `who` is a stack */
	TRACK_TYPE_BINDER,	/* `who` is a label; `amount` the thread that served it */
	/* In these three, a late round is in the state of a preemption. `who` is a label. */
	TRACK_TYPE_ROUNDS,
	TRACK_TYPE_FRAMES,
	TRACK_TYPE_LAUNCHES,
	/* These are named. Segments that overlap take further places. */
	TRACK_TYPE_IRQ,
	TRACK_TYPE_SOFTIRQ,
	TRACK_TYPE_TASKLET,
	TRACK_TYPE_NMI,
	TRACK_TYPE_TIMER,
	TRACK_TYPE_WORK,
	TRACK_TYPE_RAISED,
	TRACK_TYPE_QUEUED,
	TRACK_TYPE_STATUS,   /* `who` is a label; suspended is asleep */
	TRACK_TYPE_USAGE,    /* `who` is the count plus one, or 0 for one below 0 */
	TRACK_TYPE_CALLBACK, /* `who` is a label */
	TRACK_TYPE_WAKELOCK, /* `who` is the thread that took it */
	TRACK_TYPE_SPI,
	/* `who` is the thread, `amount` the sectors, `flags` the operation. Queued is as woken. */
	TRACK_TYPE_DISK,
	TRACK_TYPE_LOCK,     /* `who` is the thread that waited; `amount` the owner */
	TRACK_TYPE_COUNTER,  /* `who` is as level_of() gives it; `amount` the value, zigzagged */
	TRACK_TYPE_ASYNC,    /* `who` is the thread that began it */
	TRACK_TYPE_INSTANTS, /* `who` is how many; `amount` the thread that logged the first */
	TRACK_TYPE_COUNT
};

/* A name of the chart, numbered from 1 in the order of first use, which no timing affects. */
typedef uint32_t label_id;

struct track_key {
	uint32_t subject; /* or the label that names it */
	label_id state;	  /* of a residency */
	uint16_t place;
	uint8_t type;
};

/* Zeroed but for the first two, it is empty. */
struct chart_tracks {
	const struct model *model;
	struct names *names;
	struct tracks *tracks;
	KEYED_ARRAY(struct track_key) keys; /* by track */
	ARRAY(uint32_t) state_tracks;	    /* by thread, plus one: spares most intervals a hash */
	ARRAY(name_id) labels;		    /* by label, less one */
	ARRAY(label_id) by_name;
	KEYED_ARRAY(stack_id) stacks;	   /* the chart numbers them from 1, as it does labels */
	ARRAY(struct segment) last_stacks; /* by thread: when it last left its CPU with one */
};

extern const char *const track_type_names[TRACK_TYPE_COUNT];

/* Makes it empty, and ready for a pass. */
void chart_tracks_restart(struct chart_tracks *chart);
void chart_tracks_clear(struct chart_tracks *chart);

/* 0 for NAME_NONE. */
label_id chart_label(struct chart_tracks *chart, name_id name);
label_id chart_label_of_text(struct chart_tracks *chart, struct span text);

/* Adds the track if it is new. */
uint32_t chart_track(struct chart_tracks *chart, struct track_key key);
/* The one among the key's places that has a segment with that end, or else the first. */
bool chart_find_place(const struct chart_tracks *chart, struct track_key key, int64_t end_ns,
		      uint32_t *track);
bool chart_find_track(const struct chart_tracks *chart, struct track_key key, uint32_t *track);
/* One with no length becomes an instant. */
void chart_put(struct chart_tracks *chart, struct track_key key, struct segment segment);
/* The same, in the first place that has room for it. Gives the key with that place. */
struct track_key chart_put_apart(struct chart_tracks *chart, struct track_key key,
				 struct segment segment);

/* chart_intervals.c: the tracks of each kind of interval. */

/* The key of the interval's track, or of the first one if it may lie in several. */
struct track_key chart_key_of(struct chart_tracks *chart, const struct interval *interval);
/* `wake_cpu` is that of a wait's waker. */
void chart_add_state(struct chart_tracks *chart, const struct interval *interval,
		     uint16_t wake_cpu);
/* A handler's run, a power state or a call. `caller` is the thread that took a wake lock. */
void chart_add_other(struct chart_tracks *chart, const struct interval *interval, uint32_t caller);

/* A stack, as a thread leaves its CPU or is sampled. */
void chart_add_clue(struct chart_tracks *chart, const struct clue *clue);

/* chart_services.c: disks, locks, binder, counters and async slices. */

#define KINDS_OF_CHARTED_SERVICES \
	((KINDS_OF_SERVICES & ~KIND_BIT(KIND_SYSCALL)) | KINDS_OF_MARKER_DETAILS)

struct track_key chart_key_of_service(struct chart_tracks *chart, const struct interval *interval);
void chart_add_service(struct chart_tracks *chart, const struct interval *interval);

/* chart_rounds.c: after the pass. */

enum track_type track_type_of_round(enum interval_kind kind);
void chart_add_rounds(struct chart_tracks *chart, const struct rounds *rounds);

static inline bool track_type_is_of_rounds(enum track_type type)
{
	return type >= TRACK_TYPE_ROUNDS && type <= TRACK_TYPE_LAUNCHES;
}

/* chart_cpus.c: the tracks that no interval gives: what ran on each CPU, and how many waited. */

/* Waits arrive by their ends, so each CPU's changes are gathered and sorted a batch at a time. */
struct queue_changes {
	ARRAY(int64_t) joins;
	ARRAY(int64_t) leaves;
	struct segment latest; /* which the next batch may lengthen */
};

/* Zeroed is empty. */
struct queues {
	ARRAY(struct queue_changes) cpus;
	int64_t flushed_ns;
};

void queues_add(struct queues *queues, int64_t start_ns, struct route route);
/* Brings the tracks up to the model's time, with the waits that are under way unless it `ends`. */
void queues_flush(struct queues *queues, const struct model *model, bool ends,
		  struct chart_tracks *chart);
void queues_clear(struct queues *queues);

/* After the pass. */
void chart_add_cpus(struct chart_tracks *chart, const struct history *history);

/* chart_events.c: the tracks of events that make no interval. */

/* Something whose start event has been seen, but not yet its end event. */
struct opening {
	int64_t start_ns;
	label_id row;
	int32_t owner; /* what its end must match */
	uint8_t kind;  /* of its event */
};

struct openings {
	ARRAY(struct opening);
};

/* Zeroed but for the pointers, it is empty. */
struct chart_events {
	struct chart_tracks *chart;
	const struct model *model;
	ARRAY(label_id) type_labels;
	ARRAY(struct segment) instants; /* by label: the latest, which more may fall on */
	struct openings attempts;
	struct openings transfers;
	KEYED_ARRAY(uint32_t) lock_callers; /* threads, by the wake lock's name */
	KEYED_ARRAY(label_id) drivers;	    /* by the device's label */
};

/* Whether the trace has events whose fields are needed. The model must be settled. */
bool chart_events_want_details(const struct model *model);
void chart_events_add(struct chart_events *events, const struct event *event,
		      const struct detail *detail);
void chart_events_finish(struct chart_events *events);
void chart_events_clear(struct chart_events *events);
