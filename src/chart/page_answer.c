/* What why says of a stretch, for the page. */
#include "chart/json_values.h"
#include "chart/page.h"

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
	json_object_array_add(writer->lines,
			      JSON_OBJECT({ "length", json_int(line->length_ns) },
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

static json_object *notes_of(struct answer *answer)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < NOTE_COUNT; i++)
		if (answer->notes[i].count)
			json_object_array_add(list, json_take_words(&answer->notes[i]));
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
	const struct history *history = &chart->delays.history;
	const struct delay *ranked = find_ranked(chart, thread, time_ns + 1);
	struct page_question question = { { start_ns, time_ns + 1, .thread = thread }, ASK_WORST };
	struct delay *delay = &question.delay;

	if (start_ns != TIME_NONE)
		question.mode = ASK_PATH;
	else if (ranked)
		*delay = *ranked;
	else if (!chart_delay_at(chart, thread, time_ns, delay))
		question.mode = ASK_AT;
	question.is_ranked = ranked;
	if (!store_end(history->store, TRACK_STATES, thread) || delay->start_ns >= delay->end_ns ||
	    (question.mode == ASK_AT && !path_off_cpu_around(history, thread, time_ns, delay)))
		delay->thread = 0;
	return question;
}

void page_write_answer(struct text *out, struct viewer *viewer, const struct history *history,
		       const struct page_question *question)
{
	static const char *const questions[] = {
		[ASK_WORST] = "delay", [ASK_AT] = "at", [ASK_PATH] = "path"
	};
	const struct delay *delay = &question->delay;
	SCOPED(answer) answer = { .mode = question->mode };
	struct answer_writer writer = { { take_part },
					viewer->chart.whole.start_ns,
					&answer.diagnosis,
					(delay->end_ns - delay->start_ns) / PARTS_DRAWN };

	if (!delay->thread) {
		text_add(out, "null");
		return;
	}
	answer.witness = &writer.taker;
	answer_make(&answer, history, delay, question->is_ranked ? &viewer->cache : NULL);
	writer.lines = json_object_new_array();
	answer_list_lines(viewer->session, &answer.diagnosis, write_line, &writer);
	json_finish(out, JSON_ADD(json_stretch(writer.origin_ns, delay->start_ns, delay->end_ns),
				  { "question", json_words(questions[answer.mode]) },
				  { "thread", json_int(delay->thread) },
				  { "verdict", json_take_words(&answer.verdict) },
				  { "notes", notes_of(&answer) }, { "lines", writer.lines },
				  { "parts", json_rows((const int64_t *)writer.parts.items,
						       writer.parts.count,
						       COUNT_OF(writer.parts.items->numbers)) },
				  { "wakes", json_rows((const int64_t *)writer.wakes,
						       MIN(writer.wake_count, WAKES_DRAWN),
						       COUNT_OF(*writer.wakes)) }));
	free(writer.parts.items);
}
