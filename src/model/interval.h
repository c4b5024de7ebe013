/* What the model makes of a trace. Every analysis works from these. */
#pragma once

#include "event/event.h"

enum interval_kind {
	KIND_WOKEN,
	KIND_NEW,
	KIND_PREEMPTED,
	KIND_RUNNING,
	KIND_SLEEPING,
	KIND_BLOCKED,
	KIND_STOPPED,
	KIND_IRQ,
	KIND_SOFTIRQ,
	KIND_TASKLET,
	KIND_NMI,
	KIND_TIMER,
	KIND_WORK,
	KIND_IRQS_OFF,
	KIND_PREEMPT_OFF,
	KIND_CRITICAL, /* either was off */
	KIND_NOISE,    /* as the osnoise and hwlat tracers measure it */
	KIND_RAISED,   /* a softirq is pending */
	KIND_QUEUED,   /* a work item is */
	KIND_IDLE,
	KIND_FREQ,
	KIND_DEVICE,
	KIND_WAKELOCK,
	KIND_USAGE,  /* a device has one usage count */
	KIND_MISSED, /* an idle state was the wrong one */
	KIND_FUNCTION,
	KIND_SLICE,
	KIND_ASYNC,    /* a slice that need not nest, nor end in the thread that began it */
	KIND_COUNTER,  /* a counter has one value */
	KIND_PERIODIC, /* a round that the thread's own timer began */
	KIND_EVENT,    /* any other round */
	KIND_FRAME,    /* these two are rounds of an Android app */
	KIND_STARTUP,
	KIND_SYSCALL,
	KIND_REQUEST, /* to a disk */
	KIND_FUTEX,   /* these four are waits for locks */
	KIND_KERNEL_LOCK,
	KIND_FILE_LOCK,
	KIND_MONITOR,
	KIND_TRANSACTION, /* a synchronous one, of binder */
	KIND_COUNT
};

typedef uint64_t kind_set;

#define KIND_BIT(kind) ((kind_set)1 << (kind))
#define KINDS_OF_WAKE_UPS (KIND_BIT(KIND_WOKEN) | KIND_BIT(KIND_NEW))
#define KINDS_OF_WAITS (KINDS_OF_WAKE_UPS | KIND_BIT(KIND_PREEMPTED))
#define KINDS_OF_SLEEPS (KIND_BIT(KIND_SLEEPING) | KIND_BIT(KIND_BLOCKED) | KIND_BIT(KIND_STOPPED))
#define KINDS_OF_STATES (KINDS_OF_WAITS | KIND_BIT(KIND_RUNNING) | KINDS_OF_SLEEPS)
#define KINDS_OF_HANDLERS                                                       \
	(KIND_BIT(KIND_IRQ) | KIND_BIT(KIND_SOFTIRQ) | KIND_BIT(KIND_TASKLET) | \
	 KIND_BIT(KIND_NMI) | KIND_BIT(KIND_TIMER) | KIND_BIT(KIND_WORK))
#define KINDS_OF_SECTIONS \
	(KIND_BIT(KIND_IRQS_OFF) | KIND_BIT(KIND_PREEMPT_OFF) | KIND_BIT(KIND_CRITICAL))
#define KINDS_OF_IRQS (KINDS_OF_HANDLERS | KINDS_OF_SECTIONS | KIND_BIT(KIND_NOISE))
#define KINDS_OF_IRQ_DELAYS (KIND_BIT(KIND_RAISED) | KIND_BIT(KIND_QUEUED))
#define KINDS_OF_POWER                                                       \
	(KIND_BIT(KIND_IDLE) | KIND_BIT(KIND_FREQ) | KIND_BIT(KIND_DEVICE) | \
	 KIND_BIT(KIND_WAKELOCK))
#define KINDS_OF_POWER_DETAILS (KIND_BIT(KIND_USAGE) | KIND_BIT(KIND_MISSED))
#define KINDS_OF_CALLS (KIND_BIT(KIND_FUNCTION) | KIND_BIT(KIND_SLICE))
#define KINDS_OF_MARKER_DETAILS (KIND_BIT(KIND_ASYNC) | KIND_BIT(KIND_COUNTER))
#define KINDS_OF_APP_ROUNDS (KIND_BIT(KIND_FRAME) | KIND_BIT(KIND_STARTUP))
#define KINDS_OF_ROUNDS (KIND_BIT(KIND_PERIODIC) | KIND_BIT(KIND_EVENT) | KINDS_OF_APP_ROUNDS)
#define KINDS_OF_KERNEL_LOCKS \
	(KIND_BIT(KIND_FUTEX) | KIND_BIT(KIND_KERNEL_LOCK) | KIND_BIT(KIND_FILE_LOCK))
#define KINDS_OF_LOCKS (KINDS_OF_KERNEL_LOCKS | KIND_BIT(KIND_MONITOR))
/* What a thread asks of the kernel, or of another thread. */
#define KINDS_OF_SERVICES                                                   \
	(KIND_BIT(KIND_SYSCALL) | KIND_BIT(KIND_REQUEST) | KINDS_OF_LOCKS | \
	 KIND_BIT(KIND_TRANSACTION))
/* Those in which a thread can wait for a CPU. */
#define KINDS_WITH_HOLDERS (KINDS_OF_WAITS | KINDS_OF_ROUNDS)
/* Those whose `delay_ns` has a meaning. */
#define KINDS_WITH_DELAY (KINDS_OF_STATES | KINDS_OF_IRQS | KINDS_OF_IRQ_DELAYS)

