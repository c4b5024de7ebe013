/* record --until: the flight recorder. */
#include "cli/messages.h"
#include "cli/recording.h"
#include "record/trigger.h"
#include "why/why.h"

#define DEFAULT_KEEP_NS (5 * NS_PER_S)
#define MEMORY_LIMIT ((size_t)256 << 20)
#define LOOK_INTERVAL_NS (250 * NS_PER_MS)
#define PATIENCE_NS (2 * NS_PER_S)
/* An event has its time a little before it can be read. */
#define SETTLING_NS (10 * NS_PER_MS)

struct watch {
	struct recording *recording;
	struct ring *ring;
	struct query query;
	struct trigger trigger;
	int64_t keep_ns;
	unsigned caught;
	enum status status;
};

static bool keep_page(void *ring, unsigned cpu, const uint8_t *page)
{
	ring_add(ring, cpu, page);
	return true;
}

static void announce(const struct watch *watch, int64_t from_ns)
{
	const struct interval *wait = &watch->trigger.wait;

	message("thread %d waited %s; %s has that and the %s before it", watch->trigger.tid,
		DURATION_TEXT(interval_length(wait)), watch->recording->path.items,
		DURATION_TEXT(MAX(wait->start_ns - from_ns, 0)));
}

static bool save(struct watch *watch, int64_t now_ns, struct error *err)
{
	struct recording *recording = watch->recording;
	const struct request *request = recording->request;
	int64_t from_ns = MAX(watch->trigger.wait.start_ns - watch->keep_ns,
			      MAX(ring_start(watch->ring), recording->start_ns));
	struct interval_question about;

	if (watch->caught++ && !recording_open_file(recording, watch->caught, err))
		return false;
	processes_scan(&recording->description, &(struct ranges){ 0 }, from_ns - NS_PER_S);
	recording->file.failure = ring_write(watch->ring, recording->file.fd,
					     &recording->description, from_ns, now_ns);
	if (!recording_commit_file(recording, err))
		return false;
	announce(watch, from_ns);
	interval_question_init(&about, &request->question, &watch->trigger.wait, watch->trigger.tid,
			       NULL);
	if (watch->caught > 1 && request->format == FORMAT_TEXT)
		text_add_char(&recording->out->text, '\n');
	if (recording_analyse(recording, about.question, why_report) != STATUS_DONE)
		watch->status = STATUS_PARTIAL;
	return true;
}

static bool look(struct watch *watch, int64_t now_ns, bool is_last, struct error *err)
{
	enum look_result result;

	if (watch->query.pids.count)
		processes_scan(&watch->recording->description, &watch->query.pids,
			       ring_start(watch->ring) - NS_PER_S);
	do {
		result = trigger_look(&watch->trigger, watch->ring, now_ns, is_last, err);
		if (result == LOOK_FAILED || (result == LOOK_CAUGHT && !save(watch, now_ns, err)))
			return false;
	} while (result == LOOK_CAUGHT && watch->caught < watch->recording->request->catches);
	ring_forget_before(watch->ring, trigger_reach(&watch->trigger) - watch->keep_ns);
	return true;
}

enum status record_watch(struct recording *recording, struct error *err)
{
	const struct request *request = recording->request;
	struct watch watch = { recording,
			       ring_new(&recording->description.form, recording->description.cpus,
					MEMORY_LIMIT),
			       request->question.query,
			       .keep_ns = request->keep_ns ? request->keep_ns : DEFAULT_KEEP_NS };
	bool ok = recording_start(recording, err);
	int64_t now_ns = recording->start_ns;

	watch.query.min_ns = request->until_ns;
	watch.trigger = (struct trigger){ &watch.query, request->question.origin, PATIENCE_NS,
					  &recording->description, now_ns };
	for (bool goes_on = true; ok && goes_on && watch.caught < MAX(request->catches, 1);) {
		goes_on = recording_wait(recording);
		if (!goes_on)
			recording_stop(recording);
		now_ns = kernel_now() - (goes_on ? SETTLING_NS : 0);
		recording_drain(recording, keep_page, watch.ring);
		if (!goes_on || now_ns - watch.trigger.looked_ns >=
					MAX(LOOK_INTERVAL_NS, request->until_ns / 2))
			ok = look(&watch, now_ns, !goes_on, err);
	}
	recording_stop(recording);
	ring_free(watch.ring);
	if (!ok)
		return STATUS_FAILED;
	for (unsigned cpu = 0; cpu < recording->description.cpus; cpu++)
		recording->lost_events += kernel_losses(recording->kernel, cpu);
	recording_report(recording, "watched", now_ns);
	if (!watch.caught)
		message("no chosen thread was seen to wait that long, so no file was written");
	return watch.status;
}
