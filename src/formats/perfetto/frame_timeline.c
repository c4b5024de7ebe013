/* SurfaceFlinger's FrameTimeline: when each frame of an app was to be done, and when it was. */
#include "event/catalog.h"
#include "event/reorder.h"
#include "formats/perfetto/track_events.h"

enum { EXPECTED_START = 3, ACTUAL_START = 4, FRAME_END = 5 };
enum { FIELD_COOKIE = 1, FIELD_TOKEN = 2, FIELD_PID = 4, FIELD_JANK = 9 };

struct timeline_slice {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t token;
	uint32_t jank;
	int32_t pid;
	bool is_actual;
};

void timeline_reader_take(struct timeline_reader *reader, const struct packet *packet)
{
	struct cursor message = packet->content.bytes;

	for (struct proto_field field; proto_next(&message, &field);) {
		uint64_t cookie = proto_find(field.bytes, FIELD_COOKIE).number;
		struct timeline_slice *slice = KEYED_FIND(&reader->slices, cookie);

		if (field.id == FRAME_END && slice)
			slice->end_ns = time_clamped(packet->time);
		else if (field.id == EXPECTED_START || field.id == ACTUAL_START)
			*KEYED_ADD(&reader->slices, cookie) = (struct timeline_slice){
				time_clamped(packet->time),
				0,
				(uint32_t)proto_find(field.bytes, FIELD_TOKEN).number,
				(uint32_t)proto_find(field.bytes, FIELD_JANK).number,
				tid_checked((int64_t)proto_find(field.bytes, FIELD_PID).number),
				field.id == ACTUAL_START
			};
	}
}

static uint32_t length_of(const struct timeline_slice *slice)
{
	return (uint32_t)MIN(MAX(slice->end_ns - slice->start_ns, 0), UINT32_MAX);
}

static uint64_t key_of(const struct timeline_slice *slice)
{
	return (uint64_t)(uint32_t)slice->pid << 32 | slice->token;
}

static struct event note_of(const struct timeline_slice *actual,
			    const struct timeline_slice *expected)
{
	int64_t delay_us = expected ? MAX(actual->start_ns - expected->start_ns, 0) / NS_PER_US : 0;

	return (struct event){
		actual->start_ns,
		TID_NONE,
		actual->pid,
		.cpu = CPU_NONE,
		.kind = EVENT_FRAME_TIMELINE,
		.frame = { actual->token, length_of(actual), expected ? length_of(expected) : 0,
			   (uint32_t)MIN(delay_us, (1 << 19) - 1), actual->jank % (1 << 13) }
	};
}

struct event_list timeline_reader_finish(struct timeline_reader *reader)
{
	const struct timeline_slice *all = reader->slices.items;
	struct event_list notes = { 0 };
	struct map expected = { 0 };

	foreach (slice, &reader->slices)
		if (!slice->is_actual && length_of(slice))
			map_put(&expected, key_of(slice), (uint32_t)(slice - all) + 1);
	foreach (slice, &reader->slices) {
		uint32_t place = map_get(&expected, key_of(slice));

		if (slice->is_actual && length_of(slice))
			ARRAY_PUSH(&notes, note_of(slice, place ? &all[place - 1] : NULL));
	}
	events_sort(notes.items, notes.count);
	map_clear(&expected);
	KEYED_CLEAR(&reader->slices);
	return notes;
}
