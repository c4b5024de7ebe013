/*
 * Follows what the kernel was doing, and turns events into intervals.
 *
 * Some facts show only after the intervals that they change: where a gap began, or how the kernel
 * encoded its states. The model is then fed the trace again with those facts known. A whole trace
 * from a sound kernel is read once.
 */
#pragma once

#include "model/analysis.h"
#include "model/holders.h"
#include "model/quality.h"
#include "model/survey.h"
#include "model/threads.h"

struct model;

struct model *model_new(struct event_source *source, const struct model_options *options);
void model_free(struct model *model);

/* Some events in time order, and what goes with them through their turn. */
struct feed {
	const struct event *events;
	size_t count;
	const struct census *census;  /* optional */
	struct interval_batch *batch; /* takes their intervals; if NULL, the analysis does */
	float progress;		      /* from 0 to 1 */
};

enum feed_result { FEED_MORE, FEED_ENOUGH, FEED_FAILED };

/* A pass is made of these three, and engine/engine.c makes them. The batches are in time order. */
void model_begin_pass(struct model *model, struct analysis *analysis);
enum feed_result model_feed(struct model *model, const struct feed *feed, struct error *err);
/* `has_pid_filter` is seldom called. It must give every batch to model_fits_pid_filter(). */
void model_end_pass(struct model *model, bool was_read, bool (*has_pid_filter)(struct model *));
bool model_fits_pid_filter(const struct model *model, const struct event *events, size_t count);
/* Whether the analysis has been reset in this pass. */
bool model_has_begun(const struct model *model);
/* The pass has had all its events, so this flush is its last. */
bool model_is_ending(const struct model *model);
/* Whether an earlier pass has found the trace's gaps. */
bool model_is_surveyed(const struct model *model);
/* Whether the latest pass taught nothing new, so that its intervals stand. */
bool model_is_settled(const struct model *model);
unsigned model_jobs(const struct model *model);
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
/* Whether the kernel has shown that its softirqs can be preempted, as on PREEMPT_RT. */
bool model_preempts_softirqs(const struct model *model);
bool model_has_wakeup_tracer(const struct model *model);
/* Whether it exists to run them. The thread may be NULL. */
bool thread_runs_softirqs(const struct model *model, const struct thread *thread);
/* The time that the pass has got to. */
int64_t model_now(const struct model *model);
/* NULL unless the analysis wants holders. Valid during a pass. */
const struct holders *model_holders(const struct model *model);
/* During a pass: since when the thread waits, the queues that it has left and the one it is in. */
bool model_wait_so_far(const struct model *model, const struct thread *thread, int64_t *since_ns,
		       struct route *route, uint16_t *cpu);

/* NULL for NAME_NONE. */
static inline const char *model_name(const struct model *model, name_id name)
{
	return names_text(model_info(model)->names, name);
}

static inline const struct thread *model_thread(const struct model *model, uint32_t id)
{
	return threads_at(model_threads(model), id);
}
