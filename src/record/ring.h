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

/* A place among one CPU's pages. The ring must not change while it is in use. */
struct ring_cursor {
	const struct page_form *form;
	const struct kept_page *page;
	size_t left;
	int64_t from_ns;
	int64_t to_ns;
};

/* The pages that reach into the time, inclusive, and one that follows a loss which may. */
struct ring_cursor ring_pages(const struct ring *ring, unsigned cpu, int64_t from_ns,
			      int64_t to_ns);
/* Copies the next page, without its events outside that time. False at the end. */
bool ring_copy_page(struct ring_cursor *cursor, uint8_t *copy);

/* ring_source.c: a ring's events between two times, for the model to be fed. */
struct ring_source {
	struct event_source events;
	struct page_decoder pages;
	const struct ring *ring;
	const struct description *description;
	bool with_processes;
	int64_t from_ns;
	int64_t to_ns;
};

/* The caller has set the fields from `ring` on, and clears `pages` afterwards. */
void ring_source_init(struct ring_source *source);
