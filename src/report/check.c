#include "report/check.h"

#include "output/escape.h"
#include "report/changed_findings.h"
#include "report/check_doubts.h"
#include "report/junit.h"
#include "session/common_columns.h"
#include "why/why.h"

#include <ctype.h>

static const char *const result_names[] = {
	[RESULT_PASS] = "pass", [RESULT_UNDECIDED] = "undecided", [RESULT_FAIL] = "fail"
};

struct judgement {
	uint32_t group;
	size_t assertion;
	struct outcome outcome;
	enum result result;
};

struct check_row {
	struct group_cells group;
	struct assertion assertion;
	struct outcome outcome;
	const char *result;
	const char *measured;
	const char *shown_limit;
	uint64_t count;
	struct interval_cells worst;
};

static const struct column outcome_columns[] = {
	{ "assertion", NULL, CELL_TEXT, AT(check_row, assertion.text) },
	{ NULL, "Limit", CELL_TEXT, AT(check_row, shown_limit) },
	{ "result", "Result", CELL_TEXT, AT(check_row, result) },
	{ NULL, "Measured", CELL_TEXT, AT(check_row, measured) },
	{ "value", NULL, CELL_ID, AT(check_row, outcome.figure) },
	{ "limit", NULL, CELL_ID, AT(check_row, assertion.limit) },
	{ "at_least", NULL, CELL_FLAG, AT(check_row, outcome.at_least) },
	{ "count", "Count", CELL_COUNT, AT(check_row, count) },
	{ "worst_trace", NULL, CELL_TEXT, AT(check_row, worst.trace) },
	{ "worst_tid", NULL, CELL_TID, AT(check_row, worst.tid) },
	{ "worst_comm", NULL, CELL_TEXT, AT(check_row, worst.comm) },
	{ "worst_start_ns", NULL, CELL_TIME, AT(check_row, worst.of.start_ns) },
	{ "worst_end_ns", NULL, CELL_TIME, AT(check_row, worst.of.end_ns) },
	{ 0 },
};

/* Why a trace leaves a limit undecided. */
struct check_doubt {
	const char *reason; /* the first, or NULL */
	bool is_of_every_limit;
};

struct checker {
	struct session *session;
	struct checks checks;
	ARRAY(struct judgement) rows;
	struct check_doubt *doubts; /* by trace */
	bool lacks_lengths;
	bool lacks_baseline;
	struct junit junit;
};

/* `key` is NULL for all the traces. */
static bool is_in_doubt(struct checker *checker, const struct group_key *key, size_t place,
			bool holds)
{
	bool is_of_one_trace = key && (checker->checks.stats.groups.by & BY_TRACE);
	/* A trace that was skipped may have held any intervals. */
	bool is_doubtful = !is_of_one_trace && checker->session->skipped.count;

	for (uint32_t trace = 0; trace < checker->session->count; trace++) {
		struct check_doubt *doubt = &checker->doubts[trace];
		const char *reason = doubt->reason;

		if (is_of_one_trace && trace != key->trace)
			continue;
		session_focus(checker->session, trace);
		if (!doubt->is_of_every_limit)
			reason = doubt_of_limit(checker->session, &checker->checks, place, holds);
		doubt->reason = doubt->reason ? doubt->reason : reason;
		is_doubtful |= reason != NULL;
	}
	return is_doubtful;
}

static void judge_group(struct checker *checker, uint32_t group)
{
	const struct stats *stats = &checker->checks.stats;
	const struct group_key *key = group == NO_GROUP ? NULL : &stats->groups.keys.items[group];

	for (size_t place = 0; place < checker->checks.assertions->count; place++) {
		struct judgement row = { group, place,
					 checks_outcome(&checker->checks, group, place) };
		const struct outcome *outcome = &row.outcome;

		/* A group with no measured interval has a row only if its other waits matter. */
		if (key && !stats->tallies.items[group].count && !outcome->at_least &&
		    !outcome->could_turn)
			continue;
		checker->lacks_lengths |= outcome->could_turn;
		checker->lacks_baseline |= outcome->lacks_baseline;
		if (outcome->lacks_baseline ||
		    (!outcome->is_final && is_in_doubt(checker, key, place, outcome->holds)) ||
		    outcome->could_turn || outcome->figure == TIME_NONE)
			row.result = RESULT_UNDECIDED;
		else
			row.result = outcome->holds ? RESULT_PASS : RESULT_FAIL;
		if (key || row.result != RESULT_UNDECIDED)
			ARRAY_PUSH(&checker->rows, row);
	}
}

