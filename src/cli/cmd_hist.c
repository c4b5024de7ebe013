#include "cli/commands.h"
#include "report/reports.h"

static bool check_hist(const struct request *request, struct error *err)
{
	return !request->question.hist.blame ||
	       (request->question.query.kinds & KINDS_WITH_HOLDERS) ||
	       error_set(err, "only a wait has holders, so --blame needs waits or rounds");
}

const struct command hist_command = {
	.name = "hist",
	.answers = "the distribution, and who held the CPU for each size of wait",
	.description = "Counts intervals by their length, on a log or a linear scale. A bucket "
		       "includes its lower edge. With --blame, each bucket also shows who held the "
		       "CPU during its waits.",
	.examples = { { "hist --comm audio --blame trace.dat", "culprits for each size of delay" },
		      { "hist --scale 1.33 --weight time trace.dat",
			"where the waiting time went" },
		      { "hist --by cpu --scale linear --uniform trace.dat",
			"CPUs on the same edges" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_GROUPS | OPTIONS_ORDER | OPTIONS_HIST,
	.operands = MANY_TRACES,
	.columns = hist_columns,
	.check = check_hist,
	.report = report_hist,
};
