#include "cli/commands.h"
#include "report/reports.h"

static bool check_diff(const struct request *request, struct error *err)
{
	return !(request->question.query.by & (BY_PROCESS | BY_TRACE)) ||
	       error_set(
		       err,
		       "diff matches by name, so --by takes comm, name, kind, prio, cpu or total");
}

const struct command diff_command = {
	.name = "diff",
	.answers = "what changed between two traces",
	.description = "Lists the findings that are gone or new, and compares the count, "
		       "percentiles and maximum for each name, with the largest "
		       "change first, and says whether the change is significant. It then shows "
		       "both histograms, and the culprits whose time grew or shrank. The traces "
		       "can have different formats. With several runs on a side of --vs, a "
		       "change is compared with the variation between runs.",
	.examples = { { "diff --comm audio before.dat after.dat", "whether the fix worked" },
		      { "diff --of states --by kind before.dat after.dat",
			"where the time went instead" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_WINDOWS) | OPTIONS_GROUPS | OPTIONS_DIFF,
	.operands = TWO_TRACES,
	.skips_bad_traces = true,
	.check = check_diff,
	.report = report_diff,
};