static enum result judge(struct checker *checker)
{
	struct groups *groups = &checker->checks.stats.groups;
	struct session *session = checker->session;
	uint32_t *order = groups_in_order(groups);
	enum result worst = RESULT_PASS;

	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		checker->doubts[trace].reason = doubt_of_trace(session);
		checker->doubts[trace].is_of_every_limit = checker->doubts[trace].reason;
	}
	for (size_t i = 0; i < groups->keys.count; i++)
		judge_group(checker, order[i]);
	if (!checker->rows.count)
		judge_group(checker, NO_GROUP);
	foreach (row, &checker->rows)
		worst = MAX(worst, row->result);
	if (checker->lacks_baseline)
		worst = MAX(worst, RESULT_UNDECIDED);
	/* Missing events can hide a whole group. */
	for (size_t place = 0; place < checker->checks.assertions->count; place++)
		if (worst == RESULT_PASS && is_in_doubt(checker, NULL, place, true))
			worst = RESULT_UNDECIDED;
	return worst;
}

static void describe_figure(struct text *out, enum measure measure, const struct outcome *outcome)
{
	text_add(out, outcome->at_least ? "at least " : outcome->is_exact ? "" : "~");
	if (measure == MEASURE_COUNT)
		units_count(out, (uint64_t)outcome->figure);
	else
		units_duration(out, outcome->figure);
}

static void describe_limit(struct text *out, const struct assertion *assertion)
{
	text_add(out, assertion->text);
	if (!assertion->ratio && !span_ends(span_of(assertion->text), "deadline"))
		return;
	text_add(out, " (");
	if (assertion->limit == TIME_NONE)
		text_add(out, "not in the baseline");
	else
		describe_figure(out, assertion->measure,
				&(struct outcome){ assertion->limit, true });
	text_add(out, ")");
}

static void add_test_case(struct checker *checker, const struct check_row *row, enum result result)
{
	const struct session *session = checker->session;
	struct column columns[COLUMN_LIMIT] = { 0 };
	SCOPED(text) group = { 0 };
	SCOPED(text) words = { 0 };

	group_columns(columns, session->question, checker->checks.stats.groups.by,
		      PLACE_IN_HEADING);
	grid_write_heading(session->out, &group, columns, row);
	text_printf(&words, "%s measured %s, of %s", row->shown_limit, row->measured ?: "nothing",
		    COUNT_OF_TEXT(row->count, session->question->subject->one,
				  session->question->subject->many));
	if (row->worst.of.end_ns != TIME_NONE)
		escape_printf(&words, "; the worst is %s, of %s, and ends at %s in %s",
			      DURATION_TEXT(interval_length(&row->worst.of)),
			      row->worst.comm ?: "no thread",
			      TIME_TEXT(session->out, row->worst.of.end_ns),
			      trace_name_of(row->worst.trace));
	junit_add(&checker->junit, group.count ? text_string(&group) : "all", row->assertion.text,
		  result, text_string(&words));
}

