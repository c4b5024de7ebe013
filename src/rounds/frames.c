/* A frame runs from Choreographer#doFrame to the end of the last DrawFrame that it has caused. */
#include "base/sort.h"
#include "model/tracker.h"
#include "rounds/apps.h"

#define DEFAULT_PERIOD_NS (NS_PER_S / 60)
/* A longer gap is a pause, as vsyncs are sent only while someone wants them. */
#define LONGEST_PERIOD_NS (50 * NS_PER_MS)
#define SHORTEST_PERIOD_NS (2 * NS_PER_MS)
/* The display's rate can change, so a frame's period is the median of so many around it. */
#define PERIODS_COMPARED 15
#define RIVALS_COMPARED 8

/* SurfaceFlinger flips these counters at each vsync, from the one that tells most of an app. */
static const char *const vsync_counters[VSYNC_SOURCES] = { "VSYNC-app", "VSYNC-sf", "VSYNC",
							   "HW_VSYNC_0" };

static uint64_t frame_key(int32_t pid, int64_t number)
{
	return (uint64_t)(uint32_t)pid << 32 | (uint32_t)number;
}

/* A frame has an entry for each of its layers. */
static void take_timeline(struct apps *apps, const struct event *event)
{
	struct event *known =
		KEYED_FIND_OR_ADD(&apps->timeline, frame_key(event->pid, event->frame.number));
	uint32_t duration_ns = MAX(known->frame.duration_ns, event->frame.duration_ns);
	uint32_t jank = known->frame.jank | event->frame.jank;

	if (!known->kind)
		*known = *event;
	known->frame.duration_ns = duration_ns;
	known->frame.jank = jank;
}

static void take_slice(struct apps *apps, const struct clue *clue, uint32_t depth, const char *name)
{
	const struct model *model = apps->history->model;

	ARRAY_EXTEND(&apps->open, (size_t)clue->subject + 1);
	struct open_frame_slice *open = &apps->open.items[clue->subject];
	if (open->place && depth < open->depth) {
		struct frame_slice *slice = &apps->slices.items[open->place - 1];

		slice->end_ns = clue->time_ns;
		slice->is_cut = tracker_has_gap_since(model, slice->start_ns);
		open->place = 0;
	}
	if (!name || (*name != 'C' && *name != 'D'))
		return;
	bool is_draw = strcmp(name, "DrawFrame") == 0 || strcmp(name, "DrawFrames") == 0;
	/* The number is -1 for what no vsync has asked for. */
	if ((!is_draw && strcmp(name, FRAME_SLICE) != 0) || clue->event->marker.number < 0)
		return;
	ARRAY_PUSH(&apps->slices,
		   (struct frame_slice){ clue->time_ns, 0, clue->event->marker.number,
					 clue->subject, clue->event->marker.pid, is_draw });
	*open = (struct open_frame_slice){ (uint32_t)apps->slices.count, depth };
}

void frames_on_clue(struct apps *apps, const struct clue *clue, uint32_t depth)
{
	const struct event *event = clue->event;
	const char *name = names_text(model_info(apps->history->model)->names, event->name);

	if (clue->kind == CLUE_SLICE)
		take_slice(apps, clue, depth, name);
	else if (event->kind == EVENT_FRAME_TIMELINE)
		take_timeline(apps, event);
	for (size_t source = 0; event->kind == EVENT_COUNTER && source < VSYNC_SOURCES; source++)
		if (name && *name == *vsync_counters[source] &&
		    strcmp(name, vsync_counters[source]) == 0)
			ARRAY_PUSH(&apps->vsyncs[source], clue->time_ns);
}

/* 0 if the ticks around that time show none. */
static int64_t period_around(const struct time_list *ticks, int64_t time_ns)
{
	size_t next = FIRST_WHERE(i, 0, ticks->count, ticks->items[i] > time_ns);
	int64_t gaps_ns[PERIODS_COMPARED];
	size_t count = 0;

	next = MIN(next + PERIODS_COMPARED / 2, ticks->count);
	for (size_t at = next - MIN(next, PERIODS_COMPARED); at + 1 < next; at++) {
		int64_t gap_ns = ticks->items[at + 1] - ticks->items[at];

		if (gap_ns >= SHORTEST_PERIOD_NS && gap_ns <= LONGEST_PERIOD_NS)
			gaps_ns[count++] = gap_ns;
	}
	if (!count)
		return 0;
	/* Displays run at a whole number of hertz. */
	int64_t median_ns = select_value(gaps_ns, count, (count - 1) / 2);
	return NS_PER_S / ((NS_PER_S + median_ns / 2) / median_ns);
}

static int64_t period_at(const struct apps *apps, int64_t time_ns)
{
	int64_t period_ns = 0;

	for (size_t source = 0; source < VSYNC_SOURCES && !period_ns; source++)
		period_ns = period_around(&apps->vsyncs[source], time_ns);
	return period_ns ?: DEFAULT_PERIOD_NS;
}

