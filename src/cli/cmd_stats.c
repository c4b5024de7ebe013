#include "cli/commands.h"
#include "report/reports.h"

const struct command stats_command = {
	.name = "stats",
	.answers = "count, sum, extremes and percentiles for each thread or other group",
	.description =
		"Gives the count, sum, minimum, average, maximum and when it ended, standard "
		"deviation and percentiles of each group. Waits are grouped by thread, worst "
		"first; states by thread and kind; handlers and power states by name.",
	.examples = { { "stats --by prio trace.dat", "waits for each priority" },
		      { "stats --kind woken,new --sort p99 trace.dat", "wake-up latency alone" },
		      { "stats --comm audio --every 1s trace.dat", "one thread, second by second" },
		      { "stats --of states --tid 812 trace.dat", "where a thread's time went" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_GROUPS | OPTIONS_ORDER | OPTIONS_STATS,
	.operands = MANY_TRACES,
	.columns = stats_columns,
	.report = report_stats,
};
