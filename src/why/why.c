#include "why/why.h"

#include "output/paragraph.h"
#include "why/answer.h"
#include "why/slow_calls.h"

#define DEFAULT_LIMIT 3

struct part_row {
	struct window_cells window;
	uint64_t answer;
	struct part part;
	int64_t duration_ns;
	int32_t tid;
	const char *comm;
	struct cause_cells cause;
	uint64_t depth;
	bool likely;
	const char *blocked_in;
};

static const struct column part_columns[] = {
	{ "answer", NULL, CELL_COUNT, AT(part_row, answer) },
	{ "start_ns", NULL, CELL_TIME, AT(part_row, part.start_ns) },
	{ "end_ns", NULL, CELL_TIME, AT(part_row, part.end_ns) },
	{ "duration_ns", NULL, CELL_DURATION, AT(part_row, duration_ns) },
	{ "tid", NULL, CELL_TID, AT(part_row, tid) },
	{ "comm", NULL, CELL_TEXT, AT(part_row, comm) },
	{ 0 },
};

static const struct column place_columns[] = {
	{ "cpu", NULL, CELL_CPU, AT(part_row, part.cpu) },
	{ "depth", NULL, CELL_COUNT, AT(part_row, depth) },
	{ "waiting", NULL, CELL_FLAG, AT(part_row, part.waits) },
	{ "likely", NULL, CELL_FLAG, AT(part_row, likely) },
	{ "blocked_in", NULL, CELL_TEXT, AT(part_row, blocked_in) },
	{ 0 },
};

struct why {
	struct part_taker rows;
	struct session *session;
	const struct history *history;
	const struct delay_list *stretches;
	struct delays *delays;	       /* NULL for calls */
	struct findings *findings;     /* if the stretches are theirs */
	const struct slow_calls *slow; /* if those are the stretches */
	enum why_mode mode;
	size_t number; /* of the answer at hand */
};

static void write_row(struct part_taker *rows, const struct part *part)
{
	struct why *why = (struct why *)rows;
	const struct session *session = why->session;
	const struct thread *thread = model_thread(session->model, part->thread);
	struct part_row row = {
		window_cells(&session->selection, why->stretches->items[why->number - 1].window),
		why->number,
		*part,
		part->end_ns - part->start_ns,
		thread->tid,
		model_name(session->model, thread->comm),
		cause_cells(session->model, part->cause, part->by),
		part->depth,
		part->likely || part->unsure_waker,
		model_name(session->model, part->blocked_in),
	};

	if (!session->out->failure)
		table_row(session->out, &row);
}

static void write_rows(struct why *why)
{
	for (why->number = 1; why->number <= why->stretches->count; why->number++)
		path_walk(why->history, &why->stretches->items[why->number - 1],
			  why_mode_detail(why->mode), &why->rows);
	table_close(why->session->out);
}

static void write_window(const struct session *session, int64_t window)
{
	SCOPED(text) heading = { 0 };
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct window_cells cells = window_cells(&session->selection, window);

	window_columns(columns, 0, &session->query);
	grid_write_heading(session->out, &heading, columns, &cells);
	output_heading(session->out, text_string(&heading));
}

static void write_answers(struct why *why)
{
	struct output *out = why->session->out;
	SCOPED(diagnosis_cache) cache = { 0 };

	for (size_t i = 0; i < why->stretches->count && !out->failure; i++) {
		const struct delay *stretch = &why->stretches->items[i];
		SCOPED(answer)
		answer = { i + 1, why->mode,
			   .is_in_part_of_trace = query_has_times(&why->session->query) };

		if (why->slow && out->format == FORMAT_TEXT) {
			text_add(&out->text, i ? "\n" : "");
			call_answer_write(why->session, &why->slow->calls.items[i], i + 1);
		}
		if (stretch->start_ns == stretch->end_ns)
			continue;
		if (why->findings)
			answer_make_of_finding(&answer, why->history, &why->findings->items[i]);
		else
			answer_make(&answer, why->history, stretch, &cache);
		if (out->format == FORMAT_TEXT) {
			text_add(&out->text, i || why->slow ? "\n" : "");
			if (query_has_windows(&why->session->query) &&
			    (!i || stretch->window != stretch[-1].window))
				write_window(why->session, stretch->window);
			answer_write(why->session, &answer);
		} else {
			answer_write_row(why->session, &answer);
		}
		output_drain(out);
	}
}

