#include "cli/check_doubts.h"
#include "cli/columns.h"
#include "cli/explain.h"
#include "cli/messages.h"
#include "cli/overview.h"
#include "output/escape.h"
#include "output/units.h"

enum result { RESULT_PASS, RESULT_UNDECIDED, RESULT_FAIL };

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

/* The check stands even if the trace cannot say why, so that is no failure. */
static void explain_worst(struct check_listing *listing)
{
	struct session *session = listing->session;
	const struct offender *worst = NULL;
	struct explanation explanation;
	struct error err;

	for (const struct check_row *row = listing->rows.items;
	     row < listing->rows.items + listing->rows.count; row++)
		if (row->outcome.offender &&
		    (!worst || interval_length(&row->outcome.offender->interval) >
				       interval_length(&worst->interval)))
			worst = row->outcome.offender;
	if (!worst)
		return;
	session_focus(session, worst->trace);
	describe_offender(session, worst);
	if (!explanation_init(
		    &explanation, session->request, &worst->interval,
		    threads_at(model_threads(session->model), worst->interval.thread)->tid,
		    names_text(model_info(session->model)->names, worst->interval.name)))
		return;
	text_add_char(&session->out->text, '\n');
	if (!session_delegate(session, &explanation.request, &err))
		message("cannot say why, as %s %s", session_trace_name(session), err.text);
}

static void conclude(struct check_listing *listing, enum result result)
{
	static const enum status statuses[] = { STATUS_DONE, STATUS_PARTIAL, STATUS_BROKEN };
	struct session *session = listing->session;
	bool is_told = false;

	session->status = statuses[result];
	session_conclude(session);
	if (result != RESULT_UNDECIDED)
		return;
	if (listing->lacks_lengths && !listing->reasons[listing->checks.unmeasured_trace].count)
		doubt_of_unmeasured(session, &listing->checks,
				    &listing->reasons[listing->checks.unmeasured_trace]);
	for (uint32_t trace = 0; trace < session->count; trace++) {
		session_focus(session, trace);
		if (listing->reasons[trace].count)
			message("%s: the check cannot be decided: %s", session_trace_name(session),
				text_string(&listing->reasons[trace]));
		is_told |= listing->reasons[trace].count > 0;
	}
	if (!is_told)
		message("the check cannot be decided: a group has too few intervals for a figure");
}

static bool run_check(struct session *session, struct error *err)
{
	const struct request *request = session->request;
	struct check_listing listing = {
		session, .reasons = alloc_zeroed(session->count, sizeof(struct text)),
		.is_doubtful = alloc_zeroed(session->count, sizeof(bool))
	};
	bool ok;

	checks_init(&listing.checks, session_select(session), request_groups(request, 0),
		    &request->assertions);
	ok = session_view(session, &listing.checks.view, err);
	if (ok) {
		enum result result = judge(&listing);

		session_list(session,
			     &(struct listing){ listing.rows.count, fill, .data = &listing }, NULL,
			     NO_LIMIT);
		conclude(&listing, result);
		if (request->format == FORMAT_TEXT)
			explain_worst(&listing);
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

static bool check_check(const struct request *request, struct error *err)
{
	return request->assertions.count ||
	       error_set(err, "give a limit, such as --assert 'p99<200us'");
}

const struct command check_command = {
	.name = "check",
	.answers = "whether limits hold, as an exit status for CI",
	.description =
		"Holds the chosen intervals, or each group of them, to every --assert, and "
		"tells why the worst offender was late. It exits with 0 if all hold and 1 if "
		"one does not. It exits with 3 if missing events could hide a violation, if a "
		"name in a filter matches nothing, or if there is no interval to judge.",
	.examples = { { "check --assert 'p99<50ms' --assert 'max<1s' --comm audio trace.dat",
			"two limits on one thread" },
		      { "check --assert 'max<1s' --prio 0-98 --by thread trace.dat",
			"one on each real-time thread" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_LIMIT) | OPTIONS_GROUPS | OPTIONS_CHECK,
	.operands = MANY_TRACES,
	.check = check_check,
	.run = run_check,
};
