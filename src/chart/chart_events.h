/* The tracks of a timechart that come from events which make no interval. */
#pragma once

#include "chart/chart_tracks.h"

/* Something that has begun, and has yet to meet the event that ends it. */
struct opening {
	int64_t start_ns;
	label_id row;
	int32_t owner; /* what its end must match */
	uint8_t kind;  /* of its event */
};

struct openings {
	ARRAY(struct opening);
};

/* Zeroed but for the pointers, it is empty. */
struct chart_events {
	struct chart_tracks *chart;
	const struct model *model;
	ARRAY(label_id) type_labels;
	ARRAY(struct segment) instants; /* by label: the latest, which more may fall on */
	struct openings attempts;
	struct openings transfers;
	KEYED_ARRAY(uint32_t) lock_callers; /* threads, by the wake lock's name */
};

/* Whether the trace has events whose fields are needed. The model must be settled. */
bool chart_events_want_details(const struct model *model);
void chart_events_add(struct chart_events *events, const struct event *event,
		      const struct detail *detail);
void chart_events_finish(struct chart_events *events);
void chart_events_clear(struct chart_events *events);
