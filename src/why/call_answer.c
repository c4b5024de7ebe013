#include "why/slow_calls.h"

#include "output/paragraph.h"
#include "session/common_columns.h"

#define CALLEES_SHOWN 8

struct call_row {
	uint64_t answer;
	struct interval_cells call;
};

struct callee_row {
	uint64_t answer;
	const char *name;
	struct callee callee;
	double share;
};

static const struct column callee_columns[] = {
	{ "answer", NULL, CELL_COUNT, AT(callee_row, answer) },
	{ "name", NULL, CELL_TEXT, AT(callee_row, name) },
	{ "count", NULL, CELL_COUNT, AT(callee_row, callee.calls) },
	{ "total_ns", "Time", CELL_DURATION, AT(callee_row, callee.total_ns) },
	{ NULL, "Share", CELL_SHARE, AT(callee_row, share) },
	{ NULL, "Calls", CELL_COUNT, AT(callee_row, callee.calls), .blank = true },
	{ NULL, "In", CELL_TEXT, AT(callee_row, name) },
	{ 0 },
};

static const char *name_of(const struct session *session, name_id name)
{
	return name ? model_name(session->model, name) : "?";
}

static void write_verdict(const struct session *session, const struct slow_call *slow,
			  size_t number)
{
	const struct interval *call = &slow->call;
	const struct callee *largest = slow->callees.count ? slow->callees.items : NULL;
	SCOPED(text) words = { 0 };

	text_printf(&words, "%s took %s", name_of(session, call->name),
		    DURATION_TEXT(interval_length(call)));
	if (!call->threadless)
		text_printf(&words, " in %s",
			    actor_label(session->model,
					actor_of(call->thread ? ACTOR_THREAD : ACTOR_IDLE,
						 call->thread),
					call->comm));
	if (largest && largest->total_ns > call->self_ns)
		text_printf(&words, ", %s of it in %s", DURATION_TEXT(largest->total_ns),
			    name_of(session, largest->name));
	output_emphasise(session->out, EMPHASIS_BOLD);
	paragraph_printf(&session->out->text, PHRASE(text_printf, "%zu. ", number), "%s.",
			 text_string(&words));
	output_plain(session->out);
}

static void write_line(struct grid *grid, const struct interval *call, const struct callee *callee,
		       const char *what)
{
	struct callee_row row = { 0, what, *callee,
				  share_of(callee->total_ns, interval_length(call)) };

	row.callee.calls = callee->calls ? callee->calls : COUNT_NONE;
	if (callee->total_ns > 0)
		grid_row(grid, callee_columns, &row);
}

void call_answer_write(const struct session *session, const struct slow_call *slow, size_t number)
{
	const struct interval *call = &slow->call;
	struct callee rest = { .total_ns = interval_length(call) - call->self_ns };
	struct callee others = { 0 };

	write_verdict(session, slow, number);
	text_add_char(&session->out->text, '\n');
	struct grid *grid = grid_new(session->out, "   ");
	for (size_t i = 0; i < slow->callees.count; i++) {
		const struct callee *callee = &slow->callees.items[i];

		rest.total_ns -= MIN(callee->total_ns, rest.total_ns);
		if (i < CALLEES_SHOWN) {
			write_line(grid, call, callee, name_of(session, callee->name));
		} else {
			others.calls += callee->calls;
			others.total_ns = add_saturating(others.total_ns, callee->total_ns);
		}
	}
	write_line(grid, call, &others, "(other callees)");
	write_line(grid, call, &(struct callee){ .total_ns = call->self_ns }, "(itself)");
	write_line(grid, call, &rest, "(itself, off the CPU)");
	grid_free(grid);
}

void call_answer_write_json(const struct session *session, const struct slow_calls *slow)
{
	struct column columns[COLUMN_LIMIT] = { { "answer", NULL, CELL_COUNT,
						  AT(call_row, answer) } };
	struct output *out = session->out;

	interval_columns(columns, offsetof(struct call_row, call), session->question->subject);
	table_open_part(out, columns, "calls", NULL);
	for (size_t i = 0; i < slow->calls.count; i++)
		table_row(out,
			  &(struct call_row){
				  i + 1, interval_cells(session, 0, &slow->calls.items[i].call) });
	table_close(out);
	table_open_part(out, callee_columns, "callees", NULL);
	for (size_t i = 0; i < slow->calls.count; i++)
		foreach (callee, &slow->calls.items[i].callees)
			table_row(out, &(struct callee_row){ i + 1, name_of(session, callee->name),
							     *callee });
	table_close(out);
}
