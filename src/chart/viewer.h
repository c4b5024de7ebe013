/* A session's timechart, and what the page's questions about it share. */
#pragma once

#include "chart/chart.h"
#include "report/events.h"
#include "why/answer.h"

#include <pthread.h>

struct viewer {
	struct session *session;
	const struct question *asked;
	struct question question; /* the same, with a subject that the trace holds */
	struct chart chart;
	struct diagnosis_cache cache;
	struct findings findings;
	ARRAY(struct answer) answers; /* of those */
	struct text no_findings;      /* the sentence for that, if they were looked for */
	uint64_t stamp;		      /* of the trace's files, when they were read */
	/* Writes the listing without disturbing the model. Gives a pipe to read it from, or 0. */
	int (*start_listing)(struct session *session, struct event_listing *listing,
			     struct error *err);
};

#define VIEWER_LIMIT 2

/* One for each trace of a page. */
struct viewers {
	struct viewer items[VIEWER_LIMIT];
	size_t count;
	pthread_mutex_t unready; /* held while the charts are being made */
	struct error failure;	 /* to make them */
};

void viewer_init(struct viewer *viewer, struct session *session);
/* Chooses the subject, and refuses a trace or a time range that cannot be shown. */
bool viewer_check_trace(struct viewer *viewer, struct error *err);
bool viewer_make_chart(struct viewer *viewer, struct error *err);
/* False if the trace's files have changed since the chart was made. */
bool viewer_check_files(const struct viewer *viewer, struct error *err);
void viewer_clear(struct viewer *viewer);
