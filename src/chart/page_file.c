/* The page as one file: how much of the trace it holds, and in what detail. */
#include "chart/page.h"

#define SIZE_AIM 20e6
/* A trace of up to this many events may fit whole, and is tried so. */
#define EVENTS_WORTH_TRYING 1200000
/* With these, a file has about 3 MB of overview, 11 of detail and 6 of answers. */
#define OVERVIEW_PIECES 200000
#define OVERVIEW_STEP_LIMIT 4096
#define DETAILED_EVENTS 450000
#define DETAILED_PLACES 10

enum { TASK_EVENTS, TASK_PIECES, TASK_COUNT };

struct file_writer {
	struct viewer *viewer;
	struct chart *chart;
	double detailed_events; /* around the worst; 0 for the whole trace */
	struct time_range stretches[DETAILED_PLACES];
	struct grain grain;
	struct chunk_writer chunks;
	struct chunk_writer pieces;
	_Atomic unsigned next_task;
	bool has_events;
	struct error *err;
};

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

static void add_pieces(struct file_writer *writer)
{
	chunk_begin(&writer->pieces, "pieces", true);
	for (uint32_t track = 0; track < writer->chart->tracks.keys.count; track++) {
		page_write_pieces(&writer->pieces.text, writer->chart, track,
				  (struct time_range){ 0, INT64_MAX }, &writer->grain);
		chunk_drain(&writer->pieces);
	}
	chunk_end(&writer->pieces);
}

/* The pieces need no model, so they are written while it follows the events. */
static void do_tasks(void *owner, unsigned worker)
{
	struct file_writer *writer = owner;

	(void)worker;
	for (unsigned task; (task = writer->next_task++) < TASK_COUNT;) {
		if (task == TASK_PIECES)
			add_pieces(writer);
		else
			writer->has_events =
				page_add_events(&writer->chunks, writer->viewer->session,
						&writer->grain, writer->err);
	}
}

static double size_of(const struct file_writer *writer)
{
	return (double)(writer->chunks.elements.count + writer->pieces.elements.count);
}

/* Its pass over the events ends early, and so spoils the model, unless the trace is taken whole. */
static bool write_elements(struct file_writer *writer, struct error *err)
{
	struct chunk_writer *chunks = &writer->chunks;

	chunks->elements.count = writer->pieces.elements.count = 0;
	choose_grain(writer);
	chunk_begin(chunks, "chart", false);
	page_write_chart(&chunks->text, writer->viewer, &writer->grain);
	chunk_end(chunks);
	page_add_answers(chunks, writer->viewer, &writer->grain);
	alloc_give_back();
	writer->pieces.file = chunks->file;
	chunks->file = NULL;
	writer->next_task = 0;
	writer->err = err;
	workers_share(MIN(model_jobs(writer->viewer->session->model), TASK_COUNT), do_tasks,
		      writer);
	return writer->has_events && chart_check(writer->chart, err);
}

bool page_write_file(struct viewer *viewer, struct replacement *file, struct error *err)
{
	struct session *session = viewer->session;
	double events = (double)model_survey(session->model)->events;
	struct file_writer writer = { viewer, &viewer->chart,
				      .detailed_events =
					      events > EVENTS_WORTH_TRYING ? DETAILED_EVENTS : 0 };

	/* A trace that is tried whole may have to be written again. */
	writer.chunks.file = writer.detailed_events ? file : NULL;
	replacement_write(file, page_head, strlen(page_head));
	bool ok = write_elements(&writer, err);
	if (ok && !writer.detailed_events && size_of(&writer) > SIZE_AIM * 1.1) {
		writer.detailed_events = events * SIZE_AIM * 0.7 / size_of(&writer);
		ok = write_elements(&writer, err);
	}
	if (ok && writer.detailed_events && !session->query.begin.kind && !session->query.end.kind)
		notes_add(&session->notes,
			  "the file has full detail only around the worst %s; --begin and --end "
			  "choose another stretch",
			  viewer->chart.of_waits ? "delays" : session->question->subject->many);
	if (ok) {
		chunk_writer_empty(&writer.chunks, file);
		chunk_writer_empty(&writer.pieces, file);
		replacement_write(file, page_tail, strlen(page_tail));
	}
	chunk_writer_clear(&writer.chunks);
	chunk_writer_clear(&writer.pieces);
	return ok;
}
