#include "cli/commands.h"
#include "report/reports.h"

const struct command info_command = {
	.name = "info",
	.answers = "what the trace contains, and what is missing",
	.description =
		"Shows the trace's format, CPUs, time range and events, what was lost or "
		"damaged, and which extra events would give more precise answers. It also works "
		"on traces without scheduler events.",
	.examples = { { "info trace.dat", "can this trace be trusted?" },
		      { "info --format json trace.dat", "the same for a script" } },
	.option_sets = OPTIONS_GENERAL,
	.report = report_info,
};
