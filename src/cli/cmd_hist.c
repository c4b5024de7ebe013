#include "cli/commands.h"
#include "report/reports.h"

static bool check_hist(const struct request *request, struct error *err)
{
	return !request->question.hist.blame ||
	       (request->question.query.kinds & KINDS_WITH_HOLDERS) ||
	       error_set(err, "--blame shows who held the CPU during waits, so it needs --of waits "
			      "or rounds");
}

const struct command hist_command = {
	.name = "hist",
	.answers = "a histogram of durations, optionally with who held the CPU",
	.description = "Counts intervals by their length, on a log or a linear scale. A bucket "
		       "includes its lower edge. With --blame, each bucket also shows who held the "
		       "CPU during its waits.",
	.examples = { { "hist --comm audio --blame trace.dat",
			"who held the CPU, for each bucket" },
		      { "hist --scale 1.33 --weight time trace.dat",
			"where the waiting time went" },
		      { "hist --by cpu --scale linear --uniform trace.dat",
			"each CPU, with the same buckets" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_GROUPS | OPTIONS_ORDER | OPTIONS_HIST,
	.operands = MANY_TRACES,
	.skips_bad_traces = true,
	.columns = hist_columns,
	.check = check_hist,
	.report = report_hist,
};
