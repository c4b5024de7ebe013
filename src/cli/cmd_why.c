#include "cli/answer.h"
#include "cli/messages.h"
#include "cli/overview.h"
#include "cli/stretch.h"
#include "cli/why_calls.h"
#include "output/paragraph.h"
#include "output/units.h"

#define DEFAULT_LIMIT 3

struct why {
	struct part_taker rows;
	struct session *session;
	const struct history *history;
	const struct delay_list *stretches;
	struct delays *delays;	       /* NULL for calls */
	const struct slow_calls *slow; /* if those are the stretches */
	struct casebook casebook;
	enum question question;
	enum path_detail detail;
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
		path_walk(why->history, &why->stretches->items[why->number - 1], why->detail,
			  &why->rows);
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
		struct answer answer = { i + 1, why->question };

		if (why->slow && out->format == FORMAT_TEXT) {
			text_add(&out->text, i ? "\n" : "");
			why_calls_write(why->session, &why->slow->calls.items[i], i + 1);
		}
		if (stretch->start_ns == stretch->end_ns)
			continue;
		diagnosis_make(&answer.diagnosis, history, stretch, why->detail);
		diagnosis_look_around(&answer.diagnosis, history);
		if (why->question == ASK_WORST)
			answer.recurrence =
				casebook_count(&why->casebook, history, &answer.diagnosis);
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
		if (why->question != ASK_WORST)
			return;
		point_to(why, &why->delays->latest_timer, "slept past its timer by", false);
		if (query->tids.count || query->comms.count || query->pids.count)
			point_to(why, &why->delays->longest_block, "was blocked for", true);
	} else if (out->format == FORMAT_JSON) {
		session_add_facts(why->session, &row);
		text_add_char(&out->text, '{');
		row_write_members(&out->text, &row);
		if (why->slow)
			why_calls_write_json(why->session, why->slow);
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

	if (why->question == ASK_WORST) {
		delays_sort(why->delays);
		if (!why->delays->worst.count && why->delays->limit && session->selection.matched)
			message("no delay has that length, or lies within that time");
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
	const struct request *request = session->request;
	struct slow_calls slow;
	struct delay_list stretches = { 0 };
	struct why why = { { write_row },	 session,	&slow.history,
			   &stretches,		 .slow = &slow, .question = ASK_PATH,
			   .detail = PATH_OF_ALL };
	bool ok = slow_calls_run(&slow, session_select(session),
				 request->has_limit ? request->limit : DEFAULT_LIMIT, err) &&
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

static bool run_why(struct session *session, struct error *err)
{
	const struct request *request = session->request;
	struct delays delays;
	struct why why = { { write_row }, session, &delays.history, &delays.worst, &delays };
	bool ok;

	if (request->subject == &subjects[SUBJECT_CALLS])
		return explain_calls(session, err);
	if (request->at.kind || request->whole_path) {
		why.question = request->at.kind ? ASK_AT : ASK_PATH;
		why.detail = PATH_OF_ALL;
	}
	delays_init(&delays, session_select(session), &request->query,
		    request->has_limit ? request->limit : DEFAULT_LIMIT);
	delays_take_over_limits(&session->selection, &session->query);
	delays.keeps_peers = why.question == ASK_WORST &&
			     (request->format == FORMAT_TEXT || request->format == FORMAT_JSON);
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

static bool check_why(const struct request *request, struct error *err)
{
	bool of_calls = request->subject == &subjects[SUBJECT_CALLS];
	bool of_stretch = request->at.kind || request->whole_path;

	if (!answer_check_origin(request, err))
		return false;
	if (!of_calls && request->subject != subjects)
		return error_set(
			err,
			"why explains waits and calls; for all states of a stretch, use --path");
	if (of_calls && of_stretch)
		return error_set(
			err, "--at and --path are about a thread, so they do not go with calls");
	if ((of_calls || of_stretch) && query_has_windows(&request->query))
		return error_set(err, "--every and --period choose among delays, so they do not go "
				      "with calls, --at or --path");
	return stretch_check_request(request, err);
}

const struct command why_command = {
	.name = "why",
	.answers = "the worst delays, taken apart",
	.description = "Names the cause of the worst delays (3, or --limit). A delay is a thread's "
		       "own wait, "
		       "and the waiting along its chain of wakers while it slept. --min and --max "
		       "test that "
		       "waiting, and --begin and --end clip it.",
	.examples = { { "why --comm audio trace.dat", "why audio was late" },
		      { "why --comm audio --at +0.72s trace.dat", "what kept it off the CPU then" },
		      { "why --comm audio --path --begin +0.5s --end +0.6s trace.dat",
			"one whole frame" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_WHY,
	.check = check_why,
	.run = run_why,
};
