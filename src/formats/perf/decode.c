/* Turns a run of perf's records into events. Any worker may do so. */
#include "event/catalog.h"
#include "event/perf_switch.h"
#include "event/reorder.h"
#include "formats/perf/reader.h"

#include <limits.h>

#define EVENTS_OF_A_RECORD ((size_t)2 + CONTEXT_NOTE_LIMIT)
#define AT_ONCE_NS (50 * NS_PER_US)
/* Omitted events must not leave a hole that model/pauses.c could take for a silence. */
#define OMISSION_LIMIT_NS (500 * NS_PER_US)

static void describe_sample(struct perf_worker *worker, const struct perf_attr *attr,
			    struct cursor raw, struct event *event)
{
	struct detail *detail =
		raw.failed ? detail_pool_take(worker->reader->info->details) :
			     decoder_describe(worker->decoder, raw.at, cursor_left(&raw));

	if (attr->name)
		detail->name_at = detail_add_string(detail, span_of(attr->name));
	event_prepend_detail(event, detail);
}

/* In a pid namespace, the sample's ids are not the tracepoint's. */
static inline void take_pid(struct perf_worker *worker, const uint8_t *ids, bool swap,
			    struct event *event)
{
	int32_t tid = (int32_t)load_u32(ids + 4, swap);

	if (tid == event->tid)
		event->pid = tid_checked((int32_t)load_u32(ids, swap));
	else
		worker->in_namespace |= tid > 0;
}

/* These give the number of events that they made. */
static inline size_t decode_sample(struct perf_worker *worker, const struct perf_attr *attr,
				   struct cursor sample, struct event *event)
{
	const struct perf_reader *reader = worker->reader;
	const uint8_t *ids = sample.at + attr->sample.tid;
	int32_t tid = attr->sample.tid ? (int32_t)load_u32(ids + 4, sample.swap) : TID_NONE;
	struct cursor raw = perf_sample_raw(attr, sample);

	event->cpu = attr->sample.cpu ?
			     cpu_checked(load_u32(sample.at + attr->sample.cpu, sample.swap)) :
			     CPU_NONE;
	event->buffer = 0;
	raw.failed |= attr->type != ATTR_TYPE_TRACEPOINT;
	if (raw.failed) {
		const struct event *like = &reader->samples[attr - reader->file->attrs.all.items];

		*event = (struct event){ .time_ns = event->time_ns,
					 .tid = tid_checked(tid),
					 .pid = TID_NONE,
					 .type = like->type,
					 .cpu = event->cpu,
					 .kind = like->kind };
	} else if (UNLIKELY(!decoder_decode(worker->decoder, raw.at, cursor_left(&raw), event))) {
		worker->unread_records++;
		return 0;
	}
	/* The thread that comes in is not traced, so nothing says how long it stays. */
	if (UNLIKELY(reader->side.only_arrivals) && event->kind == EVENT_SWITCH) {
		if (raw.failed)
			perf_switch_assemble(event, (struct perf_switch){ .leaves = true });
		event->sched_switch.next_tid = TID_NONE;
	}
	if (attr->sample.tid)
		take_pid(worker, ids, sample.swap, event);
	if (!trace_info_wants_detail(reader->info, event))
		return 1;
	describe_sample(worker, attr, raw, event);
	return 2;
}

static inline size_t decode_record(struct perf_worker *worker, const struct perf_attr *attr,
				   struct perf_record record, struct event *event)
{
	size_t count =
		record.type == RECORD_SAMPLE ?
			decode_sample(worker, attr,
				      cursor_over(record.bytes, record.size, record.swap), event) :
			side_record_decode(&worker->reader->side, attr, record, event);

	if (worker->contexts && count && record.type == RECORD_SAMPLE)
		count += context_reader_note(worker->contexts, attr, record, &event[count - 1]);
	if (UNLIKELY(attr->writes_backward) && count) {
		ARRAY_EXTEND(&worker->ring_bytes, (size_t)event->cpu + 1);
		worker->ring_bytes.items[event->cpu] += record.size;
	}
	return count;
}

/*
 * perf sched record logs sched_stat_runtime just before most switches. An unknown event shows only
 * that its CPU was running that thread, and the next event shows that too.
 */
static inline bool is_followed_at_once(const uint8_t *at, const uint8_t *next,
				       struct sample_places places)
{
	return load_u32(next, false) == RECORD_SAMPLE &&
	       load_u64(next + places.tid, false) == load_u64(at + places.tid, false) &&
	       load_u32(next + places.cpu, false) == load_u32(at + places.cpu, false) &&
	       load_u64(next + places.time, false) - load_u64(at + places.time, false) <=
		       AT_ONCE_NS;
}

