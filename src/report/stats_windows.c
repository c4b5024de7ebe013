/* stats --every, whose many rows all cores put into words. */
#include "aggregate/window_stats.h"
#include "base/sort.h"
#include "base/workers.h"
#include "report/reports.h"
#include "report/stats_rows.h"

#define ROWS_IN_JOB 512
#define WORKER_LIMIT 8

struct window_job {
	struct listing listing;
	const struct groups *groups;
	struct window_rows rows;
	struct output fork;
	/* Of the window at hand: */
	ARRAY(int64_t) order; /* each is a row's rank, and then its place */
	struct window_cells window;
	struct stats_row row;
	char apart[CACHE_LINE_SIZE];
};

struct window_writer {
	const struct session *session;
	struct window_stats *windows;
	uint32_t *ranks; /* by group */
	struct column columns[COLUMN_LIMIT];
	struct column of_totals[COLUMN_LIMIT];
	struct window_rows idle; /* of the threads that --all adds to the first window */
	_Atomic bool has_failed;
	struct window_job jobs[WORKER_LIMIT * SLOTS_PER_WORKER];
};

static const void *row_at(struct listing *listing, size_t index)
{
	struct window_job *job = (struct window_job *)listing;
	const struct window_row *row = &job->rows.items[(uint32_t)job->order.items[index]];

	job->row = stats_row_of(job->groups, row->group, row->figures);
	job->row.group.window = job->window;
	return &job->row;
}

/* Puts the idle threads' rows in front, and sees that their window has its total. */
static void add_idle_rows(struct window_writer *writer, struct window_rows *rows)
{
	struct window_rows all = writer->idle;
	struct window_row total = *all.items;
	size_t taken = 0;

	for (; taken < rows->count && !rows->items[taken].window; taken++)
		if ((total = rows->items[taken]).group != NO_GROUP)
			ARRAY_PUSH(&all, total);
	total.group = NO_GROUP;
	if (writer->windows->with_totals && all.count > 1)
		ARRAY_PUSH(&all, total);
	for (; taken < rows->count; taken++)
		ARRAY_PUSH(&all, rows->items[taken]);
	free(rows->items);
	*rows = all;
	writer->idle = (struct window_rows){ 0 };
}

static bool claim(void *owner, size_t slot)
{
	struct window_writer *writer = owner;
	struct window_rows *rows = &writer->jobs[slot].rows;

	if (writer->has_failed)
		return false;
	bool has_rows = window_stats_next(writer->windows, rows, ROWS_IN_JOB);
	if (!writer->idle.count)
		return has_rows;
	add_idle_rows(writer, rows);
	return true;
}

/* Gives the place of the next window's first row. */
static size_t write_window(const struct window_writer *writer, struct window_job *job, size_t first)
{
	const struct window_row *rows = job->rows.items;
	size_t end = first;

	job->window = window_cells(&writer->session->selection, rows[first].window);
	job->order.count = 0;
	for (; end < job->rows.count && rows[end].window == rows[first].window; end++)
		if (rows[end].group != NO_GROUP)
			ARRAY_PUSH(&job->order,
				   (int64_t)writer->ranks[rows[end].group] << 32 | (int64_t)end);
	sort_times(job->order.items, job->order.count);
	table_list(&job->fork, &job->listing, 0, job->order.count);
	if (rows[end - 1].group == NO_GROUP)
		stats_write_total(
			&job->fork, writer->of_totals, job->groups,
			(struct group_cells){ writer->session->members->name, job->window },
			rows[end - 1].figures);
	return end;
}

static void write_job(void *owner, size_t slot, unsigned worker)
{
	struct window_writer *writer = owner;

	(void)worker;
	for (size_t first = 0; first < writer->jobs[slot].rows.count;)
		first = write_window(writer, &writer->jobs[slot], first);
}

static void join_job(void *owner, size_t slot)
{
	struct window_writer *writer = owner;

	table_join(writer->session->out, &writer->jobs[slot].fork);
	if (writer->session->out->failure)
		writer->has_failed = true;
}

static struct window_rows idle_rows(struct session *session, struct stats *stats)
{
	struct window_rows rows = { 0 };
	uint32_t group = (uint32_t)stats->groups.keys.count;

	if (session->question->all && (stats->groups.by & BY_THREAD))
		stats_add_idle_threads(stats, &session->selection);
	for (; group < stats->groups.keys.count; group++)
		ARRAY_PUSH(&rows, (struct window_row){ 0, group, stats_figures(stats, &group, 1) });
	return rows;
}

static void write_windows(struct session *session, struct window_stats *windows)
{
	const struct question *question = session->question;
	const unsigned workers = MIN(model_jobs(session->model), WORKER_LIMIT);
	AUTO_FREE struct window_writer *writer = NEW(struct window_writer);
	struct window_job *const end = writer->jobs + (size_t)workers * SLOTS_PER_WORKER;
	struct groups *groups = &windows->stats.groups;
	struct window_rows idle = idle_rows(session, &windows->stats);
	const uint32_t *order = groups_in_order(groups);
	AUTO_FREE uint32_t *ranks = alloc_zeroed(groups->keys.count, sizeof(*ranks));

	writer->session = session;
	writer->windows = windows;
	writer->ranks = ranks;
	writer->idle = idle;
	for (uint32_t rank = 0; rank < groups->keys.count; rank++)
		ranks[order[rank]] = rank;
	stats_columns(question, writer->columns);
	stats_total_columns(writer->columns, writer->of_totals);
	session_open_table(session, writer->columns);
	for (struct window_job *job = writer->jobs; job < end; job++) {
		job->listing = (struct listing){ writer->columns, row_at,
						 question->sort ?: stats_default_sort(question),
						 question->limit };
		job->groups = groups;
		table_fork(&job->fork, session->out);
	}
	workers_run(&(struct work_plan){ writer, workers, claim, write_job, join_job });
	for (struct window_job *job = writer->jobs; job < end; job++) {
		table_end_fork(&job->fork);
		free(job->rows.items);
		free(job->order.items);
	}
	table_close(session->out);
}

bool stats_report_windows(struct session *session, bool *is_done, struct error *err)
{
	SCOPED(window_stats) windows;

	window_stats_init(&windows, session_select(session),
			  stats_grouping(session->question) & ~(unsigned)BY_WINDOW,
			  stats_has_totals(session));
	stats_read_all_if_asked(session);
	if (!session_analyse(session, &windows.analysis, err))
		return false;
	window_stats_finish(&windows);
	*is_done = !windows.is_spoiled;
	if (windows.is_spoiled)
		selection_clear(&session->selection);
	else
		write_windows(session, &windows);
	return !error_is_set(&windows.failure) || error_set(err, "%s", windows.failure.text);
}
