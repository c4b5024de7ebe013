/* Runs the model and passes the intervals that a query chooses to a view. */
#pragma once

#include "analysis/query.h"
#include "model/model.h"

/* Only `add` is required. */
struct view {
	bool wants_holders;
	/* A pass starts: drop what an earlier one gave. */
	void (*reset)(struct view *view);
	void (*add)(struct view *view, const struct interval *interval, struct route route);
	void (*add_open)(struct view *view, const struct interval *interval, struct route route);
	/* As sink.flush. */
	void (*flush)(struct view *view);
};

/* Whether each name passes a list of globs, as it is found out. */
struct verdicts {
	uint8_t *items;
	size_t count;
	size_t capacity;
};

struct selection {
	struct sink sink;
	struct model *model;
	const struct query *query;
	struct view *view;
	/* Once a pass has begun: */
	int64_t begin_ns;
	int64_t end_ns;
	int64_t first_window_ns;
	uint64_t offered; /* intervals of the wanted kinds */
	uint64_t matched;
	uint64_t matched_open;
	bool narrows; /* by more than kind */
	struct verdicts comms;
	struct verdicts names;
};

void selection_init(struct selection *selection, struct model *model, const struct query *query);
void selection_clear(struct selection *selection);
bool selection_run(struct selection *selection, struct view *view, struct error *err);
/* Ends the run early. */
void selection_stop(struct selection *selection);
/* Whether the filters on tid, pid and name choose the thread, by its last name. */
bool selection_has_thread(struct selection *selection, const struct thread *thread);
bool query_has_process_of(const struct query *query, const struct thread *thread);
