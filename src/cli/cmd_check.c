#include "cli/messages.h"
#include "cli/run.h"
#include "report/check.h"

static bool run_check(struct run *run, struct error *err)
{
	static const enum status statuses[] = { [RESULT_PASS] = STATUS_DONE,
						[RESULT_UNDECIDED] = STATUS_PARTIAL,
						[RESULT_FAIL] = STATUS_BROKEN };
	SCOPED(check_report) report = { 0 };

	if (!report_check(&run->session, &report, err))
		return false;
	run->status = statuses[report.result];
	run_conclude(run);
	message_notes(&report.doubts);
	if (run->session.out->format == FORMAT_TEXT)
		check_explain(&run->session, &report);
	return true;
}

static bool check_check(const struct request *request, struct error *err)
{
	const struct question *question = &request->question;

	foreach (assertion, &question->assertions)
		if (assertion->ratio && !question->baselines.count)
			return error_set(err, "'%.100s' is a ratio, so it needs --baseline",
					 assertion->text);
	if (question->baselines.count &&
	    (query_has_windows(&question->query) || (question->query.by & BY_PROCESS)))
		return error_set(err, "--baseline matches groups by name, so it cannot be used "
				      "with --every, --period or --by process");
	return question->assertions.count ||
	       error_set(err, "give a limit, such as --assert 'p99<200us' or --deadline 5ms");
}

const struct command check_command = {
	.name = "check",
	.answers = "check latency limits, with an exit status for CI",
	.description =
		"Checks the selected intervals, or each group of them, against every --assert, and "
		"explains the worst violation. It exits with 0 if all limits are met, and with 1 "
		"if one is violated. It exits with 3 if missing events could hide a violation, if "
		"a name in a filter matches nothing, if there is no interval to check, or if one "
		"of many traces cannot be read. With "
		"--deadline and no --assert, it checks that no round is longer than the deadline.",
	.examples = { { "check --assert 'p99<50ms' --assert 'max<1s' --comm audio trace.dat",
			"two limits on one thread" },
		      { "check --assert 'max<1s' --prio 0-98 --by thread trace.dat",
			"a limit on each real-time thread" },
		      { "check --baseline before.dat --assert 'p99<1.2x' --comm audio after.dat",
			"at most 1.2 times the baseline" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_LIMIT) | OPTIONS_GROUPS | OPTIONS_CHECK,
	.operands = MANY_TRACES,
	.skips_bad_traces = true,
	.check = check_check,
	.run = run_check,
};
