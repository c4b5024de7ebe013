#include "chart/chart.h"

#include "output/actor_text.h"

static struct overview_step *step_at(struct chart *chart, int64_t time_ns)
{
	int64_t offset_ns = time_ns - chart->whole.start_ns;

	/* Most times are in the step of the last, which spares a division. */
	if ((uint64_t)(offset_ns - chart->latest_step * chart->step_ns) >= (uint64_t)chart->step_ns)
		chart->latest_step = MIN(MAX(offset_ns, 0) / chart->step_ns, OVERVIEW_STEPS - 1);
	return &chart->steps[chart->latest_step];
}

static void on_state(struct analysis *analysis, const struct interval *interval,
		     const struct wake_origin *origin)
{
	struct chart *chart = (struct chart *)analysis;

	chart->delays.analysis.on_state(&chart->delays.analysis, interval, origin);
	chart_add_state(&chart->tracks, interval, CPU_NONE);
}

static void on_wait(struct analysis *analysis, const struct interval *interval, struct route route,
		    const struct wait_times *times)
{
	struct chart *chart = (struct chart *)analysis;

	chart->delays.analysis.on_wait(&chart->delays.analysis, interval, route, times);
	chart_add_state(&chart->tracks, interval, times->wake_cpu);
	queues_add(&chart->queues, times->woken_ns, route);
	int64_t delay_start_ns = delays_start_of(&chart->delays, interval).time_ns;
	if (delay_start_ns != interval->start_ns)
		store_add_in_turn(chart->history->store, TRACK_DELAYS, interval->thread,
				  &(struct segment){ delay_start_ns, interval->end_ns });
}

static void on_clue(struct analysis *analysis, const struct clue *clue)
{
	struct chart *chart = (struct chart *)analysis;

	chart->delays.analysis.on_clue(&chart->delays.analysis, clue);
	chart_add_clue(&chart->tracks, clue);
}

static void on_other(struct analysis *analysis, const struct interval *interval)
{
	struct chart *chart = (struct chart *)analysis;
	const uint32_t *caller = interval->kind == KIND_WAKELOCK ?
					 KEYED_FIND(&chart->events.lock_callers, interval->name) :
					 NULL;

	chart_add_other(&chart->tracks, interval, caller ? *caller : 0);
}

static void on_interruption(struct analysis *analysis, uint32_t thread, actor handler,
			    int64_t start_ns, int64_t end_ns)
{
	struct chart_tracks *tracks = &((struct chart *)analysis)->tracks;

	chart_put(tracks, (struct track_key){ thread, .type = TRACK_TYPE_INTERRUPTED },
		  (struct segment){ start_ns, end_ns,
				    .who = chart_label(tracks, actor_id(handler)) });
}

static void on_events(struct analysis *analysis, const struct event *events, size_t count)
{
	struct chart *chart = (struct chart *)analysis;
	struct overview_step *first = step_at(chart, events->time_ns);

	if (first == step_at(chart, events[count - 1].time_ns))
		first->events += count;
	else
		for (size_t i = 0; i < count; i++)
			step_at(chart, events[i].time_ns)->events++;
}

static void on_event(struct analysis *analysis, const struct event *event,
		     const struct detail *detail)
{
	struct chart *chart = (struct chart *)analysis;
	struct event timely = *event;

	timely.time_ns = model_now(chart->selection->model);
	chart_events_add(&chart->events, &timely, detail);
}

static void count(struct chart *chart, const struct interval *interval, struct route route)
{
	int64_t length_ns = interval_length(interval);
	uint32_t bucket = log_scale_bucket(&chart->hist.log, length_ns);
	struct overview_step *step = step_at(chart, interval->end_ns);

	chart->hist.analysis.add(&chart->hist.analysis, interval, route);
	step->longest_ns = MAX(step->longest_ns, length_ns);
	ARRAY_EXTEND(&chart->longest, (size_t)bucket + 1);
	if (length_ns >= interval_length(&chart->longest.items[bucket]))
		chart->longest.items[bucket] = *interval;
}

