#include "why/why.h"

#include "output/paragraph.h"
#include "output/units.h"
#include "session/overview.h"
#include "session/requirements.h"
#include "why/answer.h"
#include "why/call_answer.h"
#include "why/chosen_stretch.h"

#define DEFAULT_LIMIT 3

struct why {
	struct part_taker rows;
	struct session *session;
	const struct history *history;
	const struct delay_list *stretches;
	struct delays *delays;	       /* NULL for calls */
	const struct slow_calls *slow; /* if those are the stretches */
	struct casebook casebook;
	enum why_mode mode;
	struct table table;
	size_t number; /* of the answer at hand */
	struct text label;
};

static void add_cells(struct row *row, struct why *why, const struct model *model,
		      const struct part *part)
{
	const struct thread *thread = model ? threads_at(model_threads(model), part->thread) : NULL;
	const struct names *names = model ? model_info(model)->names : NULL;

	row->count = 0;
	if (query_has_windows(&why->session->query))
		columns_window(row, &why->session->selection,
			       model ? why->stretches->items[why->number - 1].window : 0);
	row_count(row, "answer", NULL, why->number);
	row_time(row, "start_ns", NULL, part->start_ns);
	row_time(row, "end_ns", NULL, part->end_ns);
	row_duration(row, "duration_ns", NULL, part->end_ns - part->start_ns);
	row_id(row, "tid", NULL, thread ? thread->tid : TID_NONE, TID_NONE);
	row_text(row, "comm", NULL, thread ? names_text(names, thread->comm) : NULL);
	columns_cause(row, model, part->cause, part->by, &why->label);
	row_id(row, "cpu", NULL, part->cpu, CPU_NONE);
	row_count(row, "depth", NULL, part->depth);
	row_flag(row, "waiting", part->waits);
	row_flag(row, "likely", part->likely || part->unsure_waker);
	row_text(row, "blocked_in", NULL, names ? names_text(names, part->blocked_in) : NULL);
}

static void write_row(struct part_taker *rows, const struct part *part)
{
	struct why *why = (struct why *)rows;
	struct row row;

	if (why->session->out->failure)
		return;
	add_cells(&row, why, why->session->model, part);
	table_row(&why->table, &row);
}

static void write_rows(struct why *why)
{
	for (why->number = 1; why->number <= why->stretches->count; why->number++)
		path_walk(why->history, &why->stretches->items[why->number - 1],
			  why_mode_detail(why->mode), &why->rows);
	table_close(&why->table);
}

static void write_window(const struct session *session, int64_t window)
{
	struct text heading = { 0 };
	struct row row = { 0 };

	columns_window(&row, &session->selection, window);
	grid_write_heading(session->out, &heading, &row);
	output_heading(session->out, text_string(&heading));
	text_clear(&heading);
}

static void write_answers(struct why *why)
{
	const struct history *history = why->history;
	struct output *out = why->session->out;

	for (size_t i = 0; i < why->stretches->count && !out->failure; i++) {
		const struct delay *stretch = &why->stretches->items[i];
		struct answer answer = { i + 1, why->mode };

		if (why->slow && out->format == FORMAT_TEXT) {
			text_add(&out->text, i ? "\n" : "");
			call_answer_write(why->session, &why->slow->calls.items[i], i + 1);
		}
		if (stretch->start_ns == stretch->end_ns)
			continue;
		answer_make(&answer, history, stretch, &why->casebook);
		if (out->format == FORMAT_TEXT) {
			text_add(&out->text, i || why->slow ? "\n" : "");
			if (query_has_windows(&why->session->query) &&
			    (!i || stretch->window != stretch[-1].window))
				write_window(why->session, stretch->window);
			answer_write(why->session, &answer);
		} else {
			answer_write_row(why->session, &answer, &why->table);
		}
		diagnosis_clear(&answer.diagnosis);
		output_drain(out);
	}
}

