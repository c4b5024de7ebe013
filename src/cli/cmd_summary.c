#include "cli/commands.h"
#include "report/reports.h"

const struct command summary_command = {
	.name = "summary",
	.answers = "what matters in this trace, and what to run next (the default)",
	.description = "Shows on one screen what the trace is and whether it can be trusted, waits "
		       "after a wake-up and after preemption, the threads that waited longest, the "
		       "worst waits with who held the CPU, verdicts on the worst delays, and the "
		       "commands to run next.",
	.examples = { { "trace.dat", "what was late, and behind whom" },
		      { "summary --comm 'audio*' trace.dat", "the same for some threads" },
		      { "- </sys/kernel/tracing/trace", "straight from the kernel's buffer" } },
	.option_sets = OPTIONS_OF_VIEWS,
	.report = report_summary,
};
