/* The tracks of a timechart that no interval gives: what ran on each CPU, and how many waited. */
#pragma once

#include "chart/chart_tracks.h"
#include "timeline/history.h"

/* Waits arrive by their ends, so each CPU's changes are gathered and sorted a batch at a time. */
struct queue_changes {
	ARRAY(int64_t) joins;
	ARRAY(int64_t) leaves;
	struct segment latest; /* which the next batch may lengthen */
};

/* Zeroed is empty. */
struct queues {
	ARRAY(struct queue_changes) cpus;
	int64_t flushed_ns;
};

void queues_add(struct queues *queues, int64_t start_ns, struct route route);
/* Brings the tracks up to the model's time, with the waits that are under way unless it `ends`. */
void queues_flush(struct queues *queues, const struct model *model, bool ends,
		  struct chart_tracks *chart);
void queues_clear(struct queues *queues);

/* After the pass. */
void chart_add_cpus(struct chart_tracks *chart, const struct history *history);
