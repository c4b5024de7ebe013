#include "chart/page.h"
#include "cli/messages.h"
#include "cli/run.h"

/* A failure is then told with the name of its trace. */
static bool for_each_trace(struct run *run, struct viewers *viewers,
			   bool (*step)(struct viewer *viewer, struct error *err),
			   struct error *err)
{
	for (uint32_t trace = 0; trace < viewers->count; trace++) {
		session_focus(&run->session, trace);
		if (!step(&viewers->items[trace], err))
			return false;
	}
	return true;
}

bool view_check_traces(struct run *run, struct viewers *viewers, struct error *err)
{
	return for_each_trace(run, viewers, viewer_check_trace, err);
}

/* Each of a pair has a session of its own, which the run knows nothing of. */
static void conclude_pair(struct run *run, struct viewers *viewers)
{
	for (size_t i = 0; i < viewers->count; i++) {
		struct session *own = viewers->items[i].session;

		caveats_note(own);
		foreach_note (note, &own->notes)
			message("%s: %s", session_trace_name(own), note);
		own->notes.count = 0;
		if (error_is_set(&model_info(own->model)->damage))
			run->status = STATUS_PARTIAL;
	}
	run->has_concluded = true;
}

bool view_make_charts(struct run *run, struct viewers *viewers, struct error *err)
{
	if (!for_each_trace(run, viewers, viewer_make_chart, err))
		return false;
	run_end_progress(run);
	if (viewers->count > 1)
		conclude_pair(run, viewers);
	run_conclude(run);
	return true;
}

static bool write_file(struct run *run, struct viewers *viewers, struct error *err)
{
	struct replacement file = { 0 };
	bool ok = output_file_open(run, &file, err) && view_check_traces(run, viewers, err) &&
		  view_make_charts(run, viewers, err) && page_write_file(viewers, &file, err) &&
		  run_blame_output(run, replacement_commit(&file, err));

	replacement_abandon(&file);
	return ok;
}

static bool run_view(struct run *run, struct error *err)
{
	AUTO_FREE struct viewers *viewers = NEW(struct viewers);
	struct session sessions[VIEWER_LIMIT];
	const bool is_pair = run->session.count > 1;

	viewers->unready = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	viewers->count = run->session.count;
	for (uint32_t i = 0; i < viewers->count; i++) {
		session_focus(&run->session, i);
		if (is_pair)
			session_borrow(&sessions[i], &run->session, run->session.question);
		viewer_init(&viewers->items[i], is_pair ? &sessions[i] : &run->session);
	}
	bool ok = run->request->output ? write_file(run, viewers, err) :
					 HAS_SERVER && view_serve(run, viewers, err);
	for (size_t i = 0; i < viewers->count; i++) {
		viewer_clear(&viewers->items[i]);
		if (is_pair) {
			message_notes(&sessions[i].notes);
			session_close(&sessions[i]);
		}
	}
	return ok;
}

static bool check_view(const struct request *request, struct error *err)
{
	if (request->output && (request->port || request->no_browser))
		return error_set(
			err, "-o writes a file, so it cannot be used with --port or --no-browser");
	if (!request->output && !HAS_SERVER)
		return error_set(err, "the server needs libmicrohttpd, and this whylate was built "
				      "without it; write a file with -o instead");
	if (request->question.paths.count > VIEWER_LIMIT)
		return error_set(err, "view shows one trace, or two for a comparison");
	if (request->format != FORMAT_TEXT)
		return error_set(err, "view makes a page; leave out --format");
	return command_check_origin(request, err);
}

const struct command view_command = {
	.name = "view",
	.answers = "the timechart, in a browser or as one HTML file",
	.description =
		"Opens a timechart at the first finding, with its explanation. It is served on "
		"127.0.0.1 until Ctrl-C, or written with -o to a file that works offline. The "
		"chart shows the whole trace, and filters select what the side panel lists. For a "
		"large trace, the file has full detail only around the findings and the worst "
		"delays, or from --begin to --end. Two traces are shown one above the other.",
	.examples = { { "view --comm audio trace.dat", "see why audio was late" },
		      { "view -o report.html trace.dat", "a file for a bug report" },
		      { "view before.dat after.dat", "compare two traces on one scale" },
		      { "view --port 8080 --no-browser trace.dat",
			"for ssh -L 8080:127.0.0.1:8080" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_WINDOWS) | OPTIONS_OUTPUT | OPTIONS_SERVER,
	.operands = MANY_TRACES,
	.check = check_view,
	.run = run_view,
};
