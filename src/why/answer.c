#include "why/answer.h"

#include "output/paragraph.h"
#include "output/units.h"
#include "why/advice.h"

#include <inttypes.h>
#include <stdio.h>

#define FINDINGS_SHOWN 10
#define INDENT_LIMIT 5
#define MARGIN "   "

void columns_cause(struct row *row, const struct model *model, const struct cause *cause, actor by,
		   struct text *label)
{
	struct cell *tid;

	row_text(row, "cause", NULL, cause ? cause->name : NULL);
	columns_holder(row, model, by ? &by : NULL, NULL, NULL);
	tid = &row->cells[row->count - 2];
	if (!cause || !cause->name_culprit)
		return;
	tid[0].missing = true;
	label->count = 0;
	tid[1].missing = !cause->name_culprit(label, by);
	tid[1].text = text_string(label);
}

void answer_make(struct answer *answer, const struct history *history, const struct delay *delay,
		 struct casebook *casebook)
{
	diagnosis_make(&answer->diagnosis, history, delay, why_mode_detail(answer->mode));
	diagnosis_look_around(&answer->diagnosis, history);
	if (casebook && answer->mode == ASK_WORST)
		answer->recurrence = casebook_count(casebook, history, &answer->diagnosis);
}

void answer_write_verdict(const struct session *session, const struct answer *answer,
			  const char *lead)
{
	struct text verdict = { 0 };

	verdict_write(&verdict, session->model, &answer->diagnosis, answer->mode);
	paragraph_write(&session->out->text, lead, text_string(&verdict), SCREEN_WIDTH);
	text_clear(&verdict);
}

static bool has_namesake(const struct diagnosis *diagnosis, const struct threads *threads,
			 uint32_t id)
{
	for (size_t i = 0; i < diagnosis->findings.count; i++) {
		uint32_t other = diagnosis->findings.items[i].longest.thread;

		if (other != id &&
		    threads_at(threads, other)->comm == threads_at(threads, id)->comm)
			return true;
	}
	return false;
}

static void describe_finding(struct text *what, const struct model *model,
			     const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct thread *thread = threads_at(model_threads(model), finding->longest.thread);

	if (!thread->comm || has_namesake(diagnosis, model_threads(model), thread->id))
		verdict_name(what, model, thread->id);
	else
		text_add(what, names_text(model_info(model)->names, thread->comm));
	text_add_char(what, ' ');
	verdict_describe(what, model, finding);
	if (finding->parts > 1)
		text_printf(what, " (x%" PRIu64 ")", finding->parts);
}

static int compare_lengths(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)b, *(const int64_t *)a);
}

/* What a finding must exceed to have a line of its own. */
static int64_t floor_of_shown(const struct diagnosis *diagnosis)
{
	size_t count = diagnosis->findings.count;
	int64_t *totals_ns = alloc_zeroed(count, sizeof(*totals_ns));
	int64_t floor_ns;

	for (size_t i = 0; i < count; i++)
		totals_ns[i] = diagnosis->findings.items[i].total_ns;
	qsort(totals_ns, count, sizeof(*totals_ns), compare_lengths);
	floor_ns = count > FINDINGS_SHOWN + 1 ? totals_ns[FINDINGS_SHOWN] : 0;
	free(totals_ns);
	return floor_ns;
}

void answer_list_lines(const struct session *session, const struct diagnosis *diagnosis,
		       line_taker *take, void *owner)
{
	const struct delay *delay = &diagnosis->delay;
	int64_t floor_ns = floor_of_shown(diagnosis);
	struct text what = { 0 };
	uint64_t other_parts = 0;
	int64_t other_ns = 0;

	for (size_t i = 0; i < diagnosis->findings.count; i++, what.count = 0) {
		const struct finding *finding = &diagnosis->findings.items[i];

		if (finding->total_ns > floor_ns || finding == diagnosis->main) {
			describe_finding(&what, session->model, diagnosis, finding);
			take(owner, &(struct answer_line){ finding, finding->total_ns,
							   text_string(&what) });
		} else {
			other_parts += finding->parts;
			other_ns += finding->total_ns;
		}
	}
	if (other_parts) {
		units_count_of(&what, other_parts, "other part", "other parts");
		take(owner, &(struct answer_line){ NULL, other_ns, text_string(&what) });
		what.count = 0;
	}
	text_add(&what, "in all, up to ");
	output_time(session->out, &what, delay->end_ns);
	text_add(&what, delay->open ? ", when the trace ends" : "");
	take(owner,
	     &(struct answer_line){ NULL, delay->end_ns - delay->start_ns, text_string(&what) });
	text_clear(&what);
}

struct timeline {
	struct grid *grid;
	int64_t span_ns;
};

static void write_line(void *owner, const struct answer_line *line)
{
	const struct timeline *timeline = owner;
	const struct finding *finding = line->finding;
	struct text what = { 0 };
	struct row row = { 0 };

	text_add_repeated(&what, "  ", finding ? MIN(finding->longest.depth, INDENT_LIMIT) : 0);
	text_add(&what, line->what);
	row_time(&row, NULL, "From", finding ? finding->first_ns : TIME_NONE)->blank = !finding;
	row_duration(&row, NULL, "Time", line->length_ns);
	row_share(&row, NULL, "Share", line->length_ns, timeline->span_ns);
	row_text(&row, NULL, "", text_string(&what));
	grid_row(timeline->grid, &row);
	text_clear(&what);
}

