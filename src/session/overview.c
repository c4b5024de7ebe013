#include "session/overview.h"

#include "output/escape.h"
#include "output/json.h"
#include "output/paragraph.h"
#include "output/units.h"
#include "session/caveats.h"

#include <sys/stat.h>
#include <unistd.h>

const struct column overview_columns[] = {
	{ "format", NULL, CELL_TEXT, AT(overview, format) },
	{ "variant", NULL, CELL_TEXT, AT(overview, variant) },
	{ "kernel", NULL, CELL_TEXT, AT(overview, kernel) },
	{ "clock", NULL, CELL_TEXT, AT(overview, clock) },
	{ "cpus", NULL, CELL_COUNT, AT(overview, cpus) },
	{ "start_ns", NULL, CELL_TIME, AT(overview, start_ns) },
	{ "end_ns", NULL, CELL_TIME, AT(overview, end_ns) },
	{ "events", NULL, CELL_COUNT, AT(overview, events) },
	{ "threads", NULL, CELL_COUNT, AT(overview, threads) },
	{ "lost_events", NULL, CELL_COUNT, AT(overview, lost_events) },
	{ "lost_events_exact", NULL, CELL_FLAG, AT(overview, lost_events_exact) },
	{ "gaps", NULL, CELL_COUNT, AT(overview, gaps) },
	{ "left_out", NULL, CELL_COUNT, AT(overview, left_out) },
	{ "contradictions", NULL, CELL_COUNT, AT(overview, contradictions) },
	{ "wakes_missing", NULL, CELL_COUNT, AT(overview, wakes_missing) },
	{ "out_of_order", NULL, CELL_COUNT, AT(overview, out_of_order) },
	{ "not_understood", NULL, CELL_COUNT, AT(overview, not_understood) },
	{ "damaged", NULL, CELL_FLAG, AT(overview, damaged) },
	{ 0 },
};

struct overview overview_of(const struct session *session)
{
	const struct survey *survey = model_survey(session->model);
	const struct quality *quality = model_quality(session->model);
	const struct trace_info *info = model_info(session->model);
	bool timed = session_has_nanoseconds(session);

	return (struct overview){
		.format = info->format,
		.variant = info->variant,
		.kernel = names_text(info->names, info->kernel),
		.clock = names_text(info->names, info->clock),
		.cpus = survey->cpus ? survey->cpus : COUNT_NONE,
		.start_ns = timed ? survey->start_ns : TIME_NONE,
		.end_ns = timed ? survey->end_ns : TIME_NONE,
		.events = survey->events,
		.threads = model_threads(session->model)->limit - 1,
		.lost_events = survey->lost_events,
		.lost_events_exact = !survey->lost_more,
		.gaps = survey->gaps.count,
		.left_out = quality_left_out(quality),
		.contradictions = quality->contradictions,
		.wakes_missing = quality->unexplained,
		.out_of_order = survey->late_events,
		.not_understood = info->unread_records,
		.damaged = error_is_set(&info->damage),
	};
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

void overview_write_json_lines(const struct session *session, const char *key,
			       void (*write_lines)(const struct session *, struct text *))
{
	struct text lines = { 0 };

	write_lines(session, &lines);
	json_add_lines(&session->out->text, key, text_string(&lines));
	text_clear(&lines);
}

void overview_write_json_warnings(struct session *session)
{
	overview_write_json_lines(session, "warnings", caveats_write);
	session->caveats_shown = reader_sees_both(session->out);
}
