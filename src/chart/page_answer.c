/* What why says of a stretch, for the page. */
#include "chart/json_values.h"
#include "chart/page.h"

/* Of a long path, the parts that are less than this share of it are not drawn. */
#define PARTS_DRAWN 1000
#define WAKES_DRAWN 200

struct answer_writer {
	struct part_taker taker;
	int64_t origin_ns;
	const struct diagnosis *diagnosis;
	uint64_t part_count;
	json_object *lines;
	json_object *parts;
	json_object *wakes; /* the latest ones, in a ring */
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

static void write_part(struct part_taker *taker, const struct part *part)
{
	struct answer_writer *writer = (struct answer_writer *)taker;
	const struct delay *delay = &writer->diagnosis->delay;

	if (part->depth < writer->latest.depth)
		json_object_array_put_idx(writer->wakes, writer->wake_count++ % WAKES_DRAWN,
					  JSON_NUMBERS(part->start_ns - writer->origin_ns,
						       writer->latest.thread, part->thread));
	writer->latest = *part;
	if (writer->part_count <= PARTS_DRAWN ||
	    part->end_ns - part->start_ns > (delay->end_ns - delay->start_ns) / PARTS_DRAWN)
		json_object_array_add(writer->parts,
				      JSON_NUMBERS(part->start_ns - writer->origin_ns,
						   part->end_ns - writer->origin_ns, part->thread,
						   culprit_of(part), part->cpu, part->waits));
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

void page_write_answer(struct text *out, struct viewer *viewer, uint32_t thread, int64_t start_ns,
		       int64_t time_ns)
{
	static const char *const questions[] = {
		[ASK_WORST] = "delay", [ASK_AT] = "at", [ASK_PATH] = "path"
	};
	const struct chart *chart = &viewer->chart;
	const struct history *history = &chart->delays.history;
	const struct delay *ranked = find_ranked(chart, thread, time_ns + 1);
	SCOPED(answer) answer = { .mode = ASK_WORST };
	struct answer_writer writer = { { write_part }, chart->whole.start_ns, &answer.diagnosis };
	struct delay delay = { start_ns, time_ns + 1, .thread = thread };

	if (start_ns != TIME_NONE)
		answer.mode = ASK_PATH;
	else if (ranked)
		delay = *ranked;
	else if (!chart_delay_at(chart, thread, time_ns, &delay))
		answer.mode = ASK_AT;
	if (!store_end(history->store, TRACK_STATES, thread) || delay.start_ns >= delay.end_ns ||
	    (answer.mode == ASK_AT && !path_off_cpu_around(history, thread, time_ns, &delay))) {
		text_add(out, "null");
		return;
	}
	answer_make(&answer, history, &delay, ranked ? &viewer->cache : NULL);
	writer.lines = json_object_new_array();
	writer.parts = json_object_new_array();
	writer.wakes = json_object_new_array();
	answer_list_lines(viewer->session, &answer.diagnosis, write_line, &writer);
	foreach (total, &answer.diagnosis.totals)
		writer.part_count += total->parts;
	path_walk(history, &answer.diagnosis.delay, why_mode_detail(answer.mode), &writer.taker);
	json_finish(out, JSON_ADD(json_stretch(writer.origin_ns, delay.start_ns, delay.end_ns),
				  { "question", json_words(questions[answer.mode]) },
				  { "thread", json_int(thread) },
				  { "verdict", json_take_words(&answer.verdict) },
				  { "notes", notes_of(&answer) }, { "lines", writer.lines },
				  { "parts", writer.parts }, { "wakes", writer.wakes }));
}