static void write_row(struct checker *checker, const struct judgement *item)
{
	const struct session *session = checker->session;
	const struct stats *stats = &checker->checks.stats;
	const struct assertion own =
		checks_assertion(&checker->checks, item->group, item->assertion);
	const struct assertion *assertion = &own;
	const struct offender *offender = item->outcome.offender;
	struct check_row row = {
		group_cells(&stats->groups, item->group),
		*assertion,
		item->outcome,
		result_names[item->result],
		item->outcome.figure == TIME_NONE ?
			NULL :
			PHRASE(describe_figure, assertion->measure, &item->outcome),
		PHRASE(describe_limit, assertion),
		item->group != NO_GROUP ? stats->tallies.items[item->group].count : 0,
		{ .tid = TID_NONE, .of = { TIME_NONE, TIME_NONE } },
	};

	if (offender) {
		row.worst = interval_cells(session, offender->trace, &offender->interval);
		row.worst.of = offender->interval;
		row.worst.comm = offender->interval.threadless ? NULL : row.worst.comm;
	}
	if (session->out->format == FORMAT_JUNIT)
		add_test_case(checker, &row, item->result);
	else
		table_row(session->out, &row);
}

static void write_rows(struct checker *checker)
{
	const struct session *session = checker->session;
	bool has_groups = checker->rows.count && checker->rows.items->group != NO_GROUP;
	const char *many = session->question->subject->many;
	struct column columns[COLUMN_LIMIT] = { 0 };
	SCOPED(text) counted = { 0 };

	group_columns(columns, session->question, checker->checks.stats.groups.by,
		      PLACE_IN_COLUMNS);
	for (size_t i = 0; !has_groups && columns[i].size; i++)
		columns[i].title = NULL;
	columns_drop(columns_add(columns, outcome_columns, 0),
		     session_is_of_many(session) ? "" : "worst_trace");
	text_printf(&counted, "%c%s", toupper(*many), many + 1);
	columns_find(columns, "count")->title = text_string(&counted);
	session_open_table(session, columns);
	for (size_t i = 0; i < checker->rows.count && !session->out->failure; i++)
		write_row(checker, &checker->rows.items[i]);
	table_close(session->out);
}

static void describe_offender(const struct session *session, const struct interval *worst)
{
	const char *name = model_name(session->model, worst->name);
	struct text *out = &session->out->text;

	text_printf(out, "\nThe worst one took %s (%s", DURATION_TEXT(interval_length(worst)),
		    interval_kind_name(worst->kind));
	if (name)
		escape_printf(out, " %s", name);
	text_printf(out, "), and ended at %s", TIME_TEXT(session->out, worst->end_ns));
	if (session_is_of_many(session))
		escape_printf(out, " in %s", session_trace_name(session));
	text_add(out, ".\n");
}

static void explain_offender(struct session *session, const struct offender *worst)
{
	struct interval_question about;
	struct session second;
	struct error err;

	session_focus(session, worst->trace);
	describe_offender(session, &worst->interval);
	if (!interval_question_init(&about, session->question, &worst->interval,
				    model_thread(session->model, worst->interval.thread)->tid,
				    model_name(session->model, worst->interval.name)))
		return;
	/* A plain path has neither a frame's RenderThread nor a tracer's noise. */
	if (KIND_BIT(worst->interval.kind) &
	    (survey_has_samples(model_survey(session->model)) ? KINDS_OF_ROUNDS :
								KINDS_OF_APP_ROUNDS)) {
		interval_question_as_round(&about);
		about.question.query.min_ns = about.question.query.max_ns =
			interval_length(&worst->interval);
	}
	text_add_char(&session->out->text, '\n');
	session_borrow(&second, session, &about.question);
	bool ok = why_report(&second, &err);
	text_add_span(&session->notes, text_span(&second.notes));
	session_close(&second);
	if (!ok)
		notes_add(&session->notes, "cannot say why, as %s %s", session_trace_name(session),
			  err.text);
}

void check_explain(struct session *session, const struct check_report *report)
{
	if (report->result == RESULT_FAIL && session->question->baselines.count &&
	    new_findings_write(session, &report->baselines))
		return;
	if (report->worst.is_set)
		explain_offender(session, &report->worst);
}

static void find_worst(const struct checker *checker, struct offender *worst)
{
	foreach (row, &checker->rows) {
		const struct offender *offender = row->outcome.offender;

		if (offender && (!worst->is_set || interval_length(&offender->interval) >
							   interval_length(&worst->interval)))
			*worst = *offender;
	}
}