static name_id package_of(const struct model *model, const struct frame_slice *slice)
{
	const struct thread *main =
		slice->pid > 0 ? threads_find(model_threads(model), slice->pid) : NULL;

	main = main ?: model_thread(model, slice->thread);
	return main->full_name ?: main->comm;
}

static void judge(struct apps *apps, struct app_round *frame, const struct frame_slice *slice)
{
	const struct event *timeline =
		slice->number ? KEYED_FIND(&apps->timeline, frame_key(slice->pid, slice->number)) :
				NULL;
	struct round *round = &frame->round;
	int64_t length_ns = slice->drawn_ns - round->start_ns;

	if (timeline && timeline->frame.duration_ns) {
		int64_t end_ns = timeline->time_ns + timeline->frame.duration_ns;

		round->start_ns = timeline->time_ns;
		round->end_ns = timeline->frame.duration_ns < UINT32_MAX ?
					end_ns :
					MAX(end_ns, round->end_ns);
		length_ns = round_length(round);
		frame->handover_ns = MIN(MAX(frame->handover_ns, round->start_ns), round->end_ns);
		frame->deadline_ns = timeline->frame.deadline_ns;
		frame->delay_ns = timeline->frame.delay_us * NS_PER_US;
		frame->jank = timeline->frame.jank;
	}
	frame->deadline_ns = frame->deadline_ns ?: period_at(apps, round->start_ns);
	frame->is_late =
		(frame->jank & JANK_OF_APP) || ((!frame->jank || (frame->jank & JANK_OF_ANYONE)) &&
						length_ns > frame->deadline_ns);
	apps->janky_elsewhere +=
		!frame->is_late && (frame->jank & (JANK_OF_SURFACEFLINGER | JANK_OF_ANYONE));
}

static bool is_open_at(const struct frame_slice *slice, int64_t time_ns)
{
	return !slice->end_ns || slice->end_ns > time_ns;
}

/*
 * Several threads of a process may have a Choreographer. Each stays in its doFrame until its
 * DrawFrame has started, and the oldest is served first.
 */
static struct frame_slice *cause_of(struct apps *apps, uint32_t latest,
				    const struct frame_slice *draw)
{
	struct frame_slice *found = &apps->slices.items[latest - 1];

	for (int left = RIVALS_COMPARED; latest && left; left--) {
		struct frame_slice *begin = &apps->slices.items[latest - 1];

		if (is_open_at(begin, draw->start_ns) &&
		    (!begin->frame || !is_open_at(found, draw->start_ns)))
			found = begin;
		latest = begin->previous;
	}
	return found;
}

static void add_draw(struct apps *apps, struct frame_slice *begin, const struct frame_slice *draw)
{
	if (!begin->frame) {
		ARRAY_PUSH(&apps->rounds,
			   (struct app_round){ { begin->start_ns, .thread = begin->thread,
						 .name = package_of(apps->history->model, begin) },
					       KIND_FRAME,
					       .handover_ns = draw->start_ns,
					       .render_thread = draw->thread });
		begin->frame = (uint32_t)apps->rounds.count;
	}
	struct app_round *frame = &apps->rounds.items[begin->frame - 1];
	frame->round.end_ns = MAX(frame->round.end_ns, draw->end_ns);
	frame->round.flags |= draw->is_cut || begin->is_cut || !begin->end_ns ? ROUND_CUT : 0;
	/* A later one without a number is an animation's own, which nobody waits for. */
	if (is_open_at(begin, draw->start_ns) || draw->number)
		begin->drawn_ns = MAX(begin->drawn_ns, draw->end_ns);
	if (is_open_at(begin, draw->start_ns)) {
		frame->handover_ns = draw->start_ns;
		frame->render_thread = draw->thread;
	}
}

/* A DrawFrame has its doFrame's number or, before Android 12, follows it in its process. */
void frames_finish(struct apps *apps)
{
	struct map latest = { 0 };

	foreach (slice, &apps->slices) {
		uint64_t key = frame_key(slice->pid, slice->number);
		uint32_t place = map_get(&latest, key);

		if (!slice->is_draw) {
			const struct frame_slice *before =
				place ? &apps->slices.items[place - 1] : NULL;

			slice->previous = before && before->thread == slice->thread ?
						  before->previous :
						  place;
			place = (uint32_t)(slice - apps->slices.items) + 1;
			map_put(&latest, key, place);
			map_put(&latest, frame_key(slice->pid, 0), place);
		} else if (place && slice->end_ns) {
			add_draw(apps, cause_of(apps, place, slice), slice);
		}
	}
	foreach (slice, &apps->slices)
		if (slice->frame)
			judge(apps, &apps->rounds.items[slice->frame - 1], slice);
	map_clear(&latest);
}
