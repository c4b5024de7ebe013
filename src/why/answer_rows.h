/* Answers and their causes as rows, for scripts. */
#pragma once

#include "session/common_columns.h"
#include "why/answer.h"

struct cause_cells {
	const char *name;
	struct holder_cells by;
};

void cause_columns(struct column *columns, size_t offset);
struct cause_cells cause_cells(const struct model *model, const struct cause *cause, actor by);

void answer_columns(struct column *columns, const struct session *session);
void answer_write_row(const struct session *session, const struct answer *answer);