_Static_assert(KIND_COUNT < sizeof(kind_set) * 8,
	       "a set has a bit for each kind and for KIND_COUNT");

static inline bool kind_is_in(enum interval_kind kind, kind_set kinds)
{
	return kinds & KIND_BIT(kind);
}

const char *interval_kind_name(enum interval_kind kind);

/* Who held a CPU or made a wake: a kind, with a thread's id or a handler's name. */
typedef uint32_t actor;

enum actor_kind { ACTOR_UNKNOWN, ACTOR_THREAD, ACTOR_IDLE, ACTOR_IRQ, ACTOR_SOFTIRQ };

#define ACTOR_ID_BITS 29
#define ACTOR_NONE ((actor)0)

static inline actor actor_of(enum actor_kind kind, uint32_t id)
{
	return (actor)kind << ACTOR_ID_BITS | id;
}

static inline enum actor_kind actor_kind(actor who)
{
	return (enum actor_kind)(who >> ACTOR_ID_BITS);
}

static inline bool actor_is_handler(actor who)
{
	return actor_kind(who) == ACTOR_IRQ || actor_kind(who) == ACTOR_SOFTIRQ;
}

static inline uint32_t actor_id(actor who)
{
	return who & ((1U << ACTOR_ID_BITS) - 1);
}

const char *actor_kind_name(enum actor_kind kind);

struct waker {
	actor who;
	name_id comm; /* a thread's name at the wake, or NAME_NONE if no event had given it yet */
	bool certain;
};

/* What lay behind the wake that ended a sleep, beyond the waker that logged it. */
struct wake_origin {
	int64_t due_ns;	 /* when its timer was due or its softirq was raised, or TIME_NONE */
	uint32_t raiser; /* the thread whose own softirq made the wake, or 0 */
	bool raiser_is_guessed;
	bool is_softirq;  /* `due_ns` is a softirq's */
	bool is_deferred; /* ksoftirqd ran that softirq */
	bool is_timer;	  /* a timer made the wake */
	bool had_timeout; /* the sleeper had started a timer */
};

#define NO_WAKE_ORIGIN ((struct wake_origin){ TIME_NONE })

/* Finds the CPU that has more than half of some time, if any has. Zeroed is no time. */
struct cpu_vote {
	int64_t lead_ns;
	uint16_t cpu;
};

static inline void cpu_vote_add(struct cpu_vote *vote, uint16_t cpu, int64_t length_ns)
{
	if (cpu == vote->cpu)
		vote->lead_ns += length_ns;
	else if (length_ns < vote->lead_ns)
		vote->lead_ns -= length_ns;
	else
		*vote = (struct cpu_vote){ length_ns - vote->lead_ns, cpu };
}

/* A part of a wait that was spent in one CPU's queue. It starts where the one before ends. */
struct leg {
	int64_t end_ns;
	uint16_t cpu;
};

/* What the idle governor thought of the sleep to come. */
struct idle_forecast {
	uint32_t expected_us : 31; /* until the next timer */
	uint32_t predicted_us : 31;
	bool known : 1;
};

#define SECTOR_SIZE 512

enum disk_operation { DISK_OTHER, DISK_READ, DISK_WRITE, DISK_FLUSH, DISK_DISCARD };

/* Where in the code an interval began, and whom it waited for. Zeroed is not known. */
struct interval_context {
	stack_id stack;
	uint32_t owner; /* the id of the thread that released the lock, or served the call */
};

struct interval {
	int64_t start_ns;
	int64_t end_ns;
	int64_t self_ns; /* less the handlers within it, and any time off the CPU or queued */
	uint32_t thread; /* its id */
	name_id comm;
	name_id name;
	struct waker waker; /* of a wait, or of the sleep that it ended */
	union {
		int64_t delay_ns; /* of a handler: since it was raised or queued, or TIME_NONE */
		struct idle_forecast forecast;
		struct {
			uint32_t depth;
			bool is_recursive; /* it lies within a call of the same function */
		} call;
		struct {
			uint64_t usual_ns : 63;
			bool is_late : 1;
		} round;
		struct {
			uint32_t sectors;
			uint8_t operation; /* enum disk_operation */
		} request;
		name_id interface; /* that a transaction called, if a slice names it */
		int64_t value;	   /* of a counter */
	};
	int16_t prio;
	uint16_t cpu;
	uint8_t kind;
	bool threadless; /* it has none, or none that is known; `thread` is 0 */
	struct interval_context context;
};

/* The intervals that end in one slice of a trace, in the order in which the model made them. */
struct interval_batch {
	ARRAY(struct interval);
};

static inline struct interval interval_of_nobody(enum interval_kind kind, name_id name,
						 uint16_t cpu, int64_t start_ns, int64_t end_ns)
{
	return (struct interval){ start_ns,
				  end_ns,
				  end_ns - start_ns,
				  .name = name,
				  .prio = PRIO_NONE,
				  .cpu = cpu,
				  .kind = (uint8_t)kind,
				  .threadless = true,
				  .delay_ns = kind_is_in(kind, KINDS_WITH_DELAY) ? TIME_NONE : 0 };
}

static inline int64_t interval_length(const struct interval *interval)
{
	return interval->end_ns - interval->start_ns;
}

/* Where a wait was queued. It is valid only while the wait is being delivered. */
struct route {
	const struct leg *legs;
	size_t count;
};
