#include "report/check.h"

#include "output/escape.h"
#include "output/units.h"
#include "report/check_doubts.h"
#include "session/common_columns.h"
#include "session/overview.h"
#include "session/requirements.h"
#include "why/interval_question.h"
#include "why/why.h"

static const char *const result_names[] = { "pass", "undecided", "fail" };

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
	uint64_t count;
	const char *worst_trace;
	const char *worst_comm;
	int64_t worst_start_ns;
	int64_t worst_end_ns;
	int32_t worst_tid;
};

static const struct column outcome_columns[] = {
	{ "assertion", "Limit", CELL_TEXT, AT(check_row, assertion.text) },
	{ "result", "Result", CELL_TEXT, AT(check_row, result) },
	{ NULL, "Measured", CELL_TEXT, AT(check_row, measured) },
	{ "value", NULL, CELL_ID, AT(check_row, outcome.figure) },
	{ "limit", NULL, CELL_ID, AT(check_row, assertion.limit) },
	{ "at_least", NULL, CELL_FLAG, AT(check_row, outcome.at_least) },
	{ "count", "Count", CELL_COUNT, AT(check_row, count) },
	{ "worst_trace", NULL, CELL_TEXT, AT(check_row, worst_trace) },
	{ "worst_tid", NULL, CELL_TID, AT(check_row, worst_tid) },
	{ "worst_comm", NULL, CELL_TEXT, AT(check_row, worst_comm) },
	{ "worst_start_ns", NULL, CELL_TIME, AT(check_row, worst_start_ns) },
	{ "worst_end_ns", NULL, CELL_TIME, AT(check_row, worst_end_ns) },
	{ 0 },
};

struct check_listing {
	struct session *session;
	struct checks checks;
	ARRAY(struct judgement) rows;
	struct check_row row;
	struct text figure;
	struct text *reasons; /* by trace: why it leaves a limit undecided */
	bool *is_doubtful;    /* by trace: whatever the limit */
	bool lacks_lengths;
};

static bool trace_is_in_doubt(struct check_listing *listing, uint32_t trace, size_t place,
			      bool holds)
{
	struct text *reason = &listing->reasons[trace];
	size_t told = reason->count;

	session_focus(listing->session, trace);
	if (listing->is_doubtful[trace])
		return true;
	if (!doubt_of_limit(listing->session, &listing->checks, place, holds, reason))
		return false;
	reason->count = told ? told : reason->count;
	return true;
}

/* `key` is NULL for all the traces. */
static bool is_in_doubt(struct check_listing *listing, const struct group_key *key, size_t place,
			bool holds)
{
	bool is_doubtful = false;

	if (key && (listing->checks.stats.groups.by & BY_TRACE))
		return trace_is_in_doubt(listing, key->trace, place, holds);
	for (uint32_t trace = 0; trace < listing->session->count; trace++)
		is_doubtful |= trace_is_in_doubt(listing, trace, place, holds);
	return is_doubtful;
}

static void judge_group(struct check_listing *listing, uint32_t group)
{
	const struct stats *stats = &listing->checks.stats;
	const struct group_key *key = group == NO_GROUP ? NULL : &stats->groups.keys.items[group];

	for (size_t place = 0; place < listing->checks.assertions->count; place++) {
		struct judgement row = { group, place,
					 checks_outcome(&listing->checks, group, place) };
		const struct outcome *outcome = &row.outcome;

		/* A group with no measured interval is there only for what its other waits decide.
		 */
		if (key && !stats->tallies.items[group].count && !outcome->at_least &&
		    !outcome->could_turn)
			continue;
		listing->lacks_lengths |= outcome->could_turn;
		if ((!outcome->is_final && is_in_doubt(listing, key, place, outcome->holds)) ||
		    outcome->could_turn || outcome->figure == TIME_NONE)
			row.result = RESULT_UNDECIDED;
		else
			row.result = outcome->holds ? RESULT_PASS : RESULT_FAIL;
		if (key || row.result != RESULT_UNDECIDED)
			ARRAY_PUSH(&listing->rows, row);
	}
}

static enum result judge(struct check_listing *listing)
{
	const struct groups *groups = &listing->checks.stats.groups;
	struct session *session = listing->session;
	uint32_t *order = groups_in_order(groups);
	enum result worst = RESULT_PASS;

	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		listing->is_doubtful[trace] = doubt_of_trace(session, &listing->reasons[trace]);
	}
	for (size_t i = 0; i < groups->keys.count; i++)
		judge_group(listing, order[i]);
	if (!listing->rows.count)
		judge_group(listing, NO_GROUP);
	for (size_t i = 0; i < listing->rows.count; i++)
		worst = MAX(worst, listing->rows.items[i].result);
	/* Missing events can hide a whole group. */
	for (size_t place = 0; place < listing->checks.assertions->count; place++)
		if (worst == RESULT_PASS && is_in_doubt(listing, NULL, place, true))
			worst = RESULT_UNDECIDED;
	free(order);
	return worst;
}

static void add_offender(struct check_row *row, const struct session *session,
			 const struct offender *offender)
{
	const struct member *member = &session->members[offender->trace];
	const struct interval *interval = &offender->interval;

	row->worst_trace = member->name;
	row->worst_start_ns = interval->start_ns;
	row->worst_end_ns = interval->end_ns;
	if (interval->threadless)
		return;
	row->worst_tid = threads_at(model_threads(member->model), interval->thread)->tid;
	row->worst_comm = names_text(model_info(member->model)->names, interval->comm);
}

