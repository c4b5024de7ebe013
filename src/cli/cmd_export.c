#include "cli/run.h"
#include "report/reports.h"

static bool run_export(struct run *run, struct error *err)
{
	struct replacement file = { 0 };
	bool ok = output_file_open(run, &file, err) && report_export(&run->session, &file, err) &&
		  run_blame_output(run, replacement_commit(&file, err));

	replacement_abandon(&file);
	return ok;
}

static bool check_export(const struct request *request, struct error *err)
{
	if (request->format != FORMAT_TEXT)
		return error_set(err, "export writes Perfetto's format; leave out --format");
	return request->output || error_set(err, "name the file to write: -o FILE.pftrace");
}

const struct command export_command = {
	.name = "export",
	.answers = "a file for Perfetto's UI",
	.description = "Converts a trace, or a time range of it, to Perfetto's format. The file "
		       "has scheduling, interrupts, power states and calls, and all other events "
		       "with their fields.",
	.examples = { { "export -o trace.pftrace trace.dat", "to open in Perfetto" },
		      { "export -o part.pftrace --begin +0.2s --end +0.4s trace.dat",
			"only a time range" } },
	.option_sets = OPTIONS_TIME | OPTIONS_OUTPUT | OPTIONS_GENERAL,
	.check = check_export,
	.run = run_export,
};