/* Points out time that is not a delay, if it is longer than the worst delay. */
static void point_to(const struct why *why, const struct delay *other, const char *what,
		     bool by_time)
{
	const struct delay_list *worst = &why->delays->worst;
	struct text *out = &why->session->out->text;
	const struct model *model = why->session->model;
	int64_t length_ns = other->end_ns - other->start_ns;

	if (length_ns <= (worst->count ? worst->items[0].waiting_ns : 0))
		return;
	text_add(out, worst->count ? "\n" : "");
	paragraph_printf(out, "", "Longer than any of these: %s %s %s. To see it, use:",
			 thread_label(model, other->thread), what, DURATION_TEXT(length_ns));
	text_printf(out, "   --tid %d %s%s\n", model_thread(model, other->thread)->tid,
		    by_time ? "--at " : "--from timer",
		    by_time ? PHRASE(units_seconds, other->start_ns) : "");
}

static void write_why(struct why *why)
{
	const struct query *query = &why->session->query;
	struct output *out = why->session->out;
	struct column answers[COLUMN_LIMIT] = { 0 };
	struct column parts[COLUMN_LIMIT] = { 0 };

	why->session->answers_have_windows = !why->slow;
	answer_columns(answers, why->session, why->mode);
	window_columns(parts, offsetof(struct part_row, window), query);
	columns_add(parts, part_columns, 0);
	cause_columns(parts, offsetof(struct part_row, cause));
	columns_add(parts, place_columns, 0);
	if (out->format == FORMAT_TEXT) {
		write_answers(why);
		if (why->mode != ASK_WORST)
			return;
		point_to(why, &why->delays->latest_timer, "slept past its timer by", false);
		if (query_names_threads(query))
			point_to(why, &why->delays->longest_block, "was blocked for", true);
	} else if (out->format == FORMAT_JSON) {
		session_open_document(why->session);
		if (why->slow)
			call_answer_write_json(why->session, why->slow);
		table_open_part(out, answers, "answers", NULL);
		write_answers(why);
		table_close(out);
		table_open_part(out, parts, "rows", NULL);
		write_rows(why);
		document_close(out);
	} else {
		session_open_table(why->session, parts);
		write_rows(why);
	}
}

static bool choose_delays(struct why *why, struct error *err)
{
	struct session *session = why->session;
	struct delay stretch;

	if (why->mode == ASK_WORST) {
		delays_sort(why->delays);
		if (!why->delays->worst.count && why->delays->limit && session->selection.matched)
			notes_add(&session->notes,
				  "no delay has that length, or lies within that time");
		session->selection.matched += why->delays->worst.count;
		return true;
	}
	if (!stretch_find(session, why->delays, &stretch, err))
		return false;
	why->delays->worst.count = 0;
	ARRAY_PUSH(&why->delays->worst, stretch);
	session->selection.matched++;
	return true;
}

/* A call's path is empty where the trace has no switches, no times or no thread for it. */
static bool explain_calls(struct session *session, struct error *err)
{
	const struct survey *survey = model_survey(session->model);
	SCOPED(slow_calls) slow;
	AUTO_FREE struct delay_list stretches = { 0 };

	if (!slow_calls_run(&slow, session_select(session),
			    question_limit(session->question, DEFAULT_LIMIT), err) ||
	    !session_check(session, err) || !session_check_times(session, err) ||
	    !history_check(&slow.history, err))
		return false;
	foreach (entry, &slow.calls) {
		const struct interval *call = &entry->tree.call;
		bool has_path = call->thread && (survey_has(survey, EVENT_SWITCH) ||
						 survey_has(survey, EVENT_THREAD_SWITCH));

		ARRAY_PUSH(&stretches,
			   (struct delay){ call->start_ns, has_path ? call->end_ns : call->start_ns,
					   0, call->thread });
	}
	write_why(&(struct why){
		{ write_row },
		session,
		&slow.history,
		&stretches,
		.slow = session->question->subject == &subjects[SUBJECT_CALLS] ? &slow : NULL,
		.mode = ASK_PATH });
	return history_check(&slow.history, err);
}

