/* The figures of earlier runs, which check's ratios are limits on. */
#pragma once

#include "aggregate/checks.h"
#include "session/session.h"

/* It stays open, as a check that fails wants its findings, and a pipe can be read only once. */
struct open_baseline {
	struct question question;
	struct output style;
	struct session session;
};

/* Zeroed is empty. */
struct baseline_runs {
	const struct assertions *assertions;
	struct names *groups;	/* their parts as text, as each trace has its own ids */
	ARRAY(int64_t) figures; /* by group and assertion: that of the run which allows the most */
	ARRAY(struct open_baseline *) open;
	ARRAY(bool) is_met; /* by group: the traces that are checked have it too */
};

/* Whether a ratio is on a count or a total, which compare only one whole run with another. */
bool baseline_has_sums(const struct assertions *assertions);
/* Reads the question's baselines, and adds their caveats to the session's notes. */
bool baseline_runs_read(struct baseline_runs *runs, struct session *session, struct error *err);
/* For `baseline_of` in struct checks. NO_GROUP gets the figure that allows the least. */
int64_t baseline_figure(void *owner, const struct groups *groups, uint32_t group, size_t place);
/* After the check: a group that only the baseline has, and whose absence could break a limit. */
bool baseline_find_lost_group(const struct baseline_runs *runs, struct text *name);
void baseline_runs_clear(struct baseline_runs *runs);
