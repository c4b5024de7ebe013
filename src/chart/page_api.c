#include "base/varint.h"
#include "chart/page.h"

#define BYTES "application/octet-stream"
#define JSON "application/json"
#define SPIKES_AT_ONCE 64
#define STEP_LIMIT 32768 /* in one view */

static struct chart *chart_of(const struct call *call)
{
	return &((struct viewer *)call->owner)->chart;
}

static int64_t number_of(struct call *call, const char *name, int64_t least, int64_t most)
{
	const char *value = call_argument(call, name);
	struct span text = span_of(value ? value : "");
	int64_t number;

	if (span_take_int(&text, &number) && span_is_empty(text))
		return MIN(MAX(number, least), most);
	error_set(&call->failure, "%s must be a number", name);
	return least;
}

static int64_t time_of(struct call *call, const char *name)
{
	struct time_range whole = chart_of(call)->whole;

	return whole.start_ns + number_of(call, name, -1, whole.end_ns - whole.start_ns + 1);
}

static struct time_range stretch_of(struct call *call)
{
	int64_t start_ns = time_of(call, "start");
	int64_t end_ns = time_of(call, "end");

	return (struct time_range){ start_ns, MAX(end_ns, start_ns + 1) };
}

static uint32_t track_of(struct call *call, const char *name)
{
	size_t count = chart_of(call)->tracks.keys.count;

	if (!count)
		error_set(&call->failure, "there is no such track");
	return (uint32_t)number_of(call, name, 0, (int64_t)MAX(count, 1) - 1);
}

static uint32_t thread_of(struct call *call)
{
	return (uint32_t)number_of(call, "thread", 0,
				   model_threads(chart_of(call)->selection->model)->limit - 1);
}

static void give_chart(struct call *call)
{
	page_write_chart(&call->body, call->owner, NULL);
}

static void give_pieces(struct call *call)
{
	struct chart *chart = chart_of(call);
	const char *list = call_argument(call, "tracks");
	struct time_range stretch = stretch_of(call);
	struct grain grain = { number_of(
		call, "step", (stretch.end_ns - stretch.start_ns) / STEP_LIMIT, TIME_LIMIT) };

	for (struct span rest = span_of(list ? list : ""); !span_is_empty(rest);
	     span_take(&rest, ",")) {
		int64_t track;

		if (!span_take_int(&rest, &track) || (uint64_t)track >= chart->tracks.keys.count) {
			error_set(&call->failure, "there is no such track");
			return;
		}
		page_write_pieces(&call->body, chart, (uint32_t)track, stretch, &grain);
	}
}

/* A byte for each track. */
static void give_activity(struct call *call)
{
	struct chart *chart = chart_of(call);
	struct time_range stretch = stretch_of(call);

	for (uint32_t track = 0; track < chart->tracks.keys.count; track++)
		text_add_char(&call->body, (char)chart_is_active(chart, track, stretch));
}

static void give_totals(struct call *call)
{
	struct chart *chart = chart_of(call);
	struct time_range stretch = stretch_of(call);

	for (uint32_t track = 0; track < chart->tracks.keys.count; track++) {
		struct summary_node sum = track_totals(chart->tracks.tracks, track, stretch);

		text_add_varint(&call->body, sum.count);
		for (size_t tone = 0; sum.count && tone < TONE_COUNT; tone++)
			text_add_varint(&call->body, (uint64_t)sum.totals_ns[tone]);
	}
}

