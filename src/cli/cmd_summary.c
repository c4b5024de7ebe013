#include "cli/commands.h"
#include "report/reports.h"

const struct command summary_command = {
	.name = "summary",
	.answers = "the main findings, and what to run next (the default)",
	.description = "Shows on one screen what the trace is, whether events were lost, and what "
		       "was unusually late and why. It also lists the longest waits for a CPU, who "
		       "held the CPU, and the commands to run next.",
	.examples = { { "trace.dat", "what was late, and what delayed it" },
		      { "summary --comm 'audio*' trace.dat", "the same for some threads" },
		      { "- </sys/kernel/tracing/trace", "straight from the kernel's buffer" } },
	.option_sets = OPTIONS_OF_VIEWS,
	.rounds = ROUNDS_BESIDE_WAITS,
	.report = report_summary,
};