static void chart_add(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	struct chart *chart = (struct chart *)analysis;
	const struct query *asked = chart->delays.query;
	int64_t length_ns = interval_length(interval);
	struct analysis *ranking = chart->of_waits ? &chart->delays.analysis : &chart->top.analysis;

	ranking->add(ranking, interval, route);
	/* The selection passes more waits than the user asked for, because the delays need them. */
	if (interval->end_ns <= chart->selection->clip_ns && length_ns >= asked->min_ns &&
	    (asked->max_ns == TIME_NONE || length_ns <= asked->max_ns))
		count(chart, interval, route);
}

static void chart_add_open(struct analysis *analysis, const struct interval *interval,
			   struct route route)
{
	struct chart *chart = (struct chart *)analysis;
	struct overview_step *step = step_at(chart, interval->end_ns);

	step->longest_ns = MAX(step->longest_ns, interval_length(interval));
	if (chart->of_waits)
		chart->delays.analysis.add_open(&chart->delays.analysis, interval, route);
}

static void chart_flush(struct analysis *analysis)
{
	struct chart *chart = (struct chart *)analysis;
	const struct model *model = chart->selection->model;

	history_flush(&chart->history->analysis);
	if (model_now(model) < chart->whole.end_ns)
		queues_flush(&chart->queues, model, false, &chart->tracks);
}

static void chart_reset(struct analysis *analysis)
{
	struct chart *chart = (struct chart *)analysis;

	chart->delays.analysis.reset(&chart->delays.analysis);
	chart_tracks_restart(&chart->tracks);
	store_begin_turn(tracks_store(chart->tracks.tracks), chart->history->turn - 1);
}

static void begin_turn(struct analysis *analysis, size_t slot)
{
	struct chart *chart = (struct chart *)analysis;

	history_begin_turn(&chart->history->analysis, slot);
	if (chart->tracks.tracks)
		store_begin_turn(tracks_store(chart->tracks.tracks), slot);
}

static void after_turn(struct analysis *analysis, size_t slot)
{
	struct chart *chart = (struct chart *)analysis;

	chart->delays.analysis.after_turn(&chart->delays.analysis, slot);
	store_after_turn(tracks_store(chart->tracks.tracks), slot);
}

bool chart_check(const struct chart *chart, struct error *err)
{
	return rounds_check(chart->selection->rounds, err) &&
	       tracks_check(chart->tracks.tracks, err);
}

static void list_worst(struct chart *chart)
{
	struct top_list longest = top_of_group(&chart->top, 0);

	delays_sort(&chart->delays);
	foreach (delay, &chart->delays.worst)
		ARRAY_PUSH(&chart->worst, (struct interval){ delay->start_ns, delay->end_ns,
							     .thread = delay->thread });
	foreach (entry, &longest)
		ARRAY_PUSH(&chart->worst, entry->interval);
}

bool chart_make(struct chart *chart, struct selection *selection, const struct query *asked,
		struct query *query, size_t limit, struct error *err)
{
	const struct survey *survey = model_survey(selection->model);

	chart->analysis =
		(struct analysis){ .wants_holders = true,
				   .wants_details = chart_events_want_details(selection->model),
				   .observer = &chart->analysis,
				   .on_state = on_state,
				   .on_wait = on_wait,
				   .on_clue = on_clue,
				   .on_other = on_other,
				   .other_kinds =
					   (survey_kinds(survey) | KINDS_OF_IRQ_DELAYS |
					    KINDS_OF_POWER_DETAILS | KINDS_OF_MARKER_DETAILS) &
					   ~(KIND_BIT(KIND_SYSCALL) | KINDS_OF_ROUNDS |
					     KINDS_OF_SECTIONS | KIND_BIT(KIND_NOISE)),
				   .on_interruption = on_interruption,
				   .on_events = on_events,
				   .on_event = on_event,
				   .reset = chart_reset,
				   .begin_turn = begin_turn,
				   .after_turn = after_turn,
				   .add = chart_add,
				   .add_open = chart_add_open,
				   .flush = chart_flush };
	chart->selection = selection;
	chart->of_waits = !(query->kinds & ~KINDS_OF_WAITS);
	chart->tracks =
		(struct chart_tracks){ selection->model, model_info(selection->model)->names };
	chart->events = (struct chart_events){ &chart->tracks, selection->model };
	chart->whole = (struct time_range){ survey->start_ns, survey->end_ns };
	chart->step_ns = (survey->end_ns - survey->start_ns) / OVERVIEW_STEPS + 1;
	selection->rounds = rounds_new(selection->model, true);
	selection->finds_rounds = selection->target_feeds_rounds = true;
	chart->history = &selection->rounds->history;
	delays_init(&chart->delays, selection, chart->history, asked, limit);
	chart->delays.keeps_peers = true;
	if (chart->of_waits)
		delays_take_over_limits(selection, query);
	top_init(&chart->top, selection, 0, limit);
	hist_init(&chart->hist, selection, 0, &HIST_DEFAULTS);

