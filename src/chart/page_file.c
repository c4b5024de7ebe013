/* The chunks that viewer/src/file-source.ts reads: each is deflated, in base64. */
#include "chart/page.h"

#include <inttypes.h>
#include <pthread.h>
#include <resolv.h>
#include <zlib.h>

#define SIZE_AIM 20e6
/* A trace of up to this many events may fit whole, and is tried so. */
#define EVENTS_WORTH_TRYING 1200000
/* With these, a file has about 3 MB of overview, 11 of detail and 6 of answers. */
#define OVERVIEW_PIECES 200000
#define OVERVIEW_STEP_LIMIT 4096
#define DETAILED_EVENTS 450000
#define DETAILED_PLACES 10
#define ANSWER_LIMIT 20000
#define ANSWER_BYTES ((size_t)16 << 20)
/* One answer takes thousands of searches where thousands of threads share a CPU. */
#define ANSWER_WORK 10000000

/* The default level takes far longer, for a file that is hardly smaller. */
#define COMPRESSION_LEVEL 4

enum { CHUNK_COUNT = 5 };

/* It is packed on a thread of its own, while the next is made. */
struct chunk {
	const char *name;
	struct text text; /* and then its element */
	pthread_t thread;
	bool has_thread;
};

struct file_writer {
	struct viewer *viewer;
	struct chart *chart;
	struct text elements;
	double detailed_events; /* around the worst; 0 for the whole trace */
	struct time_range stretches[DETAILED_PLACES];
	struct grain grain;
	struct text chunk;
	struct chunk chunks[CHUNK_COUNT];
	size_t chunk_count;
};

static void *pack_chunk(void *owner)
{
	struct chunk *chunk = owner;
	struct text *text = &chunk->text;
	uLongf size = compressBound(text->count);
	AUTO_FREE uint8_t *packed = alloc_resize(NULL, size, 1);

	compress2(packed, &size, (const Bytef *)text_string(text), text->count, COMPRESSION_LEVEL);
	text_clear(text);
	text_printf(text, "<script type=\"text/plain\" id=\"chunk-%s\">", chunk->name);
	size_t room = size / 3 * 4 + 8;
	size_t length = (size_t)b64_ntop(packed, size, text_room(text, room), room);
	text->count += length;
	text_add(text, "</script>\n");
	return NULL;
}

static void write_chunk(struct file_writer *writer, const char *name)
{
	struct chunk *chunk = &writer->chunks[writer->chunk_count++];

	*chunk = (struct chunk){ name, writer->chunk };
	writer->chunk = (struct text){ 0 };
	chunk->has_thread = pthread_create(&chunk->thread, NULL, pack_chunk, chunk) == 0;
}

static void collect_chunks(struct file_writer *writer)
{
	for (struct chunk *chunk = writer->chunks; writer->chunk_count;
	     chunk++, writer->chunk_count--) {
		if (chunk->has_thread)
			pthread_join(chunk->thread, NULL);
		else
			pack_chunk(chunk);
		text_add_span(&writer->elements, text_span(&chunk->text));
		text_clear(&chunk->text);
	}
}

/* The time from which, or up to which, the trace has about so many events before the given one. */
static int64_t reach(const struct chart *chart, int64_t time_ns, double events, int direction)
{
	while (events > 0) {
		int64_t offset_ns = time_ns - chart->whole.start_ns - (direction < 0);
		int64_t step = offset_ns / chart->step_ns;
		int64_t room_ns = direction < 0 ? offset_ns % chart->step_ns + 1 :
						  chart->step_ns - offset_ns % chart->step_ns;

		if (offset_ns < 0 || step >= OVERVIEW_STEPS)
			break;
		double density = (double)chart->steps[step].events / (double)chart->step_ns;
		if (density * (double)room_ns > events)
			return time_ns + direction * (int64_t)(events / density);
		events -= density * (double)room_ns;
		time_ns += direction * room_ns;
	}
	return MIN(time_ns, chart->whole.end_ns + 1);
}

static int compare_stretches(const void *a, const void *b)
{
	return COMPARE(((const struct time_range *)a)->start_ns,
		       ((const struct time_range *)b)->start_ns);
}

