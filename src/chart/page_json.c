/* The chart, as viewer/src/chart.ts reads it. */
#include "aggregate/flame.h"
#include "chart/page.h"
#include "output/escape.h"
#include "output/paragraph.h"
#include "session/overview.h"

#include <libgen.h>
#include <math.h>
#include <unistd.h>

#define PER_MILLE 1000

static json_object *warnings_of(const struct session *session)
{
	json_object *warnings = json_object_new_array();
	SCOPED(text) lines = { 0 };

	caveats_write(session, &lines);
	if (!session->selection.matched)
		no_match_explain(session, &lines);
	for (const char *line = NULL; (line = text_next_line(&lines, line));)
		json_object_array_add(warnings, json_words(line));
	return warnings;
}

/* Relative to the current directory. A file may be shared, so it never has an absolute path. */
static const char *path_to_show(const char *path, const char *title, bool is_file)
{
	AUTO_FREE char *here = getcwd(NULL, 0);
	struct span rest = span_of(path);

	if (here && span_take(&rest, here) && span_take(&rest, "/") && !span_is_empty(rest))
		return rest.start;
	return is_file && *path == '/' ? title : path;
}

static json_object *about_trace(const struct session *session, struct time_range whole,
				bool is_file)
{
	SCOPED(text) path = { 0 };
	SCOPED(text) argument = { 0 };
	struct text about = { 0 };
	json_object *window = NULL;

	text_add(&path, session->members->name);
	const char *title = basename((char *)text_string(&path));
	const char *shown = path_to_show(session->members->name, title, is_file);
	text_add_span(&argument, text_span(&session->question->reading_words));
	if (!is_file)
		text_add_span(&argument, text_span(&session->question->folder_words));
	bool lacks_folders = is_file && (shown == title || session->question->folder_words.count);
	text_add(&argument, *shown == '-' && shown[1] ? " -- " : " ");
	escape_for_shell(&argument, shown);
	overview_describe(session, &about);
	if (query_has_times(&session->query))
		window = json_stretch(whole.start_ns,
				      MAX(session->selection.begin_ns, whole.start_ns),
				      MIN(session->selection.clip_ns, whole.end_ns));
	return JSON_OBJECT(
		{ "title", json_words(trace_name_of(title)) },
		{ "argument", json_object_new_string(text_string(&argument)) },
		{ "lacksFolders", json_object_new_boolean(lacks_folders) },
		{ "about", json_take_words(&about) }, { "warnings", warnings_of(session) },
		{ "origin", json_words(PHRASE(text_add_int, whole.start_ns)) },
		{ "length", json_int(whole.end_ns - whole.start_ns) },
		{ "subject", json_words(session->question->subject->many) },
		{ "fromTimer", json_object_new_boolean(session->question->origin == FROM_TIMER) },
		{ "window", window });
}

