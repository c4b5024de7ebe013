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
	.description = "Sets the count, percentiles and maximum of each name side by side, with "
		       "the largest change first, and says whether there are enough samples to "
		       "tell. Then come the two histograms, and the culprits that grew or shrank. "
		       "The traces may be of any formats. With several runs on a side of --vs, a "
		       "change is judged against the spread between runs.",
	.examples = { { "diff --comm audio before.dat after.dat", "whether the fix worked" },
		      { "diff --of states --by kind before.dat after.dat",
			"where the time went instead" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_WINDOWS) | OPTIONS_GROUPS | OPTIONS_DIFF,
	.operands = TWO_TRACES,
	.check = check_diff,
	.report = report_diff,
};
