#include "cli/run.h"

static bool run_lttng(struct run *run, struct error *err)
{
	struct session *session = &run->session;
	const struct lttng_options *asked = &run->request->lttng;
	SCOPED(lttng_report) report = { session, asked };

	session->query.kinds = KINDS_OF_WAKE_UPS;
	session->quiet = asked->mi ? !asked->output_progress || asked->test_compatibility :
				     asked->no_progress;
	if (!model_settle(session->model, err) || !session_check(session, err))
		return false;
	if (asked->test_compatibility)
		return true;
	bool ok = lttng_report_gather(&report, err);
	run_end_progress(run);
	return ok && lttng_report_write(&report, err);
}

const struct command lttng_command = {
	.name = "lttng-sched",
	.answers = "the flags, tables and LAMI protocol of lttng-analyses' sched commands",
	.description =
		"Replaces lttng-schedstats, -freq, -log and -top, for any trace format. It shows "
		"wakeup latencies, with LTTng's priorities and times of day. With --mi, it "
		"prints LAMI 1.0 for Trace Compass.",
	.examples = { { "lttng-sched --stats --per-prio trace.dat", "like lttng-schedstats" },
		      { "lttng-sched --mi --top --limit 3 trace.dat", "like lttng-schedtop-mi" } },
	.option_sets = OPTIONS_LTTNG,
	.run = run_lttng,
};