	if (!selection_run(selection, &chart->analysis, err))
		return false;
	store_end_turns(tracks_store(chart->tracks.tracks));
	store_end_turns(chart->history->store);
	queues_flush(&chart->queues, selection->model, true, &chart->tracks);
	queues_clear(&chart->queues);
	chart_events_finish(&chart->events);
	chart_add_cpus(&chart->tracks, chart->history);
	if (survey_has(survey, EVENT_SWITCH) || (survey_kinds(survey) & KINDS_OF_ROUNDS))
		chart_add_rounds(&chart->tracks, selection->rounds);
	tracks_finish(chart->tracks.tracks, model_jobs(selection->model));
	chart->quiet_ns = alloc_zeroed(chart->tracks.keys.count, 2 * sizeof(*chart->quiet_ns));
	list_worst(chart);
	alloc_give_back();
	return chart_check(chart, err);
}

void chart_clear(struct chart *chart)
{
	delays_clear(&chart->delays);
	top_clear(&chart->top);
	hist_clear(&chart->hist);
	chart_tracks_clear(&chart->tracks);
	chart_events_clear(&chart->events);
	queues_clear(&chart->queues);
	free(chart->worst.items);
	free(chart->longest.items);
	free(chart->quiet_ns);
}

struct load_meter {
	struct piece_taker taker;
	struct chart *chart;
	double *busy_ns;
};

static void add_load(struct piece_taker *taker, const struct segment *segment,
		     const struct summary_node *node)
{
	const struct load_meter *meter = (struct load_meter *)taker;
	struct chart *chart = meter->chart;
	struct summary_node piece = node ? *node : summary_node_of(segment, LONGEST_BUSY);
	double share = (double)piece.totals_ns[SEGMENT_STATE_BUSY] /
		       (double)(piece.end_ns - piece.start_ns);

	for (int64_t step = step_at(chart, piece.start_ns) - chart->steps;
	     step < OVERVIEW_STEPS && piece.start_ns < piece.end_ns; step++) {
		int64_t end_ns =
			MIN(chart->whole.start_ns + (step + 1) * chart->step_ns, piece.end_ns);

		meter->busy_ns[step] += share * (double)(end_ns - piece.start_ns);
		piece.start_ns = end_ns;
	}
}

bool chart_measure_load(struct chart *chart, double loads[OVERVIEW_STEPS])
{
	struct load_meter meter = { { add_load }, chart, loads };
	uint64_t most_events = 1;
	unsigned cpus = 0;

	for (uint32_t track = 0; track < chart->tracks.keys.count; track++) {
		if (chart->tracks.keys.items[track].type != TRACK_TYPE_CPU)
			continue;
		cpus++;
		track_list_pieces(chart->tracks.tracks, track, chart->whole,
				  &(struct grain){ chart->step_ns }, &meter.taker);
	}
	for (size_t step = 0; step < OVERVIEW_STEPS; step++)
		most_events = MAX(most_events, chart->steps[step].events);
	for (size_t step = 0; step < OVERVIEW_STEPS; step++)
		loads[step] = cpus ? loads[step] / (double)chart->step_ns / cpus :
				     (double)chart->steps[step].events / (double)most_events;
	return cpus;
}

