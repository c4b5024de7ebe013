#include "report/flame.h"

#include "output/actor_text.h"
#include "output/escape.h"
#include "why/code.h"

#include <inttypes.h>

#define ROWS_FOR_PEOPLE 20

struct flame_cells {
	int64_t total_ns;
	double share;
	const char *comm;
	const char *state;
	const char *stack;
	const char *short_stack;
};

static const struct column columns[] = {
	{ "total_ns", "Time", CELL_DURATION, AT(flame_cells, total_ns) },
	{ "share", "Share", CELL_SHARE, AT(flame_cells, share) },
	{ "comm", "Thread", CELL_TEXT, AT(flame_cells, comm) },
	{ "state", "State", CELL_TEXT, AT(flame_cells, state) },
	{ "stack", NULL, CELL_TEXT, AT(flame_cells, stack) },
	{ NULL, "Stack, from the innermost", CELL_TEXT, AT(flame_cells, short_stack) },
	{ 0 },
};

/* A profile needs no scheduler events. */
static bool check_trace(struct session *session, struct error *err)
{
	const struct survey *survey = model_survey(session->model);

	if (survey_has(survey, EVENT_SAMPLE) && !survey_has(survey, EVENT_SWITCH) &&
	    kind_is_in(KIND_RUNNING, session->query.kinds))
		return session_check_times(session, err);
	return session_check(session, err);
}

bool flame_run(struct flame *flame, struct session *session, struct error *err)
{
	bool has_stacks = false;

	flame_init(flame, session_select(session));
	if (!selection_run(&session->selection, &flame->analysis, err) ||
	    !check_trace(session, err) || !flame_finish(flame, err))
		return false;
	foreach (row, &flame->rows)
		has_stacks |= row->stack != STACK_NONE;
	if (flame->rows.count && !has_stacks)
		notes_add(&session->notes,
			  "the trace has no stacks for that time, so only threads and their states "
			  "are shown; record with whylate record --stacks, or with perf's -g");
	return true;
}

const char *flame_state_name(const struct flame_row *row)
{
	return row->kind == KIND_WOKEN ? "runnable" : interval_kind_name(row->kind);
}

void flame_add_folded(struct text *out, const struct model *model, const struct flame_row *row)
{
	folded_add_name(out, model_name(model, row->comm) ?: "?");
	if (row->folded)
		text_printf(out, ";%s", model_name(model, row->folded));
	if (!row->folded || row->kind != KIND_RUNNING)
		text_printf(out, ";[%s]", flame_state_name(row));
}

static void write_folded(const struct session *session, const struct flame_row *row)
{
	SCOPED(text) frames = { 0 };

	flame_add_folded(&frames, session->model, row);
	escape_for_terminal(&session->out->text, text_string(&frames));
	text_printf(&session->out->text, " %" PRId64 "\n", row->total_ns);
	output_drain(session->out);
}

static void write_row(const struct session *session, const struct flame_row *row, int64_t whole_ns)
{
	SCOPED(text) frames = { 0 };

	if (session->out->format == FORMAT_TEXT)
		code_add_stack(&frames, session->model, row->stack);
	table_row(session->out,
		  &(struct flame_cells){ row->total_ns, share_of(row->total_ns, whole_ns),
					 model_name(session->model, row->comm),
					 flame_state_name(row),
					 model_name(session->model, row->folded),
					 frames.count ? text_string(&frames) : NULL });
}

void flame_write(const struct flame *flame, struct session *session)
{
	struct output *out = session->out;
	size_t count = MIN(flame->rows.count,
			   question_limit(session->question,
					  out->format == FORMAT_TEXT ? ROWS_FOR_PEOPLE : NO_LIMIT));
	int64_t whole_ns = 0;

	foreach (row, &flame->rows)
		whole_ns = add_saturating(whole_ns, row->total_ns);
	if (out->format != FORMAT_FOLDED)
		session_open_table(session, columns);
	for (size_t i = 0; i < count && !out->failure; i++) {
		if (out->format == FORMAT_FOLDED)
			write_folded(session, &flame->rows.items[i]);
		else
			write_row(session, &flame->rows.items[i], whole_ns);
	}
	if (out->format != FORMAT_FOLDED)
		table_close(out);
}
