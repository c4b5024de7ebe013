#include "why/call_answer.h"

#include "output/paragraph.h"
#include "output/units.h"
#include "session/columns.h"
#include "session/overview.h"

#include <stdio.h>

#define CALLEES_SHOWN 8

static const char *name_of(const struct session *session, name_id name)
{
	return name ? names_text(model_info(session->model)->names, name) : "?";
}

static void write_verdict(const struct session *session, const struct slow_call *slow,
			  size_t number)
{
	const struct interval *call = &slow->call;
	const struct callee *largest = slow->callees.count ? slow->callees.items : NULL;
	struct text words = { 0 };
	char lead[32];

	text_printf(&words, "%s took ", name_of(session, call->name));
	units_duration(&words, interval_length(call));
	if (!call->threadless) {
		text_add(&words, " in ");
		actor_describe(&words, session->model,
			       actor_of(call->thread ? ACTOR_THREAD : ACTOR_IDLE, call->thread),
			       call->comm);
	}
	if (largest && largest->total_ns > call->self_ns) {
		text_add(&words, ", ");
		units_duration(&words, largest->total_ns);
		text_printf(&words, " of it in %s", name_of(session, largest->name));
	}
	text_add(&words, ".");
	snprintf(lead, sizeof(lead), "%zu. ", number);
	output_emphasise(session->out, EMPHASIS_BOLD);
	paragraph_write(&session->out->text, lead, text_string(&words), SCREEN_WIDTH);
	output_plain(session->out);
	text_clear(&words);
}

static void write_line(struct grid *grid, const struct interval *call, const struct callee *callee,
		       const char *what)
{
	struct row row = { 0 };

	row_duration(&row, NULL, "Time", callee->total_ns);
	row_share(&row, NULL, "Share", callee->total_ns, interval_length(call));
	row_count(&row, NULL, "Calls", callee->calls)->blank = !callee->calls;
	row_text(&row, NULL, "In", what);
	if (callee->total_ns > 0)
		grid_row(grid, &row);
}

void call_answer_write(const struct session *session, const struct slow_call *slow, size_t number)
{
	const struct interval *call = &slow->call;
	struct callee rest = { .total_ns = interval_length(call) - call->self_ns };
	struct callee others = { 0 };
	struct grid *grid;

	write_verdict(session, slow, number);
	text_add_char(&session->out->text, '\n');
	grid = grid_new(session->out, "   ");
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
	struct labels labels = { 0 };
	struct table table;

	table_open_nested(&table, session->out, "calls");
	for (size_t i = 0; i < slow->calls.count; i++) {
		struct row row = { 0 };

		row_count(&row, "answer", NULL, i + 1);
		columns_interval(&row, session->question, session->model,
				 &slow->calls.items[i].call, &labels);
		table_row(&table, &row);
	}
	table_close(&table);
	table_open_nested(&table, session->out, "callees");
	for (size_t i = 0; i < slow->calls.count; i++) {
		for (size_t place = 0; place < slow->calls.items[i].callees.count; place++) {
			const struct callee *callee = &slow->calls.items[i].callees.items[place];
			struct row row = { 0 };

			row_count(&row, "answer", NULL, i + 1);
			row_text(&row, "name", NULL, name_of(session, callee->name));
			row_count(&row, "count", NULL, callee->calls);
			row_duration(&row, "total_ns", NULL, callee->total_ns);
			table_row(&table, &row);
		}
	}
	table_close(&table);
	labels_clear(&labels);
}