/* Time that is no delay, but longer than the worst one. */
static void point_to(const struct why *why, const struct delay *other, const char *what,
		     bool by_time)
{
	const struct delay_list *worst = &why->delays->worst;
	struct output *out = why->session->out;
	const struct model *model = why->session->model;
	struct text words = { 0 };

	if (other->end_ns - other->start_ns <= (worst->count ? worst->items[0].waiting_ns : 0))
		return;
	text_add(&words, "Longer than any of these: ");
	verdict_name(&words, model, other->thread);
	text_printf(&words, " %s ", what);
	units_duration(&words, other->end_ns - other->start_ns);
	text_add(&words, ". To see it, use:");
	text_add(&out->text, worst->count ? "\n" : "");
	paragraph_write(&out->text, "", text_string(&words), SCREEN_WIDTH);
	text_printf(&out->text, "   --tid %d %s",
		    threads_at(model_threads(model), other->thread)->tid,
		    by_time ? "--at " : "--from timer");
	if (by_time)
		units_seconds(&out->text, other->start_ns);
	text_add_char(&out->text, '\n');
	text_clear(&words);
}

static void write_why(struct why *why)
{
	const struct query *query = &why->session->query;
	struct output *out = why->session->out;
	struct row row = { 0 };

	if (out->format == FORMAT_TEXT) {
		write_answers(why);
		if (why->mode != ASK_WORST)
			return;
		point_to(why, &why->delays->latest_timer, "slept past its timer by", false);
		if (query->tids.count || query->comms.count || query->pids.count)
			point_to(why, &why->delays->longest_block, "was blocked for", true);
	} else if (out->format == FORMAT_JSON) {
		session_add_facts(why->session, &row);
		text_add_char(&out->text, '{');
		row_write_members(&out->text, &row);
		if (why->slow)
			call_answer_write_json(why->session, why->slow);
		table_open_nested(&why->table, out, "answers");
		write_answers(why);
		table_close(&why->table);
		table_open_nested(&why->table, out, "rows");
		write_rows(why);
		text_add(&out->text, "}\n");
	} else {
		add_cells(&row, why, NULL, &(struct part){ 0 });
		session_open_table(why->session, &why->table, &row);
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
	const struct question *question = session->question;
	struct slow_calls slow;
	struct delay_list stretches = { 0 };
	struct why why = { { write_row }, session,	 &slow.history,
			   &stretches,	  .slow = &slow, .mode = ASK_PATH };
	bool ok = slow_calls_run(&slow, session_select(session),
				 question_limit(question, DEFAULT_LIMIT), err) &&
		  session_check(session, err) && session_check_times(session, err) &&
		  history_check(&slow.history, err);

	for (size_t i = 0; ok && i < slow.calls.count; i++) {
		const struct survey *survey = model_survey(session->model);
		const struct interval *call = &slow.calls.items[i].call;
		bool has_path = call->thread && (survey_has(survey, EVENT_SWITCH) ||
						 survey_has(survey, EVENT_THREAD_SWITCH));

		ARRAY_PUSH(&stretches,
			   (struct delay){ call->start_ns, has_path ? call->end_ns : call->start_ns,
					   0, call->thread });
	}
	if (ok)
		write_why(&why);
	ok = ok && history_check(&slow.history, err);
	slow_calls_clear(&slow);
	free(stretches.items);
	text_clear(&why.label);
	return ok;
}

bool why_report(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct delays delays;
	struct why why = { { write_row }, session, &delays.history, &delays.worst, &delays };
	bool ok;

	if (question->subject == &subjects[SUBJECT_CALLS])
		return explain_calls(session, err);
	if (question->at.kind || question->whole_path)
		why.mode = question->at.kind ? ASK_AT : ASK_PATH;
	delays_init(&delays, session_select(session), &question->query,
		    question_limit(question, DEFAULT_LIMIT));
	delays_take_over_limits(&session->selection, &session->query);
	delays.keeps_peers = why.mode == ASK_WORST &&
			     (question->format == FORMAT_TEXT || question->format == FORMAT_JSON);
	ok = session_view(session, &delays.view, err) && session_check_holders(session, err) &&
	     history_check(&delays.history, err) && choose_delays(&why, err);
	if (ok)
		write_why(&why);
	ok = ok && history_check(&delays.history, err);
	delays_clear(&delays);
	casebook_clear(&why.casebook);
	text_clear(&why.label);
	return ok;
}
