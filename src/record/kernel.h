/* A tracefs instance of our own. Nothing outside it is written. */
#pragma once

#include "record/proc_scan.h"

#define NEEDS_PRIVILEGE "recording needs root; run: sudo"

enum evidence { EVIDENCE_USUAL, EVIDENCE_LIGHT, EVIDENCE_ALL_STACKS };

struct kernel_order {
	const struct globs *extra; /* events */
	enum evidence evidence;
};

struct kernel;

/*
 * Enables the usual events and the extra ones, with tracing off, and fills in the description,
 * which must outlive it. `notes` gets a line for each thing that cannot be recorded. A child
 * process removes the instance if this one dies. After NEEDS_PRIVILEGE, the caller adds its own
 * words.
 */
struct kernel *kernel_open(struct kernel_order order, struct description *description,
			   struct text *notes, struct error *err);
void kernel_close(struct kernel *kernel);

bool kernel_set_tracing(struct kernel *kernel, bool on, struct error *err);
/* Call it before each round of reads. Nothing before `since_ns` will be saved. */
void kernel_refresh(struct kernel *kernel, int64_t since_ns);
/* The CPU's next page, however empty, valid until the next call; or NULL. */
const uint8_t *kernel_read(struct kernel *kernel, unsigned cpu);
/* Events that were overwritten before they were read, or that found no room. */
uint64_t kernel_losses(struct kernel *kernel, unsigned cpu);
uint64_t kernel_lost_stacks(const struct kernel *kernel);
/* Each brings the description up to date for a file that starts then: its threads, or its code. */
void kernel_describe_threads(struct kernel *kernel, int64_t since_ns);
void kernel_describe_code(struct kernel *kernel, int64_t since_ns);

struct tracefs_instance;

/* kernel_formats.c: the part of kernel_open() that chooses the events and copies their formats. */
bool kernel_formats_enable(struct tracefs_instance *instance, struct kernel_order order,
			   struct description *description, struct text *notes, struct error *err);
