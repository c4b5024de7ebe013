#include "cli/messages.h"
#include "cli/run.h"
#include "report/many_findings.h"
#include "why/why.h"

static bool check_stretch(const struct question *question, struct error *err)
{
	const struct query *query = &question->query;
	const char *option = question->at.kind ? "--at" : "--path";

	if (question->at.kind && (question->whole_path || query_has_times(query)))
		return error_set(
			err,
			"--at takes one moment; for a time range, use --begin, --end and --path");
	if (!query_names_threads(query))
		return error_set(err, "%s needs a thread; name it with --tid or --comm", option);
	if (query->cpus.count || query->prios.count || query->names.count ||
	    query->min_ns != TIME_NONE || query->max_ns != TIME_NONE ||
	    (query->kinds & KINDS_OF_WAITS) != KINDS_OF_WAITS)
		return error_set(err,
				 "%s explains a whole time range, so the only filters it takes are "
				 "--tid, --pid and --comm",
				 option);
	return true;
}

static bool check_why(const struct request *request, struct error *err)
{
	bool of_calls = why_takes_longest(request->question.subject);
	bool of_rounds = request->question.subject == &subjects[SUBJECT_ROUNDS];
	bool of_stretch = request->question.at.kind || request->question.whole_path;

	if (!command_check_origin(request, err))
		return false;
	if (request->question.paths.count > 1 &&
	    (!of_rounds || query_has_windows(&request->question.query)))
		return error_set(err,
				 "why can merge only findings from several traces; to use another "
				 "--of, --at, --path, --every or --period, give one trace");
	if (!of_calls && !of_rounds && request->question.subject != subjects)
		return error_set(
			err, "why explains rounds, waits, calls, syscalls, locks and binder; to "
			     "see all states in a time range, use --path");
	if (request->question.query.kinds & KINDS_OF_MARKER_DETAILS)
		return error_set(
			err, "an async slice or a counter does not belong to one thread; select "
			     "a thread and a time range with --tid, --begin, --end and --path");
	if (of_rounds && of_stretch)
		return error_set(err, "--at and --path select their own time range, so they cannot "
				      "be used with rounds");
	if (of_calls && of_stretch)
		return error_set(
			err, "--at and --path explain a thread, so they cannot be used with calls");
	if ((of_calls || of_stretch) && query_has_windows(&request->question.query))
		return error_set(err, "--every and --period cannot be used with calls, "
				      "--at or --path");
	return !of_stretch || check_stretch(&request->question, err);
}

static enum status run_why(const struct request *request, struct output *out)
{
	struct many_report report = { 0 };

	if (request->question.paths.count == 1)
		return run_report(request, &request->question, why_report, out);
	progress_start();
	many_findings_write(&report, &request->question, out, progress_show);
	output_flush(out);
	message_notes(&report.notes);
	progress_hide();
	if (report.failures == request->question.paths.count)
		return STATUS_FAILED;
	return report.failures || report.has_damage ? STATUS_PARTIAL : STATUS_DONE;
}

const struct command why_command = {
	.name = "why",
	.answers = "what was late, and where the time went",
	.description =
		"Finds the rounds of work that took much longer than usual for their thread, and "
		"names the cause and culprit of the most important ones (3, or --limit). With "
		"--tid, --pid or --comm, it explains the worst round even if none was late. --of "
		"waits ranks by time spent waiting for a CPU instead, including the waits of the "
		"thread's wakers. --of calls, syscalls, locks or binder explains the longest of "
		"those. With several traces, the findings are merged.",
	.examples = { { "why --comm audio trace.dat", "why audio was late" },
		      { "why --comm audio --at +0.72s trace.dat", "what kept it off the CPU then" },
		      { "why --comm audio --path --begin +0.5s --end +0.6s trace.dat",
			"one whole frame" },
		      { "why before.dat after.dat", "what was late, and in how many traces" } },
	.option_sets = OPTIONS_OF_VIEWS | OPTIONS_WHY,
	.operands = MANY_TRACES,
	.rounds = ROUNDS_BY_DEFAULT,
	.check = check_why,
	.run_alone = run_why,
};
