#include "cli/commands.h"
#include "report/reports.h"

const struct command top_command = {
	.name = "top",
	.answers = "the longest intervals, with the waker and who held the CPU",
	.description =
		"Lists the ten longest intervals, or as many as --limit says, in each group. "
		"For a wait it names the waker, and who held the CPU for most of it.",
	.examples = { { "top --prio 0-98 trace.dat", "the worst real-time waits" },
		      { "top --by cpu --limit 3 trace.dat", "the three worst on each CPU" },
		      { "top --of states --kind blocked trace.dat",
			"the longest sleeps in state D" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_GROUPS | OPTIONS_ORDER,
	.operands = MANY_TRACES,
	.skips_bad_traces = true,
	.columns = top_columns,
	.report = report_top,
};
