#include "cli/commands.h"
#include "report/events.h"

const struct command events_command = {
	.name = "events",
	.answers = "the events themselves, as ftrace text that whylate reads back",
	.description =
		"Prints the events of any format as ftrace text with nine decimals, to read or "
		"to cut a small trace out of a large one. A thread's events are those that it "
		"logged and those that are about it.",
	.examples = { { "events --complete --begin +1s --end +1.1s trace.dat >cut.txt",
			"a tenth of a second, to share" },
		      { "events --event 'sched_wak*' --tid 812 trace.dat", "one thread's wakes" } },
	.option_sets =
		OPTIONS_THREADS | OPTIONS_EVENTS | OPTIONS_TIME | OPTIONS_LIMIT | OPTIONS_GENERAL,
	.report = report_events,
};
