/* Pages of this machine's ring buffer, joined and cut without knowing what their events mean. */
#pragma once

#include "formats/tracedat/ring_page.h"

struct page_form {
	struct page_layout layout;
	size_t size;
};

struct page_facts {
	int64_t first_ns; /* with no event, both are the page's own time */
	int64_t last_ns;
	size_t events;
	bool follows_loss;
	bool is_closed; /* nothing may be added */
};

struct ring_page page_open(const struct page_form *form, const uint8_t *page);
struct page_facts page_examine(const struct page_form *form, const uint8_t *page);

/*
 * The kernel hands out whatever a CPU has as a page of its own, however little. This adds those
 * events to the page before, if they fit, and brings its facts up to date.
 */
bool page_join(const struct page_form *form, uint8_t *page, struct page_facts *facts,
	       const uint8_t *next, const struct page_facts *next_facts);

/* Keeps the events from one time up to another, inclusive. A loss is kept if it may lie between. */
void page_cut(const struct page_form *form, uint8_t *page, int64_t from_ns, int64_t to_ns);

/* Fills pages with records. Zeroed but for `form`, it is empty. */
struct page_maker {
	const struct page_form *form;
	struct text pages; /* whole ones, and then the one that is being filled */
	size_t length;	   /* of that one's data; 0 if there is none */
	uint64_t stamp;	   /* of the latest record */
	struct ring_page loss;
};

/* The size is a multiple of 4. A record that is earlier than the last takes that one's time. */
void page_maker_add(struct page_maker *maker, uint64_t stamp, const uint8_t *record, size_t size);
/* Ends the page that is being filled. */
void page_maker_flush(struct page_maker *maker);
/* The next record follows the loss that this page does. */
void page_maker_add_loss(struct page_maker *maker, const struct ring_page *page);
/* How many bytes of `pages` are whole pages. */
size_t page_maker_ready(const struct page_maker *maker);
