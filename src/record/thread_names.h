/*
 * A trace.dat lists one name for each thread, which trace-cmd shows on all of its events. As in the
 * kernel's saved_cmdlines, that must be its last. Only the events know it, as the thread may be
 * gone.
 */
#pragma once

#include "record/dat_header.h"

struct thread_names;

/* The description must outlive it. */
struct thread_names *thread_names_new(const struct description *description);
/* In any order. Events after `to_ns` are passed over. */
void thread_names_add_page(struct thread_names *names, const uint8_t *page, int64_t to_ns);
/* Frees it. Gives "TID NAME" lines: the threads in the events, then the description's others. */
struct text thread_names_close(struct thread_names *names);
