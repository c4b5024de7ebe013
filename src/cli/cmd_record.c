#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/recording.h"
#include "record/spool.h"
#include "report/reports.h"

#include <errno.h>

struct spooling {
	struct spool *spool;
	int failure;
};

static bool spool_page(void *owner, unsigned cpu, const uint8_t *page)
{
	struct spooling *spooling = owner;

	spooling->failure = spool_add(spooling->spool, cpu, page);
	return !spooling->failure;
}

static enum status record_all(struct recording *recording, struct error *err)
{
	struct spooling spooling = { spool_open(recording->file.fd, &recording->description) };

	if (!spooling.spool) {
		recording->file.failure = errno;
		replacement_commit(&recording->file, err);
		return STATUS_FAILED;
	}
	bool ok = recording_start(recording, err);
	while (ok && recording_wait(recording) && recording_drain(recording, spool_page, &spooling))
		continue;
	recording_stop(recording);
	recording_drain(recording, spool_page, &spooling);
	for (unsigned cpu = 0; cpu < recording->description.cpus; cpu++) {
		struct cpu_track *track = spool_track(spooling.spool, cpu);

		track->overwritten = kernel_losses(recording->kernel, cpu);
		recording->lost_events += track->overwritten + track->dropped;
	}
	kernel_describe_code(recording->kernel, 0);
	recording->file.failure = spool_close(spooling.spool);
	if (!ok || !recording_commit_file(recording, err))
		return STATUS_FAILED;
	recording_report(recording, "recorded");
	if (spooling.failure)
		message("the recording ended early, as %s could not grow: %s. It has what came "
			"before",
			recording->path.items, strerror(spooling.failure));
	recording_close(recording);
	enum status status =
		recording_analyse(recording, recording->request->question, report_summary);
	return spooling.failure ? STATUS_PARTIAL : status;
}

static enum status run_record(const struct request *request, struct output *out)
{
	struct recording recording = { request, out };
	enum status status = STATUS_FAILED;
	struct error err = { { 0 } };

	if (recording_open(&recording, &err))
		status = request->until ? record_watch(&recording, &err) :
					  record_all(&recording, &err);
	recording_close(&recording);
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
		return error_set(err, "--light leaves stacks out, so --stacks does not go with it");
	if (request->output && strcmp(request->output, "-") == 0)
		return error_set(err, "record cannot write to standard output, as a trace.dat is "
				      "put in order after it is written; name a file with -o");
	if (request->question.cycles_per_second)
		return error_set(err, "record's clock counts nanoseconds; leave out --clock-hz");
	if (!request->until)
		return true;
	if (request->question.subject != subjects || request->question.query.names.count)
		return error_set(
			err,
			"--until says what to watch, so --of, --name and --func do not go with it");
	if (request->question.query.deadline_ns && request->until_ns)
		return error_set(
			err,
			"--deadline says which rounds are late, so it goes only with --until late");
	if (request->question.query.min_ns != TIME_NONE ||
	    request->question.query.max_ns != TIME_NONE)
		return error_set(err,
				 "--until gives the length, so --min and --max do not go with it");
	if (request->until != KINDS_OF_WAITS &&
	    (request->has_origin || request->question.query.kinds != KINDS_OF_WAITS))
		return error_set(
			err,
			"--from and --kind choose waits, so they go only with --until 'wait>...'");
	return command_check_origin(request, err);
}

const struct command record_command = {
	.name = "record",
	.answers = "a new trace, or the seconds that led up to a spike",
	.description = "Records what why needs, while COMMAND runs, for --duration or until "
		       "Ctrl-C, and prints the summary. With --until it watches in memory instead, "
		       "and when a chosen thread is late, or waits that long, saves what led up to "
		       "it and says "
		       "why. It needs root; under sudo, COMMAND runs as you. The whole machine is "
		       "recorded, whatever the filters.",
	.examples = { { "record -- ./player song.wav", "record a program, and sum it up" },
		      { "record --duration 5s -o busy.dat", "five seconds of everything" },
		      { "record --until late --comm audio", "catch a rare spike" } },
	.option_sets = OPTIONS_INTERVALS | OPTIONS_THREADS | OPTIONS_FILTERS | OPTIONS_EVENTS |
		       OPTIONS_OUTPUT | OPTIONS_RECORD | OPTIONS_GENERAL,
	.operands = NO_TRACE,
	.rounds = ROUNDS_BESIDE_WAITS,
	.check = check_record,
	.run_alone = run_record,
};
