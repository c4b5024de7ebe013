/* Async slices, and the time for which each counter had a value. */
#include "model/state.h"

/* Past this many, those that have ended are dropped, and then all if most are open. */
#define ENTRY_LIMIT (1U << 16)

struct entry {
	uint64_t key;
	struct interval interval;
	bool is_open;
};

struct markers {
	KEYED_ARRAY(struct entry) entries;
};

static void clear_markers(void *state)
{
	KEYED_CLEAR(&((struct markers *)state)->entries);
}

static struct entry *entry_of(struct model *model, const struct event *event)
{
	struct markers *markers = tracker_state(model, TRACKER_marker);
	const int64_t parts[] = { event->marker.pid, event->marker.track ?: event->name,
				  event->kind == EVENT_COUNTER ? INT64_MIN : event->marker.number };
	uint64_t key = hash_bytes(parts, sizeof(parts));

	if (markers->entries.count == ENTRY_LIMIT) {
		KEYED_KEEP(entry, &markers->entries, entry->key, entry->is_open);
		if (markers->entries.count > ENTRY_LIMIT / 2) {
			model->quality.unfinished += markers->entries.count;
			KEYED_CLEAR(&markers->entries);
		}
	}
	struct entry *entry = KEYED_FIND_OR_ADD(&markers->entries, key);
	entry->key = key;
	return entry;
}

static void end_entry(struct model *model, struct entry *entry)
{
	struct interval *interval = &entry->interval;

	interval->end_ns = model->now_ns;
	interval->self_ns = interval_length(interval);
	if (entry->is_open)
		emit_unless(model, interval, tracker_has_gap_since(model, interval->start_ns));
	entry->is_open = false;
}

/* It goes by the thread that began it. */
static void follow_marker(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);
	struct entry *entry = entry_of(model, event);
	bool is_counter = event->kind == EVENT_COUNTER;

	if (is_counter && entry->is_open && entry->interval.value == event->marker.number)
		return;
	if (event->kind != EVENT_ASYNC_BEGIN)
		end_entry(model, entry);
	if (event->kind == EVENT_ASYNC_END)
		return;
	entry->is_open = true;
	entry->interval = interval_of_logger(model, thread, is_counter ? KIND_COUNTER : KIND_ASYNC,
					     event->name, event->cpu, model->now_ns);
	entry->interval.value = is_counter ? event->marker.number : 0;
}

/* A counter keeps its last value. */
static void finish(struct model *model)
{
	struct markers *markers = tracker_state(model, TRACKER_marker);

	foreach (entry, &markers->entries) {
		entry->interval.end_ns = model->now_ns;
		if (entry->interval.kind == KIND_COUNTER)
			end_entry(model, entry);
		else if (entry->is_open)
			emit_unfinished(model, &entry->interval);
	}
}

static const struct catalog_entry events[] = {
	{ .kind = EVENT_ASYNC_BEGIN, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_ASYNC_END, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
	{ .kind = EVENT_COUNTER, .payload = PAYLOAD_NAME_ONLY, .follow = follow_marker },
};

const struct tracker marker_tracker = { events,
					COUNT_OF(events),
					.kinds = KINDS_OF_MARKER_DETAILS,
					.state_size = sizeof(struct markers),
					.finish = finish,
					.clear = clear_markers };
