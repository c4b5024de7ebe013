#include "session/overview.h"

#include "output/escape.h"
#include "output/paragraph.h"
#include "output/units.h"
#include "session/caveats.h"

#include <sys/stat.h>
#include <unistd.h>

void overview_add_cells(const struct session *session, struct row *row)
{
	const struct survey *survey = model_survey(session->model);
	const struct quality *quality = model_quality(session->model);
	const struct trace_info *info = model_info(session->model);
	bool timed = session_has_nanoseconds(session);

	row_text(row, "format", NULL, info->format);
	row_text(row, "variant", NULL, info->variant);
	row_text(row, "kernel", NULL, names_text(info->names, info->kernel));
	row_text(row, "clock", NULL, names_text(info->names, info->clock));
	row_id(row, "cpus", NULL, survey->cpus, 0);
	row_time(row, "start_ns", NULL, timed ? survey->start_ns : TIME_NONE);
	row_time(row, "end_ns", NULL, timed ? survey->end_ns : TIME_NONE);
	row_count(row, "events", NULL, survey->events);
	row_count(row, "threads", NULL, model_threads(session->model)->limit - 1);
	row_count(row, "lost_events", NULL, survey->lost_events);
	row_flag(row, "lost_events_exact", !survey->lost_more);
	row_count(row, "gaps", NULL, survey->gaps.count);
	row_count(row, "left_out", NULL, quality_left_out(quality));
	row_count(row, "contradictions", NULL, quality->contradictions);
	row_count(row, "wakes_missing", NULL, quality->unexplained);
	row_count(row, "out_of_order", NULL, survey->late_events);
	row_count(row, "not_understood", NULL, info->unread_records);
	row_flag(row, "damaged", error_is_set(&info->damage));
}

void overview_describe(const struct session *session, struct text *line)
{
	const struct survey *survey = model_survey(session->model);
	const struct trace_info *info = model_info(session->model);

	text_add(line, info->variant);
	if (info->kernel)
		text_printf(line, ", Linux %s", names_text(info->names, info->kernel));
	if (survey->cpus) {
		text_add(line, ", ");
		units_count_of(line, survey->cpus, "CPU", "CPUs");
	}
	text_add(line, ", ");
	units_count_of(line, survey->events, "event", "events");
	if (!survey->events || !session_has_nanoseconds(session))
		return;
	text_add(line, " in ");
	units_duration(line, survey->end_ns - survey->start_ns);
	text_add(line, " from ");
	output_time(session->out, line, survey->start_ns);
}

static void write_wrapped(struct output *out, const char *before, const char *words)
{
	struct text shown = { 0 };

	escape_for_terminal(&shown, words);
	text_add(&out->text, before);
	text_add_wrapped(&out->text, text_string(&shown), strlen(before), strlen(before),
			 SCREEN_WIDTH);
	text_clear(&shown);
}

/* Whether the answer's reader sees standard error too, and would get a warning twice. */
static bool reader_sees_both(const struct output *out)
{
	struct stat answer;
	struct stat errors;

	if (fstat(STDOUT_FILENO, &answer) != 0 || fstat(STDERR_FILENO, &errors) != 0)
		return false;
	if (answer.st_dev == errors.st_dev && answer.st_ino == errors.st_ino)
		return true;
	/* Piped text goes on to the terminal, through a pager, head or tee. JSON does not. */
	return isatty(STDERR_FILENO) &&
	       (out->terminal || (out->format == FORMAT_TEXT && S_ISFIFO(answer.st_mode)));
}

void overview_write(struct session *session)
{
	struct output *out = session->out;
	struct text lines = { 0 };

	overview_describe(session, &lines);
	write_wrapped(out, "", text_string(&lines));
	lines.count = 0;
	caveats_write(session, &lines);
	text_string(&lines);
	if (!lines.count)
		text_add(&out->text, "The trace shows no sign of lost events or damage.\n");
	for (char *line = lines.items, *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		output_emphasise(out, EMPHASIS_WARNING);
		write_wrapped(out, "Warning: ", line);
		output_plain(out);
	}
	session->caveats_shown = reader_sees_both(out);
	text_clear(&lines);
}

void overview_write_section(struct output *out, const char *heading)
{
	text_add_char(&out->text, '\n');
	output_heading(out, heading);
}

void overview_write_json_lines(const struct session *session, const char *key,
			       void (*write_lines)(const struct session *, struct text *))
{
	struct text *out = &session->out->text;
	struct text lines = { 0 };

	write_lines(session, &lines);
	text_string(&lines);
	text_printf(out, ", \"%s\": [", key);
	for (char *line = lines.items, *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		text_add(out, line == lines.items ? "" : ", ");
		escape_for_json(out, line);
	}
	text_add_char(out, ']');
	text_clear(&lines);
}

void overview_write_json_warnings(struct session *session)
{
	overview_write_json_lines(session, "warnings", caveats_write);
	session->caveats_shown = reader_sees_both(session->out);
}
