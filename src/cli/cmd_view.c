#include "chart/page.h"
#include "cli/run.h"

bool view_make_chart(struct run *run, struct viewer *viewer, struct error *err)
{
	if (!viewer_make_chart(viewer, err))
		return false;
	run_end_progress(run);
	run_conclude(run);
	return true;
}

static bool write_file(struct run *run, struct viewer *viewer, struct error *err)
{
	struct replacement file = { 0 };
	bool ok = output_file_open(run, &file, err) && viewer_check_trace(viewer, err) &&
		  view_make_chart(run, viewer, err) && page_write_file(viewer, &file, err) &&
		  run_blame_output(run, replacement_commit(&file, err));

	replacement_abandon(&file);
	return ok;
}

static bool run_view(struct run *run, struct error *err)
{
	SCOPED(viewer) viewer;

	viewer_init(&viewer, &run->session);
	return run->request->output ? write_file(run, &viewer, err) : view_serve(run, &viewer, err);
}

static bool check_view(const struct request *request, struct error *err)
{
	if (request->output && (request->port || request->no_browser))
		return error_set(err,
				 "-o writes a file, so --port and --no-browser do not go with it");
	if (request->format != FORMAT_TEXT)
		return error_set(err, "view makes a page; leave out --format");
	return command_check_origin(request, err);
}

const struct command view_command = {
	.name = "view",
	.answers = "the timechart, in a browser or as one HTML file",
	.description =
		"Opens a timechart at the worst delay, with its explanation. It is served on "
		"127.0.0.1 until Ctrl-C, or written with -o to a file that works offline. It shows "
		"the whole trace; filters choose what it ranks and counts. A large trace's file "
		"has full detail around the worst delays, or from --begin to --end.",
	.examples = { { "view --comm audio trace.dat", "see why audio was late" },
		      { "view -o report.html trace.dat", "a file for a bug report" },
		      { "view --port 8080 --no-browser trace.dat",
			"for ssh -L 8080:127.0.0.1:8080" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_WINDOWS) | OPTIONS_OUTPUT | OPTIONS_SERVER,
	.check = check_view,
	.run = run_view,
};
