/* The state of the model's core, and of the trackers that it cannot do without. */
#pragma once

#include "model/analysis.h"
#include "model/holders.h"
#include "model/quality.h"
#include "model/survey.h"
#include "model/tracker.h"

#define HANDLER_LIMIT 4 /* trackers that follow one kind of event */

/* Zeroed is a model that has not stopped early. */
struct early_stop {
	int64_t last_ns; /* all passes take the trace to end here; or 0 */
	int64_t next_check_ns;
};

/* A timer whose callback is under way. */
struct expiry {
	int64_t due_ns; /* TIME_NONE if its start was not seen */
	bool open;
	uint8_t irq_depth;
	uint8_t context;
	uint16_t type;
	int64_t since_ns; /* the rest is only for an observer */
	name_id function;
	uint32_t slack_us;
};

/* Who raised a softirq. Zeroed is not known. */
struct softirq_raise {
	int64_t raised_ns; /* plus one */
	int64_t since_ns;  /* when the interrupt that raised it came, or else the raise */
	uint32_t thread;   /* that raised it for its own work, or 0 */
};

/* When a CPU was being recorded; see coverage.h. Zeroed is one that has logged nothing. */
struct cpu_coverage {
	int64_t last_ns;
	bool has_logged;
	bool has_switched;
	bool has_stopped; /* for good, or in the first pass until its next switch */
	uint8_t doubt;	  /* of the span that ends at `unrecorded_until_ns` */
	int64_t first_ns;
	int64_t gap_end_ns; /* of the latest gap or span that has started */
	int64_t unrecorded_until_ns;
	/* The rest is evidence, for inferred_gaps.c. */
	int64_t departure_ns; /* when a waiting thread last left for another CPU */
	/* If a stopped CPU logs again, its span. A start of INT64_MAX means that there is none. */
	int64_t suspect_since_ns;
	int64_t suspect_until_ns;
	int64_t idle_ns; /* when it last left the idle task */
	int64_t stop_seen_ns;
	int64_t elsewhere_ns;	    /* when its thread was switched in elsewhere */
	uint32_t latest_span;	    /* plus one */
	bool ran_unseen;	    /* a thread did, before this CPU's first switch */
	struct thread *woken_twice; /* likewise, unless this one has been on it all along */
};

/* Each time is the latest end of what has started so far, on any CPU. */
struct coverage {
	int64_t gap_end_ns;
	int64_t doubt_until_ns;	 /* a wait that starts after this needs none of the checks below */
	int64_t blind_until_ns;	 /* a CPU could have run threads that are queued on others */
	int64_t strict_until_ns; /* and it is one that they are likely to use */
	uint8_t blind_doubt;
	bool is_cut;	 /* the same holds for the rest of the trace */
	int64_t stop_ns; /* when the first CPU stopped, or INT64_MAX */
	size_t next_gap;
	size_t next_span;
	int64_t next_ns; /* when the earlier of those two starts */
	/* What this pass has inferred. */
	struct gap_list found;
	int64_t unplaced_ns[2]; /* the two latest signs of missing events that name no CPU */
	uint64_t wakings;	/* of sleepers */
	uint64_t paired_wakes;	/* those that their sched_wakeup followed */
	unsigned cpu_limit;	/* above those that have had `woken_twice` */
	bool sees_migrations;
	bool came_too_late; /* for some intervals that had already been delivered */
};

