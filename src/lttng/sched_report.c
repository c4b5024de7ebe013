#include "lttng/sched_report.h"

#define DEFAULT_LIMIT 10

/* As lttng-analyses does, keeps to the time that all streams cover. */
static bool choose_range(struct session *session, const struct lttng_options *options,
			 struct error *err)
{
	const struct trace_info *info = model_info(session->model);
	const struct survey *survey = model_survey(session->model);
	bool intersect = !options->no_intersection && info->covered_to_ns;
	struct query *query = &session->query;
	int64_t begin_ns;
	int64_t end_ns;
	bool is_valid = query_resolve_range(query, survey->start_ns, &begin_ns, &end_ns, err);

	if (end_ns < survey->start_ns)
		return error_set(err, "--end is before the start of the trace");
	if (!is_valid)
		return false;
	if (intersect && info->covered_from_ns > info->covered_to_ns)
		return error_set(err,
				 "has no time that all its streams cover; use --no-intersection");
	if (intersect) {
		query->earliest_start_ns = info->covered_from_ns;
		begin_ns = MAX(begin_ns, info->covered_from_ns);
		end_ns = MAX(MIN(end_ns, info->covered_to_ns), begin_ns);
	}
	query->begin = moment_at(begin_ns);
	query->end = moment_at(MIN(end_ns, TIME_LIMIT));
	return true;
}

/* An end that the user did not give is that of the events. */
static bool follow_priorities(struct lttng_report *report, struct error *err)
{
	struct session *session = report->session;
	const struct query *asked = &session->question->query;
	const struct prio_history *history = &report->history;
	int64_t trace_end_ns = model_survey(session->model)->end_ns;

	/* This pass has no use for windows, and finds the range in which they are counted. */
	session->query.every_ns = 0;
	prio_history_init(&report->history, session_select(session));
	if (!selection_run(&session->selection, &report->history.analysis, err))
		return false;
	session->query.every_ns = asked->every_ns;
	bool any = history->first_ns != TIME_NONE;
	report->start_ns =
		asked->begin.kind || !any ? session->selection.begin_ns : history->first_ns;
	report->end_ns = asked->end.kind || !any ? MIN(session->selection.end_ns, trace_end_ns) :
						   history->last_ns;
	report->end_ns = MAX(report->end_ns, report->start_ns);
	session->query.begin = moment_at(report->start_ns);
	return true;
}

/* Every window gets a report, also one in which nothing happens. */
static bool check_windows(const struct lttng_report *report, struct error *err)
{
	int64_t every_ns = report->session->query.every_ns;

	return !every_ns || (report->end_ns - report->start_ns) / every_ns < WINDOW_LIMIT ||
	       error_set(err,
			 "has more than the limit of %d windows; give --refresh a longer duration, "
			 "or narrow the time with --begin and --end",
			 WINDOW_LIMIT);
}

struct namer {
	struct analysis analysis;
	struct lttng_report *report;
	struct stats *stats;
};

static void add_named(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	const struct namer *namer = (struct namer *)analysis;

	if (groups_find(&namer->stats->groups, interval) == namer->report->first_names.count)
		ARRAY_PUSH(&namer->report->first_names, interval->comm);
	namer->stats->analysis.add(&namer->stats->analysis, interval, route);
}

/* lttng-analyses labels a thread's statistics with the name that it had at the first latency. */
static bool run_stats(struct lttng_report *report, struct stats *stats, struct error *err)
{
	struct namer namer = { { .add = add_named }, report, stats };

	return selection_run(&report->session->selection,
			     (stats->groups.by & BY_THREAD) ? &namer.analysis : &stats->analysis,
			     err);
}

bool lttng_report_gather(struct lttng_report *report, struct error *err)
{
	const struct question *question = report->session->question;
	const struct lttng_options *asked = report->options;
	struct selection *selection = &report->session->selection;
	const bool wanted[GROUPINGS] = { asked->total,
					 asked->per_tid || !(asked->total || asked->per_prio),
					 asked->per_prio };
	const unsigned by[GROUPINGS] = { BY_WINDOW, BY_WINDOW | BY_THREAD, BY_WINDOW | BY_PRIO };
	struct hist_options scale = { .buckets = question->hist.buckets,
				      .uniform = question->hist.uniform || asked->series };
	bool wants_stats = asked->stats || !(asked->freq || asked->log || asked->top);

	if (!choose_range(report->session, asked, err) || !follow_priorities(report, err) ||
	    !check_windows(report, err))
		return false;

	report->has_total_stats = wants_stats && asked->total;
	for (size_t i = 0; i < GROUPINGS; i++) {
		stats_init(&report->stats[i], selection, by[i]);
		if (wanted[i] && wants_stats && !run_stats(report, &report->stats[i], err))
			return false;
		hist_init(&report->freqs[i], selection, by[i], &scale);
		if (wanted[i] && asked->freq &&
		    !(hist_measure(&report->freqs[i], selection, err) &&
		      selection_run(selection, &report->freqs[i].analysis, err)))
			return false;
	}
	top_init(&report->top, selection, BY_WINDOW, question_limit(question, DEFAULT_LIMIT));
	report->top.analysis.wants_holders = false;
	return !asked->top || selection_run(selection, &report->top.analysis, err);
}

void lttng_report_clear(struct lttng_report *report)
{
	prio_history_clear(&report->history);
	for (size_t i = 0; i < GROUPINGS; i++) {
		stats_clear(&report->stats[i]);
		hist_clear(&report->freqs[i]);
	}
	top_clear(&report->top);
	free(report->first_names.items);
}
