#include "record/spool.h"

#include "base/replacement.h"

#include <errno.h>
#include <unistd.h>

#define CHUNK_PAGES 16

struct cpu_spool {
	uint8_t *chunk; /* its last, which is not yet written */
	size_t pages;	/* in that */
	struct page_facts last_page;
	uint32_t written; /* chunks */
	bool has_ended;
};

struct spool {
	int fd;
	int failure;
	const struct description *description;
	size_t chunk_size;
	struct text header;
	size_t slots_start;    /* the size of the header at first */
	uint32_t header_slots; /* that the header has grown into */
	struct cpu_spool *cpus;
	struct cpu_track *tracks;
	/* By slot of the file, its CPU. The first are for each CPU's last chunk. */
	ARRAY(uint32_t) slots;
};

static off_t offset_of(const struct spool *spool, size_t slot)
{
	return (off_t)(spool->slots_start + slot * spool->chunk_size);
}

static int write_at(const struct spool *spool, const void *bytes, size_t size, off_t offset)
{
	return lseek(spool->fd, offset, SEEK_SET) < 0 ? errno : write_all(spool->fd, bytes, size);
}

static int write_slot(const struct spool *spool, const uint8_t *chunk, size_t slot)
{
	return write_at(spool, chunk, spool->chunk_size, offset_of(spool, slot));
}

static void spool_free(struct spool *spool)
{
	for (unsigned cpu = 0; cpu < spool->description->cpus; cpu++)
		free(spool->cpus[cpu].chunk);
	text_clear(&spool->header);
	free(spool->cpus);
	free(spool->tracks);
	free(spool->slots.items);
	free(spool);
}

struct spool *spool_open(int fd, const struct description *description)
{
	struct spool *spool = NEW(struct spool);

	*spool = (struct spool){ fd, 0, description, CHUNK_PAGES * description->form.size };
	spool->cpus = alloc_zeroed(description->cpus, sizeof(*spool->cpus));
	spool->tracks = alloc_zeroed(description->cpus, sizeof(*spool->tracks));
	dat_header_write(&spool->header, description, spool->tracks);
	spool->slots_start = spool->header.count;
	int failure = write_at(spool, spool->header.items, spool->header.count, 0);
	for (unsigned cpu = 0; cpu < description->cpus && !failure; cpu++) {
		spool->cpus[cpu].chunk = alloc_zeroed(spool->chunk_size, 1);
		ARRAY_PUSH(&spool->slots, cpu);
		failure = write_slot(spool, spool->cpus[cpu].chunk, cpu);
	}
	if (!failure)
		return spool;
	spool_free(spool);
	errno = failure;
	return NULL;
}

int spool_add(struct spool *spool, unsigned cpu, const uint8_t *page)
{
	const struct page_form *form = &spool->description->form;
	struct page_facts facts = page_examine(form, page);
	struct cpu_spool *own = &spool->cpus[cpu];
	bool is_joined = own->pages && !own->has_ended &&
			 page_join(form, own->chunk + (own->pages - 1) * form->size,
				   &own->last_page, page, &facts);

	if (!is_joined && own->pages == CHUNK_PAGES) {
		if (!spool->failure)
			spool->failure = write_slot(spool, own->chunk, spool->slots.count);
		own->has_ended = spool->failure;
		if (own->has_ended) {
			spool->tracks[cpu].dropped += MAX(facts.events, 1);
			return spool->failure;
		}
		ARRAY_PUSH(&spool->slots, cpu);
		own->written++;
		own->pages = 0;
	}
	if (!is_joined) {
		memcpy(own->chunk + own->pages++ * form->size, page, form->size);
		own->last_page = facts;
	}
	spool->tracks[cpu].events += facts.events;
	return spool->failure;
}

struct cpu_track *spool_track(struct spool *spool, unsigned cpu)
{
	return &spool->tracks[cpu];
}

/* Turns each slot's CPU into the slot that its chunk is to have. */
static void place_tracks(struct spool *spool)
{
	unsigned cpus = spool->description->cpus;
	AUTO_FREE uint32_t *next = alloc_zeroed(cpus, sizeof(*next));
	size_t chunks = spool->slots.count;

	for (uint32_t cpu = 0, first = spool->header_slots; cpu < cpus;
	     first += spool->cpus[cpu++].written + 1) {
		next[cpu] = first;
		spool->slots.items[cpu] = first + spool->cpus[cpu].written;
		spool->tracks[cpu].offset = (uint64_t)offset_of(spool, first) - spool->header.count;
		spool->tracks[cpu].size = (uint64_t)spool->cpus[cpu].written * spool->chunk_size +
					  spool->cpus[cpu].pages * spool->description->form.size;
	}
	for (size_t slot = cpus; slot < chunks; slot++)
		spool->slots.items[slot] = next[spool->slots.items[slot]]++;
	for (uint32_t slot = 0; slot < spool->header_slots; slot++)
		ARRAY_PUSH(&spool->slots, slot);
}

