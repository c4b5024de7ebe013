#include "cli/commands.h"
#include "report/events.h"

const struct command events_command = {
	.name = "events",
	.answers = "the raw events, as ftrace text that whylate can read again",
	.description =
		"Prints the events of any trace as ftrace text with nanosecond timestamps. Use it "
		"to read the events, or to cut a small trace out of a large one. A thread filter "
		"keeps the events that the thread logged and the events that are about it.",
	.examples = { { "events --complete --begin +1s --end +1.1s trace.dat >cut.txt",
			"a tenth of a second, to share" },
		      { "events --event 'sched_wak*' --tid 812 trace.dat",
			"one thread's wakeups" } },
	.option_sets =
		OPTIONS_THREADS | OPTIONS_EVENTS | OPTIONS_TIME | OPTIONS_LIMIT | OPTIONS_GENERAL,
	.report = report_events,
};
