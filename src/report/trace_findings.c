#include "report/trace_findings.h"

#define FINDINGS_KEPT 10
/* A finding that is not kept would pass for one that the trace does not have. */
#define FINDINGS_COMPARED 500

static void *keep(struct trace_findings *kept, const void *bytes, size_t size)
{
	void *copy = alloc_zeroed(size + 1, 1);

	ARRAY_PUSH(&kept->storage, copy);
	return size ? memcpy(copy, bytes, size) : copy;
}

static char *keep_text(struct trace_findings *kept, const char *text)
{
	return text ? keep(kept, text, strlen(text)) : NULL;
}

/* Which worker of a pool takes a work item is chance, so all of them count as one thread. */
static char *keep_thread_name(struct trace_findings *kept, const char *name)
{
	const char *colon =
		name && span_starts(span_of(name), "kworker/") ? strchr(name, ':') : NULL;

	if (!colon)
		return keep_text(kept, name);
	/* The pool of high priority is another. */
	bool is_high = colon[1 + strspn(colon + 1, "0123456789")] == 'H';
	return keep_text(kept, PHRASE(text_printf, "%.*s:*%s", (int)(colon - name), name,
				      is_high ? "H" : ""));
}

static struct cell keep_cell(struct trace_findings *kept, struct cell cell)
{
	size_t count = (size_t)cell.number;

	if (cell.missing)
		return cell;
	if (cell.type == CELL_TEXT) {
		cell.text = keep_text(kept, cell.text);
	} else if (cell.type == CELL_LIST) {
		cell.list = keep(kept, cell.list, count * sizeof(*cell.list));
	} else if (cell.type == CELL_TIDS) {
		cell.tids = keep(kept, cell.tids, count * sizeof(*cell.tids));
	} else if (cell.type == CELL_TEXTS) {
		const char **texts = keep(kept, cell.texts, count * sizeof(*cell.texts));

		for (size_t i = 0; i < count; i++)
			texts[i] = keep_text(kept, texts[i]);
		cell.texts = texts;
	}
	return cell;
}

struct keeper {
	struct trace_findings *kept;
	struct column columns[COLUMN_LIMIT];
};

static void keep_row(void *owner, const void *row)
{
	struct keeper *keeper = owner;
	struct kept_finding *finding = &keeper->kept->items[keeper->kept->count - 1];

	for (size_t i = 0; keeper->columns[i].size; i++)
		finding->cells[i] = keep_cell(keeper->kept, cell_read(&keeper->columns[i], row));
}

static void keep_finding(struct trace_findings *kept, const struct model *model,
			 const struct finding *finding)
{
	const struct diagnosis *diagnosis = &finding->diagnosis;
	const char *victim = model_name(model, model_thread(model, finding->round.thread)->comm);
	const char *culprit = actor_name(model, diagnosis_culprit(diagnosis), NAME_NONE);

	ARRAY_PUSH(kept,
		   (struct kept_finding){ keep_thread_name(kept, victim ?: "?"),
					  diagnosis->main->longest.cause->name,
					  keep_thread_name(kept, culprit),
					  round_length(&finding->round), diagnosis->delay.open });
}

/* For the finding that was kept last. */
static void keep_answer(struct keeper *keeper, struct session *session, struct finding *finding)
{
	SCOPED(answer) answer = { 0 };

	answer_make_of_finding(&answer, &session->selection.rounds->history, finding);
	answer_write(session, &answer);
	keeper->kept->items[keeper->kept->count - 1].story = session->out->text;
	session->out->text = (struct text){ 0 };
	answer_give_row(session, &answer, keep_row, keeper);
}

static void keep_facts(struct trace_findings *kept, const struct model *model,
		       const struct findings *findings)
{
	kept->has_rounds = findings->count + findings->rounds;
	kept->lost_events = model_survey(model)->lost_events;
	kept->is_damaged = error_is_set(&model_info(model)->damage);
}

