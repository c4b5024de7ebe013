/* What why says of a stretch, for the page. */
#include "chart/page.h"

#include "output/escape.h"
#include "output/units.h"

#include <inttypes.h>

/* Of a long path, the parts that are less than this share of it are not drawn. */
#define PARTS_DRAWN 1000
#define WAKES_DRAWN 200

/* Its times count from the trace's start. */
struct drawn_part {
	int64_t numbers[6]; /* start, end, thread, culprit, CPU, and whether it waits */
};

struct answer_writer {
	struct part_taker taker;
	int64_t origin_ns;
	const struct diagnosis *diagnosis;
	int64_t least_drawn_ns; /* of a long path */
	uint64_t part_count;
	json_object *lines;
	ARRAY(struct drawn_part) parts;
	int64_t wakes[WAKES_DRAWN][3]; /* the latest ones, in a ring */
	size_t wake_count;
	struct part latest;
};

static uint32_t culprit_of(const struct part *part)
{
	return part->waits && actor_kind(part->by) == ACTOR_THREAD ? actor_id(part->by) : 0;
}

static void write_line(void *owner, const struct answer_line *line)
{
	struct answer_writer *writer = owner;
	const struct part_total *total = line->total;
	json_object *part = NULL;

	if (total)
		part = JSON_ADD(
			json_stretch(writer->origin_ns, total->first_ns, total->last_ns),
			{ "depth", json_int(total->longest.depth) },
			{ "thread", json_int(total->longest.thread) },
			{ "culprit", json_int(culprit_of(&total->longest)) },
			{ "cpu", json_int(total->longest.cpu) },
			{ "waits", json_object_new_boolean(total->longest.waits) },
			{ "main", json_object_new_boolean(total == writer->diagnosis->main) });
	json_object_array_add(
		writer->lines,
		JSON_OBJECT(
			{ "length", json_int(line->length_ns) },
			{ "usual", line->usual_ns == TIME_NONE ? NULL : json_int(line->usual_ns) },
			{ "what", json_words(line->what) }, { "part", part }));
}

static void drop_short_parts(struct answer_writer *writer)
{
	size_t kept = 0;

	foreach (part, &writer->parts)
		if (part->numbers[1] - part->numbers[0] > writer->least_drawn_ns)
			writer->parts.items[kept++] = *part;
	writer->parts.count = kept;
}

static void take_part(struct part_taker *taker, const struct part *part)
{
	struct answer_writer *writer = (struct answer_writer *)taker;
	int64_t start_ns = part->start_ns - writer->origin_ns;

	if (part->depth < writer->latest.depth)
		memcpy(writer->wakes[writer->wake_count++ % WAKES_DRAWN],
		       (int64_t[]){ start_ns, writer->latest.thread, part->thread },
		       sizeof(*writer->wakes));
	writer->latest = *part;
	if (writer->part_count++ == PARTS_DRAWN)
		drop_short_parts(writer);
	if (writer->part_count <= PARTS_DRAWN ||
	    part->end_ns - part->start_ns > writer->least_drawn_ns)
		ARRAY_PUSH(&writer->parts,
			   (struct drawn_part){ { start_ns, part->end_ns - writer->origin_ns,
						  part->thread, culprit_of(part), part->cpu,
						  part->waits } });
}

static json_object *words_of(const struct text *text)
{
	struct text copy = { 0 };

	text_add_span(&copy, text_span(text));
	return json_take_words(&copy);
}

static json_object *notes_of(const struct answer *answer)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < NOTE_COUNT; i++)
		if (answer->notes[i].count)
			json_object_array_add(list, words_of(&answer->notes[i]));
	return list;
}

static const struct delay *find_ranked(const struct chart *chart, uint32_t thread, int64_t end_ns)
{
	foreach (delay, &chart->delays.worst)
		if (delay->thread == thread && delay->end_ns == end_ns)
			return delay;
	return NULL;
}

struct page_question page_question_at(const struct chart *chart, uint32_t thread, int64_t start_ns,
				      int64_t time_ns)
{
	const struct history *history = chart->history;
	const struct delay *ranked = find_ranked(chart, thread, time_ns + 1);
	struct page_question question = { { start_ns, time_ns + 1, .thread = thread }, ASK_WORST };
	struct delay *delay = &question.delay;

	if (start_ns != TIME_NONE)
		question.mode = ASK_PATH;
	else if (ranked)
		*delay = *ranked;
	else if (!survey_has(model_survey(history->model), EVENT_SWITCH) ||
		 !chart_delay_at(chart, thread, time_ns, delay))
		question.mode = ASK_AT;
	question.rank = ranked ? (size_t)(ranked - chart->delays.worst.items) + 1 : 0;
	if (!store_end(history->store, TRACK_STATES, thread) || delay->start_ns >= delay->end_ns ||
	    (question.mode == ASK_AT && !path_off_cpu_around(history, thread, time_ns, delay)))
		delay->thread = 0;
	return question;
}

