#include "record/thread_names.h"

#include "base/map.h"
#include "formats/tracedat/ring_page.h"

struct last_name {
	int64_t time_ns;
	int32_t tid;
	name_id name;
};

struct thread_names {
	const struct description *description;
	struct trace_info info;
	struct decoder *decoder;
	ARRAY(struct last_name) threads;
	struct map places; /* among those, plus one, by tid */
};

struct thread_names *thread_names_new(const struct description *description)
{
	struct thread_names *names = NEW(struct thread_names);

	names->description = description;
	names->info = (struct trace_info){ .names = names_new(), .types = names_new() };
	names->decoder = description_decoder(description, &names->info);
	return names;
}

static void note_name(struct thread_names *names, struct last_name seen)
{
	uint32_t place = map_get(&names->places, (uint64_t)seen.tid);

	if (seen.tid <= 0 || !seen.name)
		return;
	if (!place) {
		ARRAY_PUSH(&names->threads, seen);
		map_put(&names->places, (uint64_t)seen.tid, (uint32_t)names->threads.count);
	} else if (seen.time_ns >= names->threads.items[place - 1].time_ns) {
		names->threads.items[place - 1] = seen;
	}
}

/* Switches count too, as the rename itself may be among lost events. */
void thread_names_add_page(struct thread_names *names, const uint8_t *page, int64_t to_ns)
{
	const struct page_form *form = &names->description->form;
	struct ring_page opened;
	const uint8_t *record;
	size_t size;

	ring_page_open(&opened, cursor_over(page, form->size, false), &form->layout);
	while (ring_page_next(&opened, &record, &size) && time_clamped(opened.stamp) <= to_ns) {
		int64_t time_ns = time_clamped(opened.stamp);
		struct event event = { 0 };

		if (!decoder_decode(names->decoder, record, size, &event))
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
	const struct text *earlier = &names->description->names;
	struct span rest = span_at(earlier->count ? earlier->items : "", earlier->count);
	struct text lines = { 0 };

	for (size_t i = 0; i < names->threads.count; i++) {
		const struct last_name *thread = &names->threads.items[i];

		dat_add_thread_name(&lines, thread->tid,
				    names_text(names->info.names, thread->name));
	}
	while (!span_is_empty(rest)) {
		struct span line = span_split(&rest, '\n');
		struct span number = line;
		int64_t tid;

		if (span_take_int(&number, &tid) && !map_get(&names->places, (uint64_t)tid))
			text_printf(&lines, "%.*s\n", SPAN_ARGS(line));
	}
	decoder_free(names->decoder);
	names_free(names->info.names);
	names_free(names->info.types);
	free(names->threads.items);
	map_clear(&names->places);
	free(names);
	return lines;
}