/* Zeroed is a CPU of which nothing is known. */
struct cpu {
	struct thread *current; /* NULL until a switch tells */
	actor base;		/* what runs when no handler does */
	int64_t base_since_ns;
	uint32_t scheduler_events;
	struct cpu_coverage coverage;
	/* These five sum up its stack of handlers; see irq/nesting.h. */
	actor irq; /* the innermost, if irq_depth is not 0 */
	actor softirq;
	bool softirq_is_own; /* the current thread exists to run it */
	uint8_t irq_depth;
	bool has_handlers;
	bool interrupted;
	actor interrupter;
	uint32_t interrupted_thread;
	int64_t interrupted_since_ns;
	int64_t interrupted_ns; /* in all */
	struct expiry expiry;
	int64_t flagged_ns;	    /* of the latest wake that only its flags put in an interrupt */
	uint32_t flagged_order;	    /* `scheduler_events` then */
	struct softirq_raise raise; /* of the latest softirq that began */
	struct recent_events *recent; /* only if the trace has several buffers */
};

/* What earlier passes have taught. */
struct trace_facts {
	bool surveyed;
	struct gap_list gaps;
	bool shifted_states;
	bool preemptible_softirqs;
	bool has_wakings;
	bool has_wakeup_tracer;
	struct map unpaired_types; /* entries whose exits were not recorded */
	bool knows_coverage;
	struct gap_list unrecorded; /* by start */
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
	struct analysis *analysis;
	struct interval_batch *batch; /* that stands in for the analysis, or NULL */
	struct quality quality;
	struct holders *holders;
	struct cpu *cpus;
	struct thread *idle;
	int64_t now_ns;
	struct coverage coverage;
	struct detail *detail; /* of the event at hand */
	bool is_ending;
	bool has_begun;
	bool index_states;
	bool has_merged_switches; /* from more than one buffer */
	uint64_t idle_switch_outs;
	uint64_t idle_sleeps; /* those in state S */
	bool outdated;	      /* this pass has taught something, and will be made again */
	bool shows_events;    /* to the observer */
	bool sees_vectors;
	bool sees_softirqs;
	struct map broken_tids; /* of threads that entered or left a CPU unseen */
	struct analysis *observer;
	kind_set followed_states; /* by the analysis or the observer */
	uint32_t switch_hooks;	  /* both have a bit for each tracker whose hook is called */
	uint32_t wake_hooks;
	void *tracker_states[TRACKER_COUNT];
	event_handler *handlers[EVENT_KIND_COUNT][HANDLER_LIMIT + 1]; /* each list ends at NULL */
};

static inline uint16_t cpu_number(const struct model *model, const struct cpu *cpu)
{
	return (uint16_t)(cpu - model->cpus);
}

/* dispatch.c */
void follow_batch(struct model *model, const struct event *events, size_t count);

/* trackers.c */
void trackers_on_switch(struct model *model, const struct event *event, const struct thread *prev,
			const struct thread *next);
void trackers_on_wake(struct model *model, const struct event *event, const struct thread *thread);
void trackers_on_gap(struct model *model, unsigned cpu);

/* emit.c: intervals end here. */
void emit_running(struct model *model, struct thread *thread, const struct cpu *cpu);
void emit_sleep(struct model *model, struct thread *thread, int64_t end_ns, bool woken);
void emit_wait(struct model *model, struct thread *thread, int64_t end_ns, uint16_t cpu);
/* Of a thread that is woken before anything else is known of it. */
void emit_first_sleep(struct model *model, struct thread *thread, int64_t end_ns);
/* Counts what the thread is doing as cut off by a gap. */
void leave_out_activity(struct model *model, const struct thread *thread);
/* The thread may have waited at any time since then. */
void emit_unmeasured_wait(struct model *model, const struct thread *thread, int64_t since_ns,
			  uint16_t cpu);
/* What is under way when the trace ends. */
void emit_open_intervals(struct model *model);
/* Drops the interval under way. `spoiled` counts a wait that no gap accounts for. */
void abandon_activity(struct model *model, struct thread *thread, bool spoiled);
void end_leg(struct model *model, struct activity *now, int64_t end_ns);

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

/* duplicates.c: whether another buffer has already given this event. */
bool is_duplicate(struct model *model, struct cpu *cpu, const struct event *event);

/* sched/switch.c: drops all that is known of a CPU, as a gap starts there. */
void forget_cpu(struct model *model, struct cpu *cpu, int64_t time_ns);

