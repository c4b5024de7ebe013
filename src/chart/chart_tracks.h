/* The tracks of a timechart: what each shows, and of what. The page gathers them into rows. */
#pragma once

#include "timeline/history.h"
#include "timeline/tracks.h"

/* Unless it is said, a track has no subject or name, and a segment no `who`. */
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
	TRACK_TYPE_STATES,	/* `who` is the waker; `amount` twice its CPU, plus one if unsure */
	TRACK_TYPE_INTERRUPTED, /* `who` is a label */
	TRACK_TYPE_FUNCTIONS,	/* likewise; `amount` is cut from its start; placed by depth */
	TRACK_TYPE_SLICES,	/* likewise */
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

/* Zeroed but for `names`, it is empty. */
struct chart_tracks {
	struct names *names;
	struct tracks *tracks;
	KEYED_ARRAY(struct track_key) keys; /* by track */
	ARRAY(uint32_t) state_tracks;	    /* by thread, plus one: spares most intervals a hash */
	ARRAY(name_id) labels;		    /* by label, less one */
	ARRAY(label_id) by_name;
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
bool chart_find_track(const struct chart_tracks *chart, struct track_key key, uint32_t *track);
/* One with no length becomes an instant. */
void chart_put(struct chart_tracks *chart, struct track_key key, struct segment segment);
/* The same, in the first place that has room for it. */
void chart_put_apart(struct chart_tracks *chart, struct track_key key, struct segment segment);

/* chart_intervals.c: the tracks of each kind of interval. */

/* Of the track that is its own, or the first of them if it may lie in several. */
struct track_key chart_key_of(struct chart_tracks *chart, const struct interval *interval);
/* `wake_cpu` is that of a wait's waker. */
void chart_add_state(struct chart_tracks *chart, const struct interval *interval,
		     uint16_t wake_cpu);
/* A handler's run, a power state or a call. `caller` is the thread that took a wake lock. */
void chart_add_other(struct chart_tracks *chart, const struct interval *interval, uint32_t caller);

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

/* Something that has begun, and has yet to meet the event that ends it. */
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
};

/* Whether the trace has events whose fields are needed. The model must be settled. */
bool chart_events_want_details(const struct model *model);
void chart_events_add(struct chart_events *events, const struct event *event,
		      const struct detail *detail);
void chart_events_finish(struct chart_events *events);
void chart_events_clear(struct chart_events *events);
