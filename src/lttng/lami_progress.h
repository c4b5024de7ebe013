/* LAMI's progress lines, which come before the answer. */
#pragma once

#include "output/output.h"

struct lami_progress {
	float written;
	float pass_start;
	float pass_done;
};

/* `done` is the share of the current pass over the trace. */
void lami_progress_write(struct lami_progress *progress, struct output *out, float done);
void lami_progress_finish(struct lami_progress *progress, struct output *out);
