/* What a format gives: events in time order, and what the file says about itself. */
#pragma once

#include "base/error.h"
#include "event/detail.h"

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
	struct names *types;	     /* bare event names, such as sched_switch */
	struct detail_pool *details; /* NULL unless this pass wants them */
	int64_t details_from_ns;     /* earlier events may go without */
	const char *format;	     /* for scripts */
	char variant[64];	     /* for people */
	name_id kernel;
	name_id clock;
	enum time_unit time_unit;
	unsigned cpus;		 /* as the file states, or 0 */
	uint64_t stated_losses;	 /* a total that the file gives beside its loss records */
	bool some_threads_only;	 /* a thread was traced only while it ran */
	int64_t covered_from_ns; /* all streams were recording between these; both 0 if not known */
	int64_t covered_to_ns;
	uint64_t absent_events;	  /* that a header counts, and the file does not have */
	bool has_unmarked_losses; /* some events were lost, and nothing says when */
	bool may_stop_silently;	  /* a CPU's events can just end, with no sign of a loss */
	bool has_mixed_clocks;	  /* its buffers are not all on one clock */
	uint64_t unread_records;  /* lines or records that were not understood */
	struct error damage;	  /* why the file could be read only in part */
};

struct reader {
	/* The next batch, valid until the next call; 0 at the end. */
	size_t (*next)(struct reader *reader, const struct event **events);
	void (*close)(struct reader *reader);
	/* From 0 to 1, for a progress line. */
	_Atomic float progress;
	uint64_t end_offset; /* after which another trace could follow in the file; or 0 */
};

/* A trace that can be read any number of times, with one reader open at a time. */
struct event_source {
	struct reader *(*read)(struct event_source *source, bool with_details, struct error *err);
	struct trace_info *info; /* each pass fills it in afresh */
	int64_t details_from_ns; /* for the next pass */
};

static inline bool trace_info_wants_detail(const struct trace_info *info, const struct event *event)
{
	return info->details && event->time_ns >= info->details_from_ns;
}

/* Types beyond the limit share one name. */
static inline uint16_t trace_info_type(struct trace_info *info, struct span name)
{
	if (names_limit(info->types) >= TYPE_LIMIT - 256)
		name = span_of("other");
	return (uint16_t)names_intern(info->types, name);
}
