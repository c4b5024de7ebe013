/* The page as one file: how much of the trace it holds, and in what detail. */
#include "chart/page.h"

#define SIZE_AIM 20e6
/* A trace of up to this many events may fit whole, and is tried so. */
#define EVENTS_WORTH_TRYING 1200000
/* With these, a file has about 3 MB of overview, 11 of detail and 6 of answers. */
#define OVERVIEW_PIECES 200000
#define OVERVIEW_STEP_LIMIT 4096
#define DETAILED_EVENTS 450000

enum { TASK_EVENTS, TASK_PIECES, TASK_COUNT };

struct file_writer {
	struct viewer *viewer;
	struct chart *chart;
	double detailed_events; /* around the worst; 0 for the whole trace */
	struct time_ranges stretches;
	struct grain grain;
	struct chunk_writer chunks;
	struct chunk_writer pieces;
	_Atomic unsigned next_task;
	bool has_events;
	struct error *err;
};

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
	writer->stretches.count = 0;
	if (!writer->detailed_events)
		ARRAY_PUSH(&writer->stretches, whole);
	else if (query_has_times(&session->query))
		ARRAY_PUSH(&writer->stretches,
			   (struct time_range){ MAX(session->selection.begin_ns, whole.start_ns),
						MIN(session->selection.clip_ns, whole.end_ns) });
	else
		page_choose_detail(&writer->stretches, writer->viewer, writer->detailed_events);
	writer->grain.exact = writer->stretches.items;
	writer->grain.exact_count = writer->stretches.count;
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

static void add_stacks(struct chunk_writer *chunks, const struct chart *chart)
{
	chunk_begin(chunks, "stacks", false);
	for (uint32_t stack = 0; stack <= chart->tracks.stacks.count; stack++) {
		text_add_char(&chunks->text, stack ? ',' : '[');
		page_write_stack(&chunks->text, chart, stack);
		chunk_drain(chunks);
	}
	text_add_char(&chunks->text, ']');
	chunk_end(chunks);
}

static double size_of(const struct file_writer *writer)
{
	return (double)(writer->chunks.elements.count + writer->pieces.elements.count);
}

/* Unless the whole trace is written, its pass ends early and leaves the model incomplete. */
static bool write_elements(struct file_writer *writer, struct error *err)
{
	struct chunk_writer *chunks = &writer->chunks;

	chunks->elements.count = writer->pieces.elements.count = 0;
	choose_grain(writer);
	chunk_begin(chunks, "chart", false);
	page_write_chart(&chunks->text, writer->viewer, &writer->grain);
	chunk_end(chunks);
	page_add_answers(chunks, writer->viewer, &writer->grain, !writer->detailed_events);
	add_stacks(chunks, writer->chart);
	alloc_give_back();
	writer->pieces.file = chunks->file;
	chunks->file = NULL;
	writer->next_task = 0;
	writer->err = err;
	workers_share(MIN(model_jobs(writer->viewer->session->model), TASK_COUNT), do_tasks,
		      writer);
	return writer->has_events && chart_check(writer->chart, err);
}

static bool write_data(struct viewer *viewer, struct replacement *file, struct error *err)
{
	struct session *session = viewer->session;
	double events = (double)model_survey(session->model)->events;
	struct file_writer writer = { viewer, &viewer->chart,
				      .detailed_events =
					      events > EVENTS_WORTH_TRYING ? DETAILED_EVENTS : 0 };

	/* A trace that is tried whole may have to be written again. */
	writer.chunks.file = writer.detailed_events ? file : NULL;
	bool ok = write_elements(&writer, err);
	if (ok && !writer.detailed_events && size_of(&writer) > SIZE_AIM * 1.1) {
		writer.detailed_events = events * SIZE_AIM * 0.7 / size_of(&writer);
		ok = write_elements(&writer, err);
	}
	if (ok && writer.detailed_events && !query_has_times(&session->query))
		notes_add(
			&session->notes,
			"the file has full detail only around the worst %s; use --begin and --end "
			"to select another time range",
			viewer->chart.of_waits ? "delays" : session->question->subject->many);
	if (ok) {
		chunk_writer_empty(&writer.chunks, file);
		chunk_writer_empty(&writer.pieces, file);
	}
	chunk_writer_clear(&writer.chunks);
	chunk_writer_clear(&writer.pieces);
	free(writer.stretches.items);
	return ok;
}

/* Each trace's chunks stand in an element of their own, by which the page knows of a pair. */
bool page_write_file(struct viewers *viewers, struct replacement *file, struct error *err)
{
	static const char opening[] = "<div class=\"trace\" hidden>";
	static const char closing[] = "</div>";

	replacement_write(file, page_head, strlen(page_head));
	for (size_t i = 0; i < viewers->count; i++) {
		replacement_write(file, opening, strlen(opening));
		if (!write_data(&viewers->items[i], file, err))
			return false;
		replacement_write(file, closing, strlen(closing));
	}
	replacement_write(file, page_tail, strlen(page_tail));
	return true;
}
