#include "why/answer.h"
#include "why/code.h"

#include <inttypes.h>

struct finding_cells {
	int64_t usual_ns;
	uint64_t rounds;
	uint64_t late_rounds;
	struct cell also_late;
	struct cell functions;
	const char *via;
	const char *detail;
	const char *resource;
	const char *lock;
	const char *kind;
	const char *name;
	const char *interface;
	const char *server;
	const char *slice;
	int64_t deadline_ns;
	struct cell phases;
	const char *stack;
	const char *culprit_stack;
	const char *culprit;
	int32_t culprit_tid;
	int16_t prio;
};

static const struct column finding_columns[] = {
	{ "usual_ns", NULL, CELL_DURATION, AT(finding_cells, usual_ns) },
	{ "rounds", NULL, CELL_COUNT, AT(finding_cells, rounds) },
	{ "late_rounds", NULL, CELL_COUNT, AT(finding_cells, late_rounds) },
	{ "prio", NULL, CELL_PRIO, AT(finding_cells, prio) },
	{ "also_late", NULL, CELL_TIDS, AT(finding_cells, also_late) },
	{ "via", NULL, CELL_TEXT, AT(finding_cells, via) },
	{ "lock", NULL, CELL_TEXT, AT(finding_cells, lock) },
	{ "kind", NULL, CELL_TEXT, AT(finding_cells, kind) },
	{ "name", NULL, CELL_TEXT, AT(finding_cells, name) },
	{ "deadline_ns", NULL, CELL_DURATION, AT(finding_cells, deadline_ns) },
	{ "interface", NULL, CELL_TEXT, AT(finding_cells, interface) },
	{ "phases", NULL, CELL_TEXTS, AT(finding_cells, phases) },
	{ 0 },
};

static const struct column insight_columns[] = {
	{ "detail", NULL, CELL_TEXT, AT(finding_cells, detail) },
	{ "resource", NULL, CELL_TEXT, AT(finding_cells, resource) },
	{ "culprit_tid", NULL, CELL_TID, AT(finding_cells, culprit_tid) },
	{ "culprit", NULL, CELL_TEXT, AT(finding_cells, culprit) },
	{ "functions", NULL, CELL_TEXTS, AT(finding_cells, functions) },
	{ "slice", NULL, CELL_TEXT, AT(finding_cells, slice) },
	{ "stack", NULL, CELL_TEXT, AT(finding_cells, stack) },
	{ "culprit_stack", NULL, CELL_TEXT, AT(finding_cells, culprit_stack) },
	{ 0 },
};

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
	struct finding_cells finding;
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

void answer_columns(struct column *columns, const struct session *session, enum why_mode mode)
{
	if (session->answers_have_windows)
		window_columns(columns, offsetof(struct answer_row, window), &session->query);
	columns_add(columns, delay_columns, 0);
	cause_columns(columns, offsetof(struct answer_row, cause));
	columns_add(columns, advice_columns, 0);
	if (mode == ASK_ROUNDS)
		columns_add(columns, finding_columns, offsetof(struct answer_row, finding));
	columns_add(columns, insight_columns, offsetof(struct answer_row, finding));
}

/* `tids` has room for the other victims. */
static void add_finding(struct answer_row *row, const struct model *model,
			const struct answer *answer, int32_t *tids)
{
	static const char *const vias[] = {
		[VIA_LOCK] = "lock", [VIA_PIPE] = "pipe",     [VIA_REPLY] = "reply",
		[VIA_WAKE] = "wake", [VIA_BINDER] = "binder", [VIA_HANDOVER] = "wake"
	};
	const struct finding *finding = answer->finding;

	for (size_t i = 0; i < finding->also_late.count; i++)
		tids[i] = model_thread(model, finding->also_late.items[i])->tid;
	row->routine = finding->routine;
	row->similar_delays = finding->all_late_rounds;
	row->recurrences = finding->late_rounds;
	row->finding = (struct finding_cells){
		.usual_ns = finding->baseline.rounds ? finding->baseline.usual_ns : TIME_NONE,
		.rounds = finding_rounds(finding),
		.late_rounds = finding->late_rounds,
		.also_late = { CELL_TIDS, .number = (int64_t)finding->also_late.count,
			       .tids = tids },
		.via = vias[finding->via],
		.lock = model_name(model, finding->lock.name),
		.kind = interval_kind_name(finding->round.app	      ? finding->app.kind :
					   finding->round.is_periodic ? KIND_PERIODIC :
									KIND_EVENT),
		.name = model_name(model, finding->round.name),
		.deadline_ns = finding->deadline_ns ?: (finding->app.deadline_ns ?: TIME_NONE),
		.interface = model_name(model, finding->interface),
		.server = model_name(model, finding->server),
		.prio = finding->prio,
	};
}

static void add_insight(struct answer_row *row, const struct model *model,
			const struct diagnosis *diagnosis, struct function_list *functions)
{
	struct stacks *stacks = model_info(model)->stacks;
	const struct code *code = &diagnosis->code;
	actor culprit = row->routine ? ACTOR_NONE : diagnosis_culprit(diagnosis);
	struct finding_cells *cells = &row->finding;

	code_list_functions(code, model, functions);
	if (row->blocked_in && !code->last)
		ARRAY_PUSH(functions, row->blocked_in);
	cells->functions = (struct cell){ CELL_TEXTS, .number = (int64_t)functions->count,
					  .texts = functions->items };
	cells->detail = diagnosis->insight.detail;
	cells->resource = diagnosis->insight.resource ?:
				  cells->lock	      ?:
				  (diagnosis->slices.awaits_collection ? "garbage collection" :
									 cells->server);
	cells->slice = diagnosis->slices.path;
	cells->culprit = actor_name(model, culprit, NAME_NONE);
	cells->culprit_tid = actor_tid(model, culprit);
	cells->stack = model_name(model, stacks_folded(stacks, code->stuck ?: code->last));
	cells->culprit_stack = model_name(model, stacks_folded(stacks, code->culprit));
}

void answer_give_row(const struct session *session, struct answer *answer,
		     void (*take)(void *owner, const void *row), void *owner)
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
		.likely = diagnosis_is_likely(diagnosis),
	};
	AUTO_FREE int32_t *tids =
		alloc_zeroed(answer->finding ? answer->finding->also_late.count : 0, sizeof(*tids));

	if (answer->finding)
		add_finding(&row, model, answer, tids);
	AUTO_FREE struct function_list phases = { 0 };
	foreach (phase, &answer->phases)
		ARRAY_PUSH(&phases,
			   label_printf(model, "%" PRId64 " %s %s", phase->total_ns,
					phase->cause->name, model_name(model, phase->name) ?: "-"));
	row.finding.phases =
		(struct cell){ CELL_TEXTS, .number = (int64_t)phases.count, .texts = phases.items };
	AUTO_FREE struct function_list functions = { 0 };
	add_insight(&row, model, diagnosis, &functions);
	if (session->answers_have_windows)
		row.window = window_cells(&session->selection, delay->window);
	take(owner, &row);
}

static void write_row(void *out, const void *row)
{
	table_row(out, row);
}

void answer_write_row(const struct session *session, struct answer *answer)
{
	answer_give_row(session, answer, write_row, session->out);
}