/* What led up to the end of each of the worst, and a little of what followed. */
static size_t surround_worst(const struct chart *chart, double events, struct time_range *stretches)
{
	size_t count = MIN(chart->worst.count, DETAILED_PLACES);
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		int64_t end_ns = chart->worst.items[i].end_ns;
		double share = events / (double)(count + 2) * (i ? 1 : 3);

		stretches[i] = (struct time_range){ reach(chart, end_ns, share * 0.8, -1),
						    reach(chart, end_ns, share * 0.2, 1) };
	}
	qsort(stretches, count, sizeof(*stretches), compare_stretches);
	for (size_t i = 0; i < count; i++) {
		if (kept && stretches[i].start_ns <= stretches[kept - 1].end_ns)
			stretches[kept - 1].end_ns =
				MAX(stretches[kept - 1].end_ns, stretches[i].end_ns);
		else
			stretches[kept++] = stretches[i];
	}
	return kept;
}

static void choose_grain(struct file_writer *writer)
{
	const struct session *session = writer->viewer->session;
	const struct chart *chart = writer->chart;
	struct time_range whole = { chart->whole.start_ns, chart->whole.end_ns + 1 };
	size_t steps = OVERVIEW_STEP_LIMIT;

	for (uint64_t pieces = UINT64_MAX; pieces > OVERVIEW_PIECES && steps > 1; steps /= 2) {
		writer->grain.step_ns = (whole.end_ns - whole.start_ns) / (int64_t)steps;
		pieces = 0;
		for (uint32_t track = 0; track < chart->tracks.keys.count; track++) {
			const struct summary_node *all = tracks_whole(chart->tracks.tracks, track);

			pieces += MIN(all->count,
				      (all->end_ns - all->start_ns) / (writer->grain.step_ns + 1) +
					      1);
		}
	}
	writer->grain.exact = writer->stretches;
	writer->grain.exact_count = 1;
	if (!writer->detailed_events)
		writer->stretches[0] = whole;
	else if (session->query.begin.kind || session->query.end.kind)
		writer->stretches[0] =
			(struct time_range){ MAX(session->selection.begin_ns, whole.start_ns),
					     MIN(session->selection.clip_ns, whole.end_ns) };
	else
		writer->grain.exact_count =
			surround_worst(chart, writer->detailed_events, writer->stretches);
}

/* The waits and blocks that the file has one by one. */
struct candidates {
	struct piece_taker taker;
	uint32_t thread;
	struct delay_list all;
};

static void add_candidate(struct piece_taker *taker, const struct segment *segment,
			  const struct summary_node *node)
{
	struct candidates *candidates = (struct candidates *)taker;

	(void)node;
	if (segment && (segment->kind == SEGMENT_STATE_BLOCKED ||
			summary_node_of(segment, LONGEST_WAIT).longest_length_ns))
		ARRAY_PUSH(&candidates->all, (struct delay){ segment->start_ns, segment->end_ns,
							     segment->end_ns - segment->start_ns,
							     candidates->thread });
}

static void add_answer(struct file_writer *writer, uint32_t thread, int64_t start_ns,
		       int64_t end_ns)
{
	int64_t origin_ns = writer->chart->whole.start_ns;

	text_printf(&writer->chunk, "%c\"%u %" PRId64, writer->chunk.count ? ',' : '{', thread,
		    end_ns - 1 - origin_ns);
	if (start_ns != TIME_NONE)
		text_printf(&writer->chunk, " %" PRId64, start_ns - origin_ns);
	text_add(&writer->chunk, "\":");
	page_write_answer(&writer->chunk, writer->viewer, thread, start_ns, end_ns - 1);
}

static void add_listed(struct file_writer *writer, const struct interval *interval)
{
	if (interval->thread && kind_is_in(interval->kind, KINDS_OF_STATES))
		add_answer(writer, interval->thread, TIME_NONE, interval->end_ns);
	else if (interval->thread && kind_is_in(interval->kind, KINDS_OF_CALLS))
		add_answer(writer, interval->thread, interval->start_ns, interval->end_ns);
}

