/* Chooses the time ranges that a file has in full detail, if the whole trace does not fit. */
#include "chart/page.h"

#define DETAILED_FINDINGS 3
#define DETAILED_WORST 10
/* As in viewer/src/state.ts: the page shows a stretch with this share of it on each side. */
#define VIEW_MARGIN 0.4
#define EVENTS_OF_CONTEXT 1000.0

struct wish {
	struct time_range stretch;
	double events;
};

struct wishes {
	ARRAY(struct wish);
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

static double events_in(const struct chart *chart, struct time_range stretch)
{
	double events = 0;

	for (int64_t step = 0; step < OVERVIEW_STEPS; step++) {
		int64_t start_ns = chart->whole.start_ns + step * chart->step_ns;
		int64_t shared_ns = MIN(start_ns + chart->step_ns, stretch.end_ns) -
				    MAX(start_ns, stretch.start_ns);

		if (shared_ns > 0)
			events += (double)chart->steps[step].events * (double)shared_ns /
				  (double)chart->step_ns;
	}
	return events;
}

static void add_wish(struct wishes *wishes, const struct chart *chart, int64_t start_ns,
		     int64_t end_ns)
{
	struct time_range stretch = { reach(chart, start_ns, EVENTS_OF_CONTEXT, -1),
				      reach(chart, end_ns, EVENTS_OF_CONTEXT, 1) };

	if (start_ns < end_ns)
		ARRAY_PUSH(wishes, (struct wish){ stretch, events_in(chart, stretch) });
}

static int compare_needs(const void *a, const void *b)
{
	const struct wish *left = a;
	const struct wish *right = b;

	return COMPARE(left->events, right->events) ?: compare_stretches(a, b);
}

static void list_wishes(struct wishes *wishes, const struct viewer *viewer)
{
	const struct chart *chart = &viewer->chart;

	for (size_t i = 0; i < MIN(viewer->findings.count, DETAILED_FINDINGS); i++) {
		const struct round *late = &viewer->findings.items[i].round;
		struct round usual = finding_usual_round(chart->selection->rounds, late);

		add_wish(wishes, chart, late->start_ns, late->end_ns);
		add_wish(wishes, chart, usual.start_ns, usual.end_ns);
	}
	for (size_t i = 0; i < MIN(chart->worst.count, DETAILED_WORST); i++)
		add_wish(wishes, chart, chart->worst.items[i].start_ns,
			 chart->worst.items[i].end_ns);
	ARRAY_SORT(wishes, compare_needs);
}

/* As many as fit are whole. The others share what is left, for what led up to their ends. */
static void grant(struct wishes *wishes, const struct chart *chart, double events)
{
	size_t whole = 0;

	for (; whole < wishes->count && wishes->items[whole].events <= events * 0.9; whole++)
		events -= wishes->items[whole].events;
	for (size_t i = 0; i < wishes->count; i++) {
		struct time_range *stretch = &wishes->items[i].stretch;
		double share = events / (double)(wishes->count - whole ?: wishes->count);
		int64_t margin_ns =
			(int64_t)(VIEW_MARGIN * (double)(stretch->end_ns - stretch->start_ns));

		if (i >= whole)
			stretch->start_ns = reach(chart, stretch->end_ns, share, -1);
		else if (whole == wishes->count)
			*stretch = (struct time_range){
				MAX(reach(chart, stretch->start_ns, share / 2, -1),
				    stretch->start_ns - margin_ns),
				MIN(reach(chart, stretch->end_ns, share / 2, 1),
				    stretch->end_ns + margin_ns)
			};
	}
}

void page_choose_detail(struct time_ranges *stretches, const struct viewer *viewer, double events)
{
	AUTO_FREE struct wishes wishes = { 0 };

	list_wishes(&wishes, viewer);
	grant(&wishes, &viewer->chart, events);
	ARRAY_SORT(&wishes, compare_stretches);
	foreach (wish, &wishes) {
		struct time_range *last =
			stretches->count ? &stretches->items[stretches->count - 1] : NULL;

		if (last && wish->stretch.start_ns <= last->end_ns)
			last->end_ns = MAX(last->end_ns, wish->stretch.end_ns);
		else
			ARRAY_PUSH(stretches, wish->stretch);
	}
}