/* irq/nesting.c: brings the log of holders and the CPU's interrupt time up to date. */
void update_holder(struct model *model, struct cpu *cpu, int64_t time_ns);
/* Since the CPU's last switch, `actual` has run wherever no handler did. */
void correct_base(struct model *model, struct cpu *cpu, actor actual);
/* A switch ends open handlers, apart from those that leave and return with their thread. */
void park_handlers(struct model *model, struct cpu *cpu, struct thread *prev);
void resume_handlers(struct model *model, struct cpu *cpu, struct thread *next);

/* irq/softirq_raises.c: what lies behind a wake that the CPU's current softirq makes. */
struct wake_origin origin_in_softirq(const struct model *model, const struct cpu *cpu);

/* calls.c: follows the well-nested calls of the same thread quickly, and gives the next event. */
const struct event *follow_calls_of_thread(struct model *model, const struct event *event,
					   const struct event *end);

static inline bool thread_name_starts(const struct model *model, const struct thread *thread,
				      const char *prefix)
{
	return thread && thread->comm &&
	       span_starts(span_of(names_text(model->names, thread->comm)), prefix);
}

/* early_stop.c: the first is called after each batch. */
void early_stop_consider(struct model *model);
/* How many of the events come before the stop. */
size_t early_stop_cut(const struct early_stop *stop, const struct event *events, size_t count);

/* trace_facts.c: true if the pass that just ended must be made again. */
bool trace_facts_learn(struct model *model, bool (*has_pid_filter)(struct model *));
void trace_facts_clear(struct trace_facts *facts);

/* clues.c: both do nothing without an observer. The second is about whoever logged the event. */
void tell_clue(const struct model *model, const struct clue *clue);
void tell_clue_of_logger(struct model *model, const struct event *event, enum clue_kind kind,
			 int32_t value);
/* A kernel's symbol without its offset, or NAME_NONE for an address. */
name_id function_named(const struct model *model, name_id symbol);

/* stacks.c: for a switch that has its stack with it, once the switch has been followed. */
void follow_stack_of_switch(struct model *model, const struct event *event, struct thread *prev);

/* locks.c: whether the thread has begun to wait for a lock. */
bool lock_is_awaited(const struct model *model, const struct thread *thread);
/* When the system call began in which it waits for one, or INT64_MAX. */
int64_t lock_call_since(const struct model *model, const struct thread *thread);
/* Its stack shows that it waits on a condition variable. musl's look like a mutex. */
void lock_deny(struct model *model, const struct thread *thread);

/* syscalls.c: the name that the call of this number has on the traced machine. */
name_id syscall_name(struct model *model, uint16_t number);

/* latency/noise.c: gives a CLUE_NOISE. */
void tell_noise(struct model *model, uint16_t cpu, enum noise_type type, uint32_t who,
		int64_t amount);

/* latency/wakeup.c: false for an event that a line of the wakeup tracer stands in for. */
bool wakeup_tracer_admits(struct model *model, const struct cpu *cpu, const struct event *event);

/* pauses.c. The first is given each batch before it is followed, if there is an observer. */
void pauses_find_silences(struct model *model, const struct event *events, size_t count);
/* A timer of the CPU fires now, though it had to by then. */
void pauses_note_overdue(struct model *model, uint16_t cpu, int64_t due_ns);

/* Where to describe an interval: at the end of the batch, which saves a copy, or in `spare`. */
static inline struct interval *place_interval(struct model *model, struct interval *spare)
{
	struct interval_batch *batch = model->batch;

	if (!batch)
		return spare;
	ARRAY_RESERVE(batch, batch->count + 1);
	return &batch->items[batch->count];
}

/* As emit_unless(), for an interval that is where place_interval() said. */
void emit_placed_unless(struct model *model, const struct interval *interval, bool overlaps_gap);
