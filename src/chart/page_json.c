#include "chart/page_json.h"

#include "chart/chart_intervals.h"
#include "output/escape.h"
#include "session/caveats.h"
#include "session/no_match.h"
#include "session/overview.h"

#include <inttypes.h>

#define PER_MILLE 1000

void view_write_words(struct text *out, const char *words)
{
	struct text shown = { 0 };

	escape_for_terminal(&shown, words ? words : "");
	escape_for_json(out, text_string(&shown));
	text_clear(&shown);
}

static void write_stretch(struct text *out, const struct chart *chart, int64_t start_ns,
			  int64_t end_ns)
{
	text_printf(out, "\"start\":%" PRId64 ",\"end\":%" PRId64, start_ns - chart->whole.start_ns,
		    end_ns - chart->whole.start_ns);
}

/* Its folder is left out, as a page may be passed on. */
static void write_title(struct text *out, const char *path)
{
	struct span name = span_of(path);
	struct text word = { 0 };
	const char *slash;
	char *title;

	while (span_length(name) > 1 && span_ends(name, "/"))
		name.end--;
	slash = memrchr(name.start, '/', span_length(name));
	name.start = slash ? slash + 1 : name.start;
	title = alloc_string(name.start, span_length(name));
	text_add(out, "\"title\":");
	view_write_words(out, strcmp(title, "-") == 0 ? "standard input" : title);
	escape_for_shell(&word, title);
	text_add(out, ",\"argument\":");
	escape_for_json(out, text_string(&word));
	text_clear(&word);
	free(title);
}

static void write_about(struct text *out, struct viewer *viewer)
{
	struct session *session = viewer->session;
	const struct chart *chart = viewer->chart;
	struct text lines = { 0 };

	write_title(out, session->members->name);
	overview_describe(session, &lines);
	text_add(out, ",\"about\":");
	view_write_words(out, text_string(&lines));
	lines.count = 0;
	caveats_write(session, &lines);
	if (!session->selection.matched)
		no_match_explain(session, &lines);
	text_add(out, ",\"warnings\":[");
	text_string(&lines);
	for (char *line = lines.items, *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		text_add(out, line == lines.items ? "" : ",");
		view_write_words(out, line);
	}
	text_printf(out, "],\"origin\":\"%" PRId64 "\",\"length\":%" PRId64 ",\"subject\":\"%s\"",
		    chart->whole.start_ns, chart->whole.end_ns - chart->whole.start_ns,
		    session->question->subject->many);
	text_printf(out, ",\"fromTimer\":%s",
		    session->question->origin == FROM_TIMER ? "true" : "false");
	text_clear(&lines);
	if (!session->query.begin.kind && !session->query.end.kind)
		return;
	text_add(out, ",\"window\":{");
	write_stretch(out, chart, MAX(session->selection.begin_ns, chart->whole.start_ns),
		      MIN(session->selection.clip_ns, chart->whole.end_ns));
	text_add_char(out, '}');
}

static void write_lanes(struct text *out, struct chart *chart)
{
	const struct threads *threads = model_threads(chart->selection->model);
	struct chart_lanes *lanes = &chart->lanes;
	uint64_t longest_wait_ns = 0;

	text_add(out, ",\"threads\":[");
	for (uint32_t id = 0; id < threads->limit; id++)
		text_printf(out, "%s[%d,%d,%u]", id ? "," : "", threads_at(threads, id)->tid,
			    threads_at(threads, id)->pid,
			    chart_label(lanes, threads_at(threads, id)->comm));
	text_add(out, "],\"lanes\":[");
	for (size_t lane = 0; lane < lanes->keys.count; lane++) {
		const struct lane_key *key = &lanes->keys.items[lane];
		const struct fold *whole = lanes_whole(lanes->lanes, (uint32_t)lane);

		text_printf(out, "%s[\"%s\",%u,%u,%u]", lane ? "," : "", look_name(key->look),
			    key->subject, key->state ? key->state : key->place, whole->star_who);
		if (key->look == LOOK_STATES)
			longest_wait_ns = MAX(longest_wait_ns, whole->star_length_ns);
	}
	text_printf(out, "],\"longestWait\":%" PRIu64 ",\"labels\":[\"\"", longest_wait_ns);
	for (size_t i = 0; i < lanes->labels.count; i++) {
		text_add_char(out, ',');
		view_write_words(out, names_text(lanes->names, lanes->labels.items[i]));
	}
	text_add_char(out, ']');
}

static void write_gaps(struct text *out, const struct chart *chart)
{
	size_t count;
	const struct gap *gaps = model_gaps(chart->selection->model, &count);

	text_add(out, ",\"gaps\":[");
	for (size_t i = 0; i < count; i++) {
		text_printf(out, "%s{\"cpu\":%u,", i ? "," : "",
			    gaps[i].kind == LOSS_USER_SPACE ? CPU_NONE : gaps[i].cpu);
		write_stretch(out, chart, gaps[i].start_ns, gaps[i].end_ns);
		text_add_char(out, '}');
	}
	text_add_char(out, ']');
}

