#include "session/open_waits.h"

#include "output/json.h"
#include "output/units.h"
#include "session/common_columns.h"

#define THREADS_NAMED 3

void open_waits_describe(const struct session *session, struct text *line)
{
	const struct selection *selection = &session->selection;
	uint64_t count = 0;

	for (const struct open_wait *wait = selection->open_waits.items;
	     wait < selection->open_waits.items + selection->open_waits.count; wait++) {
		if (wait->trace != session->focus || ++count > THREADS_NAMED)
			continue;
		text_add(line, count > 1 ? ", " : "still waiting when the trace ends: ");
		actor_describe(line, session->model, actor_of(ACTOR_THREAD, wait->interval.thread),
			       wait->interval.comm);
		text_add(line, " for at least ");
		units_duration(line, interval_length(&wait->interval));
	}
	if (count > THREADS_NAMED) {
		text_add(line, ", and ");
		units_count(line, count - THREADS_NAMED);
		text_add(line, " more");
	}
}

struct open_wait_row {
	const char *trace;
	struct interval_cells interval;
};

static const struct column trace_column[] = {
	{ "trace", NULL, CELL_TEXT, AT(open_wait_row, trace) },
	{ 0 },
};

void open_waits_write_json(const struct session *session, struct text *out)
{
	const struct selection *selection = &session->selection;
	struct column columns[COLUMN_LIMIT] = { 0 };
	struct labels labels = { 0 };

	if (session->count > 1)
		columns_add(columns, trace_column, 0);
	interval_columns(columns, offsetof(struct open_wait_row, interval),
			 session->question->subject);
	text_add_char(out, '[');
	for (size_t i = 0; i < selection->open_waits.count; i++) {
		const struct open_wait *wait = &selection->open_waits.items[i];
		struct open_wait_row row = { session->members[wait->trace].name,
					     interval_cells(session, wait->trace, &wait->interval,
							    &labels) };

		text_add(out, i ? ", " : "");
		json_open_object(out, columns, &row);
		text_add_char(out, '}');
	}
	text_add_char(out, ']');
	labels_clear(&labels);
}
