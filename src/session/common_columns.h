/* What several reports have in their rows: a struct of cells, its columns, and how to fill it. */
#pragma once

#include "aggregate/stats.h"
#include "aggregate/top.h"
#include "output/actor_text.h"
#include "session/session.h"

/* Text that cells point to. Zeroed is empty. */
struct labels {
	struct text waker;
	struct text holder;
};

void labels_clear(struct labels *labels);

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
/* The group comes first in its row. People always see its window in the heading. */
void group_columns(struct column *columns, const struct question *question, unsigned by,
		   enum placing placing);
/* With NULL for the key, all are missing. */
struct group_cells group_cells(const struct groups *groups, const struct group_key *key);

struct interval_cells {
	int64_t start_ns;
	int64_t end_ns;
	int64_t duration_ns;
	int64_t self_ns;
	int64_t expected_ns;
	int64_t predicted_ns;
	int64_t delay_ns;
	const char *kind;
	const char *name;
	const char *comm;
	const char *waker;
	const char *waker_kind;
	const char *waker_label;
	struct cell waker_certain;
	int32_t waker_tid;
	int32_t tid;
	int32_t pid;
	int16_t prio;
	uint16_t cpu;
};

void interval_columns(struct column *columns, size_t offset, const struct subject *subject);
struct interval_cells interval_cells(const struct session *session, uint32_t trace,
				     const struct interval *interval, struct labels *labels);

struct holder_cells {
	const char *kind;
	const char *name;
	const char *label;
	int32_t tid;
};

/* People see one column under `title`, unless that is NULL. */
void holder_columns(struct column *columns, size_t offset, const char *title);
/* With NULL for the holder, all are missing. With NULL for the text, the label is. */
struct holder_cells holder_cells(const struct model *model, const actor *holder,
				 struct text *label);

struct figure_cells {
	struct figures of;
	struct cell percentiles[PERCENTILE_COUNT];
	struct cell exact;
};

extern const struct column figure_columns[];
struct figure_cells figure_cells(struct figures figures);
