/* The lanes of a timechart: what each shows, and of what. The page gathers them into rows. */
#pragma once

#include "model/model.h"
#include "timeline/lane_queries.h"

/* Unless it is said, a lane has no subject or name, and a stay no `who`. */
enum look {
	/* The subject is a CPU. */
	LOOK_CPU,	  /* `who` is the thread; idling is asleep */
	LOOK_CPU_SOFTIRQ, /* `who` is a label */
	LOOK_CPU_IRQ,	  /* likewise */
	LOOK_QUEUE,	  /* `who` is how many wait */
	LOOK_IDLE,	  /* `who` is the state */
	LOOK_FREQ,	  /* `who` is in kHz */
	LOOK_RESIDENCY,	  /* named by a state */
	LOOK_EXPECTED,
	LOOK_PREDICTED,
	LOOK_CPU_CALLS, /* as functions, of the idle task or of no known thread */
	/* The subject is a thread. `flags` is the priority less 120. */
	LOOK_STATES,	  /* `who` is the waker; `amount` twice its CPU, plus one if it is unsure */
	LOOK_INTERRUPTED, /* `who` is a label */
	LOOK_FUNCTIONS,	  /* likewise; `amount` is cut from its start. The place is the depth. */
	LOOK_SLICES,	  /* likewise */
	/* These are named. Stays that overlap take further places. */
	LOOK_IRQ,
	LOOK_SOFTIRQ,
	LOOK_TASKLET,
	LOOK_NMI,
	LOOK_TIMER,
	LOOK_WORK,
	LOOK_RAISED,
	LOOK_QUEUED,
	LOOK_STATUS,   /* `who` is a label; suspended is asleep */
	LOOK_USAGE,    /* `who` is the count plus one, or 0 for one below 0 */
	LOOK_CALLBACK, /* `who` is a label */
	LOOK_WAKELOCK, /* `who` is the thread that took it */
	LOOK_SPI,
	LOOK_INSTANTS, /* `who` is how many; `amount` the thread that logged the first */
	LOOK_COUNT
};

/* A name of the chart, numbered from 1 in the order of first use, which no timing affects. */
typedef uint32_t label_id;

struct lane_key {
	uint32_t subject; /* or the label that names it */
	label_id state;	  /* of a residency */
	uint16_t place;
	uint8_t look;
};

/* Zeroed but for `names`, it is empty. */
struct chart_lanes {
	struct names *names;
	struct lanes *lanes;
	ARRAY(struct lane_key) keys; /* by lane */
	struct map by_key;	     /* plus one */
	ARRAY(uint32_t) state_lanes; /* likewise, by thread: the quick way to the busiest */
	ARRAY(name_id) labels;	     /* by label, less one */
	ARRAY(label_id) by_name;
};

const char *look_name(enum look look);

/* Makes it empty, and ready for a pass. */
void chart_lanes_restart(struct chart_lanes *chart);
void chart_lanes_clear(struct chart_lanes *chart);

/* 0 for NAME_NONE. */
label_id chart_label(struct chart_lanes *chart, name_id name);
label_id chart_label_of_text(struct chart_lanes *chart, struct span text);

/* Adds the lane if it is new. */
uint32_t chart_lane(struct chart_lanes *chart, struct lane_key key);
bool chart_find_lane(const struct chart_lanes *chart, struct lane_key key, uint32_t *lane);
/* One with no length becomes an instant. */
void chart_put(struct chart_lanes *chart, struct lane_key key, struct stay stay);
/* The same, in the first place that has room for it. */
void chart_put_apart(struct chart_lanes *chart, struct lane_key key, struct stay stay);
