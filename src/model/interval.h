/* What the model makes of a trace. Every view is a view of these. */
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
	KIND_COUNT
};

typedef uint32_t kind_set;

#define KIND_BIT(kind) ((kind_set)1 << (kind))
#define KINDS_OF_WAKE_UPS (KIND_BIT(KIND_WOKEN) | KIND_BIT(KIND_NEW))
#define KINDS_OF_WAITS (KINDS_OF_WAKE_UPS | KIND_BIT(KIND_PREEMPTED))
#define KINDS_OF_STATES (KIND_BIT(KIND_STOPPED + 1) - 1)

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

/* A part of a wait that was spent in one CPU's queue. It starts where the one before ends. */
struct leg {
	int64_t end_ns;
	uint16_t cpu;
};

struct interval {
	int64_t start_ns;
	int64_t end_ns;
	int64_t self_ns; /* the length less the interrupts that took the CPU from a running thread
			  */
	uint32_t thread; /* its id */
	name_id comm;
	name_id name;
	struct waker waker; /* of a wait, or of the sleep that it ended */
	int16_t prio;
	uint16_t cpu;
	uint8_t kind;
};

static inline int64_t interval_length(const struct interval *interval)
{
	return interval->end_ns - interval->start_ns;
}

/* Where a wait was queued. It is valid only while the wait is being delivered. */
struct route {
	const struct leg *legs;
	size_t count;
};
