#include "why/answer.h"

#include "base/sort.h"
#include "output/paragraph.h"

#include <inttypes.h>

#define FINDINGS_SHOWN 10
#define INDENT_LIMIT 5
#define MARGIN "   "

void answer_make(struct answer *answer, const struct history *history, const struct delay *delay,
		 struct diagnosis_cache *cache)
{
	diagnosis_make(&answer->diagnosis, history, delay, why_mode_detail(answer->mode));
	diagnosis_look_around(&answer->diagnosis, history);
	if (cache && answer->mode == ASK_WORST)
		answer->recurrence = diagnosis_cache_count(cache, history, &answer->diagnosis);
	verdict_write(answer, history->model);
	answer_make_notes(answer, history->model);
}

void answer_clear(struct answer *answer)
{
	diagnosis_clear(&answer->diagnosis);
	text_clear(&answer->verdict);
	for (size_t i = 0; i < NOTE_COUNT; i++)
		text_clear(&answer->notes[i]);
}

static bool has_namesake(const struct diagnosis *diagnosis, const struct model *model,
			 const struct thread *thread)
{
	foreach (other, &diagnosis->findings)
		if (other->longest.thread != thread->id &&
		    model_thread(model, other->longest.thread)->comm == thread->comm)
			return true;
	return false;
}

static void describe_finding(struct text *what, const struct model *model,
			     const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct thread *thread = model_thread(model, finding->longest.thread);
	bool needs_tid = !thread->comm || has_namesake(diagnosis, model, thread);

	text_printf(what, "%s ",
		    needs_tid ? thread_label(model, thread->id) : model_name(model, thread->comm));
	verdict_describe(what, model, finding);
	if (finding->parts > 1)
		text_printf(what, " (x%" PRIu64 ")", finding->parts);
}

/* What a finding must exceed to have a line of its own. */
static int64_t floor_of_shown(const struct diagnosis *diagnosis)
{
	size_t count = diagnosis->findings.count;
	AUTO_FREE int64_t *totals_ns = alloc_zeroed(count, sizeof(*totals_ns));

	for (size_t i = 0; i < count; i++)
		totals_ns[i] = diagnosis->findings.items[i].total_ns;
	sort_times(totals_ns, count);
	return count > FINDINGS_SHOWN + 1 ? totals_ns[count - 1 - FINDINGS_SHOWN] : 0;
}

void answer_list_lines(const struct session *session, const struct diagnosis *diagnosis,
		       line_taker *take, void *owner)
{
	const struct delay *delay = &diagnosis->delay;
	const char *end = TIME_TEXT(session->out, delay->end_ns);
	int64_t floor_ns = floor_of_shown(diagnosis);
	uint64_t other_parts = 0;
	int64_t other_ns = 0;

	foreach (finding, &diagnosis->findings) {
		SCOPED(text) what = { 0 };

		if (finding->total_ns > floor_ns || finding == diagnosis->main) {
			describe_finding(&what, session->model, diagnosis, finding);
			take(owner, &(struct answer_line){ finding, finding->total_ns,
							   text_string(&what) });
		} else {
			other_parts += finding->parts;
			other_ns += finding->total_ns;
		}
	}
	if (other_parts)
		take(owner, &(struct answer_line){
				    NULL, other_ns,
				    COUNT_OF_TEXT(other_parts, "other part", "other parts") });
	take(owner, &(struct answer_line){ NULL, delay->end_ns - delay->start_ns,
					   PHRASE(text_printf, "in all, up to %s%s", end,
						  delay->open ? ", when the trace ends" : "") });
}

struct line_row {
	int64_t from_ns;
	int64_t length_ns;
	double share;
	const char *what;
};

static const struct column line_columns[] = {
	{ NULL, "From", CELL_TIME, AT(line_row, from_ns), .blank = true },
	{ NULL, "Time", CELL_DURATION, AT(line_row, length_ns) },
	{ NULL, "Share", CELL_SHARE, AT(line_row, share) },
	{ NULL, "", CELL_TEXT, AT(line_row, what) },
	{ 0 },
};

struct timeline {
	struct grid *grid;
	int64_t span_ns;
};

static void write_line(void *owner, const struct answer_line *line)
{
	const struct timeline *timeline = owner;
	const struct finding *finding = line->finding;
	SCOPED(text) what = { 0 };

	text_add_repeated(&what, "  ", finding ? MIN(finding->longest.depth, INDENT_LIMIT) : 0);
	text_add(&what, line->what);
	grid_row(timeline->grid, line_columns,
		 &(struct line_row){ finding ? finding->first_ns : TIME_NONE, line->length_ns,
				     share_of(line->length_ns, timeline->span_ns),
				     text_string(&what) });
}

void answer_write(const struct session *session, struct answer *answer)
{
	struct output *out = session->out;
	const struct delay *delay = &answer->diagnosis.delay;
	struct timeline timeline = { grid_new(out, MARGIN), delay->end_ns - delay->start_ns };
	const char *lead =
		answer->mode == ASK_WORST ? PHRASE(text_printf, "%zu. ", answer->number) : "";

	output_emphasise(out, EMPHASIS_BOLD);
	paragraph_printf(&out->text, lead, "%s", text_string(&answer->verdict));
	output_plain(out);
	text_add_char(&out->text, '\n');
	answer_list_lines(session, &answer->diagnosis, write_line, &timeline);
	grid_free(timeline.grid);
	text_add(&out->text, answer->diagnosis.routine ? "" : "\n");
	for (size_t i = 0; i < NOTE_COUNT; i++)
		if (answer->notes[i].count)
			paragraph_printf(&out->text, MARGIN, "%s", text_string(&answer->notes[i]));
}