/* How busy the CPUs were or, where that is not known, how dense the events are. */
static void write_overview(struct text *out, struct chart *chart)
{
	double loads[OVERVIEW_STEPS] = { 0 };
	bool of_cpus = chart_measure_load(chart, loads);

	text_printf(out, ",\"overview\":{\"step\":%" PRId64 ",\"ofCpus\":%s,\"loads\":[",
		    chart->step_ns, of_cpus ? "true" : "false");
	for (size_t step = 0; step < OVERVIEW_STEPS; step++)
		text_printf(out, "%s%.0f", step ? "," : "", loads[step] * PER_MILLE);
	text_add(out, "],\"longest\":[");
	for (size_t step = 0; step < OVERVIEW_STEPS; step++)
		text_printf(out, "%s%" PRId64, step ? "," : "", chart->steps[step].longest_ns);
	text_add(out, "]}");
}

static void write_place(struct text *out, struct chart *chart, const struct interval *interval)
{
	uint32_t lane = 0;

	chart_find_lane(&chart->lanes, chart_key_of(&chart->lanes, interval), &lane);
	text_printf(out, "\"lane\":%d,", (int)lane);
	write_stretch(out, chart, interval->start_ns, interval->end_ns);
}

static void write_histogram(struct text *out, struct chart *chart)
{
	uint32_t first = 0;
	uint32_t end = 0;

	if (chart->hist.by_group.count)
		hist_range(&chart->hist, 0, &first, &end);
	text_add(out, ",\"histogram\":[");
	for (uint32_t i = first; i < end; i++) {
		struct bucket bucket = hist_bucket(&chart->hist, 0, i);

		text_printf(out, "%s{\"low\":%" PRId64 ",\"high\":%" PRId64 ",\"count\":%" PRIu64,
			    i > first ? "," : "", bucket.low_ns, bucket.high_ns, bucket.count);
		if (bucket.count) {
			text_add(out, ",\"longest\":{");
			write_place(out, chart, &chart->longest.items[i]);
			text_add_char(out, '}');
		}
		text_add_char(out, '}');
	}
	text_add_char(out, ']');
}

static void write_delay(struct text *out, struct chart *chart, const struct delay *delay)
{
	const struct model *model = chart->selection->model;
	struct diagnosis diagnosis;
	struct text words = { 0 };

	write_place(out, chart,
		    &(struct interval){ delay->start_ns, delay->end_ns, .thread = delay->thread });
	text_printf(out, ",\"length\":%" PRId64 ",\"name\":", delay->waiting_ns);
	verdict_name(&words, model, delay->thread);
	view_write_words(out, text_string(&words));
	words.count = 0;
	diagnosis_make(&diagnosis, &chart->delays.history, delay, PATH_OF_WAITING);
	if (diagnosis.routine) {
		text_add(&words, "the wake-up itself");
	} else if (diagnosis.main) {
		if (diagnosis.main->longest.depth) {
			verdict_name(&words, model, diagnosis.main->longest.thread);
			text_add_char(&words, ' ');
		}
		verdict_describe(&words, model, diagnosis.main);
	}
	text_add(out, ",\"cause\":");
	view_write_words(out, text_string(&words));
	diagnosis_clear(&diagnosis);
	text_clear(&words);
}

static void write_longest(struct text *out, struct chart *chart, const struct interval *interval)
{
	const struct model *model = chart->selection->model;
	struct text words = { 0 };

	write_place(out, chart, interval);
	text_printf(out, ",\"length\":%" PRId64 ",\"name\":", interval_length(interval));
	view_write_words(out, interval->name ? names_text(chart->lanes.names, interval->name) :
					       interval_kind_name(interval->kind));
	if (interval->thread)
		verdict_name(&words, model, interval->thread);
	else if (interval->cpu != CPU_NONE)
		text_printf(&words, "CPU %u", interval->cpu);
	text_add(out, ",\"cause\":");
	view_write_words(out, text_string(&words));
	text_clear(&words);
}

static void write_worst(struct text *out, struct chart *chart)
{
	const struct top_list *longest = chart->top.lists.count ? chart->top.lists.items : NULL;

	text_add(out, ",\"worst\":[");
	for (size_t i = 0; i < (longest ? longest->count : chart->delays.worst.count); i++) {
		text_add(out, i ? ",{" : "{");
		if (longest)
			write_longest(out, chart, &longest->items[i].interval);
		else
			write_delay(out, chart, &chart->delays.worst.items[i]);
		text_add_char(out, '}');
	}
	text_add_char(out, ']');
}

void view_write_chart(struct text *out, struct viewer *viewer, const struct grain *detail)
{
	text_add_char(out, '{');
	write_about(out, viewer);
	write_gaps(out, viewer->chart);
	write_overview(out, viewer->chart);
	write_histogram(out, viewer->chart);
	write_worst(out, viewer->chart);
	write_lanes(out, viewer->chart);
	if (detail) {
		text_add(out, ",\"detail\":[");
		for (size_t i = 0; i < detail->exact_count; i++) {
			text_add(out, i ? ",{" : "{");
			write_stretch(out, viewer->chart, detail->exact[i].start_ns,
				      detail->exact[i].end_ns);
			text_add_char(out, '}');
		}
		text_add_char(out, ']');
	}
	text_add_char(out, '}');
}
