/* What several reports have in their rows: a struct of cells, its columns, and how to fill it. */
#pragma once

#include "aggregate/stats.h"
#include "aggregate/top.h"
#include "output/actor_text.h"
#include "session/session.h"

struct window_cells {
	int64_t period;
	struct window_span span;
};

/* There are none if the query has no windows. */
void window_columns(struct column *columns, size_t offset, const struct query *query);
struct window_cells window_cells(const struct selection *selection, int64_t window);

struct group_cells {
	const char *trace;
	struct window_cells window;
	const char *process;
	const char *comm;
	const char *name;
	const char *stack;
	const char *kind;
	int32_t pid;
	int32_t tid;
	int16_t prio;
	uint16_t cpu;
};

enum placing {
	PLACE_IN_COLUMNS,
	PLACE_IN_HEADING,
	PLACE_IN_HEADING_ONLY, /* scripts find the same in other columns */
};

/* `--by`, or else the default, with the windows if there are any, and the traces if it must. */
unsigned question_groups(const struct question *question, unsigned default_by);
/* Between runs, threads are matched by name, as their tids differ. */
unsigned groups_across_runs(unsigned by);
/* The group comes first in its row. People always see its window in the heading. */
void group_columns(struct column *columns, const struct question *question, unsigned by,
		   enum placing placing);
/* For NO_GROUP, all are missing. */
struct group_cells group_cells(const struct groups *groups, uint32_t group);

struct interval_cells {
	struct interval of;
	int64_t duration_ns;
	int64_t usual_ns;
	bool late;
	int64_t expected_ns;
	int64_t predicted_ns;
	int64_t queued_ns;
	uint64_t bytes;
	const char *operation;
	const char *owner;
	const char *owner_label;
	int32_t owner_tid;
	const char *trace;
	const char *kind;
	const char *name;
	const char *comm;
	const char *waker;
	const char *interface;
	const char *waker_kind;
	const char *waker_label;
	struct cell waker_certain;
	int32_t waker_tid;
	int32_t tid;
	int32_t pid;
};

void interval_columns(struct column *columns, size_t offset, const struct subject *subject);
struct interval_cells interval_cells(const struct session *session, uint32_t trace,
				     const struct interval *interval);

/* The labels that recent rows had. Zeroed is empty. */
struct waker_labels {
	struct waker_label {
		struct waker waker;
		const char *text;
	} recent[256];
};

/* The same for one of many intervals of the first trace. */
struct interval_cells interval_cells_of_many(const struct session *session,
					     const struct interval *interval,
					     struct waker_labels *labels);

/* Who held the CPU, and for how much of some waiting. */
struct holder_cells {
	int64_t held_ns;
	double share;
	int32_t tid;
	const char *kind;
	const char *name;
	const char *label;
};

#define NO_HOLDER ((struct holder_cells){ TIME_NONE, SHARE_NONE, TID_NONE })

/* People see the share, and the label under `title` unless that is NULL. */
struct column *holder_columns(struct column *columns, size_t offset, const char *title);
/* It leaves the time, the share and the label for the report to set. */
struct holder_cells holder_cells(const struct model *model, actor holder);

/* One of the longest intervals, with its main holder if it is a wait. */
struct top_cells {
	struct interval_cells interval;
	struct holder_cells holder;
};

struct top_cells top_cells(const struct session *session, const struct top_entry *entry);

struct figure_cells {
	struct figures of;
	struct cell percentiles[PERCENTILE_COUNT];
	struct cell exact;
};

extern const struct column figure_columns[];
struct figure_cells figure_cells(const struct model *model, struct figures figures);
