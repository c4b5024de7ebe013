/* A diagnosis as people and scripts get it. */
#pragma once

#include "cli/columns.h"
#include "cli/verdict.h"

struct answer {
	size_t number;
	enum question question;
	struct diagnosis diagnosis;
	struct recurrence recurrence; /* with no delays, if it was not counted */
};

/* The verdict alone, after a lead such as "1. ". */
void answer_write_verdict(const struct session *session, const struct answer *answer,
			  const char *lead);
/* For people: the verdict, the timeline and the advice. */
void answer_write(const struct session *session, const struct answer *answer);
/* For JSON: one row with all that. */
void answer_write_row(const struct session *session, const struct answer *answer,
		      struct table *table);
/* The cause, by_tid and by_name. `model` is NULL for the columns alone. */
void columns_cause(struct row *row, const struct model *model, enum cause cause, actor by,
		   struct text *label);
