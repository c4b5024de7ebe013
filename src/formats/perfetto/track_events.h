/* Programs' TrackEvent slices and counters, which are read as the matching atrace markers. */
#pragma once

#include "event/reader.h"
#include "formats/perfetto/clocks.h"

struct track_marker {
	int64_t time_ns;
	int64_t number; /* a cookie or a value */
	uint32_t order;
	int32_t tid;
	int32_t pid;
	name_id name;
	name_id track;
	char letter;   /* as in atrace's text */
	uint8_t clock; /* until the reader has finished */
};

/* By time. */
struct marker_list {
	ARRAY(struct track_marker);
};

/* Zeroed but for `names`, it is ready. */
struct track_reader {
	struct names *names;
	KEYED_ARRAY(struct track_sequence) sequences; /* by id */
	KEYED_ARRAY(struct track) tracks;	      /* by uuid */
	struct marker_list markers;
	uint64_t unread;
};

/* Any packet. */
void track_reader_take(struct track_reader *reader, const struct packet *packet);
/* Gives up the markers, and frees the rest. */
struct marker_list track_reader_finish(struct track_reader *reader, const struct clocks *clocks);
/* As atrace would have written it. */
void track_marker_text(struct text *out, const struct track_marker *marker,
		       const struct names *names);

/* frame_timeline.c. Zeroed is empty. */
struct timeline_reader {
	KEYED_ARRAY(struct timeline_slice) slices; /* by cookie */
};

void timeline_reader_take(struct timeline_reader *reader, const struct packet *packet);
/* Gives a note for each frame of an app, by time, and frees the rest. */
struct event_list timeline_reader_finish(struct timeline_reader *reader);
