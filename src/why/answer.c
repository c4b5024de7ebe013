#include "why/answer.h"

#include "base/sort.h"
#include "output/paragraph.h"
#include "why/code.h"
#include "why/details/detail.h"

#define TOTALS_SHOWN 10
/* The rest of a cause has a line if it is one part in this many of the whole. */
#define LEAST_SHARE_SHOWN 40
/* A frame began late if that took one part in this many of its time. */
#define NOTABLE_DELAY 4
#define INDENT_LIMIT 5
#define MARGIN "   "

void answer_make(struct answer *answer, const struct history *history, const struct delay *delay,
		 struct diagnosis_cache *cache)
{
	diagnosis_make_with(&answer->diagnosis, history, delay, why_mode_detail(answer->mode),
			    answer->observer);
	details_examine(&answer->diagnosis, history);
	slices_find(&answer->diagnosis, history);
	code_find(&answer->diagnosis, history);
	diagnosis_look_around(&answer->diagnosis, history);
	if (cache && answer->mode == ASK_WORST)
		answer->recurrence = diagnosis_cache_count(cache, history, &answer->diagnosis);
	verdict_write(answer, history->model);
	answer_make_notes(answer, history->model);
}

void answer_make_of_finding(struct answer *answer, const struct history *history,
			    struct finding *finding)
{
	answer->mode = ASK_ROUNDS;
	answer->finding = finding;
	answer->diagnosis = finding->diagnosis;
	finding->diagnosis = (struct diagnosis){ 0 };
	code_find(&answer->diagnosis, history);
	diagnosis_look_around(&answer->diagnosis, history);
	if (finding->app.is_late &&
	    finding->app.delay_ns > finding->app.deadline_ns / NOTABLE_DELAY) {
		int64_t start_ns = finding->round.start_ns;

		diagnosis_make(&answer->before, history,
			       &(struct delay){ MAX(start_ns - finding->app.delay_ns, 0), start_ns,
						.thread = finding->round.thread },
			       PATH_OF_ROUND);
		slices_find(&answer->before, history);
	}
	if (finding->app.kind == KIND_STARTUP)
		phases_find(&answer->phases, history, &answer->diagnosis.delay);
	phases_describe(&answer->notes[NOTE_PHASES], history->model, &answer->phases);
	finding_put_in_words(answer, history->model);
	answer_make_notes(answer, history->model);
}

void answer_clear(struct answer *answer)
{
	diagnosis_clear(&answer->diagnosis);
	diagnosis_clear(&answer->before);
	phases_clear(&answer->phases);
	text_clear(&answer->verdict);
	for (size_t i = 0; i < NOTE_COUNT; i++)
		text_clear(&answer->notes[i]);
}

static bool has_namesake(const struct diagnosis *diagnosis, const struct model *model,
			 const struct thread *thread)
{
	foreach (other, &diagnosis->totals)
		if (other->longest.thread != thread->id &&
		    model_thread(model, other->longest.thread)->comm == thread->comm)
			return true;
	return false;
}

static void describe_total(struct text *what, const struct model *model,
			   const struct diagnosis *diagnosis, const struct part_total *total,
			   size_t other_culprits)
{
	const struct thread *thread = model_thread(model, total->longest.thread);
	const char *name = model_name(model, thread->comm);
	bool needs_tid = !name || !*name || has_namesake(diagnosis, model, thread);

	text_printf(what, "%s ", needs_tid ? thread_label(model, thread->id) : name);
	verdict_describe(what, model, total, other_culprits);
	if (total->parts > 1)
		text_printf(what, " (total of %s parts)", COUNT_TEXT(total->parts));
}

/* What a total must exceed to have a line of its own. */
static int64_t floor_of_shown(const struct diagnosis *diagnosis)
{
	size_t count = diagnosis->totals.count;
	AUTO_FREE int64_t *totals_ns = alloc_zeroed(count, sizeof(*totals_ns));

	for (size_t i = 0; i < count; i++)
		totals_ns[i] = diagnosis->totals.items[i].total_ns;
	sort_times(totals_ns, count);
	return count > TOTALS_SHOWN + 1 ? totals_ns[count - 1 - TOTALS_SHOWN] : 0;
}

/* Totals that have no line of their own. */
struct rest {
	struct part_total sum; /* with the longest part of the largest */
	int64_t largest_ns;
	size_t count;
	bool is_mixed; /* they are not all one thread's waits */
};

static void add_to_rest(struct rest *rest, const struct part_total *total)
{
	const struct part *part = &total->longest;
	struct part_total *sum = &rest->sum;

	if (!rest->count++)
		*sum = (struct part_total){ *part, total->first_ns };
	rest->is_mixed |= part->thread != sum->longest.thread || !part->waits || part->pending ||
			  !part->cause->is_contention;
	sum->on_several_cpus |= total->on_several_cpus || part->cpu != sum->longest.cpu;
	if (total->total_ns > rest->largest_ns) {
		rest->largest_ns = total->total_ns;
		sum->longest = *part;
	}
	sum->parts += total->parts;
	sum->total_ns += total->total_ns;
	sum->usual_ns += total->usual_ns;
}

struct lister {
	const struct model *model;
	const struct diagnosis *diagnosis;
	line_taker *take;
	void *owner;
};

static void list_line(const struct lister *lister, const struct part_total *total, bool has_place,
		      struct text *what)
{
	lister->take(
		lister->owner,
		&(struct answer_line){ has_place ? total : NULL, total->total_ns,
				       lister->diagnosis->usual_ns ? total->usual_ns : TIME_NONE,
				       text_string(what) });
}