static void write_timeline(const struct session *session, const struct diagnosis *diagnosis)
{
	struct timeline timeline = { grid_new(session->out, MARGIN),
				     diagnosis->delay.end_ns - diagnosis->delay.start_ns };

	answer_list_lines(session, diagnosis, write_line, &timeline);
	grid_free(timeline.grid);
}

void answer_make_notes(const struct model *model, const struct answer *answer,
		       struct text notes[NOTE_COUNT])
{
	if (answer->diagnosis.routine)
		return;
	advice_circumstances(&notes[NOTE_CIRCUMSTANCES], model, &answer->diagnosis);
	advice_recurrence(&notes[NOTE_RECURRENCE], &answer->recurrence);
	advice_remedy(&notes[NOTE_REMEDY], &answer->diagnosis);
	advice_events(&notes[NOTE_EVENTS], model, &answer->diagnosis);
}

void answer_write(const struct session *session, const struct answer *answer)
{
	struct output *out = session->out;
	struct text notes[NOTE_COUNT] = { 0 };
	char lead[32];

	snprintf(lead, sizeof(lead), "%zu. ", answer->number);
	output_emphasise(out, EMPHASIS_BOLD);
	answer_write_verdict(session, answer, answer->mode == ASK_WORST ? lead : "");
	output_plain(out);
	text_add_char(&out->text, '\n');
	write_timeline(session, &answer->diagnosis);
	text_add(&out->text, answer->diagnosis.routine ? "" : "\n");
	answer_make_notes(session->model, answer, notes);
	for (size_t i = 0; i < NOTE_COUNT; i++) {
		if (notes[i].count)
			paragraph_write(&out->text, MARGIN, text_string(&notes[i]), SCREEN_WIDTH);
		text_clear(&notes[i]);
	}
}

static void add_circumstances(struct row *row, const struct model *model,
			      const struct answer *answer)
{
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct threads *threads = model_threads(model);
	bool counted = answer->recurrence.delays;

	row_id(row, "queued", NULL, diagnosis->queued, 0);
	row_add(row, "idle_cpus", NULL, CELL_PRIOS, false, (int64_t)diagnosis->idle_cpus.count)
		->prios = diagnosis->idle_cpus.items;
	row_id(row, "boosted_tid", NULL,
	       diagnosis->boosted ? threads_at(threads, diagnosis->boosted)->tid : TID_NONE,
	       TID_NONE);
	row_count(row, "similar_delays", NULL, answer->recurrence.delays)->missing = !counted;
	row_count(row, "recurrences", NULL, answer->recurrence.alike)->missing = !counted;
}

void answer_write_row(const struct session *session, const struct answer *answer,
		      struct table *table)
{
	const struct model *model = session->model;
	const struct names *names = model_info(model)->names;
	const struct delay *delay = &answer->diagnosis.delay;
	const struct part *main = &answer->diagnosis.main->longest;
	const struct thread *victim = threads_at(model_threads(model), delay->thread);
	struct text notes[NOTE_COUNT] = { 0 };
	struct text verdict = { 0 };
	struct text label = { 0 };
	struct row row = { 0 };

	verdict_write(&verdict, model, &answer->diagnosis, answer->mode);
	answer_make_notes(model, answer, notes);
	if (query_has_windows(&session->query) && session->selection.keeps_later)
		columns_window(&row, &session->selection, delay->window);
	row_count(&row, "answer", NULL, answer->number);
	row_text(&row, "verdict", NULL, text_string(&verdict));
	row_time(&row, "start_ns", NULL, delay->start_ns);
	row_time(&row, "end_ns", NULL, delay->end_ns);
	row_duration(&row, "duration_ns", NULL, delay->end_ns - delay->start_ns);
	row_duration(&row, "waiting_ns", NULL, delay->waiting_ns);
	row_flag(&row, "at_least", delay->open);
	row_id(&row, "tid", NULL, victim->tid, TID_NONE);
	row_text(&row, "comm", NULL, names_text(names, victim->comm));
	row_id(&row, "waiter_tid", NULL, threads_at(model_threads(model), main->thread)->tid,
	       TID_NONE);
	row_flag(&row, "routine", answer->diagnosis.routine);
	columns_cause(&row, model, main->cause, answer->diagnosis.routine ? ACTOR_NONE : main->by,
		      &label);
	row_duration(&row, "cause_ns", NULL, answer->diagnosis.main->total_ns);
	row_flag(&row, "likely", main->likely || main->unsure_waker);
	row_text(&row, "blocked_in", NULL, names_text(names, main->blocked_in));
	add_circumstances(&row, model, answer);
	row_text(&row, "remedy", NULL,
		 notes[NOTE_REMEDY].count ? text_string(&notes[NOTE_REMEDY]) : NULL);
	row_text(&row, "record", NULL,
		 notes[NOTE_EVENTS].count ? text_string(&notes[NOTE_EVENTS]) : NULL);
	table_row(table, &row);
	for (size_t i = 0; i < NOTE_COUNT; i++)
		text_clear(&notes[i]);
	text_clear(&verdict);
	text_clear(&label);
}