static void note_doubts(struct checker *checker, struct text *notes)
{
	struct session *session = checker->session;
	struct check_doubt *unmeasured = &checker->doubts[checker->checks.unmeasured_trace];

	if (checker->lacks_lengths && !unmeasured->reason)
		unmeasured->reason = doubt_of_unmeasured(session, &checker->checks);
	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		if (checker->doubts[trace].reason)
			notes_add(notes, "%s: the check cannot be decided: %s",
				  session_trace_name(session), checker->doubts[trace].reason);
	}
	if (session->skipped.count)
		notes_add(notes, "the check cannot be decided: %s skipped",
			  COUNT_OF_TEXT(session->skipped.count, "trace was", "traces were"));
	if (checker->lacks_baseline)
		notes_add(notes,
			  "the check cannot be decided: the baseline has no figure for a group");
	if (!notes->count)
		notes_add(
			notes,
			"the check cannot be decided: a group has too few intervals for a figure");
}

/* The rows may all pass while the check does not, so that is a case of its own. */
static void write_test_cases(struct checker *checker, const struct check_report *report)
{
	struct session *session = checker->session;
	struct output *out = session->out;
	struct output explanation = { .time_of_day = out->time_of_day,
				      .gmt = out->gmt,
				      .is_kept = true };

	foreach (row, &checker->rows)
		write_row(checker, row);
	foreach (path, &session->skipped)
		junit_add(&checker->junit, trace_name_of(*path), "the trace can be checked",
			  RESULT_UNDECIDED, "it was skipped; standard error gives the reason");
	if (report->result == RESULT_UNDECIDED && !checker->junit.errors)
		junit_add(&checker->junit, "all", "the trace can decide the limits",
			  RESULT_UNDECIDED, report->doubts.items);
	session->out = &explanation;
	check_explain(session, report);
	session->out = out;
	junit_finish(&checker->junit, &explanation.text, &out->text);
	text_clear(&explanation.text);
}

static bool check_traces(struct session *session, struct check_report *report, struct error *err)
{
	const struct question *question = session->question;
	struct checker checker = { session };
	struct baseline_runs *runs = &report->baselines;
	SCOPED(text) lost = { 0 };
	unsigned by = question_groups(question, 0);

	if (session_is_of_many(session) && baseline_has_sums(&question->assertions))
		by |= BY_TRACE;
	checker.doubts = alloc_zeroed(session->count, sizeof(*checker.doubts));
	checks_init(&checker.checks, session_select(session),
		    question->baselines.count ? groups_across_runs(by) : by, &question->assertions);
	checker.checks.baseline_of = baseline_figure;
	checker.checks.owner = runs;
	bool ok = session_analyse(session, &checker.checks.analysis, err);
	if (ok) {
		report->result = judge(&checker);
		find_worst(&checker, &report->worst);
		if (report->result == RESULT_UNDECIDED)
			note_doubts(&checker, &report->doubts);
		if (report->result == RESULT_PASS && baseline_find_lost_group(runs, &lost)) {
			report->result = RESULT_UNDECIDED;
			notes_add(&report->doubts,
				  "the check cannot be decided: only the baseline has %s",
				  lost.count ? text_string(&lost) : "such intervals");
		}
		if (session->out->format == FORMAT_JUNIT)
			write_test_cases(&checker, report);
		else
			write_rows(&checker);
	}
	checks_clear(&checker.checks);
	free(checker.doubts);
	free(checker.rows.items);
	return ok;
}

/* A baseline may be a pipe, so it is read once however often the check starts over. */
bool report_check(struct session *session, struct check_report *report, struct error *err)
{
	if (!baseline_runs_read(&report->baselines, session, err))
		return false;
	while (!check_traces(session, report, err))
		if (!session_skip_bad_traces(session, err))
			return false;
	return true;
}

void check_report_clear(struct check_report *report)
{
	text_clear(&report->doubts);
	baseline_runs_clear(&report->baselines);
}
