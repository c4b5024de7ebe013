/* The one record that every format is read into. */
#pragma once

#include "base/nanos.h"
#include "symbols/stacks.h"

#define CPU_LIMIT 8192
#define CPU_NONE CPU_LIMIT /* the trace does not say; arrays by CPU have a slot for it */
#define BUFFER_LIMIT 256
#define TYPE_LIMIT 65536
#define TID_NONE (-1)
#define DEPTH_NONE (-1)
#define PRIO_NONE INT16_MIN
#define PRIO_REAL_TIME_TOP 99 /* less the real-time priority; deadline threads are below 0 */
#define PRIO_STOP_CLASS (-2)  /* ours: the kernel logs its threads as real-time ones */
#define PRIO_NICE_0 120
#define PRIO_LTTNG_SHIFT 100 /* LTTng logs the kernel's less this */

/*
 * The kinds that code outside their tracker refers to, in no particular order. Any other event gets
 * a number when it is declared; see catalog.h.
 */
enum event_kind {
	EVENT_OTHER,   /* counted, but means nothing to the model */
	EVENT_LOST,    /* not an event of the trace: some are missing from this CPU and buffer */
	EVENT_DETAIL,  /* not one either: the fields of the next; see detail.h */
	EVENT_OMITTED, /* nor this: so many of a type were left out; see may_omit_unknown */
	EVENT_SWITCH,
	EVENT_WAKING,
	EVENT_WAKEUP,
	EVENT_WAKEUP_NEW,
	EVENT_MIGRATE,
	EVENT_SET_PRIO,
	EVENT_FORK,
	EVENT_NEW_TASK,
	EVENT_RENAME,
	EVENT_EXIT,
	EVENT_THREAD_INFO,  /* a tracer's own note of a thread's name or process */
	EVENT_PROCESS_NAME, /* and of a process's whole name, which the kernel does not keep */
	EVENT_IRQ_ENTRY,    /* a device's handler */
	EVENT_IRQ_EXIT,
	EVENT_VECTOR_ENTRY, /* an interrupt with no device: x86 vectors and IPIs */
	EVENT_VECTOR_EXIT,
	EVENT_SOFTIRQ_ENTRY,
	EVENT_SOFTIRQ_EXIT,
	EVENT_NMI,
	EVENT_TIMER_START, /* of a high-resolution timer */
	EVENT_TIMER_ENTRY, /* its callback is called */
	EVENT_TIMER_EXIT,
	EVENT_WHEEL_ENTRY, /* the same, for a timer that counts ticks */
	EVENT_WHEEL_EXIT,
	EVENT_TASKLET_ENTRY,
	EVENT_TASKLET_EXIT,
	EVENT_WORK_QUEUE,
	EVENT_WORK_ENTRY,
	EVENT_WORK_EXIT,
	EVENT_IDLE, /* a CPU enters or leaves an idle state */
	EVENT_OLD_IDLE_ENTRY,
	EVENT_OLD_IDLE_EXIT,
	EVENT_IDLE_MISS,     /* the governor chose the wrong state */
	EVENT_IDLE_FORECAST, /* how long it thinks that the CPU will sleep */
	EVENT_FREQUENCY,
	EVENT_DEVICE_STATUS,
	EVENT_DEVICE_USAGE,
	EVENT_RPM_SUSPEND, /* an attempt starts */
	EVENT_RPM_RESUME,
	EVENT_RPM_IDLE,
	EVENT_RPM_RETURN,
	EVENT_WAKE_LOCK,
	EVENT_WAKE_UNLOCK,
	EVENT_BLOCKED_REASON, /* names the function in which a thread was blocked */
	EVENT_STACK,	      /* of the thread, at the event before */
	EVENT_SAMPLE,	      /* of what a CPU runs; its stack follows */
	EVENT_CGROUP,	      /* not an event of the trace: names the thread's cgroup */
	EVENT_SYSCALL_ENTRY,  /* of the call that the event's own name ends in */
	EVENT_SYSCALL_EXIT,
	EVENT_ANY_SYSCALL_EXIT, /* it does not say of which */
	EVENT_FUTEX_ENTRY,
	EVENT_FUTEX_EXIT,
	EVENT_FLOCK_ENTRY,
	EVENT_FLOCK_EXIT,
	EVENT_RAW_SYSCALL_ENTRY, /* of any call, by its number */
	EVENT_RAW_SYSCALL_EXIT,
	EVENT_DISK_COMPLETE,
	EVENT_SIGNAL,
	EVENT_CALL_ENTRY, /* in a program */
	EVENT_CALL_EXIT,
	EVENT_GRAPH_ENTRY, /* in the kernel; with a duration, a whole call */
	EVENT_GRAPH_EXIT,
	EVENT_SLICE_BEGIN,
	EVENT_SLICE_END,
	EVENT_ASYNC_BEGIN, /* of a slice that any thread may end */
	EVENT_ASYNC_END,
	EVENT_INSTANT,
	EVENT_COUNTER,
	EVENT_FRAME_TIMELINE, /* not an event of the trace: SurfaceFlinger's verdict on a frame */
	EVENT_BINDER,
	EVENT_TIMERLAT,
	EVENT_IRQ_NOISE,
	EVENT_NOISE_SAMPLE, /* the osnoise tracer's thread has lost its CPU for a while */
	EVENT_NOISE_PERIOD, /* its sum for one period */
	EVENT_HWLAT,
	EVENT_LONGEST_SECTION, /* the start of what the irqsoff tracer and its kin have kept */
	EVENT_THREAD_SWITCH, /* a thread leaves or takes a CPU, and nothing is said of any other */
	EVENT_GRAPH_SWITCH,  /* not an event of the trace: whose calls follow on this CPU */
	EVENT_MARKER,	     /* only in the catalog; see marker_parse() */
	EVENT_FIRST_UNNAMED
};

