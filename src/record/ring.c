#include "record/ring.h"

#include "base/replacement.h"
#include "record/thread_names.h"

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
	struct kept_page *kept;

	if (list->oldest &&
	    page_join(&ring->form, list->latest->bytes, &list->latest->facts, page, &facts))
		return;
	if (!ring->room)
		forget_oldest(ring);
	ring->room--;
	kept = alloc_resize(NULL, 1, sizeof(*kept) + ring->form.size);
	*kept = (struct kept_page){ NULL, facts };
	memcpy(kept->bytes, page, ring->form.size);
	*(list->oldest ? &list->latest->next : &list->oldest) = kept;
	list->latest = kept;
}

int64_t ring_start(const struct ring *ring)
{
	return ring->start_ns;
}

/* The first page that reaches into the stretch, and how many do. A loss before a later one may,
 * too. */
static const struct kept_page *find_pages(const struct page_list *list, int64_t from_ns,
					  int64_t to_ns, size_t *count)
{
	const struct kept_page *first = list->oldest;

	while (first && first->facts.last_ns < from_ns)
		first = first->next;
	*count = 0;
	for (const struct kept_page *page = first; page; page = page->next) {
		*count += page->facts.first_ns <= to_ns || page->facts.follows_loss;
		if (page->facts.last_ns > to_ns)
			break;
	}
	return first;
}

int ring_write_as_described(const struct ring *ring, int fd, const struct description *description,
			    int64_t from_ns, int64_t to_ns)
{
	struct cpu_track *tracks = alloc_zeroed(ring->cpus, sizeof(*tracks));
	struct text bytes = { 0 };
	int failure = 0;
	size_t count;

	from_ns = MAX(from_ns, ring->start_ns);
	for (unsigned cpu = 0; cpu < ring->cpus; cpu++) {
		find_pages(&ring->lists[cpu], from_ns, to_ns, &count);
		tracks[cpu].offset = cpu ? tracks[cpu - 1].offset + tracks[cpu - 1].size : 0;
		tracks[cpu].size = count * ring->form.size;
	}
	dat_header_write(&bytes, description, tracks);
	for (unsigned cpu = 0; cpu < ring->cpus; cpu++) {
		for (const struct kept_page *page =
			     find_pages(&ring->lists[cpu], from_ns, to_ns, &count);
		     count-- && !failure; page = page->next) {
			text_add_span(&bytes, span_at(page->bytes, ring->form.size));
			if (page->facts.first_ns < from_ns || page->facts.last_ns > to_ns)
				page_cut(&ring->form,
					 (uint8_t *)bytes.items + bytes.count - ring->form.size,
					 from_ns, to_ns);
			if (bytes.count >= WRITE_SIZE) {
				failure = write_all(fd, bytes.items, bytes.count);
				bytes.count = 0;
			}
		}
	}
	failure = failure ? failure : write_all(fd, bytes.items, bytes.count);
	text_clear(&bytes);
	free(tracks);
	return failure;
}

int ring_write(const struct ring *ring, int fd, const struct description *description,
	       int64_t from_ns, int64_t to_ns)
{
	struct thread_names *names = thread_names_new(description);
	struct description named = *description;
	int failure;
	size_t count;

	for (unsigned cpu = 0; cpu < ring->cpus; cpu++)
		for (const struct kept_page *page =
			     find_pages(&ring->lists[cpu], from_ns, to_ns, &count);
		     count--; page = page->next)
			thread_names_add_page(names, page->bytes, to_ns);
	named.names = thread_names_close(names);
	failure = ring_write_as_described(ring, fd, &named, from_ns, to_ns);
	text_clear(&named.names);
	return failure;
}
