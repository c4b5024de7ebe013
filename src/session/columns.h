/* The columns that several commands share. With NULL for the data, each gives its columns alone. */
#pragma once

#include "aggregate/stats.h"
#include "aggregate/top.h"
#include "session/session.h"

enum placing {
	PLACE_IN_COLUMNS,
	PLACE_IN_HEADING,
	PLACE_IN_HEADING_ONLY, /* scripts find the same in other columns */
};

void columns_window(struct row *row, const struct selection *selection, int64_t window);
struct cell *columns_trace(struct row *row, const char *key, const char *title,
			   const struct selection *selection, uint32_t trace);
/* The group's cells. People always see its window in the heading. */
void columns_group(struct row *row, unsigned by, const struct groups *groups,
		   const struct group_key *key, enum placing placing);
/* `--by`, or else the default, with the windows if there are any, and the traces if it must. */
unsigned question_groups(const struct question *question, unsigned default_by);

/* Text that a row's cells point to. Zeroed is empty. */
struct labels {
	struct text waker;
	struct text holder;
};

void labels_clear(struct labels *labels);

void columns_interval(struct row *row, const struct question *question, const struct model *model,
		      const struct interval *interval, struct labels *labels);
/* holder, by_tid and by_name; people see one column under `title`, unless it is NULL. */
void columns_holder(struct row *row, const struct model *model, const actor *holder,
		    const char *title, struct labels *labels);
void columns_figures(struct row *row, const struct figures *figures);

/* "rt-hog (198)", "irq eth0", "idle": not yet escaped. */
void actor_describe(struct text *out, const struct model *model, actor who, name_id comm);
/* "FIFO 50" cannot be told from "RR 50", so it is "RT 50"; also "nice -5" and "deadline". */
void prio_describe(struct text *out, int prio);
