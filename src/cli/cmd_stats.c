#include "cli/commands.h"
#include "report/reports.h"

const struct command stats_command = {
	.name = "stats",
	.answers = "count, total, maximum and percentiles for each thread or group",
	.description = "Shows each group's count, total, minimum, average, maximum, time of the "
		       "maximum, standard deviation and percentiles. By default, waits are grouped "
		       "by thread with the worst first, states by thread and kind, and handlers "
		       "and power states by name.",
	.examples = { { "stats --by prio trace.dat", "waits for each priority" },
		      { "stats --kind woken,new --sort p99 trace.dat", "wake-up latency alone" },
		      { "stats --comm audio --every 1s trace.dat", "one thread, second by second" },
		      { "stats --of states --tid 812 trace.dat", "where a thread's time went" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_GROUPS | OPTIONS_ORDER | OPTIONS_STATS,
	.operands = MANY_TRACES,
	.skips_bad_traces = true,
	.columns = stats_columns,
	.report = report_stats,
};
