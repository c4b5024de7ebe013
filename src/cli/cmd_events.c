#include "cli/event_listing.h"
#include "cli/messages.h"

static bool run_events(struct session *session, struct error *err)
{
	struct event_listing listing = { session->query, session->request->limit };

	if (session->out->format != FORMAT_TEXT)
		return error_set(err, "events prints only ftrace text; leave out --format");
	if (!model_settle(session->model, err))
		return false;
	session_end_progress(session);
	session->query.kinds = listing.query.kinds = 0;
	session_select(session);
	if (!event_listing_write(&listing, session, session->out, err)) {
		session->out->text.count = 0;
		return false;
	}
	if (!listing.written)
		message("no event matches the filters; whylate info lists the trace's events");
	return true;
}

const struct command events_command = {
	.name = "events",
	.answers = "the events themselves, as ftrace text that whylate reads back",
	.description =
		"Prints the events of any format as ftrace text with nine decimals, to read or "
		"to cut a small trace out of a large one. A thread's events are those that it "
		"logged and those that are about it.",
	.examples = { { "events --begin +1s --end +1.1s trace.dat >cut.txt",
			"a tenth of a second, to share" },
		      { "events --event 'sched_wak*' --tid 812 trace.dat", "one thread's wakes" } },
	.option_sets =
		OPTIONS_THREADS | OPTIONS_EVENTS | OPTIONS_TIME | OPTIONS_LIMIT | OPTIONS_GENERAL,
	.run = run_events,
};