static int read_slot(const struct spool *spool, uint8_t *chunk, size_t slot)
{
	ssize_t size = pread(spool->fd, chunk, spool->chunk_size, offset_of(spool, slot));

	return size < 0 ? errno : (size_t)size < spool->chunk_size ? EIO : 0;
}

/* Follows each cycle, so that every chunk is read once and written once. */
static int move_chunks(struct spool *spool)
{
	AUTO_FREE uint8_t *buffers = alloc_resize(NULL, 2, spool->chunk_size);
	uint32_t *targets = spool->slots.items;
	size_t held = 0; /* where in them the chunk lies that is being moved */
	int failure = 0;

	for (uint32_t first = 0; first < spool->slots.count && !failure; first++) {
		uint32_t slot = targets[first];

		if (slot != first)
			failure = read_slot(spool, buffers + held, first);
		while (!failure && targets[slot] != slot) {
			uint32_t next = targets[slot];

			failure = read_slot(spool, buffers + spool->chunk_size - held, slot);
			failure = failure ?: write_slot(spool, buffers + held, slot);
			held = spool->chunk_size - held;
			targets[slot] = slot;
			slot = next;
		}
	}
	return failure;
}

static int find_names(const struct spool *spool, struct text *lines)
{
	struct thread_names *names = thread_names_new(spool->description);
	AUTO_FREE uint8_t *chunk = alloc_zeroed(spool->chunk_size, 1);
	int failure = 0;

	for (size_t slot = 0; slot < spool->slots.count && !failure; slot++) {
		size_t pages =
			slot < spool->description->cpus ? spool->cpus[slot].pages : CHUNK_PAGES;

		failure = read_slot(spool, chunk, slot);
		for (size_t page = 0; page < pages && !failure; page++)
			thread_names_add_page(names, chunk + page * spool->description->form.size,
					      TIME_LIMIT);
	}
	*lines = thread_names_close(names);
	return failure;
}

/* Adds empty slots at the end for a header that has grown. A full disk costs the last lines. */
static void make_room_for_header(struct spool *spool, struct description *named)
{
	struct text *const optional[] = { &named->code, &named->facts, &named->processes,
					  &named->names };
	AUTO_FREE uint8_t *empty = alloc_zeroed(spool->chunk_size, 1);

	dat_header_write(&spool->header, named, spool->tracks);
	while ((off_t)spool->header.count > offset_of(spool, spool->header_slots) &&
	       write_slot(spool, empty, spool->slots.count + spool->header_slots) == 0)
		spool->header_slots++;
	size_t room = (size_t)offset_of(spool, spool->header_slots);
	for (size_t i = 0; i < COUNT_OF(optional); i++) {
		struct text *lines = optional[i];

		while (spool->header.count > room && lines->count) {
			/* The header's size is rounded up to a page. */
			size_t excess = spool->header.count - room - named->form.size * 3 / 4;

			lines->count = span_length(span_through_last(
				span_at(lines->items, lines->count - MIN(lines->count, excess)),
				'\n'));
			dat_header_write(&spool->header, named, spool->tracks);
		}
	}
}

int spool_close(struct spool *spool)
{
	struct description named = *spool->description;
	int failure = ftruncate(spool->fd, offset_of(spool, spool->slots.count)) ? errno : 0;

	named.names = (struct text){ 0 };
	for (unsigned cpu = 0; cpu < named.cpus && !failure; cpu++)
		failure = write_slot(spool, spool->cpus[cpu].chunk, cpu);
	failure = failure ?: find_names(spool, &named.names);
	make_room_for_header(spool, &named);
	place_tracks(spool);
	failure = failure ?: move_chunks(spool);
	dat_header_write(&spool->header, &named, spool->tracks);
	failure = failure ?: write_at(spool, spool->header.items, spool->header.count, 0);
	text_clear(&named.names);
	spool_free(spool);
	return failure;
}
