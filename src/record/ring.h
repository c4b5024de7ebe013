/* A flight recorder's memory: each CPU's latest pages. */
#pragma once

#include "record/dat_header.h"

struct ring;

struct ring *ring_new(const struct page_form *form, unsigned cpus, size_t size_limit);
void ring_free(struct ring *ring);
/* Past the size limit, the oldest pages go. */
void ring_add(struct ring *ring, unsigned cpu, const uint8_t *page);
void ring_forget_before(struct ring *ring, int64_t time_ns);
/* From when it has all that it was given. */
int64_t ring_start(const struct ring *ring);
/* Writes a trace.dat of every CPU's events between the times, inclusive. Gives 0 or an errno. */
int ring_write(const struct ring *ring, int fd, const struct description *description,
	       int64_t from_ns, int64_t to_ns);
/* The same, but quicker, as it does not look for the threads' last names. */
int ring_write_as_described(const struct ring *ring, int fd, const struct description *description,
			    int64_t from_ns, int64_t to_ns);
