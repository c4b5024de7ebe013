/* A trace's events as text that whylate reads back, with its gaps. */
#pragma once

#include "session/session.h"
#include "timeline/tracks.h"

struct event_listing {
	struct query query; /* with no kinds */
	size_t limit;
	/* Optional, in order, and with their ends. The pass stops after the last. */
	const struct time_range *stretches;
	size_t stretch_count;
	/* Each event follows its time since the last, between two NULs. Nothing is flushed. */
	bool with_stamps;
	uint64_t written;
};

/* The model must be settled. */
bool event_listing_write(struct event_listing *listing, const struct session *session,
			 struct output *out, struct error *err);

/* whylate events. */
bool report_events(struct session *session, struct error *err);