/* It closes the session. */
static void find(struct trace_findings *kept, struct session *session, size_t limit)
{
	struct keeper keeper = { kept };
	struct findings findings = { 0 };

	if (!error_is_set(&kept->failure)) {
		struct selection *selection = session_select(session);

		if (session_analyse(session, &(struct analysis){ .wants_holders = true },
				    &kept->failure) &&
		    session_check_holders(session, &kept->failure))
			findings_make(&findings, selection, limit, false);
	}
	if (!error_is_set(&kept->failure)) {
		answer_columns(keeper.columns, session, ASK_ROUNDS);
		foreach (finding, &findings) {
			keep_finding(kept, session->model, finding);
			keep_answer(&keeper, session, finding);
		}
		rounds_check(session->selection.rounds, &kept->failure);
		session->selection.matched += findings.count + findings.rounds;
		keep_facts(kept, session->model, &findings);
		findings_note_cut(session, &findings);
		caveats_note(session);
	}
	text_add_span(&kept->notes, text_span(&session->notes));
	findings_clear(&findings);
	session_close(session);
}

/* A gate may be about waits or calls, whose filters of length and name mean nothing for rounds. */
static struct query query_of_rounds(const struct query *asked)
{
	struct query query = *asked;

	if (query.kinds & KINDS_OF_ROUNDS)
		return query;
	query.kinds = KINDS_OF_ROUNDS;
	query.min_ns = query.max_ns = TIME_NONE;
	query.names = (struct globs){ 0 };
	return query;
}

static struct question as_of_rounds(const struct question *asked)
{
	struct question question = *asked;

	question.subject = &subjects[SUBJECT_ROUNDS];
	question.query = query_of_rounds(&asked->query);
	return question;
}

void trace_findings_read(struct trace_findings *kept, const struct question *asked,
			 const struct output *style)
{
	struct question question = as_of_rounds(asked);
	struct output out = output_like(style);
	struct session session = { &question, &out };

	question.paths.items = &kept->path;
	question.paths.count = 1;
	session_open(&session, &kept->failure);
	find(kept, &session, FINDINGS_KEPT);
}

void trace_findings_borrow(struct trace_findings *kept, const struct session *lender)
{
	struct question question = as_of_rounds(lender->question);
	struct output out = output_like(lender->out);
	struct session session;

	session_borrow(&session, lender, &question);
	session.out = &out;
	find(kept, &session, FINDINGS_COMPARED);
}

void trace_findings_take(struct trace_findings *kept, const struct selection *lender)
{
	const struct quality *quality = model_quality(lender->model);
	struct query query = query_of_rounds(lender->query);
	SCOPED(findings) findings = { 0 };
	struct selection selection;

	if (!model_survey(lender->model)->has_cpu_column)
		return;
	selection_borrow(&selection, lender, &query);
	findings_make(&findings, &selection, FINDINGS_COMPARED, false);
	selection_give_back(&selection);
	foreach (finding, &findings)
		keep_finding(kept, lender->model, finding);
	rounds_check(lender->rounds, &kept->failure);
	keep_facts(kept, lender->model, &findings);
	kept->may_lack_some = findings.is_cut_short || findings.count == FINDINGS_COMPARED ||
			      kept->is_damaged || kept->lost_events || quality->left_out ||
			      quality->spoiled;
}

void trace_findings_clear(struct trace_findings *kept)
{
	foreach (finding, kept)
		text_clear(&finding->story);
	foreach (block, &kept->storage)
		free(*block);
	free(kept->items);
	free(kept->storage.items);
	text_clear(&kept->notes);
}

int kept_findings_compare(const struct kept_finding *a, const struct kept_finding *b)
{
	return strcmp(a->victim, b->victim)	  ?:
		       strcmp(a->cause, b->cause) ?:
						    strcmp(a->culprit ?: "", b->culprit ?: "");
}
