#include "session/open_waits.h"

#include "output/units.h"
#include "session/columns.h"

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

void open_waits_write_json(const struct session *session, struct text *out)
{
	const struct selection *selection = &session->selection;
	struct labels labels = { 0 };

	text_add_char(out, '[');
	for (size_t i = 0; i < selection->open_waits.count; i++) {
		const struct open_wait *wait = &selection->open_waits.items[i];
		struct row row = { 0 };

		if (session->count > 1)
			columns_trace(&row, "trace", NULL, selection, wait->trace);
		columns_interval(&row, session->question, session->members[wait->trace].model,
				 &wait->interval, &labels);
		text_add(out, i ? ", {" : "{");
		row_write_members(out, &row);
		text_add_char(out, '}');
	}
	text_add_char(out, ']');
	labels_clear(&labels);
}
