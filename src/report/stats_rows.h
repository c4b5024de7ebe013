/* The rows of stats, for its two ways of working them out. */
#pragma once

#include "session/common_columns.h"

struct stats_row {
	struct group_cells group;
	struct figure_cells figures;
	const char *max_in;
	int64_t delay_avg_ns;
	int64_t delay_max_ns;
	struct cell prios;
	int32_t pid;
	const char *label;
};

unsigned stats_grouping(const struct question *question);
/* With --all, a thread that has no interval may first appear after --end. */
void stats_read_all_if_asked(struct session *session);
const char *stats_default_sort(const struct question *question);
struct stats_row stats_row_of(const struct groups *groups, uint32_t group, struct figures figures);

/* People get a last row of all the groups in a window. */
bool stats_has_totals(const struct session *session);
void stats_total_columns(const struct column *table, struct column *columns);
/* `member` has the cells of any group in the window. */
void stats_write_total(struct output *out, const struct column *columns,
		       const struct groups *groups, struct group_cells member,
		       struct figures figures);

/* stats_windows.c: for --every. False in `is_done` if all windows must be kept in memory after all.
 */
bool stats_report_windows(struct session *session, bool *is_done, struct error *err);
