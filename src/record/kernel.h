/* A tracefs instance of our own. Nothing outside it is written. */
#pragma once

#include "query/query.h"
#include "record/dat_header.h"

#define NEEDS_PRIVILEGE "recording needs root; run: sudo"

struct kernel;

/*
 * Enables the usual events and the `extra` ones, with tracing off, and fills in the description
 * but for its threads. `unknown` gets a line for each extra that matches nothing. A child process
 * removes the instance if this one dies. After NEEDS_PRIVILEGE, the caller adds its own words.
 */
struct kernel *kernel_open(const struct globs *extra, struct description *description,
			   struct text *unknown, struct error *err);
void kernel_close(struct kernel *kernel);

bool kernel_set_tracing(struct kernel *kernel, bool on, struct error *err);
/* The CPU's next page, however empty, valid until the next call; or NULL. */
const uint8_t *kernel_read(struct kernel *kernel, unsigned cpu);
/* Events that were overwritten before they were read, or that found no room. */
uint64_t kernel_losses(struct kernel *kernel, unsigned cpu);
/* The time on the trace's clock. */
int64_t kernel_now(void);

/*
 * proc_scan.c: adds the threads that now live in these processes to the description, and forgets
 * those last seen before `since_ns`.
 */
void processes_scan(struct description *description, const struct ranges *pids, int64_t since_ns);

struct tracefs_instance;

/* kernel_formats.c: the part of kernel_open() that chooses the events and copies their formats. */
bool kernel_formats_enable(struct tracefs_instance *instance, const struct globs *extra,
			   struct description *description, struct text *unknown,
			   struct error *err);
