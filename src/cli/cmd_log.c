#include "cli/commands.h"
#include "report/reports.h"

const struct command log_command = {
	.name = "log",
	.answers = "every interval, ordered by end time",
	.description = "Lists every interval in order of end time, with its start, thread, "
		       "priority, CPU and waker. A ? after a waker means that the trace does not "
		       "show whether the wakeup came from an interrupt.",
	.examples = { { "log --comm audio --min 1ms trace.dat", "one thread's long waits" },
		      { "log --of states --tid 812 --end +20ms trace.dat",
			"one thread's states in the first 20 ms" },
		      { "log --format csv trace.dat >waits.csv", "every wait, for another tool" } },
	.option_sets = OPTIONS_OF_VIEWS,
	.report = report_log,
};
