/* The model's own state, shared by the files that each follow one part of the kernel. */
#pragma once

#include "model/coverage.h"
#include "model/model.h"

#define IRQ_DEPTH_LIMIT 4

struct open_irq {
	actor handler;
	int32_t number;
	bool is_vector;
};

/* A timer whose callback is under way. */
struct expiry {
	int64_t due_ns; /* TIME_NONE if its start was not seen */
	bool open;
	uint8_t irq_depth;
	uint8_t context;
	uint16_t type;
};

/* Zeroed is a CPU of which nothing is known. */
struct cpu {
	struct thread *current; /* NULL until a switch tells */
	actor base;		/* what runs when no handler does */
	int64_t base_since_ns;
	uint32_t scheduler_events;
	struct cpu_coverage coverage;
	actor softirq;
	bool softirq_is_own; /* the current thread exists to run it */
	uint8_t irq_depth;
	bool interrupted;
	struct open_irq irqs[IRQ_DEPTH_LIMIT];
	actor interrupter;
	uint32_t interrupted_thread;
	int64_t interrupted_since_ns;
	int64_t interrupted_ns; /* in all */
	struct expiry expiry;
	struct recent_events *recent; /* only if the trace has several buffers */
};

/* What earlier passes have taught. */
struct trace_facts {
	bool surveyed;
	ARRAY(struct gap) gaps;
	bool shifted_states;
	bool preemptible_softirqs;
	bool has_wakings;
	struct map unpaired_types; /* entries whose exits were not recorded */
	bool knows_coverage;
	struct unrecorded_spans unrecorded; /* by start */
	bool has_unmergeable_buffers;
	bool filter_tested;
	bool filtered;
	bool only_switch_outs;
	struct map partly_traced_tids;
};

struct model {
	struct event_source *source;
	struct model_options options;
	struct names *names;
	struct trace_facts facts;
	bool settled; /* the latest pass taught nothing new */
	struct early_stop early_stop;
	struct survey survey;
	struct survey whole_survey; /* of the pass before one that only lists events */
	struct quality whole_quality;
	struct threads threads;
	/* The rest is of one pass. */
	struct sink *sink;
	struct quality quality;
	struct holders *holders;
	struct cpu *cpus;
	struct thread *idle;
	int64_t now_ns;
	struct coverage coverage;
	struct detail *detail; /* of the event at hand */
	/* What tracers have said of tids whose threads are yet to show. A pid is stored plus one.
	 */
	struct map noted_pids;
	struct map noted_names;
	bool index_states;
	bool has_merged_switches; /* from more than one buffer */
	uint64_t idle_switch_outs;
	uint64_t idle_sleeps; /* those in state S */
	bool outdated;	      /* this pass has taught something, and will be made again */
	bool shows_events;    /* to the observer */
	bool sees_vectors;
	bool sees_softirqs;
	struct map broken_tids; /* of threads that entered or left a CPU unseen */
	actor softirq_actors[16];
	struct observer *observer;

	struct handlers *handlers;  /* NULL unless their intervals are wanted */
	struct calls *calls;	    /* likewise */
	struct power *power;	    /* likewise */
	ARRAY(int64_t) timer_dues;  /* each on its timer's own clock */
	struct map timer_positions; /* plus one, by address */
};

static inline unsigned cpu_number(const struct model *model, const struct cpu *cpu)
{
	return (unsigned)(cpu - model->cpus);
}

/* dispatch.c */
void follow_batch(struct model *model, const struct event *events, size_t count);

/* emit.c: intervals end here. */
void emit_running(struct model *model, struct thread *thread, const struct cpu *cpu);
void emit_sleep(struct model *model, struct thread *thread, int64_t end_ns, bool woken);
void emit_wait(struct model *model, struct thread *thread, int64_t end_ns, uint16_t cpu);
/* Of a thread that is woken before anything else is known of it. */
void emit_first_sleep(struct model *model, struct thread *thread, int64_t end_ns);
/* For intervals that are not a thread's states. The second is spoiled only by its own CPU's gaps.
 */
void emit_unless(struct model *model, const struct interval *interval, bool overlaps_gap);
void emit_on_cpu(struct model *model, const struct interval *interval);
/* Counts so many of a kind that a gap has cut off, of which no more is known. */
void leave_out_unknown(struct model *model, kind_set kinds, int64_t since_ns, size_t count);
/* Likewise what the thread is doing. */
void leave_out_activity(struct model *model, const struct thread *thread);
/* The thread may have waited at any time since then. */
void emit_unmeasured_wait(struct model *model, const struct thread *thread, int64_t since_ns,
			  uint16_t cpu);
/* What is under way when the trace ends. */
void emit_open_intervals(struct model *model);
/* Drops the interval under way. `spoiled` counts a wait that no gap accounts for. */
void abandon_activity(struct model *model, struct thread *thread, bool spoiled);
void end_leg(struct model *model, struct activity *now, int64_t end_ns);

static inline void begin_wait(struct activity *now, enum interval_kind kind, int64_t start_ns,
			      uint16_t cpu, bool queued)
{
	now->phase = PHASE_WAITING;
	now->kind = (uint8_t)kind;
	now->since_ns = now->queued_ns = start_ns;
	now->cpu = cpu;
	now->queued = queued;
	now->wake_held = now->awaits_wakeup = now->had_waking = now->maybe_asleep = false;
	now->doubt = DOUBT_NONE;
	now->leg_count = 0;
}

/* It left its CPU just after a sched_waking, which may yet prove to be its wake-up. */
static inline bool may_be_waiting(const struct activity *now)
{
	return now->phase == PHASE_ASLEEP && now->wake_held;
}

