#include "why/answer.h"

#include "why/code.h"

/* Shares, in tenths, above which a sentence need not mention the rest. */
#define NEARLY_ALL 8
#define MOST 6

static bool is_share(int64_t part_ns, int64_t whole_ns, int tenths)
{
	return part_ns >= whole_ns / 10 * tenths;
}

static struct clause clause_of(struct text *out, const struct model *model,
			       const struct part_total *total)
{
	return (struct clause){ out,
				model,
				&total->longest,
				total->on_several_cpus,
				TIME_NONE,
				.mostly_on = total->mostly_on };
}

void verdict_describe(struct text *out, const struct model *model, const struct part_total *total,
		      size_t other_culprits)
{
	struct clause clause = clause_of(out, model, total);

	clause.other_culprits = other_culprits;
	clause.is_rest = true;
	total->longest.cause->describe(&clause);
}

void verdict_add_total(struct text *out, const struct model *model, const struct part_total *total)
{
	struct clause clause = clause_of(out, model, total);

	clause.length_ns = total->total_ns;
	clause.parts = total->parts;
	total->longest.cause->describe(&clause);
}

static void add_span(struct text *out, const struct delay *delay, enum why_mode mode)
{
	int64_t span_ns = delay->end_ns - delay->start_ns;
	bool all_late = mode == ASK_WORST && is_share(delay->waiting_ns, span_ns, NEARLY_ALL);

	if (mode == ASK_PATH)
		text_add(out, " took ");
	else if (mode == ASK_AT)
		text_add(out, " was off the CPU for ");
	else
		text_add(out, all_late ? " was " : " was held up for ");
	text_printf(out, "%s%s", delay->open ? "at least " : "", DURATION_TEXT(span_ns));
	if (all_late)
		text_add(out, " late");
	else if (delay->waiting_ns)
		text_printf(out, ", with %s of waiting", DURATION_TEXT(delay->waiting_ns));
}

static void add_subject(struct text *out, const struct model *model, const struct part *part)
{
	const char *hedge = part->unsure_waker ? "likely " : "";

	if (!part->depth)
		text_add(out, "it ");
	else if (part->depth == 1)
		text_printf(out, "its %swaker %s ", hedge, thread_label(model, part->thread));
	else
		text_printf(out, "%s, %s%u wakes before it, ", thread_label(model, part->thread),
			    hedge, part->depth);
}

static bool stands_out(const struct diagnosis *diagnosis)
{
	return is_share(diagnosis->main->total_ns, diagnosis->cause_ns, MOST);
}

/* One thread waited behind many, which the sentence can add up. */
static bool is_told_as_one(const struct diagnosis *diagnosis)
{
	return !stands_out(diagnosis) &&
	       is_share(diagnosis->thread_ns, diagnosis->cause_ns, MOST) &&
	       diagnosis->main->longest.cause->is_contention;
}

/* Whether the culprit's code is that of the main part's own thread, in that part. */
static bool runs_own_code(const struct diagnosis *diagnosis)
{
	const struct part *main = &diagnosis->main->longest;

	return !main->waits && !main->interrupted && main->cpu != CPU_NONE;
}

/* Where the main part's thread was, or NULL. */
static const char *own_place(const struct model *model, const struct diagnosis *diagnosis)
{
	const struct code *code = &diagnosis->code;

	return runs_own_code(diagnosis) ? code_place_of_culprit(model, code) :
					  code_place_of_sleep(model, code->last, code->last_call);
}

static void add_activity(struct text *out, const struct model *model,
			 const struct diagnosis *diagnosis)
{
	const char *place = own_place(model, diagnosis);

	text_printf(out, "spent %s%s%s%s %s", DURATION_TEXT(diagnosis->insight.activity_ns),
		    place ? " in " : "", place ?: "", place ? "," : "",
		    diagnosis->insight.activity);
}

void verdict_add_insight(struct text *out, const struct model *model,
			 const struct diagnosis *diagnosis)
{
	const char *place =
		runs_own_code(diagnosis) ? NULL : code_place_of_culprit(model, &diagnosis->code);
	bool is_of_crowd = code_is_of_crowd(diagnosis);

	if (diagnosis->slices.awaits_collection)
		text_add(out, " The wait was for garbage collection.");
	if (diagnosis->code.section && diagnosis->delay.sample != SAMPLE_OF_SECTION)
		text_printf(out, " %s kept %s off.", model_name(model, diagnosis->code.section),
			    code_section_words(&diagnosis->code));
	if (diagnosis->insight.sentence)
		text_printf(out, " %s", diagnosis->insight.sentence);
	if (place)
		text_printf(out, " %s %s in %s.",
			    is_of_crowd ?
				    "They" :
				    actor_label(model, diagnosis_culprit(diagnosis), NAME_NONE),
			    is_of_crowd			  ? "were mostly" :
			    diagnosis->code.culprit_slept ? "was then" :
							    "was mostly",
			    place);
}

static void add_main_cause(struct text *out, const struct model *model,
			   const struct diagnosis *diagnosis)
{
	struct clause clause = clause_of(out, model, diagnosis->main);

	if (diagnosis->insight.activity) {
		add_activity(out, model, diagnosis);
		return;
	}
	if (!is_told_as_one(diagnosis)) {
		const char *place = own_place(model, diagnosis);

		verdict_add_total(out, model, diagnosis->main);
		if (place)
			text_printf(out, "%s in %s",
				    runs_own_code(diagnosis)	? ", mostly" :
				    diagnosis->main->longest.by ? "; it was" :
								  ",",
				    place);
		return;
	}
	clause.length_ns = diagnosis->thread_ns;
	clause.other_culprits = diagnosis->culprits - 1;
	clause.on_several_cpus = diagnosis->on_several_cpus;
	diagnosis->main->longest.cause->describe(&clause);
}

void verdict_add_cause(struct text *out, const struct model *model,
		       const struct diagnosis *diagnosis)
{
	const struct main_slices *slices = &diagnosis->slices;
	int64_t told_ns =
		is_told_as_one(diagnosis) ? diagnosis->thread_ns : diagnosis->main->total_ns;

	add_main_cause(out, model, diagnosis);
	if (slices->own && slices->own_ns < told_ns - told_ns / 50)
		text_printf(out, "; %s of that was in the slice %s", DURATION_TEXT(slices->own_ns),
			    slices->own);
	else if (slices->own)
		text_printf(out, "%s in the slice %s",
			    diagnosis->main->longest.by ? "; it was" : ",", slices->own);
}

bool verdict_is_of_many_parts(const struct diagnosis *diagnosis)
{
	return !stands_out(diagnosis) && !is_told_as_one(diagnosis) && !diagnosis->insight.activity;
}

void verdict_write(struct answer *answer, const struct model *model)
{
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct delay *delay = &diagnosis->delay;
	struct text *out = &answer->verdict;

	text_add(out, thread_label(model, delay->thread));
	if (diagnosis->routine) {
		text_printf(out,
			    " was held up for %s%s, and nothing is to blame: its %s of waiting was "
			    "the cost of the wake-up itself.",
			    delay->open ? "at least " : "",
			    DURATION_TEXT(delay->end_ns - delay->start_ns),
			    DURATION_TEXT(delay->waiting_ns));
		return;
	}
	add_span(out, delay, answer->mode);
	text_add(out, verdict_is_of_many_parts(diagnosis) ? ", in many parts; above all, " : ": ");
	add_subject(out, model, &diagnosis->main->longest);
	verdict_add_cause(out, model, diagnosis);
	text_add_char(out, '.');
	verdict_add_insight(out, model, diagnosis);
}
