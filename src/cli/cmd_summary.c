#include "cli/commands.h"
#include "report/reports.h"

const struct command summary_command = {
	.name = "summary",
	.answers = "what matters in this trace, and what to run next (the default)",
	.description = "Shows on one screen what the trace is and whether it can be trusted, what "
		       "was unusually late and why, the waits for a CPU with who held it, and the "
		       "commands to run next.",
	.examples = { { "trace.dat", "what was late, and behind whom" },
		      { "summary --comm 'audio*' trace.dat", "the same for some threads" },
		      { "- </sys/kernel/tracing/trace", "straight from the kernel's buffer" } },
	.option_sets = OPTIONS_OF_VIEWS,
	.rounds = ROUNDS_BESIDE_WAITS,
	.report = report_summary,
};
