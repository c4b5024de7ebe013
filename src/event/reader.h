/* What a format gives: events in time order, and what the file says about itself. */
#pragma once

#include "base/error.h"
#include "event/detail.h"
#include "event/machine.h"

enum time_unit {
	TIME_IN_NS,
	TIME_IN_CYCLES, /* needs a frequency */
	TIME_IN_TICKS,	/* jiffies or a count of events: an order, not a length */
	TIME_ABSENT,
};

/*
 * A reader fills this in, from any of its threads. The tables are shared and outlive the reader;
 * the rest is complete, and safe to read, once the reader is closed.
 */
struct trace_info {
	struct names *names;
	struct names *types;	       /* bare event names, such as sched_switch */
	struct stacks *stacks;	       /* NULL for a source that has none to give */
	struct machine_facts *machine; /* likewise; it is filled in before the first event */
	struct detail_pool *details;   /* NULL unless this pass wants them */
	bool wants_stacks;	       /* if not, a reader may leave them out */
	bool may_omit_unknown; /* an EVENT_OTHER whose thread logs again at once may be only counted
				*/
	int64_t details_from_ns; /* earlier events may go without */
	bool wants_all_details;	 /* if not, so may those of which event_is_whole() holds */
	bool is_surveyed;	 /* by an earlier pass */
	bool has_known_gaps;	 /* that show before any event is read; safe to read in a turn */
	const char *format;	 /* for scripts */
	char variant[64];	 /* for people */
	name_id kernel;
	name_id architecture; /* as uname gives it; safe to read in a turn */
	name_id clock;
	name_id passed_over; /* data that is not read: a line for each sort */
	enum time_unit time_unit;
	unsigned cpus;	      /* as the file states, or 0 */
	unsigned intact_cpus; /* the same, if no loss is known beforehand; safe to read in a turn */
	uint64_t stated_losses;	 /* a total that the file gives beside its loss records */
	bool some_threads_only;	 /* a thread was traced only while it ran */
	int64_t covered_from_ns; /* all streams were recording between these; both 0 if not known */
	int64_t covered_to_ns;
	int64_t skipped_from_ns;  /* the trace's first event, if a struct skip was granted; or 0 */
	uint64_t absent_events;	  /* that a header counts, and the file does not have */
	bool has_unmarked_losses; /* some events were lost, and nothing says when */
	bool may_stop_silently;	  /* a CPU's events can just end, with no sign of a loss */
	bool keeps_only_newest;	  /* its rings may have wrapped, which shows only at the end */
	bool has_mixed_clocks;	  /* its buffers are not all on one clock */
	bool was_abandoned; /* the reader had guessed wrong, so the first pass must start over */
	uint64_t unread_records; /* lines or records that were not understood */
	struct error damage;	 /* why the file could be read only in part */
};

/*
 * The model must know the gaps beforehand, so such a pass does no more than find them. One that
 * wants no stacks is cheap, and may stop before the first gap.
 */
static inline bool trace_info_only_surveys(const struct trace_info *info)
{
	return info->wants_stacks && info->has_known_gaps && !info->is_surveyed;
}

/* An event with its detail. Values that come from it last as long as it does. */
struct described_event {
	const struct trace_info *info;
	const struct event *event;
	const struct detail *detail;
};

struct event_list {
	ARRAY(struct event);
};

/* A part of a trace that is small enough for a core's cache. It follows the one before in time. */
struct trace_slice {
	struct event_list events; /* empty when it is claimed */
	size_t slot;		  /* see base/workers.h; a reader may keep more data by it */
	float progress;
};

/* More would only wait for the serial steps. A reader with `deliver` may exceed it. */
#define READER_WORKER_LIMIT 4
/* For a reader without `decode`: one worker claims a slice while the other has its turn. */
#define SERIAL_READER_WORKERS 2

/* Cuts a trace into slices, in the same way for any number of workers. engine/engine.c runs it. */
struct reader {
	/* Serial. Takes the next slice, and without `decode` also fills it. False at the end. */
	bool (*claim)(struct reader *reader, struct trace_slice *slice);
	/* Optional, and parallel. Fills the slice. */
	void (*decode)(struct reader *reader, struct trace_slice *slice, unsigned worker);
	/*
	 * Optional, for slices that depend on earlier ones. In the slice's turn it is called until
	 * it gives 0, and its batches stand for the slice's events.
	 */
	size_t (*deliver)(struct reader *reader, struct trace_slice *slice, struct event **events);
	void (*close)(struct reader *reader);
	unsigned workers;
	float progress;	     /* of the claims, from 0 to 1 */
	uint64_t end_offset; /* after which another trace could follow in the file; or 0 */
};

/*
 * A wish that passes start at a later time. A reader that grants it gives, in place of the earlier
 * events, only notes of what they say about threads. It fills in the rest for its further passes.
 */
struct skip {
	/* The time, given that of the trace's first event; or 0. */
	int64_t (*choose)(struct skip *skip, int64_t start_ns);
	bool is_decided;
	int64_t start_ns;
	int64_t until_ns; /* 0 unless it is granted */
	struct event_list notes;
	void *places; /* the format's */
};

static inline void skip_clear(struct skip *skip)
{
	free(skip->notes.items);
	free(skip->places);
}

/* A trace that can be read any number of times, with one reader open at a time. */
struct event_source {
	struct reader *(*read)(struct event_source *source, bool with_details, struct error *err);
	/* Optional. The next of several traces that were joined into one file, or NULL. */
	struct reader *(*read_further)(struct event_source *source);
	/* Optional. Changes a reader's events in their turn, whatever their format. */
	void (*adjust)(struct event_source *source, struct event *events, size_t count);
	/* Optional. False if a reader, now closed, had to stop for want of room or at a limit. */
	bool (*check)(const struct event_source *source, struct error *err);
	struct trace_info *info; /* each pass fills it in afresh */
	int64_t details_from_ns; /* these five are for the next pass */
	bool wants_all_details;
	bool wants_stacks;
	bool may_omit_unknown;
	bool is_surveyed;
	struct skip *skip; /* optional */
};

/* Moves the events of a list into an empty slice. False if there were none. */
static inline bool slice_take_list(struct trace_slice *slice, struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		ARRAY_PUSH(&slice->events, list->items[i]);
	list->count = 0;
	return slice->events.count > 0;
}

/* Switches and wakes are most of a trace, and their events hold all that is printed or exported. */
static inline bool event_is_whole(const struct event *event)
{
	return event->kind == EVENT_SWITCH || event_kind_is_wake(event->kind);
}

static inline bool trace_info_wants_detail(const struct trace_info *info, const struct event *event)
{
	return info->details && event->time_ns >= info->details_from_ns &&
	       (info->wants_all_details || !event_is_whole(event));
}

/* Types beyond the limit share one name. */
static inline uint16_t trace_info_type(struct trace_info *info, struct span name)
{
	if (names_limit(info->types) >= TYPE_LIMIT - 256)
		name = span_of("other");
	return (uint16_t)names_intern(info->types, name);
}
