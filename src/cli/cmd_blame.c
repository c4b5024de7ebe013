#include "cli/commands.h"
#include "report/reports.h"

const struct command blame_command = {
	.name = "blame",
	.answers = "who held the CPU during the chosen waits",
	.description = "Adds up what ran on the CPU on which each chosen thread was queued: other "
		       "threads, interrupts, softirqs or the idle task. It follows migrations, and "
		       "the times add up to the waits exactly.",
	.examples = { { "blame --comm audio trace.dat", "what kept audio off its CPU" },
		      { "blame --min 5ms --by thread trace.dat",
			"for each thread that had long waits" },
		      { "blame --by cause trace.dat", "the total waiting time for each cause" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_GROUPS | OPTIONS_ORDER,
	.columns = blame_columns,
	.report = report_blame,
};
