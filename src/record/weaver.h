/* Puts records of our own among one CPU's events, in the order of their times. */
#pragma once

#include "record/page.h"

/* Zeroed but for its maker's form, it is empty. */
struct weaver {
	struct page_maker maker;
	size_t given;	     /* bytes of its pages */
	struct text waiting; /* records, each after its time and size */
	size_t released;     /* bytes of those */
	uint8_t context[2];  /* the flags and preemption count of the kernel's latest record */
};

/* The record starts with the common fields. It gets the flags of the event before it. */
void weaver_add_record(struct weaver *weaver, int64_t time_ns, const void *record, size_t size);
/* All records up to the page's last event must have been added. */
void weaver_add_page(struct weaver *weaver, const uint8_t *page);
/* Says that the kernel has no more events up to that time. */
void weaver_flush(struct weaver *weaver, int64_t time_ns);
/* Valid until the next call of any of these; or NULL. */
const uint8_t *weaver_next_page(struct weaver *weaver);
void weaver_clear(struct weaver *weaver);
