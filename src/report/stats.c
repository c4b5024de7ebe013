#include "report/reports.h"

#include "report/stats_rows.h"

/* The figures of more groups are worked out twice, to sort and to write, and are not kept. */
#define KEPT_GROUPS 65536

struct stats_listing {
	struct listing listing;
	const struct stats *stats;
	struct figures *figures; /* in the order of the groups; or NULL */
	struct stats_row row;
};

static const void *row_at(struct listing *listing, size_t index)
{
	struct stats_listing *rows = (struct stats_listing *)listing;
	const uint32_t *group = &rows->stats->groups.order[index];

	rows->row = stats_row_of(&rows->stats->groups, *group,
				 rows->figures ? rows->figures[index] :
						 stats_figures(rows->stats, group, 1));
	return &rows->row;
}

static void write_stats(const struct session *session, struct stats *stats)
{
	const struct question *question = session->question;
	const char *sort = question->sort ? question->sort : stats_default_sort(question);
	const size_t count = stats->groups.keys.count;
	bool has_windows = stats->groups.by & BY_WINDOW;
	uint32_t *order = groups_in_order(&stats->groups);
	AUTO_FREE struct figures *figures =
		count > KEPT_GROUPS ?
			NULL :
			stats_figures_of_each(stats, order, count,
					      stats_has_totals(session) && !has_windows,
					      question->jobs);
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct column of_totals[COLUMN_LIMIT] = { 0 };
	struct stats_listing rows = { { columns, row_at, sort, question->limit }, stats, figures };

	stats_columns(question, columns);
	stats_total_columns(columns, of_totals);
	session_open_table(session, columns);
	for (size_t first = 0, end; first < count; first = end) {
		end = groups_end_of_window(&stats->groups, first);
		table_list(session->out, &rows.listing, first, end);
		if (stats_has_totals(session) && end - first > 1)
			stats_write_total(session->out, of_totals, &stats->groups,
					  group_cells(&stats->groups, order[first]),
					  has_windows || !figures ?
						  stats_figures(stats, order + first, end - first) :
						  figures[count]);
	}
	table_close(session->out);
}

static bool report_at_once(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	SCOPED(stats) stats;

	stats_init(&stats, session_select(session), stats_grouping(question));
	stats_read_all_if_asked(session);
	if (!session_analyse(session, &stats.analysis, err))
		return false;
	if (question->all && (stats_grouping(question) & BY_THREAD))
		stats_add_idle_threads(&stats, &session->selection);
	if (stats.groups.keys.count > KEPT_GROUPS)
		alloc_give_back();
	write_stats(session, &stats);
	return true;
}

bool report_stats(struct session *session, struct error *err)
{
	bool is_done = false;

	if (session->query.every_ns && session->count == 1 &&
	    !stats_report_windows(session, &is_done, err))
		return false;
	return is_done || report_at_once(session, err);
}
