/*
 * When each CPU was being recorded, and so which intervals can be trusted.
 *
 * A recorder states some of its losses. Those are the survey's gaps, and coverage.c opens each as
 * the pass reaches it. Other missing events show only in the events around them, and
 * inferred_gaps.c infers an unrecorded span from those. A CPU that logs nothing is no such sign: it
 * may be idle, or held by one thread while others starve.
 */
#pragma once

#include "model/state.h"

/*
 * Perf starts and stops one CPU after another, within this time. A shorter span at either end of
 * a trace costs only the waits on its own CPU, which needs no second pass.
 */
#define STAGGER_LIMIT_NS (50 * NS_PER_MS)

#define RUNS_OF_A_PINNED_THREAD 16

/* coverage.c */
void coverage_begin(struct model *model);
/* Opens the gaps and spans that start before then. */
void coverage_advance(struct model *model, int64_t time_ns);
void coverage_open_span(struct model *model, const struct gap *span);
/* For a wait that is, or has been, queued on this CPU. */
void doubt_queue(const struct model *model, struct activity *now, uint16_t cpu);
/* The thread has run on this CPU unseen. If that was not yet recorded, it was before it was. */
void note_unseen_run(const struct model *model, struct activity *now, uint16_t cpu);
/* For a wait that a CPU which was not recorded could have taken over. */
void doubt_other_cpus(const struct model *model, struct activity *now);
/* For a wait that ends on this CPU. */
void doubt_switch_in(const struct model *model, struct activity *now, uint16_t cpu);
void doubt_open_wait(const struct model *model, struct activity *now);
/* At the end: a CPU that logs nothing after a wake was handed to it had filled its buffer. */
void stop_unanswering_cpus(struct model *model);
/* Likewise, whether an open wait's sched_wakeup and its run are both missing. */
bool has_run_before_idle(const struct model *model, const struct activity *now);
/* The first time after this at which any CPU's events are missing, or INT64_MAX. */
int64_t coverage_known_until(const struct model *model, int64_t since_ns);
/* Whether a thread that has slept since then may have been woken, and have run, unseen. */
bool sleep_is_in_doubt(const struct model *model, const struct activity *now);
/* Tells the analysis of the times that may hide whole intervals. */
void coverage_report(struct model *model);

/* inferred_gaps.c: what each kind of contradiction says about coverage. */
/* `prev` leaves the CPU, and no switch had brought it there. */
void infer_from_switch_out(struct model *model, struct cpu *cpu, const struct thread *prev);
/* The thread turns up elsewhere, and no switch had taken it off its CPU. */
void infer_from_run_elsewhere(struct model *model, const struct thread *thread);
/*
 * The waiting thread has run on that CPU, or unless `is_sure`, perhaps on another. False if it may
 * just have been on it all along.
 */
bool infer_from_unseen_run(struct model *model, struct thread *thread, uint16_t number,
			   bool is_sure);
bool has_long_awaited_wakeup(const struct model *model, const struct activity *now);
/* The same, in a trace that has a sched_wakeup for each sched_waking. */
bool misses_its_wakeup(const struct model *model, const struct activity *now);
/* A CPU that was taken to have stopped logs a switch. */
void infer_from_resumption(struct model *model, struct cpu *cpu);
/* Completes the pass's spans. True if the trace must be read again with them known. */
bool infer_finish(struct model *model);
