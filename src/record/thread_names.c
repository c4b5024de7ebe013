#include "record/dat_header.h"

struct last_name {
	int64_t time_ns;
	int32_t tid;
	name_id name;
};

struct thread_names {
	const struct description *description;
	struct page_decoder pages;
	KEYED_ARRAY(struct last_name) threads; /* by tid */
};

struct thread_names *thread_names_new(const struct description *description)
{
	struct thread_names *names = NEW(struct thread_names);

	names->description = description;
	page_decoder_init(&names->pages, description);
	return names;
}

static void note_name(struct thread_names *names, struct last_name seen)
{
	if (seen.tid <= 0 || !seen.name)
		return;
	struct last_name *known = KEYED_FIND_OR_ADD(&names->threads, (uint64_t)seen.tid);
	if (seen.time_ns >= known->time_ns)
		*known = seen;
}

/* Switches count too, as the rename itself may be among lost events. */
void thread_names_add_page(struct thread_names *names, const uint8_t *page, int64_t to_ns)
{
	struct ring_page opened = page_open(&names->description->form, page);
	const uint8_t *record;
	size_t size;

	while (ring_page_next(&opened, &record, &size) && time_clamped(opened.stamp) <= to_ns) {
		int64_t time_ns = time_clamped(opened.stamp);
		struct event event = { 0 };

		if (!decoder_decode(names->pages.decoder, record, size, &event))
			continue;
		if (event.kind == EVENT_SWITCH) {
			note_name(names, (struct last_name){ time_ns, event.tid, event.comm });
			note_name(names, (struct last_name){ time_ns, event.sched_switch.next_tid,
							     event.name });
		} else if (event.kind == EVENT_RENAME) {
			note_name(names, (struct last_name){ time_ns, event.task.tid, event.name });
		}
	}
}

struct text thread_names_close(struct thread_names *names)
{
	struct text lines = { 0 };

	foreach (thread, &names->threads)
		dat_add_thread_name(&lines, thread->tid,
				    names_text(names->pages.info.names, thread->name));
	foreach (thread, &names->description->threads)
		if (!KEYED_FIND(&names->threads, (uint64_t)thread->tid))
			dat_add_thread_name(&lines, thread->tid, thread->name);
	page_decoder_clear(&names->pages);
	KEYED_CLEAR(&names->threads);
	free(names);
	return lines;
}