bool chart_is_active(struct chart *chart, uint32_t track, struct time_range stretch)
{
	int64_t *quiet_ns = &chart->quiet_ns[2 * (size_t)track];

	/* Activity is known at the second time, so most views near the last need no search. */
	if (quiet_ns[1] && quiet_ns[1] >= stretch.start_ns && quiet_ns[1] < stretch.end_ns)
		return true;
	if (stretch.start_ns < quiet_ns[0] || stretch.start_ns >= quiet_ns[1]) {
		quiet_ns[0] = stretch.start_ns;
		quiet_ns[1] = track_next_activity(chart->tracks.tracks, track, stretch.start_ns);
	}
	return quiet_ns[1] < stretch.end_ns;
}

bool chart_delay_at(const struct chart *chart, uint32_t thread, int64_t time_ns,
		    struct delay *delay)
{
	const struct history *history = chart->history;
	struct segment inherited;
	struct segment wait;
	uint32_t track;

	if (!chart_find_track(&chart->tracks,
			      (struct track_key){ thread, .type = TRACK_TYPE_STATES }, &track) ||
	    !tracks_find(chart->tracks.tracks, track, time_ns, &wait) || wait.start_ns > time_ns ||
	    !summary_node_of(&wait, LONGEST_WAIT).longest_length_ns)
		return false;
	if (history_at(history, TRACK_DELAYS, thread, wait.end_ns - 1, &inherited))
		wait.start_ns = inherited.start_ns;
	*delay = (struct delay){ wait.start_ns, wait.end_ns, 0, thread,
				 wait.end_ns == chart->whole.end_ns &&
					 thread_is_off_cpu(model_thread(history->model, thread)) };
	return true;
}

static bool comes_before(const struct spike *spike, const struct spike *other, bool backward)
{
	int order =
		COMPARE(spike->start_ns, other->start_ns) ?: COMPARE(spike->track, other->track);

	return backward ? order > 0 : order < 0;
}

/* Adds the track's spikes to those that are known, and gives the number of those. */
static size_t find_in_track(struct chart *chart, const struct spike_search *search, uint32_t track,
			    struct spike *spikes, size_t count, size_t limit)
{
	enum track_type type = chart->tracks.keys.items[track].type;
	int64_t limit_ns = search->of_rounds	     ? 1 :
			   type == TRACK_TYPE_STATES ? search->wait_limit_ns :
						       search->handler_limit_ns;
	int64_t from_ns = search->after.start_ns;
	bool backward = search->backward;
	struct segment segment;

	while (track_find_long(chart->tracks.tracks, track,
			       backward ? (struct time_range){ 0, from_ns + 1 } :
					  (struct time_range){ from_ns, INT64_MAX },
			       backward, limit_ns, &segment)) {
		struct spike spike = { segment.start_ns, segment.end_ns, track };
		size_t place;

		from_ns = segment.start_ns + (backward ? -1 : 1);
		if (!comes_before(&search->after, &spike, backward))
			continue;
		if (count == limit && !comes_before(&spike, &spikes[count - 1], backward))
			break;
		count += count < limit;
		for (place = count - 1; place && comes_before(&spike, &spikes[place - 1], backward);
		     place--)
			spikes[place] = spikes[place - 1];
		spikes[place] = spike;
	}
	return count;
}

static bool is_searched(const struct spike_search *search, const struct track_key *key)
{
	static const bool has_spikes[TRACK_TYPE_COUNT] = {
		[TRACK_TYPE_STATES] = true,  [TRACK_TYPE_IRQ] = true, [TRACK_TYPE_SOFTIRQ] = true,
		[TRACK_TYPE_TASKLET] = true, [TRACK_TYPE_NMI] = true, [TRACK_TYPE_TIMER] = true,
		[TRACK_TYPE_WORK] = true,
	};
	const struct track_key *row = search->row;

	if (!search->of_rounds)
		return has_spikes[key->type];
	return track_type_is_of_rounds(key->type) &&
	       (!row || (row->type == key->type && row->subject == key->subject));
}

size_t chart_find_spikes(struct chart *chart, const struct spike_search *search,
			 struct spike *spikes, size_t limit)
{
	size_t count = 0;

	for (uint32_t track = 0; track < chart->tracks.keys.count; track++)
		if (is_searched(search, &chart->tracks.keys.items[track]))
			count = find_in_track(chart, search, track, spikes, count, limit);
	return count;
}
