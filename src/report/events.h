/* A trace's events as text that whylate reads back, with its gaps. */
#pragma once

#include "session/session.h"
#include "timeline/tracks.h"

/* Is given each line as the text before and after its time; or other text, with TIME_NONE. */
struct event_line_taker {
	void (*take)(struct event_line_taker *taker, int64_t time_ns, struct span head,
		     struct span tail);
};

struct event_listing {
	struct query query; /* with no kinds */
	size_t limit;
	/* Optional, in order, and with their ends. The pass stops after the last. */
	const struct time_range *stretches;
	size_t stretch_count;
	bool is_complete;		/* as by --complete; then it may have one stretch at most */
	struct event_line_taker *taker; /* optional; then nothing is written */
	uint64_t written;
};

/* The model must be settled. */
bool event_listing_write(struct event_listing *listing, const struct session *session,
			 struct output *out, struct error *err);

/* complete_cut.c: the times whose events a cut needs, so that its intervals read back whole. */
struct cut {
	struct time_range main;		    /* with its end */
	ARRAY(struct time_range) stretches; /* that, and single moments before and after it */
};

/* Two passes. The query has the threads and the time that were chosen. Free `stretches` after it.
 */
bool cut_find(struct cut *cut, struct model *model, const struct query *query, struct error *err);

/* whylate events. */
bool report_events(struct session *session, struct error *err);