/* A wake alone does not show that, as a running thread can be woken too. */
static inline bool was_seen_off_cpu(const struct activity *now)
{
	return now->phase == PHASE_BORN || now->phase == PHASE_ASLEEP ||
	       (now->phase == PHASE_WAITING && (now->has_run || now->kind == KIND_NEW));
}

static inline void note_broken(struct model *model, const struct thread *thread)
{
	if (thread && thread->id)
		map_put(&model->broken_tids, (uint32_t)thread->tid, 1);
}

/* duplicates.c: whether another buffer has already given this event. */
bool is_duplicate(struct model *model, struct cpu *cpu, const struct event *event);

/* switch.c */
void follow_switch(struct model *model, struct cpu *cpu, const struct event *event);
/* Any other event, on a CPU whose current thread is not known. */
void guess_current(struct model *model, struct cpu *cpu, const struct event *event);
void forget_cpu(struct model *model, struct cpu *cpu, int64_t time_ns);

/* wake.c */
void follow_waking(struct model *model, struct cpu *cpu, const struct event *event);
void follow_wakeup(struct model *model, struct cpu *cpu, const struct event *event);
void follow_wakeup_new(struct model *model, struct cpu *cpu, const struct event *event);
void follow_migrate(struct model *model, struct cpu *cpu, const struct event *event);
/* Ends the wait of a woken thread that must have run on that CPU, and slept again. */
void drop_for_unseen_run(struct model *model, struct thread *thread, uint16_t cpu, bool is_sure);
/* Starts the wait of a sleeper whose sched_waking was held back. */
void begin_held_wait(struct model *model, struct thread *thread, uint16_t cpu);

/* irq.c */
void follow_interrupt(struct model *model, struct cpu *cpu, const struct event *event);
/* Brings the log of holders and the CPU's interrupt time up to date. */
void update_holder(struct model *model, struct cpu *cpu, int64_t time_ns);
void switch_handlers(struct model *model, struct cpu *cpu, struct thread *prev,
		     struct thread *next);
actor softirq_actor(struct model *model, int32_t vector);

/* handlers.c */
struct handlers *handlers_new(struct names *names);
void handlers_free(struct handlers *handlers);
void follow_handler(struct model *model, const struct event *event);
void handlers_switch(struct model *model, const struct event *event, const struct thread *prev,
		     const struct thread *next);
void handlers_forget(struct model *model, unsigned cpu);

/* calls.c */
struct calls *calls_new(void);
void calls_free(struct calls *calls);
void follow_call(struct model *model, const struct event *event);
/* The quick way through the well-nested calls that follow one of the same thread. Gives the next.
 */
const struct event *follow_calls_of_thread(struct model *model, const struct event *event,
					   const struct event *end);
/* Either thread may be NULL. */
void calls_switch(struct model *model, const struct thread *prev, const struct thread *next);
/* A loss in user space, or function_graph's note of a switch. */
void calls_take_note(struct model *model, const struct event *event);
void finish_calls(struct model *model);

/* power.c */
struct power *power_new(void);
void power_free(struct power *power);
void follow_power(struct model *model, const struct event *event);
/* Ends the states that last until they are changed. */
void finish_power(struct model *model);

/* timer.c */
void follow_timer(struct model *model, struct cpu *cpu, const struct event *event);
void forget_timers(struct model *model);

/* Whether the event comes from a timer's callback, and not from an interrupt of one. */
static inline bool is_in_expiry(const struct cpu *cpu, const struct event *event)
{
	return UNLIKELY(cpu->expiry.open) && cpu->expiry.irq_depth == cpu->irq_depth &&
	       cpu->expiry.context == event->context;
}

/* clues.c: what only an observer is told. */
void follow_clue(struct model *model, struct cpu *cpu, const struct event *event);
void change_prio(struct model *model, struct thread *thread, int16_t prio,
		 enum event_kind shown_by);

static inline void note_prio(struct model *model, struct thread *thread, int16_t prio,
			     const struct event *event)
{
	if (UNLIKELY(prio != thread->prio || event->kind == EVENT_SET_PRIO))
		change_prio(model, thread, prio, event->kind);
}

/* lifecycle.c */
void follow_lifecycle(struct model *model, struct cpu *cpu, const struct event *event);
void follow_thread_info(struct model *model, const struct event *event);
/* The latest that a note or an event has given, or NAME_NONE. */
name_id name_of_tid(const struct model *model, int32_t tid);
struct thread *begin_thread(struct model *model, int32_t tid);
struct thread *revive_or_begin_thread(struct model *model, struct thread *found, int32_t tid,
				      name_id comm);
/* The thread that logged the event, or NULL. */
struct thread *logging_thread(struct model *model, const struct cpu *cpu,
			      const struct event *event);
/* A switch-out under another tid than the switch-in may be an exec's doing. */
void detect_exec_swap(struct model *model, struct cpu *cpu, const struct event *event, bool dies);

/* The living thread that an event names. */
static inline struct thread *named_thread(struct model *model, int32_t tid, name_id comm)
{
	struct thread *thread = threads_find(&model->threads, tid);

	if (UNLIKELY(!thread || thread->now.phase == PHASE_DEAD || thread->now.maybe_dead))
		thread = revive_or_begin_thread(model, thread, tid, comm);
	thread_note_name(thread, comm, model->names);
	return thread;
}

static inline bool thread_name_starts(const struct model *model, const struct thread *thread,
				      const char *prefix)
{
	return thread && thread->comm &&
	       span_starts(span_of(names_text(model->names, thread->comm)), prefix);
}

/* trace_facts.c: true if the pass that just ended must be made again. */
bool trace_facts_learn(struct model *model, bool (*has_pid_filter)(struct model *));
void trace_facts_clear(struct trace_facts *facts);
