#include "formats/perfetto/track_events.h"

#include "event/catalog.h"
#include "formats/perfetto/schema.h"

#include <inttypes.h>

#define OWN_CLOCKS_KEPT 4
#define ANCESTOR_LIMIT 16

enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT = 5,
	TRACK_STATIC_NAME = 10
};
enum { OWNER_PID = 1, OWNER_TID = 2 };
enum {
	FIELD_TYPE = 9,
	FIELD_NAME_ID = 10,
	FIELD_TRACK = 11,
	FIELD_NAME = 23,
	FIELD_VALUE = 30,
	FIELD_REAL_VALUE = 44
};
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };
enum { DEFAULTS_OF_EVENTS = 11, INTERNED_NAME = 2, INTERNED_ID = 1, INTERNED_TEXT = 2 };

struct track {
	uint64_t parent;
	int32_t pid; /* both are 0 if it has none of its own */
	int32_t tid;
	name_id name;
	uint32_t depth; /* of its open slices */
};

/* A clock that a sequence has defined, by what it read at one time of a built-in clock. */
struct own_clock {
	uint64_t id;
	uint64_t start;
	uint64_t now; /* an incremental one's events each give the time since the last */
	uint64_t unit_ns;
	int64_t base_ns;
	uint8_t base;
	bool is_incremental;
};

struct track_sequence {
	struct map names; /* by their interned ids */
	struct own_clock clocks[OWN_CLOCKS_KEPT];
	uint64_t default_track;
	uint32_t default_clock;
};

static void take_clocks(struct track_sequence *sequence, struct cursor snapshot)
{
	struct own_clock base = { 0 };
	struct proto_field field;

	for (struct cursor rest = snapshot; proto_next_of(&rest, SNAPSHOT_CLOCK, &field);) {
		uint64_t id = proto_find(field.bytes, CLOCK_ID).number;

		if (id && id < BUILTIN_CLOCK_LIMIT && base.base != CLOCK_BOOT)
			base = (struct own_clock){
				.base = (uint8_t)id,
				.base_ns = time_clamped(proto_find(field.bytes, CLOCK_TIME).number)
			};
	}
	while (base.base && proto_next_of(&snapshot, SNAPSHOT_CLOCK, &field)) {
		base.id = proto_find(field.bytes, CLOCK_ID).number;
		base.start = base.now = proto_find(field.bytes, CLOCK_TIME).number;
		base.unit_ns =
			MIN(proto_find(field.bytes, CLOCK_UNIT).number ?: 1, (uint64_t)NS_PER_S);
		base.is_incremental = proto_find(field.bytes, CLOCK_IS_INCREMENTAL).number;
		if (base.id >= BUILTIN_CLOCK_LIMIT && base.id < CLOCK_LIMIT)
			sequence->clocks[base.id % OWN_CLOCKS_KEPT] = base;
	}
}

/* False if its clock is not known. */
static bool take_time(struct track_sequence *sequence, const struct packet *packet,
		      struct track_marker *marker)
{
	uint32_t id = packet->clock ?: (sequence->default_clock ?: CLOCK_BOOT);
	struct own_clock *clock = &sequence->clocks[id % OWN_CLOCKS_KEPT];

	marker->time_ns = time_clamped(packet->time);
	marker->clock = (uint8_t)id;
	if (id < BUILTIN_CLOCK_LIMIT)
		return true;
	if (clock->id != id)
		return false;
	clock->now = clock->is_incremental ? clock->now + packet->time : packet->time;
	marker->time_ns = time_clamped(clock->base_ns +
				       ((wide_int)clock->now - clock->start) * clock->unit_ns);
	marker->clock = clock->base;
	return true;
}

static void take_track(struct track_reader *reader, struct cursor descriptor)
{
	struct track *track =
		KEYED_FIND_OR_ADD(&reader->tracks, proto_find(descriptor, TRACK_UUID).number);

	for (struct proto_field field; proto_next(&descriptor, &field);) {
		if (field.id == TRACK_NAME || field.id == TRACK_STATIC_NAME)
			track->name = names_intern(reader->names, proto_text(field));
		else if (field.id == TRACK_PARENT)
			track->parent = field.number;
		if (field.id == TRACK_PROCESS || field.id == TRACK_THREAD)
			track->pid = MAX(
				tid_checked((int64_t)proto_find(field.bytes, OWNER_PID).number), 0);
		if (field.id == TRACK_THREAD)
			track->tid = MAX(
				tid_checked((int64_t)proto_find(field.bytes, OWNER_TID).number), 0);
	}
}

/* A track that is no thread's goes by the nearest thread or process above it. */
static void find_owner(const struct track_reader *reader, const struct track *track,
		       struct track_marker *marker)
{
	for (int i = 0; track && !track->pid && i < ANCESTOR_LIMIT; i++)
		track = track->parent ? KEYED_FIND(&reader->tracks, track->parent) : NULL;
	marker->pid = track ? track->pid : 0;
	marker->tid = track ? (track->tid ?: track->pid) : 0;
}

