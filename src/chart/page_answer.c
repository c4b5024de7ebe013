/* What why says of a stretch, for the page. */
#include "chart/page_json.h"
#include "output/escape.h"
#include "output/units.h"

#include <inttypes.h>

/* Of a long path, the parts that are less than this share of it are not drawn. */
#define PARTS_DRAWN 1000
#define WAKES_DRAWN 200

struct answer_writer {
	struct part_taker taker;
	struct text *out;
	int64_t origin_ns;
	const struct diagnosis *diagnosis;
	bool is_long;
	size_t written;
	struct part latest;
	struct text wakes[WAKES_DRAWN]; /* the latest ones, in a ring */
	size_t wake_count;
};

static uint32_t culprit_of(const struct part *part)
{
	return part->waits && actor_kind(part->by) == ACTOR_THREAD ? actor_id(part->by) : 0;
}

static void write_line(void *owner, const struct answer_line *line)
{
	struct answer_writer *writer = owner;
	const struct finding *finding = line->finding;

	text_printf(writer->out,
		    "%s{\"length\":%" PRId64 ",\"what\":", writer->written++ ? "," : "",
		    line->length_ns);
	view_write_words(writer->out, line->what);
	if (finding)
		text_printf(writer->out,
			    ",\"part\":{\"start\":%" PRId64 ",\"end\":%" PRId64
			    ",\"depth\":%u,\"thread\":%u,"
			    "\"culprit\":%u,\"cpu\":%u,\"waits\":%s,\"main\":%s}",
			    finding->first_ns - writer->origin_ns,
			    finding->last_ns - writer->origin_ns, finding->longest.depth,
			    finding->longest.thread, culprit_of(&finding->longest),
			    finding->longest.cpu, finding->longest.waits ? "true" : "false",
			    finding == writer->diagnosis->main ? "true" : "false");
	text_add_char(writer->out, '}');
}

static void write_part(struct part_taker *taker, const struct part *part)
{
	struct answer_writer *writer = (struct answer_writer *)taker;
	const struct delay *delay = &writer->diagnosis->delay;

	if (part->depth < writer->latest.depth) {
		struct text *wake = &writer->wakes[writer->wake_count++ % WAKES_DRAWN];

		wake->count = 0;
		text_printf(wake, "[%" PRId64 ",%u,%u]", part->start_ns - writer->origin_ns,
			    writer->latest.thread, part->thread);
	}
	writer->latest = *part;
	if (!writer->is_long ||
	    part->end_ns - part->start_ns > (delay->end_ns - delay->start_ns) / PARTS_DRAWN)
		text_printf(writer->out, "%s[%" PRId64 ",%" PRId64 ",%u,%u,%u,%d]",
			    writer->written++ ? "," : "", part->start_ns - writer->origin_ns,
			    part->end_ns - writer->origin_ns, part->thread, culprit_of(part),
			    part->cpu, part->waits);
}

static void write_path(struct answer_writer *writer, const struct history *history,
		       enum path_detail detail)
{
	uint64_t parts = 0;

	for (size_t i = 0; i < writer->diagnosis->findings.count; i++)
		parts += writer->diagnosis->findings.items[i].parts;
	writer->is_long = parts > PARTS_DRAWN;
	writer->written = 0;
	text_add(writer->out, ",\"parts\":[");
	path_walk(history, &writer->diagnosis->delay, detail, &writer->taker);
	text_add(writer->out, "],\"wakes\":[");
	for (size_t i = 0; i < MIN(writer->wake_count, WAKES_DRAWN); i++) {
		text_printf(writer->out, "%s%s", i ? "," : "", text_string(&writer->wakes[i]));
		text_clear(&writer->wakes[i]);
	}
	text_add_char(writer->out, ']');
}

static void write_sentences(struct text *out, const struct model *model,
			    const struct answer *answer)
{
	struct text notes[NOTE_COUNT] = { 0 };
	struct text verdict = { 0 };
	size_t written = 0;

	verdict_write(&verdict, model, &answer->diagnosis, answer->mode);
	text_add(out, "\"verdict\":");
	view_write_words(out, text_string(&verdict));
	text_clear(&verdict);
	answer_make_notes(model, answer, notes);
	text_add(out, ",\"notes\":[");
	for (size_t i = 0; i < NOTE_COUNT; i++) {
		if (notes[i].count) {
			text_add(out, written++ ? "," : "");
			view_write_words(out, text_string(&notes[i]));
		}
		text_clear(&notes[i]);
	}
	text_add_char(out, ']');
}

static const struct delay *find_ranked(const struct chart *chart, uint32_t thread, int64_t end_ns)
{
	const struct delay_list *worst = &chart->delays.worst;

	for (size_t i = 0; i < worst->count; i++)
		if (worst->items[i].thread == thread && worst->items[i].end_ns == end_ns)
			return &worst->items[i];
	return NULL;
}

void view_write_answer(struct text *out, struct viewer *viewer, uint32_t thread, int64_t start_ns,
		       int64_t time_ns)
{
	static const char *const questions[] = { "delay", "at", "path" };
	const struct chart *chart = viewer->chart;
	const struct history *history = &chart->delays.history;
	const struct delay *ranked = find_ranked(chart, thread, time_ns + 1);
	struct answer answer = { .mode = ASK_WORST };
	struct answer_writer writer = {
		{ write_part }, out, chart->whole.start_ns, &answer.diagnosis
	};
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
	answer_make(&answer, history, &delay, ranked ? &viewer->casebook : NULL);
	text_printf(out,
		    "{\"question\":\"%s\",\"thread\":%u,\"start\":%" PRId64 ",\"end\":%" PRId64 ",",
		    questions[answer.mode], thread, delay.start_ns - writer.origin_ns,
		    delay.end_ns - writer.origin_ns);
	write_sentences(out, history->model, &answer);
	text_add(out, ",\"lines\":[");
	answer_list_lines(viewer->session, &answer.diagnosis, write_line, &writer);
	text_add_char(out, ']');
	write_path(&writer, history, why_mode_detail(answer.mode));
	text_add_char(out, '}');
	diagnosis_clear(&answer.diagnosis);
}