/* The last place at which a record's events fit. */
static inline const struct event *last_room_of(const struct event_list *events)
{
	return events->items + events->capacity - EVENTS_OF_A_RECORD;
}

/*
 * Gives the new place of the list's end. To stop at a full list would make what is omitted depend
 * on who had the list before.
 */
static struct event *make_room(struct event_list *events, const struct event *end)
{
	events->count = (size_t)(end - events->items);
	ARRAY_RESERVE(events, events->count + EVENTS_OF_A_RECORD);
	return events->items + events->count;
}

/* The same for samples of one layout, as far as they lie in the window and hold no surprise. */
__attribute__((always_inline)) static inline void
decode_uniform(struct perf_worker *worker, const struct perf_attr *attr, const bool has_chains)
{
	const struct window *window = &worker->window;
	const uint8_t *at = window->bytes + (worker->offset - window->offset);
	const uint8_t *const end = window->bytes + MIN(window->size, worker->end - window->offset);
	const struct sample_places places = attr->sample;
	const size_t chain_at = attr->fixed_size + (has_chains ? sizeof(uint64_t) : 0);
	struct context_reader *contexts = worker->contexts;
	struct decoder *decoder = worker->decoder;
	const unsigned omitted_types =
		worker->reader->info->may_omit_unknown ? OMITTED_TYPE_LIMIT : 0;
	unsigned kept_cpu = UINT_MAX; /* these two are of the latest event that was kept */
	uint64_t kept_time = 0;
	struct event *event = worker->events.items + worker->events.count;
	const struct event *last = last_room_of(&worker->events);

	while ((size_t)(end - at) >= chain_at) {
		if (UNLIKELY(event > last)) {
			event = make_room(&worker->events, event);
			last = last_room_of(&worker->events);
		}
		struct perf_record sample = perf_record_over(at, false);
		uint64_t frames = has_chains ? load_u64(at + attr->fixed_size, false) : 0;
		size_t chain_size = MIN(frames, UINT16_MAX) * sizeof(uint64_t);
		size_t raw_at = chain_at + chain_size + sizeof(uint32_t);

		prefetch_for_writing(event + 16);
		if (has_chains)
			perf_prefetch_records(at);
		if (UNLIKELY(sample.type != RECORD_SAMPLE || sample.size > (size_t)(end - at) ||
			     raw_at > sample.size))
			break;
		size_t raw_size = load_u32(at + raw_at - sizeof(uint32_t), false);
		uint64_t time = load_u64(at + places.time, false);
		uint16_t cpu = cpu_checked(load_u32(at + places.cpu, false));
		if (UNLIKELY(raw_at + raw_size > sample.size || time > TIME_LIMIT))
			break;
		uint16_t unknown = decoder_unknown_type(decoder, at + raw_at, raw_size);
		/* A CPU's first event, and its first after a silence, are always kept. */
		if (unknown && unknown < omitted_types && cpu == kept_cpu &&
		    time - kept_time <= OMISSION_LIMIT_NS &&
		    sample.size + chain_at <= (size_t)(end - at) &&
		    is_followed_at_once(at, at + sample.size, places) &&
		    !(has_chains && contexts &&
		      context_reader_wants_stand_in(contexts, cpu, (int64_t)time))) {
			worker->omitted[unknown]++;
			at += sample.size;
			continue;
		}
		event->time_ns = (int64_t)time;
		event->cpu = cpu;
		event->buffer = 0;
		if (UNLIKELY(!decoder_decode(decoder, at + raw_at, raw_size, event)))
			break;
		take_pid(worker, at + places.tid, false, event);
		size_t notes =
			has_chains && contexts ?
				context_reader_note_chain(
					contexts, attr, sample,
					cursor_over(at + chain_at, chain_size, false), event) :
				0;
		kept_cpu = cpu;
		kept_time = time;
		at += sample.size;
		event += 1 + notes;
	}
	worker->offset = window->offset + (uint64_t)(at - window->bytes);
	worker->events.count = (size_t)(event - worker->events.items);
}

__attribute__((flatten, noinline)) static void decode_samples(struct perf_worker *worker,
							      const struct perf_attr *attr)
{
	if (perf_attr_has_context(attr))
		decode_uniform(worker, attr, true);
	else
		decode_uniform(worker, attr, false);
}

/* Does the scan's work, for a record that it has not read. */
static void look_over(struct perf_worker *worker, const struct perf_attr *attr,
		      struct perf_record record)
{
	struct perf_maps *found = &worker->found;
	size_t known = found->changes.count;

