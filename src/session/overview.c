#include "session/overview.h"

#include "output/actor_text.h"
#include "output/escape.h"
#include "output/paragraph.h"

#include <sys/stat.h>
#include <unistd.h>

const struct column overview_columns[] = {
	{ "format", NULL, CELL_TEXT, AT(overview, format) },
	{ "variant", NULL, CELL_TEXT, AT(overview, variant) },
	{ "kernel", NULL, CELL_TEXT, AT(overview, kernel) },
	{ "clock", NULL, CELL_TEXT, AT(overview, clock) },
	{ "cpus", NULL, CELL_COUNT, AT(overview, cpus) },
	{ "start_ns", NULL, CELL_TIME, AT(overview, survey.start_ns) },
	{ "end_ns", NULL, CELL_TIME, AT(overview, survey.end_ns) },
	{ "events", NULL, CELL_COUNT, AT(overview, survey.events) },
	{ "threads", NULL, CELL_COUNT, AT(overview, threads) },
	{ "lost_events", NULL, CELL_COUNT, AT(overview, survey.lost_events) },
	{ "lost_events_exact", NULL, CELL_FLAG, AT(overview, lost_events_exact) },
	{ "gaps", NULL, CELL_COUNT, AT(overview, survey.gaps.count) },
	{ "left_out", NULL, CELL_COUNT, AT(overview, left_out) },
	{ "contradictions", NULL, CELL_COUNT, AT(overview, quality.contradictions) },
	{ "wakes_missing", NULL, CELL_COUNT, AT(overview, quality.unexplained) },
	{ "out_of_order", NULL, CELL_COUNT, AT(overview, survey.late_events) },
	{ "not_understood", NULL, CELL_COUNT, AT(overview, not_understood) },
	{ "damaged", NULL, CELL_FLAG, AT(overview, damaged) },
	{ 0 },
};

struct overview overview_of(const struct session *session)
{
	const struct model *model = session->model;
	const struct survey *survey = model_survey(model);
	const struct trace_info *info = model_info(model);
	struct overview facts = {
		.survey = *survey,
		.quality = *model_quality(model),
		.format = info->format,
		.variant = info->variant,
		.kernel = model_name(model, info->kernel),
		.clock = model_name(model, info->clock),
		.cpus = survey->cpus ? survey->cpus : COUNT_NONE,
		.threads = model_threads(model)->limit - 1,
		.left_out = quality_left_out(model_quality(model)),
		.not_understood = info->unread_records,
		.lost_events_exact = !survey->lost_more,
		.damaged = error_is_set(&info->damage),
	};

	if (!session_has_nanoseconds(session))
		facts.survey.start_ns = facts.survey.end_ns = TIME_NONE;
	return facts;
}

void overview_describe(const struct session *session, struct text *line)
{
	const struct survey *survey = model_survey(session->model);
	const struct trace_info *info = model_info(session->model);

	text_add(line, info->variant);
	if (info->kernel)
		text_printf(line, ", Linux %s", model_name(session->model, info->kernel));
	if (survey->cpus)
		text_printf(line, ", %s", COUNT_OF_TEXT(survey->cpus, "CPU", "CPUs"));
	text_printf(line, ", %s", COUNT_OF_TEXT(survey->events, "event", "events"));
	if (survey->events && session_has_nanoseconds(session))
		text_printf(line, " in %s from %s",
			    DURATION_TEXT(survey->end_ns - survey->start_ns),
			    TIME_TEXT(session->out, survey->start_ns));
}

static void write_wrapped(struct output *out, const char *before, const char *words)
{
	SCOPED(text) shown = { 0 };

	escape_for_terminal(&shown, words);
	text_add(&out->text, before);
	text_add_wrapped(&out->text, text_string(&shown), strlen(before), strlen(before),
			 screen_width());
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
	SCOPED(text) lines = { 0 };

	overview_describe(session, &lines);
	write_wrapped(out, "", text_string(&lines));
	lines.count = 0;
	caveats_write(session, &lines);
	if (!lines.count)
		text_add(&out->text, "The trace shows no sign of lost events or damage.\n");
	for (const char *line = NULL; (line = text_next_line(&lines, line));) {
		output_emphasise(out, EMPHASIS_WARNING);
		write_wrapped(out, "Warning: ", line);
		output_plain(out);
	}
	session->caveats_shown = reader_sees_both(out);
}

void overview_write_json_lines(const struct session *session, const char *key,
			       void (*write_lines)(const struct session *, struct text *))
{
	SCOPED(text) lines = { 0 };

	write_lines(session, &lines);
	json_add_lines(&session->out->text, key, &lines);
}

void overview_write_json_warnings(struct session *session)
{
	overview_write_json_lines(session, "warnings", caveats_write);
	session->caveats_shown = reader_sees_both(session->out);
}
