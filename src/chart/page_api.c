#include "chart/page_api.h"

#include "base/varint.h"
#include "chart/chart_pieces.h"
#include "chart/page.h"
#include "chart/page_json.h"
#include "report/events.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define BYTES "application/octet-stream"
#define JSON "application/json"
#define SPIKES_AT_ONCE 64
#define STEP_LIMIT 32768 /* in one view */

struct question_of_page {
	struct viewer *viewer;
	const struct call *call;
	struct reply *reply;
};

static int64_t number_of(const struct question_of_page *asked, const char *name, int64_t least,
			 int64_t most)
{
	const char *value = call_argument(asked->call, name);
	struct span text = span_of(value ? value : "");
	int64_t number;

	if (span_take_int(&text, &number) && span_is_empty(text))
		return MIN(MAX(number, least), most);
	error_set(&asked->reply->failure, "%s must be a number", name);
	return least;
}

static int64_t time_of(const struct question_of_page *asked, const char *name)
{
	struct time_range whole = asked->viewer->chart->whole;

	return whole.start_ns + number_of(asked, name, -1, whole.end_ns - whole.start_ns + 1);
}

static struct time_range stretch_of(const struct question_of_page *asked)
{
	int64_t start_ns = time_of(asked, "start");
	int64_t end_ns = time_of(asked, "end");

	return (struct time_range){ start_ns, MAX(end_ns, start_ns + 1) };
}

static void give_chart(const struct question_of_page *asked, struct text *out)
{
	view_write_chart(out, asked->viewer, NULL);
}

static void give_pieces(const struct question_of_page *asked, struct text *out)
{
	struct chart *chart = asked->viewer->chart;
	const char *list = call_argument(asked->call, "lanes");
	struct time_range stretch = stretch_of(asked);
	struct grain grain = { number_of(
		asked, "step", (stretch.end_ns - stretch.start_ns) / STEP_LIMIT, TIME_LIMIT) };

	for (struct span rest = span_of(list ? list : ""); !span_is_empty(rest);
	     span_take(&rest, ",")) {
		int64_t track;

		if (!span_take_int(&rest, &track) || (uint64_t)track >= chart->tracks.keys.count) {
			error_set(&asked->reply->failure, "there is no such lane");
			return;
		}
		chart_write_pieces(out, chart, (uint32_t)track, stretch, &grain);
	}
}

/* A byte for each track. */
static void give_activity(const struct question_of_page *asked, struct text *out)
{
	struct chart *chart = asked->viewer->chart;
	struct time_range stretch = stretch_of(asked);

	for (uint32_t track = 0; track < chart->tracks.keys.count; track++)
		text_add_char(out, (char)chart_is_active(chart, track, stretch));
}

static void give_totals(const struct question_of_page *asked, struct text *out)
{
	struct chart *chart = asked->viewer->chart;
	struct time_range stretch = stretch_of(asked);

	for (uint32_t track = 0; track < chart->tracks.keys.count; track++) {
		struct summary_node sum = track_totals(chart->tracks.tracks, track, stretch);

		text_add_varint(out, sum.count);
		for (size_t tone = 0; sum.count && tone < TONE_COUNT; tone++)
			text_add_varint(out, (uint64_t)sum.totals_ns[tone]);
	}
}

static void give_spikes(const struct question_of_page *asked, struct text *out)
{
	struct chart *chart = asked->viewer->chart;
	struct spike_search search = {
		number_of(asked, "waits", 1, TIME_LIMIT),
		number_of(asked, "handlers", 1, TIME_LIMIT),
		{ time_of(asked, "start"),
		  .track = (uint32_t)number_of(asked, "lane", 0, UINT32_MAX) },
		number_of(asked, "backward", 0, 1),
	};
	struct spike spikes[SPIKES_AT_ONCE];
	size_t count = chart_find_spikes(chart, &search, spikes, COUNT_OF(spikes));

	for (size_t i = 0; i < count; i++) {
		text_add_varint(out, spikes[i].track);
		text_add_varint(out, (uint64_t)MAX(spikes[i].start_ns - chart->whole.start_ns, 0));
		text_add_varint(out, (uint64_t)(spikes[i].end_ns - spikes[i].start_ns));
	}
}

static void give_answer(const struct question_of_page *asked, struct text *out)
{
	uint32_t threads = model_threads(asked->viewer->session->model)->limit;

	view_write_answer(out, asked->viewer, (uint32_t)number_of(asked, "thread", 0, threads - 1),
			  call_argument(asked->call, "start") ? time_of(asked, "start") : TIME_NONE,
			  time_of(asked, "at"));
}

/* A pass would take the model from under the chart, and may be long, so a child makes it. */
static void give_events(const struct question_of_page *asked, struct text *out)
{
	struct time_range stretch = stretch_of(asked);
	struct event_listing listing = { .query = { .min_ns = TIME_NONE, .max_ns = TIME_NONE },
					 .limit = (size_t)number_of(asked, "limit", 0, INT64_MAX),
					 .stretches = &stretch,
					 .stretch_count = 1 };
	struct output output = { 0 };
	struct error err;
	int ends[2];
	pid_t child;

	(void)out;
	if (error_is_set(&asked->reply->failure))
		return;
	if (pipe2(ends, O_CLOEXEC) != 0 || (child = fork()) < 0) {
		error_set(&asked->reply->failure, "cannot list the events: %s", strerror(errno));
		return;
	}
	if (child) {
		close(ends[1]);
		asked->reply->pipe = ends[0];
		return;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pthread_sigmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	close(ends[0]);
	dup2(ends[1], STDOUT_FILENO);
	if (!event_listing_write(&listing, asked->viewer->session, &output, &err))
		text_printf(&output.text, "# whylate: the trace %s\n", err.text);
	output_flush(&output);
	_exit(0);
}

void page_api_handle(void *owner, const char *path, const struct call *call, struct reply *reply)
{
	static const struct {
		const char *path;
		const char *type;
		void (*give)(const struct question_of_page *asked, struct text *out);
	} routes[] = {
		{ "chart", JSON, give_chart },
		{ "pieces", BYTES, give_pieces },
		{ "activity", BYTES, give_activity },
		{ "totals", BYTES, give_totals },
		{ "spikes", BYTES, give_spikes },
		{ "answer", JSON, give_answer },
		{ "events", "text/plain; charset=utf-8", give_events },
	};
	struct viewer *viewer = owner;

	if (!*path) {
		reply->type = "text/html; charset=utf-8";
		text_printf(&reply->body, "%s%s", page_head, page_tail);
		return;
	}
	pthread_mutex_lock(&viewer->unready);
	reply->failure = viewer->failure;
	pthread_mutex_unlock(&viewer->unready);
	for (size_t i = 0; i < COUNT_OF(routes) && !error_is_set(&reply->failure); i++) {
		if (strcmp(path, routes[i].path) != 0)
			continue;
		reply->type = routes[i].type;
		routes[i].give(&(struct question_of_page){ viewer, call, reply }, &reply->body);
		if (!reply->pipe)
			chart_check(viewer->chart, &reply->failure);
	}
}