static void pass_over(struct analysis *analysis, const struct interval *interval)
{
	(void)analysis;
	(void)interval;
}

static bool explain_delays(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	SCOPED(history) history;
	SCOPED(delays) delays;
	struct why why = { { write_row }, session, &history, &delays.worst, &delays };

	if (question->at.kind || question->whole_path)
		why.mode = question->at.kind ? ASK_AT : ASK_PATH;
	history_init(&history, session->model);
	delays_init(&delays, session_select(session), &history, &question->query,
		    question_limit(question, DEFAULT_LIMIT));
	/* The tracker of calls follows threads' own switches, which are all that uftrace has. */
	delays.analysis.other_kinds = why.mode == ASK_WORST ? 0 : KIND_BIT(KIND_FUNCTION);
	delays.analysis.on_other = pass_over;
	delays_take_over_limits(&session->selection, &session->query);
	delays.keeps_peers = why.mode == ASK_WORST && (session->out->format == FORMAT_TEXT ||
						       session->out->format == FORMAT_JSON);
	if (!session_analyse(session, &delays.analysis, err) ||
	    (!survey_has(model_survey(session->model), EVENT_THREAD_SWITCH) &&
	     !session_check_holders(session, err)) ||
	    !history_check(&history, err) || !choose_delays(&why, err))
		return false;
	write_why(&why);
	return history_check(&history, err);
}

/* A round that a period states is in that period's window. */
static int64_t window_of(const struct selection *selection, const struct finding *finding)
{
	foreach (period, &selection->periods.all)
		if (period->start_ns == finding->round.start_ns &&
		    period->end_ns == finding->round.end_ns)
			return period - selection->periods.all.items;
	return finding->window;
}

static bool explain_rounds(struct session *session, struct error *err)
{
	struct selection *selection = session_select(session);
	AUTO_FREE struct delay_list stretches = { 0 };
	SCOPED(findings) findings = { 0 };
	SCOPED(text) none = { 0 };

	if (!session_analyse(session, &(struct analysis){ .wants_holders = true }, err) ||
	    !session_check_holders(session, err))
		return false;
	findings_make(&findings, selection, question_limit(session->question, DEFAULT_LIMIT), true);
	selection->matched += findings.count + findings.rounds;
	foreach (finding, &findings) {
		finding->diagnosis.delay.window = window_of(selection, finding);
		ARRAY_PUSH(&stretches, finding->diagnosis.delay);
	}
	write_why(&(struct why){ { write_row },
				 session,
				 &selection->rounds->history,
				 &stretches,
				 .findings = &findings,
				 .mode = ASK_ROUNDS });
	if (!findings.count && session->out->format == FORMAT_TEXT && session->question->limit &&
	    (selection->matched ||
	     !(query_names_threads(&session->query) || selection->rounds->are_stated))) {
		findings_describe_none(&none, session->model, &findings, &session->query);
		paragraph_printf(&session->out->text, "", "%s", text_string(&none));
		text_add(&session->out->text, "For the longest waits for a CPU, add --of waits.\n");
		selection->matched++;
	}
	findings_note_cut(session, &findings);
	return rounds_check(selection->rounds, err);
}

bool why_report(struct session *session, struct error *err)
{
	const struct subject *subject = session->question->subject;

	if (subject == &subjects[SUBJECT_ROUNDS])
		return explain_rounds(session, err);
	return why_takes_longest(subject) ? explain_calls(session, err) :
					    explain_delays(session, err);
}
