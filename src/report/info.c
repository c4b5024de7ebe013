#include "report/reports.h"

#include "output/escape.h"
#include "output/paragraph.h"
#include "session/overview.h"

struct type_count {
	const char *name;
	uint64_t count;
};

static const struct column count_columns[] = {
	{ NULL, "Event", CELL_TEXT, AT(type_count, name) },
	{ NULL, "Count", CELL_COUNT, AT(type_count, count) },
	{ 0 },
};

struct type_counts {
	ARRAY(struct type_count);
};

static int compare_counts(const void *a, const void *b)
{
	const struct type_count *left = a;
	const struct type_count *right = b;

	return COMPARE(right->count, left->count) ?: strcmp(left->name, right->name);
}

static struct type_counts count_types(const struct model *model)
{
	const uint64_t *by_type = model_survey(model)->type_counts;
	struct type_counts counts = { 0 };

	for (name_id type = 1; type < TYPE_LIMIT; type++)
		if (by_type[type])
			ARRAY_PUSH(&counts,
				   (struct type_count){ names_text(model_info(model)->types, type),
							by_type[type] });
	ARRAY_SORT(&counts, compare_counts);
	return counts;
}

static void list_subjects(const struct session *session, struct text *lines)
{
	for (size_t of = 0; of < SUBJECT_COUNT; of++)
		if (session_can_show(session, &subjects[of]))
			text_printf(lines, "%s\n", subjects[of].name);
}

static void write_subjects(const struct session *session, struct text *out)
{
	SCOPED(text) names = { 0 };

	for (size_t of = 0; of < SUBJECT_COUNT; of++)
		if (session_can_show(session, &subjects[of]))
			text_printf(&names, "%s%s", names.count ? ", " : "", subjects[of].name);
	if (names.count)
		paragraph_printf(out, "", "With --of, it can show: %s.", text_string(&names));
}

static void list_passed_over(const struct session *session, struct text *lines)
{
	text_add(lines, model_name(session->model, model_info(session->model)->passed_over) ?: "");
}

static void write_lines(struct output *out, const char *heading, struct text *lines)
{
	if (lines->count)
		output_section(out, heading);
	for (const char *line = NULL; (line = text_next_line(lines, line));)
		paragraph_printf(&out->text, "  ", "%s", line);
}

static void write_for_people(struct session *session, const struct overview *facts,
			     const struct type_counts *counts)
{
	struct output *out = session->out;
	SCOPED(text) missing = { 0 };
	SCOPED(text) passed_over = { 0 };

	overview_write(session);
	if (facts->clock) {
		escape_printf(&out->text, "Its clock is %s.", facts->clock);
		text_add_char(&out->text, '\n');
	}
	if (facts->quality.shifted_states)
		text_add(
			&out->text,
			"Its kernel logged thread states shifted by one; whylate corrects them.\n");
	write_subjects(session, &out->text);
	table_open_part(out, count_columns, NULL, "Holds");
	foreach (count, counts)
		table_row(out, count);
	table_close(out);
	caveats_write_missing(session, &missing);
	write_lines(out, "Lacks", &missing);
	list_passed_over(session, &passed_over);
	write_lines(out, "Passed over", &passed_over);
}

static void write_json(struct session *session, const struct overview *facts,
		       const struct type_counts *counts)
{
	struct text *out = &session->out->text;

	document_open(session->out, overview_columns, facts);
	text_add(out, ", \"event_counts\": {");
	foreach (count, counts) {
		text_add(out, count > counts->items ? ", " : "");
		escape_for_json(out, count->name);
		text_add(out, ": ");
		text_add_int(out, (int64_t)count->count);
	}
	text_add_char(out, '}');
	overview_write_json_warnings(session);
	overview_write_json_lines(session, "of", list_subjects);
	overview_write_json_lines(session, "lacks", caveats_write_missing);
	overview_write_json_lines(session, "passed_over", list_passed_over);
	document_close(session->out);
}

bool report_info(struct session *session, struct error *err)
{
	if (!model_settle(session->model, err))
		return false;
	AUTO_FREE struct type_counts counts = count_types(session->model);
	struct overview facts = overview_of(session);
	if (session->out->format == FORMAT_TEXT) {
		write_for_people(session, &facts, &counts);
	} else if (session->out->format == FORMAT_CSV) {
		table_open(session->out, overview_columns);
		table_row(session->out, &facts);
		table_close(session->out);
	} else {
		write_json(session, &facts, &counts);
	}
	return true;
}