#define EVENT_KIND_COUNT 256

static inline bool event_kind_is_wake(enum event_kind kind)
{
	return kind == EVENT_WAKING || kind == EVENT_WAKEUP || kind == EVENT_WAKEUP_NEW;
}

/* It chooses the CPU in whose queue a thread will wait. */
static inline bool event_kind_has_target_cpu(enum event_kind kind)
{
	return event_kind_is_wake(kind) || kind == EVENT_MIGRATE;
}

static inline bool event_kind_is_graph_call(enum event_kind kind)
{
	return kind == EVENT_GRAPH_ENTRY || kind == EVENT_GRAPH_EXIT;
}

/* An entry or exit of a function, in a program or in the kernel. */
static inline bool event_kind_is_call(enum event_kind kind)
{
	return kind == EVENT_CALL_ENTRY || kind == EVENT_CALL_EXIT ||
	       event_kind_is_graph_call(kind);
}

/* What the CPU was in when it logged the event. */
enum event_context {
	CONTEXT_UNKNOWN,
	CONTEXT_TASK,
	CONTEXT_SOFTIRQ,
	CONTEXT_IRQ,
	CONTEXT_NMI,
};

enum loss_kind {
	LOSS_GAP,	 /* events are missing between this buffer's neighbouring ones */
	LOSS_USER_SPACE, /* the same, in a buffer that has no kernel events */
	LOSS_CUT,	 /* the file lacks the rest of this buffer */
	/* These two may be given at any place among the events. */
	LOSS_OF_START, /* the oldest events are gone; with CPU_NONE, it is not known whose */
	LOSS_STOP,     /* none was lost, but this buffer was recorded only up to until_ns */
	LOSS_BETWEEN,  /* only for a gap: the time between two recordings in one file */
};

