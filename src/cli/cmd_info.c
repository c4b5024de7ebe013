#include "cli/commands.h"
#include "report/reports.h"

const struct command info_command = {
	.name = "info",
	.answers = "what the trace holds and lacks",
	.description =
		"Gives the trace's format, CPUs, times and events, what was lost or damaged, "
		"and which events would sharpen the answers. It works on any trace, with "
		"scheduler events or without.",
	.examples = { { "info trace.dat", "can this trace be trusted?" },
		      { "info --format json trace.dat", "the same for a script" } },
	.option_sets = OPTIONS_GENERAL,
	.report = report_info,
};
