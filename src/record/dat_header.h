/* All of a trace.dat of version 6 that stands before its pages. */
#pragma once

#include "record/page.h"

/* /proc is scanned now and then, as a process may end before its events are looked at. */
struct seen_thread {
	int64_t seen_ns;
	int32_t tid;
	int32_t pid;
	char name[SHORT_NAME_SIZE];
};

struct description {
	struct page_form form;
	unsigned cpus;
	struct text formats; /* from header_page to the last event's, as the file has them */
	struct text symbols; /* as in kallsyms */
	struct text strings; /* as in printk_formats */
	ARRAY(struct seen_thread) threads;
	struct text names;     /* "TID NAME" lines */
	struct text processes; /* "TID PID" lines */
	struct text system;    /* as uname gives it */
	struct text facts;     /* docs/record.md has the lines of these two */
	struct text code;
	uint16_t sample_id; /* of the event that stands before the stack of a running thread */
};

/* Where one CPU's pages lie after the header, and what is missing from them. */
struct cpu_track {
	uint64_t offset;
	uint64_t size;
	uint64_t events;
	uint64_t overwritten;
	uint64_t dropped; /* after its last page */
};

/* Takes a track for each CPU. Its size is whole pages, and does not depend on the tracks. */
void dat_header_write(struct text *out, const struct description *description,
		      const struct cpu_track *tracks);
void description_clear(struct description *description);

/* Decodes a description's pages, and gives addresses as numbers. It must stay where it is. */
struct page_decoder {
	struct trace_info info;
	struct decoder *decoder;
};

void page_decoder_init(struct page_decoder *pages, const struct description *description);
void page_decoder_clear(struct page_decoder *pages);

/* `size` is 1, 2, 4 or 8 bytes. */
void dat_add_number(struct text *out, uint64_t number, size_t size);
/* The text's length, and then the text. */
void dat_add_sized(struct text *out, struct span text, size_t size_of_size);
/* A line of a description's names. */
void dat_add_thread_name(struct text *out, int32_t tid, const char *name);
/* With its NUL. */
void dat_add_string(struct text *out, const char *string);

/*
 * thread_names.c: a trace.dat lists one name for each thread, which trace-cmd shows on all of its
 * events. As in the kernel's saved_cmdlines, that must be its last. Only the events know it, as the
 * thread may be gone.
 */
struct thread_names;

/* The description must outlive it. */
struct thread_names *thread_names_new(const struct description *description);
/* In any order. Events after `to_ns` are passed over. */
void thread_names_add_page(struct thread_names *names, const uint8_t *page, int64_t to_ns);
/* Frees it. Gives "TID NAME" lines: the threads in the events, then the description's others. */
struct text thread_names_close(struct thread_names *names);