struct page_question page_question_of_round(const struct chart *chart, uint32_t track,
					    struct time_range stretch)
{
	static const kind_set kinds[TRACK_TYPE_COUNT] = {
		[TRACK_TYPE_ROUNDS] = KINDS_OF_ROUNDS & ~KINDS_OF_APP_ROUNDS,
		[TRACK_TYPE_FRAMES] = KIND_BIT(KIND_FRAME),
		[TRACK_TYPE_LAUNCHES] = KIND_BIT(KIND_STARTUP),
	};
	const struct track_key *key = &chart->tracks.keys.items[track];

	return (struct page_question){ { stretch.start_ns, stretch.end_ns,
					 .thread = kinds[key->type] ? key->subject : 0 },
				       ASK_ROUNDS,
				       .kinds = kinds[key->type] };
}

static void add_resource(json_object *list, const struct chart *chart, name_id name,
			 enum track_type type)
{
	const struct chart_tracks *tracks = &chart->tracks;
	uint32_t track;

	if (name < tracks->by_name.count &&
	    chart_find_track(
		    tracks,
		    (struct track_key){ tracks->by_name.items[name], .type = (uint8_t)type },
		    &track))
		json_object_array_add(list, json_int(track));
}

/* The tracks of the locks and the disk that the victim and the main part's thread waited for. */
static json_object *resources_of(const struct chart *chart, const struct history *history,
				 const struct diagnosis *diagnosis)
{
	json_object *list = json_object_new_array();
	struct segment sleep;
	struct segment clue;

	if (!diagnosis->main)
		return list;
	const struct part *main = &diagnosis->main->longest;
	for (int i = 0; i < 2; i++) {
		uint32_t thread = i ? main->thread : diagnosis->delay.thread;

		if (history_within(history, TRACK_LOCK_WAITS, thread, main->start_ns, main->end_ns,
				   &clue))
			add_resource(list, chart, clue.who, TRACK_TYPE_LOCK);
		if (history_at(history, TRACK_STATES, thread, main->start_ns, &sleep) &&
		    segment_is_sleep(&sleep) &&
		    history_at_wake(history, TRACK_DISK_WAKES, thread, &sleep, &clue))
			add_resource(list, chart, clue.who, TRACK_TYPE_DISK);
	}
	return list;
}

static struct answer_writer writer_for(const struct viewer *viewer, const struct answer *answer,
				       const struct delay *delay)
{
	return (struct answer_writer){ { take_part },
				       viewer->chart.whole.start_ns,
				       &answer->diagnosis,
				       (delay->end_ns - delay->start_ns) / PARTS_DRAWN };
}

/* `options` make why print this answer last. They are empty if the page can work them out. */
static json_object *finish_answer(struct answer_writer *writer, const struct viewer *viewer,
				  const struct history *history, const struct answer *answer,
				  const char *options)
{
	static const char *const questions[] = {
		[ASK_WORST] = "delay", [ASK_AT] = "at", [ASK_PATH] = "path", [ASK_ROUNDS] = "round"
	};
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct delay *delay = &diagnosis->delay;
	AUTO_FREE struct drawn_part *parts = writer->parts.items;
	actor culprit = diagnosis->main ? diagnosis_culprit(diagnosis) : ACTOR_NONE;
	struct round usual = { 0 };

	if (answer->finding && answer->finding->baseline.rounds > 1)
		usual = finding_usual_round(viewer->session->selection.rounds,
					    &answer->finding->round);
	writer->lines = json_object_new_array();
	answer_list_lines(viewer->session, diagnosis, write_line, writer);
	return JSON_ADD(
		json_stretch(writer->origin_ns, delay->start_ns, delay->end_ns),
		{ "question", json_words(questions[answer->mode]) },
		{ "options", json_object_new_string(options) },
		{ "thread", json_int(delay->thread) }, { "verdict", words_of(&answer->verdict) },
		{ "notes", notes_of(answer) }, { "lines", writer->lines },
		{ "usual", round_length(&usual) && usual.end_ns != delay->end_ns ?
				   json_stretch(writer->origin_ns, usual.start_ns, usual.end_ns) :
				   NULL },
		{ "isLate", json_object_new_boolean(answer->finding ? !answer->finding->routine :
								      answer->mode == ASK_WORST) },
		{ "culprit",
		  json_int(actor_kind(culprit) == ACTOR_THREAD ? actor_id(culprit) : 0) },
		{ "resources", resources_of(&viewer->chart, history, diagnosis) },
		{ "parts", json_rows((const int64_t *)parts, writer->parts.count,
				     COUNT_OF(parts->numbers)) },
		{ "wakes",
		  json_rows((const int64_t *)writer->wakes, MIN(writer->wake_count, WAKES_DRAWN),
			    COUNT_OF(*writer->wakes)) });
}

