#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/recording.h"

static enum status run_record(const struct request *request, struct output *out)
{
	struct recording recording = { request, out };
	enum status status = STATUS_FAILED;
	struct error err = { { 0 } };

#if HAS_RECORD
	if (recording_open(&recording, &err))
		status = request->until ? record_watch(&recording, &err) :
					  record_all(&recording, &err);
	recording_close(&recording);
#else
	error_set(&err, "record needs libtracefs, and this whylate was built without it");
#endif
	if (error_is_set(&err))
		message("%s", err.text);
	text_clear(&recording.path);
	return status;
}

static bool check_record(const struct request *request, struct error *err)
{
	if (!request->until && (request->catches || request->keep_ns))
		return error_set(err, "--count and --keep need --until");
	if (request->light && request->all_stacks)
		return error_set(err,
				 "--light records no stacks, so it cannot be used with --stacks");
	if (request->output && strcmp(request->output, "-") == 0)
		return error_set(err, "record cannot write to standard output, because a trace.dat "
				      "needs a seekable file; name a file with -o");
	if (request->question.cycles_per_second)
		return error_set(err, "record's clock counts nanoseconds; leave out --clock-hz");
	if (!request->until)
		return true;
	if (request->question.subject != subjects || request->question.query.names.count)
		return error_set(err, "--until cannot be used with --of, --name or --func");
	if (request->question.query.deadline_ns && request->until_ns)
		return error_set(err, "--deadline works with --until late, but not with the other "
				      "--until conditions");
	if (request->question.query.min_ns != TIME_NONE ||
	    request->question.query.max_ns != TIME_NONE)
		return error_set(
			err, "--until sets the duration, so it cannot be used with --min or --max");
	if (request->until != KINDS_OF_WAITS &&
	    (request->has_origin || request->question.query.kinds != KINDS_OF_WAITS))
		return error_set(err,
				 "--from and --kind select waits, so they need --until 'wait>...'");
	return command_check_origin(request, err);
}

const struct command record_command = {
	.name = "record",
	.answers = "record a trace, or the seconds before a latency spike",
	.description =
		"Records a trace while COMMAND runs, for --duration, or until Ctrl-C, and then "
		"prints the summary. With --until, it keeps the events in memory instead. When a "
		"selected thread meets the condition, it saves the events that led up to that and "
		"explains the delay. It needs root. Under sudo, COMMAND runs as your user. The "
		"whole machine is recorded, regardless of the filters.",
	.examples = { { "record -- ./player song.wav", "record a program and print the summary" },
		      { "record --duration 5s -o busy.dat", "five seconds of everything" },
		      { "record --until late --comm audio", "catch a rare spike" } },
	.option_sets = OPTIONS_INTERVALS | OPTIONS_THREADS | OPTIONS_FILTERS | OPTIONS_EVENTS |
		       OPTIONS_OUTPUT | OPTIONS_RECORD | OPTIONS_GENERAL,
	.operands = NO_TRACE,
	.rounds = ROUNDS_BESIDE_WAITS,
	.check = check_record,
	.run_alone = run_record,
};