static int64_t whole_value(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value > -1e18 && value < 1e18 ? (int64_t)value : 0;
}

/* False if it is of a sort that we do not read. */
static bool take_event(struct track_reader *reader, const struct track_sequence *sequence,
		       struct cursor event, struct track_marker *marker)
{
	static const char letters[][5] = { "BEIC", "GHIC" };
	uint64_t uuid = sequence->default_track;
	uint64_t type = 0;

	for (struct proto_field field; proto_next(&event, &field);) {
		if (field.id == FIELD_TYPE)
			type = field.number;
		else if (field.id == FIELD_TRACK)
			uuid = field.number;
		else if (field.id == FIELD_NAME)
			marker->name = names_intern(reader->names, proto_text(field));
		else if (field.id == FIELD_NAME_ID)
			marker->name = map_get(&sequence->names, field.number);
		else if (field.id == FIELD_VALUE || field.id == FIELD_REAL_VALUE)
			marker->number = field.id == FIELD_VALUE ? (int64_t)field.number :
								   whole_value(field.number);
	}
	struct track *track = KEYED_FIND(&reader->tracks, uuid);
	if (!track || type < TYPE_BEGIN || type > TYPE_COUNTER)
		return false;
	find_owner(reader, track, marker);
	marker->letter = letters[!track->tid][type - TYPE_BEGIN];
	marker->track = track->name;
	if (type == TYPE_COUNTER)
		marker->name = track->name;
	if (track->tid || type > TYPE_END)
		return true;
	/* Slices on one track nest, so the track and the depth make a cookie. */
	track->depth -= type == TYPE_END && track->depth;
	marker->number = (int64_t)(track - reader->tracks.items) << 20 | track->depth % (1 << 20);
	track->depth += type == TYPE_BEGIN;
	return true;
}

void track_reader_take(struct track_reader *reader, const struct packet *packet)
{
	uint32_t id = packet->content.id;
	struct track_marker marker = { .order = (uint32_t)reader->markers.count };

	if (id == PACKET_BUNDLE)
		return;
	struct track_sequence *sequence =
		KEYED_FIND_OR_ADD(&reader->sequences, packet->sequence_id);
	if (packet->clears_state)
		map_clear(&sequence->names);
	if (packet->has_defaults) {
		struct cursor defaults = proto_find(packet->whole, PACKET_DEFAULTS).bytes;

		sequence->default_clock = (uint32_t)proto_find(defaults, PACKET_CLOCK_ID).number;
		sequence->default_track =
			proto_find(proto_find(defaults, DEFAULTS_OF_EVENTS).bytes, FIELD_TRACK)
				.number;
	}
	struct cursor interned = packet->interned;
	for (struct proto_field name; proto_next_of(&interned, INTERNED_NAME, &name);)
		map_put(&sequence->names, proto_find(name.bytes, INTERNED_ID).number,
			names_intern(reader->names,
				     proto_text(proto_find(name.bytes, INTERNED_TEXT))));
	/* A packet of any sort moves an incremental clock on. */
	bool has_time = id != PACKET_CLOCKS && take_time(sequence, packet, &marker);
	if (id == PACKET_CLOCKS)
		take_clocks(sequence, packet->content.bytes);
	else if (id == PACKET_TRACK)
		take_track(reader, packet->content.bytes);
	else if (id == PACKET_TRACK_EVENT && has_time &&
		 take_event(reader, sequence, packet->content.bytes, &marker))
		ARRAY_PUSH(&reader->markers, marker);
	else
		reader->unread += id == PACKET_TRACK_EVENT;
}

static int compare_markers(const void *a, const void *b)
{
	const struct track_marker *left = a;
	const struct track_marker *right = b;

	return COMPARE(left->time_ns, right->time_ns) ?: COMPARE(left->order, right->order);
}

struct marker_list track_reader_finish(struct track_reader *reader, const struct clocks *clocks)
{
	foreach (sequence, &reader->sequences)
		map_clear(&sequence->names);
	KEYED_CLEAR(&reader->sequences);
	KEYED_CLEAR(&reader->tracks);
	foreach (marker, &reader->markers)
		marker->time_ns = clocks_to_boot(clocks, marker->clock, marker->time_ns);
	ARRAY_SORT(&reader->markers, compare_markers);
	return reader->markers;
}

void track_marker_text(struct text *out, const struct track_marker *marker,
		       const struct names *names)
{
	bool is_async = marker->letter == 'G' || marker->letter == 'H';

	text_add_char(out, marker->letter);
	text_add_char(out, '|');
	text_add_int(out, marker->pid);
	if (is_async)
		text_printf(out, "|%s", names_text(names, marker->track) ?: "track");
	if (marker->letter != 'E' && marker->letter != 'H') {
		text_add_char(out, '|');
		text_add(out, names_text(names, marker->name) ?: "?");
	}
	if (is_async || marker->letter == 'C')
		text_printf(out, "|%" PRId64, marker->number);
}