/* As the osnoise tracer counts them. NMIs go with interrupts. */
enum { NOISE_OF_HARDWARE, NOISE_OF_IRQS, NOISE_OF_SOFTIRQS, NOISE_OF_THREADS, NOISE_SOURCE_COUNT };

struct event {
	int64_t time_ns;
	int32_t tid;  /* the current thread, or TID_NONE; for a switch, the one that leaves */
	int32_t pid;  /* its process, or TID_NONE */
	name_id comm; /* its name: exact for a switch, otherwise a hint that may be stale or cut */
	union {
		name_id name;	   /* the name of the event's subject: a thread or a handler */
		uint32_t slack_us; /* in its place, for EVENT_TIMER_START */
	};
	uint16_t type; /* in trace_info.types; 0 for a record that does not count as an event */
	uint16_t cpu;
	uint8_t kind;
	uint8_t context;
	uint8_t buffer; /* which of the recording's buffers; each loses events on its own */
	union {
		struct {
			int32_t next_tid; /* TID_NONE if only the leaving thread is known */
			int16_t next_prio;
			int16_t prev_prio;
			uint16_t prev_state; /* enum task_state */
			stack_id stack;	     /* of the thread that leaves, if the record has it */
		} sched_switch;
		/* Wakes, migrations and a thread's life. */
		struct {
			int32_t tid;
			int32_t old_tid; /* before an exec; or for a note, whose name it has */
			int32_t pid;	 /* TID_NONE unless the event states it */
			int16_t prio;
			uint16_t cpu; /* a wake's target, a migration's destination */
		} task;
		struct {
			int32_t tid;
			bool shares_process;
		} new_task;
		struct {
			int64_t duration_ns; /* an NMI's, which is logged at its end */
			int32_t number;
		} handler;
		struct {
			int64_t first;	/* ROLE_NUMBER */
			int64_t second; /* ROLE_DURATION */
		} numbers;
		/* The same two, for timers and work items. */
		struct {
			uint64_t id;
			int64_t clock_ns; /* when it is due, or expires, on its own clock */
		} timer;
		struct {
			int32_t state;	/* below 0 for an exit; or kHz; or expected us */
			int32_t detail; /* a miss is too shallow; the predicted microseconds */
			uint16_t cpu;
		} idle;
		struct {
			int32_t number; /* a status, an attempt's flags, or its result */
			int32_t usage;
			name_id label; /* a status in words */
		} device;
		struct {
			int64_t duration_ns; /* or TIME_NONE */
			int32_t depth;
			uint32_t identity; /* tells functions of one name apart; or 0 */
		} call;
		/* Of a slice, an instant or a counter. */
		struct {
			int64_t number; /* a frame's, a cookie or a value; or 0 */
			int32_t pid;	/* as the text states it, or TID_NONE */
			name_id track;	/* that an async slice is on, if that is not its name */
		} marker;
		/* It is of the event's process, and starts at its time. */
		struct {
			uint32_t number; /* the low bits */
			uint32_t duration_ns;
			uint32_t deadline_ns;	/* from when it was to start */
			uint32_t delay_us : 19; /* likewise */
			uint32_t jank : 13;	/* FrameTimeline's bits */
		} frame;
		struct {
			int32_t id;
			int32_t to_pid;
			int32_t to_tid;
			bool is_reply;
			bool is_one_way;
		} transaction;
		/* What a latency tracer has measured, up to the event's time. */
		struct {
			int64_t duration_ns;
			int32_t number;
			uint32_t code; /* flags, or a second name */
		} noise;
		struct {
			uint32_t total_us;
			uint32_t longest_us;
			uint16_t counts[NOISE_SOURCE_COUNT];
		} noise_period;
		/* A request to a disk, or a lock. */
		struct {
			uint64_t id;	/* a sector, an address or an inode */
			uint32_t code;	/* a device, as the kernel packs it; or flags */
			int32_t amount; /* of sectors; or a result */
		} resource;
		/* The first three arguments are kept as futex takes them. */
		struct {
			uint64_t address;
			uint32_t value;
			uint16_t command;
			uint16_t number;
		} syscall;
		struct {
			stack_id id;
			bool is_user; /* it is only that part of a stack */
		} stack;
		struct {
			bool leaves;
			bool is_preempted;
		} thread_switch;
		struct {
			int64_t until_ns; /* the gap lasts at least until then */
			uint32_t count;	  /* 0 if not known */
			uint8_t kind;	  /* enum loss_kind */
			bool ends_then;	  /* the recorder states that all after until_ns is there */
			bool starts_then; /* and that all up to this event's time is there */
		} lost;
		struct {
			uint32_t count;
			uint16_t type;
		} omitted;
		struct detail *detail;
	};
};

