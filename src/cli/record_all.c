/* record without --until, which keeps every event. */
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

enum status record_all(struct recording *recording, struct error *err)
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
		message("the recording ended early because %s could not grow: %s. It has the "
			"events up to that point",
			recording->path.items, strerror(spooling.failure));
	recording_close(recording);
	enum status status =
		recording_analyse(recording, recording->request->question, report_summary);
	return spooling.failure ? STATUS_PARTIAL : status;
}