/* First for what the side panel lists, which is then kept apart so that the page opens quickly. */
static void write_answers(struct file_writer *writer)
{
	struct chart *chart = writer->chart;
	struct candidates candidates = { { add_candidate } };

	foreach (interval, &chart->worst)
		add_listed(writer, interval);
	foreach (interval, &chart->longest)
		add_listed(writer, interval);
	text_add(&writer->chunk, writer->chunk.count ? "}" : "{}");
	write_chunk(writer, "listed");
	for (uint32_t track = 0; track < chart->tracks.keys.count; track++) {
		candidates.thread = chart->tracks.keys.items[track].subject;
		if (chart->tracks.keys.items[track].type == TRACK_TYPE_STATES)
			track_list_pieces(chart->tracks.tracks, track,
					  (struct time_range){ 0, INT64_MAX }, &writer->grain,
					  &candidates.taker);
	}
	ARRAY_SORT(&candidates.all, delays_compare);
	uint64_t work_limit = history_work(&chart->delays.history) + ANSWER_WORK;
	for (size_t i = 0;
	     i < MIN(candidates.all.count, ANSWER_LIMIT) && writer->chunk.count < ANSWER_BYTES &&
	     history_work(&chart->delays.history) < work_limit;
	     i++)
		add_answer(writer, candidates.all.items[i].thread, TIME_NONE,
			   candidates.all.items[i].end_ns);
	text_add(&writer->chunk, writer->chunk.count ? "}" : "{}");
	write_chunk(writer, "answers");
	free(candidates.all.items);
}

static bool write_events(struct file_writer *writer, struct error *err)
{
	struct session *session = writer->viewer->session;
	struct event_listing listing = { .query = { ANY_LENGTH },
					 .limit = NO_LIMIT,
					 .stretches = writer->stretches,
					 .stretch_count = writer->grain.exact_count,
					 .with_stamps = true };
	struct output output = { 0 };
	bool ok = !listing.stretch_count || event_listing_write(&listing, session, &output, err);

	writer->chunk = output.text;
	write_chunk(writer, "events");
	return ok;
}

/* Its pass over the events ends early, and so spoils the model, unless the trace is taken whole. */
static bool write_elements(struct file_writer *writer, struct error *err)
{
	struct chart *chart = writer->chart;

	writer->elements.count = 0;
	choose_grain(writer);
	page_write_chart(&writer->chunk, writer->viewer, &writer->grain);
	write_chunk(writer, "chart");
	for (uint32_t track = 0; track < chart->tracks.keys.count; track++)
		page_write_pieces(&writer->chunk, chart, track, (struct time_range){ 0, INT64_MAX },
				  &writer->grain);
	write_chunk(writer, "pieces");
	write_answers(writer);
	bool ok = chart_check(chart, err) && write_events(writer, err);
	collect_chunks(writer);
	return ok;
}

bool page_write_file(struct viewer *viewer, struct replacement *file, struct error *err)
{
	struct session *session = viewer->session;
	double events = (double)model_survey(session->model)->events;
	struct file_writer writer = { viewer, &viewer->chart,
				      .detailed_events =
					      events > EVENTS_WORTH_TRYING ? DETAILED_EVENTS : 0 };
	bool ok = write_elements(&writer, err);

	if (ok && !writer.detailed_events && (double)writer.elements.count > SIZE_AIM * 1.1) {
		writer.detailed_events = events * SIZE_AIM * 0.7 / (double)writer.elements.count;
		ok = write_elements(&writer, err);
	}
	if (ok && writer.detailed_events && !session->query.begin.kind && !session->query.end.kind)
		notes_add(&session->notes,
			  "the file has full detail only around the worst %s; --begin and --end "
			  "choose another stretch",
			  viewer->chart.of_waits ? "delays" : session->question->subject->many);
	if (ok) {
		replacement_write(file, page_head, strlen(page_head));
		replacement_write(file, writer.elements.items, writer.elements.count);
		replacement_write(file, page_tail, strlen(page_tail));
	}
	text_clear(&writer.elements);
	return ok;
}
