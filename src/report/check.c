#include "report/check.h"

#include "output/escape.h"
#include "output/units.h"
#include "report/check_doubts.h"
#include "session/columns.h"
#include "session/overview.h"
#include "session/requirements.h"
#include "why/interval_question.h"
#include "why/why.h"

static const char *const result_names[] = { "pass", "undecided", "fail" };

struct check_row {
	uint32_t group;
	size_t assertion;
	struct outcome outcome;
	enum result result;
};

struct check_listing {
	struct session *session;
	struct checks checks;
	ARRAY(struct check_row) rows;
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
		struct check_row row = { group, place,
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

static void add_offender(struct row *row, const struct session *session,
			 const struct offender *offender)
{
	const struct model *model = offender ? session->members[offender->trace].model : NULL;
	const struct interval *interval = offender ? &offender->interval : NULL;
	bool has_thread = interval && !interval->threadless;

	if (session->count > 1)
		columns_trace(row, "worst_trace", NULL, offender ? &session->selection : NULL,
			      offender ? offender->trace : 0);
	row_id(row, "worst_tid", NULL,
	       has_thread ? threads_at(model_threads(model), interval->thread)->tid : TID_NONE,
	       TID_NONE);
	row_text(row, "worst_comm", NULL,
		 has_thread ? names_text(model_info(model)->names, interval->comm) : NULL);
	row_time(row, "worst_start_ns", NULL, interval ? interval->start_ns : TIME_NONE);
	row_time(row, "worst_end_ns", NULL, interval ? interval->end_ns : TIME_NONE);
}

static void fill(void *data, size_t index, struct row *row)
{
	static const struct check_row no_row = { NO_GROUP };
	struct check_listing *listing = data;
	const struct stats *stats = &listing->checks.stats;
	const struct check_row *item =
		index < listing->rows.count ? &listing->rows.items[index] : &no_row;
	const struct assertion *assertion = &listing->checks.assertions->items[item->assertion];
	const struct outcome *outcome = &item->outcome;

	listing->figure.count = 0;
	text_add(&listing->figure, outcome->at_least ? "at least " : outcome->is_exact ? "" : "~");
	if (assertion->measure == MEASURE_COUNT)
		units_count(&listing->figure, (uint64_t)outcome->figure);
	else if (outcome->figure != TIME_NONE)
		units_duration(&listing->figure, outcome->figure);
	columns_group(row, stats->groups.by, &stats->groups,
		      item->group == NO_GROUP ? NULL : &stats->groups.keys.items[item->group],
		      PLACE_IN_COLUMNS);
	for (size_t i = 0; item->group == NO_GROUP && i < row->count; i++) {
		row->cells[i].missing = true;
		row->cells[i].title = NULL;
	}
	row_text(row, "assertion", "Limit", assertion->text);
	row_text(row, "result", "Result", result_names[item->result]);
	row_text(row, NULL, "Measured",
		 outcome->figure == TIME_NONE ? NULL : text_string(&listing->figure));
	row_id(row, "value", NULL, outcome->figure, TIME_NONE);
	row_id(row, "limit", NULL, assertion->limit, TIME_NONE);
	row_flag(row, "at_least", outcome->at_least);
	row_count(row, "count", "Count",
		  item->group == NO_GROUP ? 0 : stats->tallies.items[item->group].count);
	add_offender(row, listing->session, outcome->offender);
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
	ok = session_view(session, &listing.checks.view, err);
	if (ok) {
		report->result = judge(&listing);
		session_list(session,
			     &(struct listing){ listing.rows.count, fill, .data = &listing }, NULL,
			     NO_LIMIT);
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