static void list_total(const struct lister *lister, const struct part_total *total,
		       size_t other_culprits)
{
	SCOPED(text) what = { 0 };

	describe_total(&what, lister->model, lister->diagnosis, total, other_culprits);
	list_line(lister, total, true, &what);
}

static void list_rest(const struct lister *lister, const struct rest *rest, const char *gist)
{
	SCOPED(text) what = { 0 };

	text_printf(&what, "%s%s%s", COUNT_OF_TEXT(rest->sum.parts, "other part", "other parts"),
		    *gist ? " " : "", gist);
	if (rest->count)
		list_line(lister, &rest->sum, false, &what);
}

void answer_list_lines(const struct session *session, const struct diagnosis *diagnosis,
		       line_taker *take, void *owner)
{
	const struct lister lister = { session->model, diagnosis, take, owner };
	const struct delay *delay = &diagnosis->delay;
	const int64_t span_ns = delay->end_ns - delay->start_ns;
	const char *end = TIME_TEXT(session->out, delay->end_ns);
	int64_t floor_ns = floor_of_shown(diagnosis);
	struct rest by_cause[CAUSE_COUNT] = { 0 };
	struct rest small = { 0 };

	foreach (total, &diagnosis->totals)
		if (total->total_ns <= floor_ns && total != diagnosis->main)
			add_to_rest(&by_cause[cause_index(total->longest.cause)], total);
		else
			list_total(&lister, total, 0);
	for (const struct rest *rest = by_cause; rest < by_cause + CAUSE_COUNT; rest++) {
		if (!rest->count)
			continue;
		if (rest->sum.total_ns <= span_ns / LEAST_SHARE_SHOWN)
			add_to_rest(&small, &rest->sum);
		else if (rest->is_mixed && rest->count > 1)
			list_rest(&lister, rest, rest->sum.longest.cause->gist);
		else
			list_total(&lister, &rest->sum, rest->count - 1);
	}
	list_rest(&lister, &small, "");
	take(owner, &(struct answer_line){ NULL, span_ns, diagnosis->usual_ns ?: TIME_NONE,
					   PHRASE(text_printf, "in all, up to %s%s", end,
						  delay->open ? ", when the trace ends" : "") });
}

struct line_row {
	int64_t from_ns;
	int64_t length_ns;
	double share;
	int64_t usual_ns;
	const char *what;
};

static const struct column line_columns[] = {
	{ NULL, "From", CELL_TIME, AT(line_row, from_ns), .blank = true },
	{ NULL, "Time", CELL_DURATION, AT(line_row, length_ns) },
	{ NULL, "Share", CELL_SHARE, AT(line_row, share) },
	{ "usual_ns", "Usually", CELL_DURATION, AT(line_row, usual_ns) },
	{ NULL, "", CELL_TEXT, AT(line_row, what) },
	{ 0 },
};

struct timeline {
	struct grid *grid;
	int64_t span_ns;
	struct column columns[COLUMN_LIMIT];
};

static void write_line(void *owner, const struct answer_line *line)
{
	const struct timeline *timeline = owner;
	const struct part_total *total = line->total;
	SCOPED(text) what = { 0 };

	text_add_repeated(&what, "  ", total ? MIN(total->longest.depth, INDENT_LIMIT) : 0);
	text_add(&what, line->what);
	grid_row(timeline->grid, timeline->columns,
		 &(struct line_row){ total ? total->first_ns : TIME_NONE, line->length_ns,
				     share_of(line->length_ns, timeline->span_ns),
				     line->usual_ns ?: TIME_NONE, text_string(&what) });
}

void answer_write_verdict(const struct session *session, struct answer *answer, const char *lead)
{
	struct text *out = &session->out->text;
	const char *verdict = text_string(&answer->verdict);

	if (answer->cause_at) {
		paragraph_printf(out, lead, "%.*s", (int)answer->cause_at - 1, verdict);
		paragraph_printf(out, PHRASE(text_add_repeated, " ", strlen(lead)), "%s",
				 verdict + answer->cause_at);
	} else {
		paragraph_printf(out, lead, "%s", verdict);
	}
}

void answer_write(const struct session *session, struct answer *answer)
{
	struct output *out = session->out;
	const struct delay *delay = &answer->diagnosis.delay;
	struct timeline timeline = { grid_new(out, MARGIN), delay->end_ns - delay->start_ns };
	bool is_ranked =
		answer->number && (answer->mode == ASK_WORST || answer->mode == ASK_ROUNDS);
	size_t notes = 0;

	columns_drop(columns_add(timeline.columns, line_columns, 0),
		     answer->diagnosis.usual_ns ? "" : "usual_ns");
	output_emphasise(out, EMPHASIS_BOLD);
	answer_write_verdict(session, answer,
			     is_ranked ? PHRASE(text_printf, "%zu. ", answer->number) : "");
	output_plain(out);
	text_add_char(&out->text, '\n');
	answer_list_lines(session, &answer->diagnosis, write_line, &timeline);
	grid_free(timeline.grid);
	for (size_t i = 0; i < NOTE_COUNT; i++) {
		if (!answer->notes[i].count)
			continue;
		text_add(&out->text, notes++ ? "" : "\n");
		paragraph_printf(&out->text, MARGIN, "%s", text_string(&answer->notes[i]));
	}
}
