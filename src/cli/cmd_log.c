#include "cli/commands.h"
#include "report/reports.h"

const struct command log_command = {
	.name = "log",
	.answers = "each interval, in the order of their ends",
	.description = "Lists each interval by its end, with its start, thread, priority, CPU and "
		       "waker. A ? after a waker means that the trace cannot show whether an "
		       "interrupt made the wake.",
	.examples = { { "log --comm audio --min 1ms trace.dat", "one thread's long waits" },
		      { "log --of states --tid 812 --end +20ms trace.dat",
			"the start of its life" },
		      { "log --format csv trace.dat >waits.csv", "every wait, for another tool" } },
	.option_sets = OPTIONS_OF_VIEWS,
	.report = report_log,
};