static void give_spikes(struct call *call)
{
	struct chart *chart = chart_of(call);
	struct spike_search search = {
		number_of(call, "waits", 1, TIME_LIMIT),
		number_of(call, "handlers", 1, TIME_LIMIT),
		{ time_of(call, "start"),
		  .track = (uint32_t)number_of(call, "track", 0, UINT32_MAX) },
		number_of(call, "backward", 0, 1),
		call_argument(call, "rounds"),
		call_argument(call, "row") ? &chart->tracks.keys.items[track_of(call, "row")] :
					     NULL,
	};
	struct spike spikes[SPIKES_AT_ONCE];
	size_t count = chart_find_spikes(chart, &search, spikes, COUNT_OF(spikes));

	for (size_t i = 0; i < count; i++) {
		text_add_varint(&call->body, spikes[i].track);
		text_add_varint(&call->body,
				(uint64_t)MAX(spikes[i].start_ns - chart->whole.start_ns, 0));
		text_add_varint(&call->body, (uint64_t)(spikes[i].end_ns - spikes[i].start_ns));
	}
}

static void give_answer(struct call *call)
{
	uint32_t thread = thread_of(call);
	int64_t start_ns = call_argument(call, "start") ? time_of(call, "start") : TIME_NONE;
	struct page_question question =
		page_question_at(chart_of(call), thread, start_ns, time_of(call, "at"));

	page_write_answer(&call->body, call->owner, chart_of(call)->history, &question);
}

static void give_round(struct call *call)
{
	uint32_t track = track_of(call, "track");
	struct time_range stretch = stretch_of(call);

	if (error_is_set(&call->failure))
		return;
	struct page_question question = page_question_of_round(chart_of(call), track, stretch);
	page_write_answer(&call->body, call->owner, chart_of(call)->history, &question);
}

static void give_stack(struct call *call)
{
	struct chart *chart = chart_of(call);

	page_write_stack(
		&call->body, chart,
		(uint32_t)number_of(call, "number", 0, (int64_t)chart->tracks.stacks.count));
}

static void give_flame(struct call *call)
{
	page_write_flame(&call->body, call->owner, thread_of(call), stretch_of(call));
}

static void give_events(struct call *call)
{
	struct viewer *viewer = call->owner;
	struct time_range stretch = stretch_of(call);
	struct event_listing listing = { .query = { ANY_LENGTH },
					 .limit = (size_t)number_of(call, "limit", 0, INT64_MAX),
					 .stretches = &stretch,
					 .stretch_count = 1 };

	listing.is_complete = call_argument(call, "complete");
	if (!error_is_set(&call->failure) && viewer_check_files(viewer, &call->failure))
		call->pipe = viewer->start_listing(viewer->session, &listing, &call->failure);
}

void page_api_handle(struct call *call)
{
	static const struct {
		const char *path;
		const char *type;
		void (*give)(struct call *call);
	} routes[] = {
		{ "chart", JSON, give_chart },
		{ "pieces", BYTES, give_pieces },
		{ "activity", BYTES, give_activity },
		{ "totals", BYTES, give_totals },
		{ "spikes", BYTES, give_spikes },
		{ "answer", JSON, give_answer },
		{ "round", JSON, give_round },
		{ "stack", JSON, give_stack },
		{ "flame", JSON, give_flame },
		{ "events", "text/plain; charset=utf-8", give_events },
	};
	struct viewers *viewers = call->owner;
	struct viewer *viewer = viewers->items;

	if (!*call->path) {
		call->type = "text/html; charset=utf-8";
		text_add(&call->body, page_head);
		text_add_repeated(&call->body, "<div class=\"trace\" hidden></div>",
				  viewers->count);
		text_add(&call->body, page_tail);
		return;
	}
	pthread_mutex_lock(&viewers->unready);
	call->failure = viewers->failure;
	pthread_mutex_unlock(&viewers->unready);
	if (call_argument(call, "trace"))
		viewer += number_of(call, "trace", 0, (int64_t)viewers->count - 1);
	call->owner = viewer;
	for (size_t i = 0; i < COUNT_OF(routes) && !error_is_set(&call->failure); i++) {
		if (strcmp(call->path, routes[i].path) != 0)
			continue;
		call->type = routes[i].type;
		routes[i].give(call);
		if (!call->pipe)
			chart_check(&viewer->chart, &call->failure);
	}
}
