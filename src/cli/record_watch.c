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

static const char *deed_of(const struct request *request)
{
	if (request->until == KINDS_OF_ROUNDS)
		return request->until_ns ? "had a round of" : "was late, in a round of";
	return request->until == KINDS_OF_WAITS ? "waited" : "was blocked for";
}

static void announce(const struct watch *watch, int64_t from_ns)
{
	const struct interval *wait = &watch->trigger.wait;

	message("thread %d %s %s; %s has that and the %s before it", watch->trigger.tid,
		deed_of(watch->recording->request), DURATION_TEXT(interval_length(wait)),
		watch->recording->path.items, DURATION_TEXT(MAX(wait->start_ns - from_ns, 0)));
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
	kernel_describe_threads(recording->kernel, from_ns - NS_PER_S);
	kernel_describe_code(recording->kernel, from_ns);
	recording->file.failure = ring_write(watch->ring, recording->file.fd,
					     &recording->description, from_ns, now_ns);
	if (!recording_commit_file(recording, err))
		return false;
	announce(watch, from_ns);
	interval_question_init(&about, &request->question, &watch->trigger.wait, watch->trigger.tid,
			       NULL);
	if (request->until == KINDS_OF_ROUNDS) {
		interval_question_as_round(&about);
		about.question.query.deadline_ns = watch->query.deadline_ns;
	}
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
	ring_forget_before(watch->ring, trigger_reach(&watch->trigger) -
						(watch->trigger.lead_ns ? 0 : watch->keep_ns));
	watch->recording->kept_since_ns = ring_start(watch->ring) - NS_PER_S;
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

	/* Only a stretch of many rounds shows where one ends, and what is usual. */
	int64_t lead_ns = request->until == KINDS_OF_ROUNDS ? MAX(watch.keep_ns, NS_PER_S) : 0;
	int64_t look_interval_ns = MAX(LOOK_INTERVAL_NS, MAX(request->until_ns, lead_ns) / 2);

	watch.query.min_ns = request->until_ns ?: TIME_NONE;
	if (request->until != KINDS_OF_WAITS)
		watch.query.kinds = request->until;
	watch.trigger = (struct trigger){ &watch.query, request->question.origin,
					  PATIENCE_NS,	&recording->description,
					  now_ns,	.lead_ns = lead_ns };
	for (bool goes_on = true; ok && goes_on && watch.caught < MAX(request->catches, 1);) {
		goes_on = recording_wait(recording);
		if (!goes_on)
			recording_stop(recording);
		now_ns = kernel_now() - (goes_on ? SETTLING_NS : 0);
		recording_drain(recording, keep_page, watch.ring);
		if (!goes_on || now_ns - watch.trigger.looked_ns >= look_interval_ns)
			ok = look(&watch, now_ns, !goes_on, err);
	}
	recording_stop(recording);
	ring_free(watch.ring);
	if (!ok)
		return STATUS_FAILED;
	for (unsigned cpu = 0; cpu < recording->description.cpus; cpu++)
		recording->lost_events += kernel_losses(recording->kernel, cpu);
	recording_report(recording, "watched");
	if (!watch.caught)
		message("no chosen thread was seen to %s, so no file was written",
			!request->until_ns		 ? "be late" :
			request->until == KINDS_OF_WAITS ? "wait that long" :
							   "take that long");
	return watch.status;
}
