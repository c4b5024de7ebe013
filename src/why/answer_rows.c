#include "why/answer.h"

struct answer_row {
	struct window_cells window;
	struct delay delay;
	struct cause_cells cause;
	struct cell idle_cpus;
	uint64_t answer;
	uint64_t queued;
	uint64_t similar_delays;
	uint64_t recurrences;
	int64_t duration_ns;
	int64_t cause_ns;
	const char *verdict;
	const char *comm;
	const char *blocked_in;
	const char *remedy;
	const char *record;
	int32_t tid;
	int32_t waiter_tid;
	int32_t boosted_tid;
	bool routine;
	bool likely;
};

static const struct column delay_columns[] = {
	{ "answer", NULL, CELL_COUNT, AT(answer_row, answer) },
	{ "verdict", NULL, CELL_TEXT, AT(answer_row, verdict) },
	{ "start_ns", NULL, CELL_TIME, AT(answer_row, delay.start_ns) },
	{ "end_ns", NULL, CELL_TIME, AT(answer_row, delay.end_ns) },
	{ "duration_ns", NULL, CELL_DURATION, AT(answer_row, duration_ns) },
	{ "waiting_ns", NULL, CELL_DURATION, AT(answer_row, delay.waiting_ns) },
	{ "at_least", NULL, CELL_FLAG, AT(answer_row, delay.open) },
	{ "tid", NULL, CELL_TID, AT(answer_row, tid) },
	{ "comm", NULL, CELL_TEXT, AT(answer_row, comm) },
	{ "waiter_tid", NULL, CELL_TID, AT(answer_row, waiter_tid) },
	{ "routine", NULL, CELL_FLAG, AT(answer_row, routine) },
	{ 0 },
};

static const struct column advice_columns[] = {
	{ "cause_ns", NULL, CELL_DURATION, AT(answer_row, cause_ns) },
	{ "likely", NULL, CELL_FLAG, AT(answer_row, likely) },
	{ "blocked_in", NULL, CELL_TEXT, AT(answer_row, blocked_in) },
	{ "queued", NULL, CELL_COUNT, AT(answer_row, queued) },
	{ "idle_cpus", NULL, CELL_LIST, AT(answer_row, idle_cpus) },
	{ "boosted_tid", NULL, CELL_TID, AT(answer_row, boosted_tid) },
	{ "similar_delays", NULL, CELL_COUNT, AT(answer_row, similar_delays) },
	{ "recurrences", NULL, CELL_COUNT, AT(answer_row, recurrences) },
	{ "remedy", NULL, CELL_TEXT, AT(answer_row, remedy) },
	{ "record", NULL, CELL_TEXT, AT(answer_row, record) },
	{ 0 },
};

void cause_columns(struct column *columns, size_t offset)
{
	static const struct column name[2] = { { "cause", NULL, CELL_TEXT,
						 AT(cause_cells, name) } };

	columns_add(columns, name, offset);
	columns_drop(holder_columns(columns, offset + offsetof(struct cause_cells, by), NULL),
		     "held_ns share");
}

struct cause_cells cause_cells(const struct model *model, const struct cause *cause, actor by)
{
	struct cause_cells cells = { cause->name, by ? holder_cells(model, by) : NO_HOLDER };

	if (cause->name_culprit) {
		cells.by.tid = TID_NONE;
		cells.by.name = cause->name_culprit(model, by);
	}
	return cells;
}

void answer_columns(struct column *columns, const struct session *session)
{
	if (session->selection.keeps_later)
		window_columns(columns, offsetof(struct answer_row, window), &session->query);
	columns_add(columns, delay_columns, 0);
	cause_columns(columns, offsetof(struct answer_row, cause));
	columns_add(columns, advice_columns, 0);
}

void answer_write_row(const struct session *session, struct answer *answer)
{
	const struct model *model = session->model;
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct delay *delay = &diagnosis->delay;
	const struct part *main = &diagnosis->main->longest;
	bool counted = answer->recurrence.delays;
	struct text *notes = answer->notes;
	struct answer_row row = {
		.delay = *delay,
		.cause =
			cause_cells(model, main->cause, diagnosis->routine ? ACTOR_NONE : main->by),
		.idle_cpus = { CELL_LIST, .number = (int64_t)diagnosis->idle_cpus.count,
			       .list = diagnosis->idle_cpus.items },
		.answer = answer->number,
		.queued = diagnosis->queued ? diagnosis->queued : COUNT_NONE,
		.similar_delays = counted ? answer->recurrence.delays : COUNT_NONE,
		.recurrences = counted ? answer->recurrence.alike : COUNT_NONE,
		.duration_ns = delay->end_ns - delay->start_ns,
		.cause_ns = diagnosis->main->total_ns,
		.verdict = text_string(&answer->verdict),
		.comm = model_name(model, model_thread(model, delay->thread)->comm),
		.blocked_in = model_name(model, main->blocked_in),
		.remedy = notes[NOTE_REMEDY].count ? text_string(&notes[NOTE_REMEDY]) : NULL,
		.record = notes[NOTE_EVENTS].count ? text_string(&notes[NOTE_EVENTS]) : NULL,
		.tid = model_thread(model, delay->thread)->tid,
		.waiter_tid = model_thread(model, main->thread)->tid,
		.boosted_tid = diagnosis->boosted ? model_thread(model, diagnosis->boosted)->tid :
						    TID_NONE,
		.routine = diagnosis->routine,
		.likely = main->likely || main->unsure_waker,
	};

	if (session->selection.keeps_later)
		row.window = window_cells(&session->selection, delay->window);
	table_row(session->out, &row);
}
