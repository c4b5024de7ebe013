/*
 * Follows what the kernel was doing, and turns events into intervals.
 *
 * Some facts show only after the intervals that they change: where a gap began, or how the kernel
 * encoded its states. The model is then fed the trace again with those facts known. A whole trace
 * from a sound kernel is read once.
 */
#pragma once

#include "model/early_stop.h"
#include "model/holders.h"
#include "model/observer.h"
#include "model/survey.h"
#include "model/threads.h"

enum wait_origin { FROM_WAKING, FROM_WAKEUP, FROM_TIMER };

/* An interval that the trace may have hidden, or that it does not show whole. */
struct unmeasured {
	struct interval within; /* the times between which it lay, and what else is known */
	int64_t longest_ns;
	bool is_many; /* it stands for any number, of any kind */
};

/* Receives intervals, nearly in the order of their ends. Any callback may be NULL. */
struct sink {
	kind_set kinds;	      /* that it wants */
	bool wants_holders;   /* model_holders() and routes */
	bool wants_processes; /* every thread's pid from its first interval on */
	bool wants_details;
	int64_t details_from_ns; /* an earlier event may be observed with another's */
	struct observer *observer;
	/* A pass starts, at the trace's first event. Drop what an earlier one gave. */
	bool (*begin)(struct sink *sink, int64_t start_ns, struct error *err);
	void (*take)(struct sink *sink, const struct interval *interval, struct route route);
	/*
	 * Stands in for `take` while the trace is read. It runs beside the model and the other
	 * callbacks, so it must not use what they change. It gets no routes.
	 */
	void (*take_batch)(struct sink *sink, const struct interval_batch *batch);
	/*
	 * Each event, before the intervals that it ends, with its current thread filled in as far
	 * as that is known. A sink that has this is given one pass, once the model is settled.
	 */
	void (*observe)(struct sink *sink, const struct event *event, const struct detail *detail);
	/* A wait that is still open where the recording ends. */
	void (*take_open)(struct sink *sink, const struct interval *interval, struct route route);
	/* One that a gap or a contradiction spoils. It has the times between which it was lost. */
	void (*leave_out)(struct sink *sink, const struct interval *interval);
	void (*take_unmeasured)(struct sink *sink, const struct unmeasured *unmeasured);
	/* The holders of the waits so far are about to be forgotten. */
	void (*flush)(struct sink *sink);
	/* The time after which it needs no interval, or 0. See early_stop.h. */
	int64_t (*needed_until)(const struct sink *sink);
	bool done; /* set it to end the pass early */
};

/* Its pass may stop anywhere, so the model goes on describing the whole pass before that. */
static inline bool sink_only_lists(const struct sink *sink)
{
	return sink->observe && !sink->kinds;
}

/* What the model could not use. */
struct quality {
	uint64_t left_out;	 /* waits that overlap a gap */
	uint64_t left_out_other; /* other wanted intervals that do */
	uint64_t contradictions; /* switches that the events before them rule out */
	uint64_t unseen_runs;	 /* of woken threads, which a later wake gives away */
	uint64_t spoiled;	 /* waits dropped for those two, or for an untraced CPU */
	uint64_t at_edges;	 /* waits dropped as a CPU started late or stopped early */
	uint64_t unmerged;	 /* events passed over, as their buffer does not fit the first */
	uint64_t unexplained;	 /* switch-ins of a sleeper with no wake */
	uint64_t skewed;	 /* wakes logged after their switch-in */
	uint64_t unfinished;	 /* handlers and calls that lack an entry or an exit */
	unsigned untraced_cpus;
	bool shifted_states;
	bool only_switch_outs; /* only switches away from some threads were recorded */
	bool filtered;	       /* only some threads' switches were recorded */
};

/* All the waits that missing events have cost. */
static inline uint64_t quality_left_out(const struct quality *quality)
{
	return quality->left_out + quality->spoiled + quality->at_edges;
}

struct model_options {
	enum wait_origin origin;
	/* Optional; called now and then during a pass. */
	void (*progress)(void *owner, float done);
	void *owner;
};

struct model;

struct model *model_new(struct event_source *source, const struct model_options *options);
void model_free(struct model *model);

/* Some events in time order, and what goes with them through their turn. */
struct feed {
	const struct event *events;
	size_t count;
	const struct census *census; /* optional */
	struct interval_batch
		*batch; /* takes the intervals that they end; if NULL, the sink does at once */
	float progress; /* from 0 to 1 */
};

enum feed_result { FEED_MORE, FEED_ENOUGH, FEED_FAILED };

/* A pass is made of these three, and engine/passes.c makes them. The batches are in time order. */
void model_begin_pass(struct model *model, struct sink *sink);
enum feed_result model_feed(struct model *model, const struct feed *feed, struct error *err);
/* `has_pid_filter` is seldom called. It must give every batch to model_fits_pid_filter(). */
void model_end_pass(struct model *model, bool was_read, bool (*has_pid_filter)(struct model *));
bool model_fits_pid_filter(const struct model *model, const struct event *events, size_t count);
/* Whether the latest pass taught nothing new, so that its intervals stand. */
bool model_is_settled(const struct model *model);
struct event_source *model_source(const struct model *model);

/* By start. The model must be settled. */
const struct gap *model_gaps(const struct model *model, size_t *count);

/* False for a type of entry whose exits were not recorded. Likewise. */
bool model_pairs_entries(const struct model *model, uint16_t type);

/* These describe the latest pass, and live as long as the model. */
const struct threads *model_threads(const struct model *model);
const struct survey *model_survey(const struct model *model);
const struct quality *model_quality(const struct model *model);
const struct trace_info *model_info(const struct model *model);
/* The time that the pass has got to. */
int64_t model_now(const struct model *model);
/* NULL unless the sink wants holders. Valid during a pass. */
const struct holders *model_holders(const struct model *model);
/* During a pass: since when the thread waits, the queues that it has left and the one it is in. */
bool model_wait_so_far(const struct model *model, const struct thread *thread, int64_t *since_ns,
		       struct route *route, uint16_t *cpu);
