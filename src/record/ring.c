#include "record/ring.h"

#include "base/replacement.h"

#define WRITE_SIZE ((size_t)1 << 18)

struct kept_page {
	struct kept_page *next;
	struct page_facts facts;
	uint8_t bytes[];
};

struct page_list {
	struct kept_page *oldest;
	struct kept_page *latest;
};

struct ring {
	struct page_form form;
	unsigned cpus;
	size_t room; /* in pages */
	int64_t start_ns;
	struct page_list *lists;
};

struct ring *ring_new(const struct page_form *form, unsigned cpus, size_t size_limit)
{
	struct ring *ring = NEW(struct ring);

	*ring = (struct ring){ *form, cpus, MAX(size_limit / form->size, 1), 0,
			       alloc_zeroed(cpus, sizeof(*ring->lists)) };
	return ring;
}

void ring_forget_before(struct ring *ring, int64_t time_ns)
{
	ring->start_ns = MAX(ring->start_ns, time_ns);
	for (struct page_list *list = ring->lists; list < ring->lists + ring->cpus; list++) {
		while (list->oldest && list->oldest->facts.last_ns < time_ns) {
			struct kept_page *page = list->oldest;

			list->oldest = page->next;
			free(page);
			ring->room++;
		}
	}
}

void ring_free(struct ring *ring)
{
	if (!ring)
		return;
	ring_forget_before(ring, INT64_MAX);
	free(ring->lists);
	free(ring);
}

static void forget_oldest(struct ring *ring)
{
	int64_t oldest_ns = TIME_LIMIT;

	for (const struct page_list *list = ring->lists; list < ring->lists + ring->cpus; list++)
		if (list->oldest)
			oldest_ns = MIN(oldest_ns, list->oldest->facts.last_ns);
	ring_forget_before(ring, oldest_ns + 1);
}

void ring_add(struct ring *ring, unsigned cpu, const uint8_t *page)
{
	struct page_facts facts = page_examine(&ring->form, page);
	struct page_list *list = &ring->lists[cpu];

	if (list->oldest &&
	    page_join(&ring->form, list->latest->bytes, &list->latest->facts, page, &facts))
		return;
	if (!ring->room)
		forget_oldest(ring);
	ring->room--;
	struct kept_page *kept = alloc_resize(NULL, 1, sizeof(*kept) + ring->form.size);
	*kept = (struct kept_page){ NULL, facts };
	memcpy(kept->bytes, page, ring->form.size);
	*(list->oldest ? &list->latest->next : &list->oldest) = kept;
	list->latest = kept;
}

int64_t ring_start(const struct ring *ring)
{
	return ring->start_ns;
}

struct ring_cursor ring_pages(const struct ring *ring, unsigned cpu, int64_t from_ns, int64_t to_ns)
{
	struct ring_cursor cursor = { &ring->form, ring->lists[cpu].oldest, 0,
				      MAX(from_ns, ring->start_ns), to_ns };

	while (cursor.page && cursor.page->facts.last_ns < cursor.from_ns)
		cursor.page = cursor.page->next;
	for (const struct kept_page *page = cursor.page; page; page = page->next) {
		cursor.left += page->facts.first_ns <= to_ns || page->facts.follows_loss;
		if (page->facts.last_ns > to_ns)
			break;
	}
	return cursor;
}

bool ring_copy_page(struct ring_cursor *cursor, uint8_t *copy)
{
	const struct kept_page *page = cursor->page;

	if (!cursor->left)
		return false;
	memcpy(copy, page->bytes, cursor->form->size);
	if (page->facts.first_ns < cursor->from_ns || page->facts.last_ns > cursor->to_ns)
		page_cut(cursor->form, copy, cursor->from_ns, cursor->to_ns);
	cursor->page = page->next;
	cursor->left--;
	return true;
}

/* The description gets the threads' last names. */
static void write_header(struct text *out, const struct ring *ring, struct description description,
			 int64_t from_ns, int64_t to_ns)
{
	AUTO_FREE struct cpu_track *tracks = alloc_zeroed(ring->cpus, sizeof(*tracks));
	struct thread_names *names = thread_names_new(&description);

	for (unsigned cpu = 0; cpu < ring->cpus; cpu++) {
		struct ring_cursor pages = ring_pages(ring, cpu, from_ns, to_ns);

		tracks[cpu].offset = cpu ? tracks[cpu - 1].offset + tracks[cpu - 1].size : 0;
		tracks[cpu].size = pages.left * ring->form.size;
		for (; pages.left--; pages.page = pages.page->next)
			thread_names_add_page(names, pages.page->bytes, to_ns);
	}
	description.names = thread_names_close(names);
	dat_header_write(out, &description, tracks);
	text_clear(&description.names);
}

int ring_write(const struct ring *ring, int fd, const struct description *description,
	       int64_t from_ns, int64_t to_ns)
{
	SCOPED(text) bytes = { 0 };
	int failure = 0;

	write_header(&bytes, ring, *description, from_ns, to_ns);
	for (unsigned cpu = 0; cpu < ring->cpus; cpu++) {
		struct ring_cursor pages = ring_pages(ring, cpu, from_ns, to_ns);

		while (pages.left && !failure) {
			ARRAY_RESERVE(&bytes, bytes.count + ring->form.size);
			ring_copy_page(&pages, (uint8_t *)bytes.items + bytes.count);
			bytes.count += ring->form.size;
			if (bytes.count >= WRITE_SIZE) {
				failure = write_all(fd, bytes.items, bytes.count);
				bytes.count = 0;
			}
		}
	}
	return failure ?: write_all(fd, bytes.items, bytes.count);
}
