/* The start of a report for scripts: what JSON gives beside the rows. */
#include "session/common_columns.h"

struct facts {
	uint64_t lost_events;
	uint64_t left_out;
	bool damaged;
};

static const struct column fact_columns[] = {
	{ "lost_events", NULL, CELL_COUNT, AT(facts, lost_events) },
	{ "left_out", NULL, CELL_COUNT, AT(facts, left_out) },
	{ "damaged", NULL, CELL_FLAG, AT(facts, damaged) },
	{ 0 },
};

/* The chosen waits that are still open when a trace ends. No figure includes them. */
static void write_open_waits(const struct session *session, struct text *out)
{
	const struct selection *selection = &session->selection;
	struct column columns[COLUMN_LIMIT] = { 0 };

	if (session_is_of_many(session))
		column_add(columns,
			   (struct column){ "trace", NULL, CELL_TEXT, AT(interval_cells, trace) });
	interval_columns(columns, 0, session->question->subject);
	text_add(out, ", \"open_waits\": [");
	foreach (wait, &selection->open_waits) {
		struct interval_cells row = interval_cells(session, wait->trace, &wait->interval);

		json_write_members(out, wait > selection->open_waits.items ? ", {" : "{", columns,
				   &row);
		text_add_char(out, '}');
	}
	text_add_char(out, ']');
}

void session_open_document(const struct session *session)
{
	struct facts facts = { 0 };

	if (session->out->format != FORMAT_JSON)
		return;
	for (uint32_t trace = 0; trace < session->count; trace++) {
		const struct model *model = session->members[trace].model;

		facts.lost_events += model_survey(model)->lost_events;
		facts.left_out += quality_left_out(model_quality(model));
		facts.damaged |= error_is_set(&model_info(model)->damage);
	}
	document_open(session->out, fact_columns, &facts);
	if (session->skips_bad_traces && session_is_of_many(session)) {
		text_add(&session->out->text, ", \"unread\": ");
		json_write_cell(&session->out->text,
				(struct cell){ CELL_TEXTS,
					       .number = (int64_t)session->skipped.count,
					       .texts = session->skipped.items });
	}
	if (session->query.kinds & KINDS_WITH_HOLDERS)
		write_open_waits(session, &session->out->text);
}

void session_open_table(const struct session *session, const struct column *columns)
{
	session_open_document(session);
	table_open(session->out, columns);
}