static const void *row_at(void *data, size_t index)
{
	struct check_listing *listing = data;
	const struct stats *stats = &listing->checks.stats;
	const struct judgement *item = &listing->rows.items[index];
	const struct assertion *assertion = &listing->checks.assertions->items[item->assertion];
	const struct outcome *outcome = &item->outcome;
	bool has_group = item->group != NO_GROUP;

	listing->figure.count = 0;
	text_add(&listing->figure, outcome->at_least ? "at least " : outcome->is_exact ? "" : "~");
	if (assertion->measure == MEASURE_COUNT)
		units_count(&listing->figure, (uint64_t)outcome->figure);
	else if (outcome->figure != TIME_NONE)
		units_duration(&listing->figure, outcome->figure);
	listing->row = (struct check_row){
		group_cells(&stats->groups,
			    has_group ? &stats->groups.keys.items[item->group] : NULL),
		*assertion,
		*outcome,
		result_names[item->result],
		outcome->figure == TIME_NONE ? NULL : text_string(&listing->figure),
		has_group ? stats->tallies.items[item->group].count : 0,
		.worst_start_ns = TIME_NONE,
		.worst_end_ns = TIME_NONE,
		.worst_tid = TID_NONE,
	};
	if (outcome->offender)
		add_offender(&listing->row, listing->session, outcome->offender);
	return &listing->row;
}

static void write_rows(struct check_listing *listing)
{
	const struct session *session = listing->session;
	bool has_groups = listing->rows.count && listing->rows.items->group != NO_GROUP;
	struct column columns[COLUMN_LIMIT] = { 0 };

	group_columns(columns, session->question, listing->checks.stats.groups.by,
		      PLACE_IN_COLUMNS);
	for (size_t i = 0; !has_groups && columns[i].size; i++)
		columns[i].title = NULL;
	columns_drop(columns_add(columns, outcome_columns, 0),
		     session->count > 1 ? "" : "worst_trace");
	session_list(session,
		     &(struct listing){ columns, listing->rows.count, row_at, .data = listing },
		     NULL, NO_LIMIT);
}

static void describe_offender(const struct session *session, const struct offender *offender)
{
	const struct interval *interval = &offender->interval;
	const char *name = names_text(model_info(session->model)->names, interval->name);
	struct text words = { 0 };

	text_add(&words, "The worst offender: ");
	units_duration(&words, interval_length(interval));
	text_printf(&words, ", %s%s%s, up to ", interval_kind_name(interval->kind), name ? " " : "",
		    name ? name : "");
	output_time(session->out, &words, interval->end_ns);
	if (session->count > 1)
		text_printf(&words, " in %s", session_trace_name(session));
	text_add_char(&session->out->text, '\n');
	escape_for_terminal(&session->out->text, text_string(&words));
	text_add_char(&session->out->text, '\n');
	text_clear(&words);
}

void check_explain_offender(struct session *session, const struct offender *worst)
{
	struct interval_question about;
	struct session second;
	struct error err;
	bool ok;

	session_focus(session, worst->trace);
	describe_offender(session, worst);
	if (!interval_question_init(
		    &about, session->question, &worst->interval,
		    threads_at(model_threads(session->model), worst->interval.thread)->tid,
		    names_text(model_info(session->model)->names, worst->interval.name)))
		return;
	text_add_char(&session->out->text, '\n');
	session_borrow(&second, session, &about.question);
	ok = why_report(&second, &err);
	text_add_span(&session->notes, span_at(text_string(&second.notes), second.notes.count));
	session_close(&second);
	if (!ok)
		notes_add(&session->notes, "cannot say why, as %s %s", session_trace_name(session),
			  err.text);
}

static void find_worst(const struct check_listing *listing, struct check_report *report)
{
	for (size_t i = 0; i < listing->rows.count; i++) {
		const struct offender *offender = listing->rows.items[i].outcome.offender;

		if (offender &&
		    (!report->has_offender || interval_length(&offender->interval) >
						      interval_length(&report->worst.interval)))
			report->worst = *offender;
		report->has_offender |= offender != NULL;
	}
}

static void note_doubts(struct check_listing *listing, struct text *doubts)
{
	struct session *session = listing->session;

	if (listing->lacks_lengths && !listing->reasons[listing->checks.unmeasured_trace].count)
		doubt_of_unmeasured(session, &listing->checks,
				    &listing->reasons[listing->checks.unmeasured_trace]);
	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		if (listing->reasons[trace].count)
			notes_add(doubts, "%s: the check cannot be decided: %s",
				  session_trace_name(session),
				  text_string(&listing->reasons[trace]));
	}
	if (!doubts->count)
		notes_add(
			doubts,
			"the check cannot be decided: a group has too few intervals for a figure");
}

bool report_check(struct session *session, struct check_report *report, struct error *err)
{
	const struct question *question = session->question;
	struct check_listing listing = {
		session, .reasons = alloc_zeroed(session->count, sizeof(struct text)),
		.is_doubtful = alloc_zeroed(session->count, sizeof(bool))
	};
	bool ok;

	checks_init(&listing.checks, session_select(session), question_groups(question, 0),
		    &question->assertions);
	ok = session_analyse(session, &listing.checks.analysis, err);
	if (ok) {
		report->result = judge(&listing);
		write_rows(&listing);
		find_worst(&listing, report);
		if (report->result == RESULT_UNDECIDED)
			note_doubts(&listing, &report->doubts);
	}
	checks_clear(&listing.checks);
	for (uint32_t trace = 0; trace < session->count; trace++)
		text_clear(&listing.reasons[trace]);
	free(listing.reasons);
	free(listing.is_doubtful);
	free(listing.rows.items);
	text_clear(&listing.figure);
	return ok;
}