	worker->was_surprised |= perf_record_needs_scan(record);
	if (worker->was_surprised || !perf_record_changes_maps(record))
		return;
	perf_maps_take(found, attr, record, worker->offset);
	worker->was_surprised = found->anchor.address ||
				(found->changes.count > known &&
				 found->changes.items[known].time_ns < worker->presumed->first_ns);
}

static void decode_next(struct perf_worker *worker)
{
	const struct perf_reader *reader = worker->reader;
	struct window *window = &worker->window;
	const struct perf_file *file = reader->file;
	struct perf_record record = perf_record_at(window, worker->offset, file->swap);

	if (UNLIKELY(!record.size)) {
		worker->was_surprised = true;
		worker->offset = worker->end;
		return;
	}
	ARRAY_RESERVE(&worker->events, worker->events.count + 2 * EVENTS_OF_A_RECORD);
	struct event *event = &worker->events.items[worker->events.count];
	const struct perf_attr *attr = perf_attrs_find(&file->attrs, record);
	if (worker->presumed)
		look_over(worker, attr, record);
	event->time_ns = perf_record_time(attr, record);
	worker->offset += record.size;
	if (UNLIKELY(event->time_ns == TIME_NONE)) {
		worker->offset += perf_record_extra(record);
		return;
	}
	worker->events.count += decode_record(worker, attr, record, event);
	if (UNLIKELY(record.type == RECORD_LOST))
		event->time_ns = perf_loss_time(file, window, worker->offset, event->time_ns);
	if (UNLIKELY(reader->side.only_arrivals) && record.type == RECORD_SAMPLE)
		for (; event < worker->events.items + worker->events.count; event++)
			if (event->kind == EVENT_SWITCH &&
			    side_records_tell_of_preemption(file, window, worker->offset,
							    event->tid))
				event->sched_switch.prev_state = 0;
}

static void note_omitted(struct perf_worker *worker, struct event_list *events)
{
	for (uint16_t type = 0; type < OMITTED_TYPE_LIMIT; type++) {
		if (!worker->omitted[type])
			continue;
		struct event note = event_note(&events->items[events->count - 1], EVENT_OMITTED);
		note.omitted.count = worker->omitted[type];
		note.omitted.type = type;
		ARRAY_PUSH(events, note);
		worker->omitted[type] = 0;
	}
}

static bool is_as_presumed(const struct perf_worker *worker, const struct event_list *events)
{
	return worker->offset == worker->end &&
	       (!events->count || events->items->time_ns >= worker->presumed->first_ns);
}

static void give_up(struct perf_reader *reader, struct perf_worker *worker,
		    struct event_list *events)
{
	if (!worker->presumed || reader->file->outline == OUTLINE_CONFIRMED)
		worker->has_seen_change = true;
	else
		reader->base.is_abandoned = true;
	if (worker->presumed)
		events->count = worker->found.changes.count = 0;
}

void perf_decode_run(struct run_reader *base, unsigned index, const struct run *run,
		     struct event_list *events)
{
	struct perf_reader *reader = (struct perf_reader *)base;
	struct perf_worker *worker = reader->workers[index];
	struct window *window = &worker->window;
	size_t place = (size_t)(run - base->runs->all.items);
	struct deferred_run *deferred = reader->deferred ? &reader->deferred_runs[place] : NULL;

	window_retarget(window, reader->file->segments.items[run->segment]);
	window->step = MIN(run->size, 2 * RUN_SIZE);
	worker->offset = run->offset;
	worker->end = run->offset + run->size;
	worker->events = *events;
	worker->in_namespace = worker->was_surprised = false;
	worker->presumed = run->flags & RUN_IS_PRESUMED ? run : NULL;
	worker->found.changes.count = 0;
	if (worker->contexts)
		context_reader_begin_run(worker->contexts, deferred ? &deferred->chains : NULL);
	while (worker->offset < worker->end) {
		decode_next(worker);
		if (reader->uniform && worker->offset < worker->end &&
		    worker->offset - window->offset < window->size)
			decode_samples(worker, reader->uniform);
	}
	*events = worker->events;
	if (run->flags & (RUN_IS_UNORDERED | RUN_IS_PRESUMED))
		events_sort(events->items, events->count);
	note_omitted(worker, events);
	if (worker->was_surprised || (worker->presumed && !is_as_presumed(worker, events)))
		give_up(reader, worker, events);
	for (size_t i = 0; deferred && i < worker->found.changes.count; i++)
		ARRAY_PUSH(&deferred->changes, worker->found.changes.items[i]);
	reader->runs_in_namespace[place] = worker->in_namespace;
}