static json_object *add_array(json_object *object, const char *key)
{
	json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

static void add_tracks(json_object *all, struct chart *chart)
{
	const struct threads *threads = model_threads(chart->selection->model);
	struct chart_tracks *tracks = &chart->tracks;
	json_object *list = add_array(all, "threads");
	int64_t longest_wait_ns = 0;

	for (uint32_t id = 0; id < threads->limit; id++) {
		const struct thread *thread = threads_at(threads, id);

		json_object_array_add(list, JSON_NUMBERS(thread->tid, thread->pid,
							 chart_label(tracks, thread->comm),
							 chart_label(tracks, thread->full_name)));
	}
	list = add_array(all, "tracks");
	for (size_t track = 0; track < tracks->keys.count; track++) {
		const struct track_key *key = &tracks->keys.items[track];
		const struct summary_node *whole = tracks_whole(tracks->tracks, (uint32_t)track);
		const label_id *driver =
			key->type == TRACK_TYPE_STATUS || key->type == TRACK_TYPE_USAGE ?
				KEYED_FIND(&chart->events.drivers, key->subject) :
				NULL;
		json_object *entry = JSON_NUMBERS(
			0, key->subject, key->state ? key->state : key->place, whole->longest_who,
			whole->totals_ns[track_type_is_of_rounds(key->type) ?
						 SEGMENT_STATE_PREEMPTED :
						 SEGMENT_STATE_BUSY],
			driver ? *driver : 0);

		json_object_array_put_idx(entry, 0, json_words(track_type_names[key->type]));
		json_object_array_add(list, entry);
		if (key->type == TRACK_TYPE_STATES)
			longest_wait_ns = MAX(longest_wait_ns, (int64_t)whole->longest_length_ns);
	}
	JSON_ADD(all, { "longestWait", json_int(longest_wait_ns) },
		 { "samplePeriod", json_int(flame_period_of_samples(chart->history)) });
	list = add_array(all, "labels");
	json_object_array_add(list, json_words(""));
	foreach (name, &tracks->labels)
		json_object_array_add(list, json_words(names_text(tracks->names, *name)));
}

static void add_gaps(json_object *list, const struct chart *chart)
{
	size_t count;
	const struct gap *gaps = model_gaps(chart->selection->model, &count);

	for (size_t i = 0; i < count; i++) {
		unsigned cpu = gaps[i].kind == LOSS_USER_SPACE ? CPU_NONE : gaps[i].cpu;

		json_object_array_add(
			list, JSON_ADD(json_stretch(chart->whole.start_ns, gaps[i].start_ns,
						    gaps[i].end_ns),
				       { "cpu", json_int(cpu) },
				       { "lost",
					 json_int((int64_t)MIN(gaps[i].lost_events, INT64_MAX)) }));
	}
}

/* How busy the CPUs were or, where that is not known, how dense the events are. */
static json_object *load_overview(struct chart *chart)
{
	double loads[OVERVIEW_STEPS] = { 0 };
	bool of_cpus = chart_measure_load(chart, loads);
	int64_t per_mille[OVERVIEW_STEPS];
	int64_t longest_ns[OVERVIEW_STEPS];

	for (size_t step = 0; step < OVERVIEW_STEPS; step++) {
		per_mille[step] = llrint(loads[step] * PER_MILLE);
		longest_ns[step] = chart->steps[step].longest_ns;
	}
	return JSON_OBJECT({ "step", json_int(chart->step_ns) },
			   { "ofCpus", json_object_new_boolean(of_cpus) },
			   { "loads", json_numbers(per_mille, OVERVIEW_STEPS) },
			   { "longest", json_numbers(longest_ns, OVERVIEW_STEPS) });
}

static json_object *place_of(struct chart *chart, const struct interval *interval)
{
	uint32_t track = 0;

	if (!chart_find_place(&chart->tracks, chart_key_of(&chart->tracks, interval),
			      interval->end_ns, &track))
		track = 0;
	return JSON_ADD(json_stretch(chart->whole.start_ns, interval->start_ns, interval->end_ns),
			{ "track", json_int((int)track) });
}

static void add_histogram(json_object *list, struct chart *chart)
{
	struct bucket_range range = hist_range(&chart->hist, 0);

	for (uint32_t i = range.first; i < range.end; i++) {
		struct bucket bucket = hist_bucket(&chart->hist, 0, i);
		json_object *longest =
			bucket.count ? place_of(chart, &chart->longest.items[i]) : NULL;

		json_object_array_add(list,
				      JSON_OBJECT({ "low", json_int(bucket.low_ns) },
						  { "high", json_int(bucket.high_ns) },
						  { "count", json_int((int64_t)bucket.count) },
						  { "longest", longest }));
	}
}

static void describe_main(struct text *out, const struct model *model, bool is_for_lock,
			  const struct diagnosis *diagnosis)
{
	if (diagnosis->routine) {
		text_add(out, "the wake-up itself");
	} else if (diagnosis->main) {
		if (diagnosis->main->longest.depth)
			text_printf(out, "waited %swhile %s ", is_for_lock ? "for a lock " : "",
				    thread_label(model, diagnosis->main->longest.thread));
		verdict_describe(out, model, diagnosis->main, 0);
	}
}

static void describe_cause(struct text *out, const struct history *history,
			   const struct delay *delay)
{
	SCOPED(diagnosis) diagnosis;

	diagnosis_make(&diagnosis, history, delay, PATH_OF_WAITING);
	describe_main(out, history->model, false, &diagnosis);
}

static json_object *finding_entry(struct viewer *viewer, size_t place)
{
	const struct model *model = viewer->session->model;
	const struct finding *finding = &viewer->findings.items[place];
	const struct diagnosis *diagnosis = &viewer->answers.items[place].diagnosis;
	struct interval round = rounds_interval(viewer->session->selection.rounds, &finding->round);
	struct text cause = { 0 };

	if (finding->round.flags & ROUND_IS_WAIT)
		round.kind = KIND_WOKEN;
	describe_main(&cause, model, finding->via == VIA_LOCK, diagnosis);
	return JSON_ADD(place_of(&viewer->chart, &round),
			{ "length", json_int(interval_length(&round)) },
			{ "name", json_words(thread_label(model, round.thread)) },
			{ "cause", json_take_words(&cause) },
			{ "answer", page_answer_of_finding(viewer, place) });
}

static json_object *worst_entry(struct chart *chart, size_t rank)
{
	const struct model *model = chart->selection->model;
	const struct interval *interval = &chart->worst.items[rank];
	json_object *waiting = NULL;
	struct text cause = { 0 };
	struct text name = { 0 };

	if (chart->of_waits) {
		waiting = json_int(chart->delays.worst.items[rank].waiting_ns);
		text_add(&name, thread_label(model, interval->thread));
		describe_cause(&cause, chart->history, &chart->delays.worst.items[rank]);
	} else {
		text_add(&name,
			 model_name(model, interval->name) ?: interval_kind_name(interval->kind));
		if (interval->thread)
			text_add(&cause, thread_label(model, interval->thread));
		else if (interval->cpu != CPU_NONE)
			text_printf(&cause, "CPU %u", interval->cpu);
	}
	return JSON_ADD(place_of(chart, interval),
			{ "length", json_int(interval_length(interval)) }, { "waiting", waiting },
			{ "name", json_take_words(&name) }, { "cause", json_take_words(&cause) });
}

void page_write_chart(struct text *out, struct viewer *viewer, const struct grain *detail)
{
	struct chart *chart = &viewer->chart;
	json_object *all = about_trace(viewer->session, chart->whole, detail);
	json_object *list = add_array(all, "worst");

	add_gaps(add_array(all, "gaps"), chart);
	JSON_ADD(all, { "overview", load_overview(chart) });
	add_histogram(add_array(all, "histogram"), chart);
	for (size_t rank = 0; rank < chart->worst.count; rank++)
		json_object_array_add(list, worst_entry(chart, rank));
	list = add_array(all, "findings");
	for (size_t place = 0; place < viewer->findings.count; place++)
		json_object_array_add(list, finding_entry(viewer, place));
	JSON_ADD(all, { "noFindings", json_words(text_string(&viewer->no_findings)) });
	add_tracks(all, chart);
	list = detail ? add_array(all, "detail") : NULL;
	for (size_t i = 0; detail && i < detail->exact_count; i++)
		json_object_array_add(list,
				      json_stretch(chart->whole.start_ns, detail->exact[i].start_ns,
						   detail->exact[i].end_ns));
	json_finish(out, all);
}