static json_object *finish_finding(struct viewer *viewer, const struct answer *answer,
				   const char *options)
{
	const struct delay *delay = &answer->diagnosis.delay;
	struct answer_writer writer = writer_for(viewer, answer, delay);

	path_walk(viewer->chart.history, delay, PATH_OF_ROUND, &writer.taker);
	return finish_answer(&writer, viewer, viewer->chart.history, answer, options);
}

static void add_ranked_options(struct text *out, const struct viewer *viewer, const char *subject,
			       size_t rank)
{
	text_add(out, viewer->question.has_subject ? "" : subject);
	text_add_span(out, text_span(&viewer->question.choosing_words));
	text_printf(out, " --limit %zu", rank);
}

json_object *page_answer_of_finding(struct viewer *viewer, size_t place)
{
	SCOPED(text) options = { 0 };

	add_ranked_options(&options, viewer, "", place + 1);
	return finish_finding(viewer, &viewer->answers.items[place], text_string(&options));
}

static void add_round_options(struct text *out, const struct query *query, int32_t tid)
{
	const char *moment = PHRASE(units_seconds, query->begin.ns);
	const char *comma = "";

	text_printf(out, " --of rounds --tid %d --kind ", tid);
	for (enum interval_kind kind = 0; kind < KIND_COUNT; kind++) {
		if (kind_is_in(kind, query->kinds)) {
			text_printf(out, "%s%s", comma, interval_kind_name(kind));
			comma = ",";
		}
	}
	text_printf(out, " --begin %s --end %s --min %" PRId64 "ns --max %" PRId64 "ns", moment,
		    moment, query->min_ns, query->max_ns);
	if (query->deadline_ns)
		text_printf(out, " --deadline %" PRId64 "ns", query->deadline_ns);
	foreach (name, &query->names) {
		text_add(out, " --name ");
		escape_for_shell(out, *name);
	}
}

/* It is the finding of a query that only this round passes, so a command can give the same. */
static json_object *answer_of_round(struct viewer *viewer, const struct page_question *question)
{
	const struct query *asked = &viewer->question.query;
	const struct delay *round = &question->delay;
	int64_t length_ns = round->end_ns - round->start_ns;
	int32_t tid = model_thread(viewer->session->model, round->thread)->tid;
	struct query query = { .kinds = question->kinds,
			       .tids = { { &(struct range){ tid, tid }, 1 } },
			       .names = asked->names,
			       .min_ns = length_ns,
			       .max_ns = length_ns,
			       .begin = moment_at(round->start_ns + length_ns / 2),
			       .end = moment_at(round->start_ns + length_ns / 2),
			       .deadline_ns = asked->deadline_ns };
	SCOPED(findings) findings = { 0 };
	SCOPED(answer) answer = { 0 };
	SCOPED(text) options = { 0 };
	struct selection selection;

	selection_borrow(&selection, &viewer->session->selection, &query);
	findings_make(&findings, &selection, 1, true);
	selection_give_back(&selection);
	if (!findings.count)
		return NULL;
	answer_make_of_finding(&answer, viewer->chart.history, findings.items);
	add_round_options(&options, &query, tid);
	return finish_finding(viewer, &answer, text_string(&options));
}

static json_object *answer_of_stretch(struct viewer *viewer, const struct history *history,
				      const struct page_question *question)
{
	SCOPED(answer)
	answer = { .mode = question->mode,
		   .is_in_part_of_trace = query_has_times(&viewer->question.query) };
	struct answer_writer writer = writer_for(viewer, &answer, &question->delay);
	SCOPED(text) options = { 0 };

	answer.observer = &writer.taker;
	answer_make(&answer, history, &question->delay, question->rank ? &viewer->cache : NULL);
	if (question->rank)
		add_ranked_options(&options, viewer, " --of waits", question->rank);
	return finish_answer(&writer, viewer, history, &answer, text_string(&options));
}

void page_write_answer(struct text *out, struct viewer *viewer, const struct history *history,
		       const struct page_question *question)
{
	json_finish(out, !question->delay.thread ? NULL :
			 question->mode == ASK_ROUNDS ?
						   answer_of_round(viewer, question) :
						   answer_of_stretch(viewer, history, question));
}
