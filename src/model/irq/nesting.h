/*
 * Each CPU's stack of open handlers: interrupts, softirqs, timers, tasklets and work items. An
 * instant belongs to the innermost interrupt or softirq, or else to the thread. A work item, and on
 * PREEMPT_RT a softirq, leaves the CPU with its thread and returns with it.
 */
#pragma once

#include "model/model.h"
#include "model/tracker.h"

#define FRAME_LIMIT 8
#define SOFTIRQ_VECTORS 16

/* An exit ends the innermost frame of its kind and number. */
struct frame {
	int64_t start_ns;
	int64_t nested_ns; /* in other handlers, or off the CPU */
	int64_t delay_ns;
	name_id name;
	int32_t number;
	uint8_t kind;
	bool holds_cpu; /* it is an interrupt or softirq, and its time is not the thread's */
};

struct frames {
	struct frame items[FRAME_LIMIT];
	size_t count;
	int64_t parked_ns;
};

/* The state of the interrupt tracker. */
struct nesting {
	ARRAY(struct frames) cpus;
	KEYED_ARRAY(struct frames) parked; /* by thread */
	name_id softirq_names[SOFTIRQ_VECTORS];
};

void nesting_enter(struct model *model, const struct event *event, const struct frame *frame);
/* Replaces `frame` with the one that the exit ends. False if none is open. */
bool nesting_leave(struct model *model, const struct event *event, struct frame *frame);
/* An NMI is logged only at its end. */
void nesting_add_nmi(struct model *model, const struct event *event, struct frame *frame);
/* When the CPU's outermost interrupt came, or the present if it is in none. */
int64_t nesting_interrupted_since(const struct model *model, unsigned cpu);
void nesting_forget(struct model *model, unsigned cpu);
void nesting_clear(void *state);

/* interrupts.c */
const char *softirq_name(int32_t vector);

/* softirq_raises.c: when the CPU's latest softirq was raised, or -1. */
int64_t softirq_raised_at(const struct model *model, unsigned cpu);

/* handlers.c, if its tracker runs. The first gives the time that it was pending, or TIME_NONE. */
int64_t handler_end_delay(struct model *model, const struct event *event,
			  const struct frame *frame);
void handler_emit(struct model *model, const struct event *event, const struct frame *frame);