_Static_assert(sizeof(struct event) == 48, "events are copied by the million");
_Static_assert(offsetof(struct event, buffer) - offsetof(struct event, type) < 8,
	       "see census_take()");

/* A switch's fields say who leaves, which its header may not: perf gives a dying thread no tid. */
static inline void event_set_prev(struct event *event, int32_t tid, name_id comm)
{
	event->pid = tid == event->tid ? event->pid : TID_NONE;
	event->tid = tid;
	event->comm = comm;
}

/* The CPU whose idle state or frequency it gives, which need not be the one that logged it. */
static inline uint16_t event_idle_cpu(const struct event *event)
{
	return event->idle.cpu != CPU_NONE ? event->idle.cpu : event->cpu;
}

static inline struct event event_loss(int64_t time_ns, uint16_t cpu, uint8_t buffer,
				      enum loss_kind kind, uint64_t count)
{
	return (struct event){ .time_ns = time_ns,
			       .tid = TID_NONE,
			       .pid = TID_NONE,
			       .cpu = cpu,
			       .kind = EVENT_LOST,
			       .buffer = buffer,
			       .lost = { 0, (uint32_t)MIN(count, UINT32_MAX), (uint8_t)kind } };
}

/* Either of `pid` and `name` may be missing. */
static inline struct event event_thread_info(int64_t time_ns, int32_t tid, int32_t pid,
					     name_id name)
{
	return (struct event){ .time_ns = time_ns,
			       .tid = TID_NONE,
			       .pid = TID_NONE,
			       .name = name,
			       .cpu = CPU_NONE,
			       .kind = EVENT_THREAD_INFO,
			       .task = { tid, TID_NONE, pid, PRIO_NONE, CPU_NONE } };
}

static inline struct event event_process_name(int32_t pid, name_id name)
{
	struct event event = event_thread_info(0, pid, pid, name);

	event.kind = EVENT_PROCESS_NAME;
	return event;
}

/* Makes a record that goes with an event of the trace, and is not counted as one. */
static inline void event_make_note(struct event *restrict note, const struct event *event,
				   enum event_kind kind)
{
	/* Member by member: a copy of what was just written in pieces stalls the CPU. */
	memset(note, 0, sizeof(*note));
	note->time_ns = event->time_ns;
	note->tid = event->tid;
	note->pid = event->pid;
	note->comm = event->comm;
	note->cpu = event->cpu;
	note->kind = (uint8_t)kind;
	note->context = event->context;
	note->buffer = event->buffer;
}

static inline struct event event_note(const struct event *event, enum event_kind kind)
{
	struct event note;

	event_make_note(&note, event, kind);
	return note;
}

#define DEVICE_MINOR_BITS 20

/* Those of the kernel's common_flags which say that the current thread is to be preempted. */
#define FLAGS_OF_RESCHEDULING 0x24

/* The kernel's common_flags. */
static inline enum event_context context_of_flags(uint64_t flags)
{
	if (flags & 0x40)
		return CONTEXT_NMI;
	if (flags & 0x08)
		return CONTEXT_IRQ;
	return (flags & 0x10) ? CONTEXT_SOFTIRQ : CONTEXT_TASK;
}
