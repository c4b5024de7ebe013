/* A finding in plain sentences. Nothing here is escaped yet. */
#include "why/answer.h"
#include "why/code.h"
#include "why/lock_owners.h"

#define VICTIMS_NAMED 3
/* The usual time of the main cause is worth a mention from one part in this many. */
#define NOTABLE_USUAL 10

static const char *at_least(const struct finding *finding)
{
	return (finding->round.flags & ROUND_INCOMPLETE) ? "at least " : "";
}

const char *finding_length_words(const struct finding *finding, bool is_lower_bound)
{
	return is_lower_bound ? "at least " : finding->late_rounds > 1 ? "up to " : "";
}

void finding_add_usual(struct text *out, const struct finding *finding)
{
	if (baseline_is_known(&finding->baseline))
		text_printf(out, ", usually %s", DURATION_TEXT(finding->baseline.usual_ns));
}

static void add_routine(struct text *out, const struct finding *finding)
{
	const char *length = DURATION_TEXT(round_length(&finding->round));

	if (finding->deadline_ns || baseline_is_known(&finding->baseline))
		text_printf(out, " was not late in any of its %s: the longest took %s%s",
			    finding->is_narrowed ?
				    "chosen rounds" :
				    COUNT_OF_TEXT(finding->baseline.rounds, "round", "rounds"),
			    at_least(finding), length);
	else
		text_printf(out, " has too few rounds to tell what is usual: the longest took %s%s",
			    at_least(finding), length);
}

static void add_lateness(struct text *out, const struct finding *finding)
{
	const struct round *round = &finding->round;
	const char *length = DURATION_TEXT(round_length(round));

	if (finding->routine) {
		add_routine(out, finding);
	} else if (finding->is_unjudged) {
		text_printf(out, " was held up by a disk for much of a round of %s%s. ",
			    at_least(finding), length);
		return;
	} else if (round->flags & ROUND_IS_WAIT) {
		text_printf(out, " was starved of CPU time for %s%s",
			    finding_length_words(finding, false), length);
		if (finding->late_rounds > 1)
			text_printf(out, ", %s times", COUNT_TEXT(finding->late_rounds));
	} else if (finding_rounds(finding) == 1 && !finding->deadline_ns) {
		text_printf(out, " was late in its only round: %s%s", at_least(finding), length);
	} else {
		if (finding->deadline_ns)
			text_printf(out, " missed the deadline of %s",
				    DURATION_TEXT(finding->deadline_ns));
		text_printf(out, "%s in %s%s of %s: %s%s", finding->deadline_ns ? "" : " was late",
			    finding->unexplained ? "at least " : "",
			    COUNT_TEXT(finding->late_rounds),
			    COUNT_OF_TEXT(finding_rounds(finding), "round", "rounds"),
			    finding_length_words(finding, round->flags & ROUND_INCOMPLETE), length);
	}
	finding_add_usual(out, finding);
	if (!baseline_is_known(&finding->baseline) && !finding->routine && !finding->deadline_ns &&
	    round->waiting_ns < round_length(round) / 10 * 9)
		text_printf(out, ", with %s of waiting", DURATION_TEXT(round->waiting_ns));
	text_add(out, ". ");
}

static void add_link(struct text *out, const struct model *model, const struct finding *finding,
		     const char *next)
{
	static const char *const links[][2] = {
		[VIA_PIPE] = { "for room in a pipe or socket that ", " reads" },
		[VIA_REPLY] = { "for a reply from ", "" },
		[VIA_WAKE] = { "for ", "" },
	};
	const char *lock = lock_type_words(finding->lock.name ? finding->lock.type : LOCK_OTHER);

	if (finding->via == VIA_BINDER)
		text_printf(out, "for a binder call to %s%s%s%s, which %s served",
			    model_name(model, finding->server), finding->interface ? " (" : "",
			    model_name(model, finding->interface) ?: "",
			    finding->interface ? ")" : "", next);
	else if (finding->via != VIA_LOCK)
		text_printf(out, "%s%s%s", links[finding->via][0], next, links[finding->via][1]);
	else if (finding->lock.name && finding->lock.type == LOCK_MONITOR &&
		 strcmp(model_name(model, finding->lock.name), "monitor") == 0)
		text_printf(out, "for a monitor that %s held", next);
	else if (finding->lock.name && finding->lock.type == LOCK_MONITOR)
		text_printf(out, "for a monitor that %s held, in %s", next,
			    model_name(model, finding->lock.name));
	else if (finding->lock.owners > 1)
		text_printf(out, "for %s that %u threads held in turn", lock, finding->lock.owners);
	else if (finding->lock.name && finding->lock.type == LOCK_FILE)
		text_printf(out, "for the lock of %s, which %s held",
			    model_name(model, finding->lock.name), next);
	else
		text_printf(out, "for %s that %s held", lock, next);
}

/* How the path got from the victim to the thread of the main cause. */
static void add_dependence(struct text *out, const struct model *model, const struct answer *answer)
{
	const struct finding *finding = answer->finding;
	const struct part *main = &answer->diagnosis.main->longest;
	const struct code *code = &answer->diagnosis.code;
	uint32_t next =
		finding->via_thread && !finding->lock.owners ? finding->via_thread : main->thread;
	const char *place = code_place_of_sleep(model, code->stuck,
						finding->call.name ? NAME_NONE : code->stuck_call);

	place = place ?: answer->diagnosis.slices.victim;
	if (finding->via == VIA_HANDOVER) {
		text_printf(out, "It had handed the frame to %s", thread_label(model, next));
	} else if ((finding->round.flags & ROUND_INHERITED) && finding->via == VIA_WAKE) {
		text_printf(out, "Its work came late from %s", thread_label(model, next));
	} else {
		text_printf(out, "It %swaited %s%s%s", main->unsure_waker ? "likely " : "",
			    place ? "in " : "", place ?: "",
			    !place	       ? "" :
			    strchr(place, ',') ? ", " :
						 " ");
		add_link(out, model, finding, thread_label(model, next));
	}
	if (next != main->thread)
		text_printf(out, ", and that thread depended on %s%s",
			    thread_label(model, main->thread),
			    main->depth > 2 ? " through others" : "");
	text_add(out, ". ");
}

/* The table's largest line must not go unmentioned, though another cause has more in all. */
static void add_larger_part(struct text *out, const struct model *model,
			    const struct diagnosis *diagnosis)
{
	const struct part_total *largest = diagnosis->main;

	foreach (total, &diagnosis->totals)
		if (part_total_excess(total) > part_total_excess(largest))
			largest = total;
	if (largest->longest.cause == diagnosis->main->longest.cause)
		return;
	text_printf(out, " %s also ",
		    largest->longest.depth || diagnosis->main->longest.depth ?
			    thread_label(model, largest->longest.thread) :
			    "It");
	verdict_add_total(out, model, largest);
	if (diagnosis->thread_ns < largest->total_ns && diagnosis->cause_ns > largest->total_ns)
		text_printf(out, ", which is less than the %s %s altogether",
			    DURATION_TEXT(diagnosis->cause_ns),
			    diagnosis->main->longest.cause->gist);
	text_add_char(out, '.');
}

static void add_cause(struct text *out, const struct model *model, const struct answer *answer)
{
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct part_total *main = diagnosis->main;
	const struct main_call *call = &answer->finding->call;
	bool is_one_of_many = verdict_is_of_many_parts(diagnosis);

	if (answer->before.main) {
		const struct part *before = &answer->before.main->longest;

		text_printf(out, "The frame began %s after it was due%s %s ",
			    DURATION_TEXT(answer->finding->app.delay_ns),
			    verdict_is_of_many_parts(&answer->before) ?
				    ", for many reasons; above all," :
				    ", while",
			    before->depth ? thread_label(model, before->thread) : "the thread");
		verdict_add_cause(out, model, &answer->before);
		text_add(out, ". ");
	}
	if (call->name)
		text_printf(out, "It spent %s in %s of %s. ", DURATION_TEXT(call->total_ns),
			    COUNT_OF_TEXT(call->count, "call", "calls"),
			    model_name(model, call->name));
	if (main->longest.depth)
		add_dependence(out, model, answer);
	if (is_one_of_many)
		text_add(out, answer->before.main ? "In the frame, above all, " : "Above all, ");
	text_printf(out, "%s ",
		    main->longest.depth ? thread_label(model, main->longest.thread) :
		    is_one_of_many	? "it" :
					  "It");
	verdict_add_cause(out, model, diagnosis);
	if (main->usual_ns > main->total_ns / NOTABLE_USUAL)
		text_printf(out, ", against %s in a usual round", DURATION_TEXT(main->usual_ns));
	text_add_char(out, '.');
	verdict_add_insight(out, model, diagnosis);
	add_larger_part(out, model, diagnosis);
}

static void add_victims(struct text *out, const struct model *model, const struct finding *finding)
{
	size_t count = finding->also_late.count;
	size_t named = count > VICTIMS_NAMED ? VICTIMS_NAMED - 1 : count;

	if (finding->prio != PRIO_NONE && finding->prio != PRIO_NICE_0 && !finding->round.app)
		text_printf(out, "%s had %s.%s", thread_label(model, finding->round.thread),
			    prio_words(model, finding->prio), count ? " " : "");
	for (size_t i = 0; i < named; i++)
		text_printf(out, "%s%s",
			    !i		  ? "Also late: " :
			    i + 1 < count ? ", " :
					    " and ",
			    thread_label(model, finding->also_late.items[i]));
	if (count > named)
		text_printf(out, " and %s more threads", COUNT_TEXT(count - named));
	text_add(out, count ? "." : "");
}

static void add_other_rounds(struct text *out, const struct finding *finding)
{
	uint64_t others = finding->all_late_rounds - finding->late_rounds - finding->unexplained;

	if (others)
		text_printf(out, "It was late in %s in all; %s had other causes or culprits.",
			    COUNT_OF_TEXT(finding->all_late_rounds, "round", "rounds"),
			    COUNT_TEXT(others));
	if (finding->unexplained)
		text_printf(
			out,
			"%sThe causes of %s were not looked for; narrow the time with --begin "
			"and --end to see them.",
			others ? " " : "",
			COUNT_OF_TEXT(finding->unexplained, "more late round", "more late rounds"));
}

void finding_put_in_words(struct answer *answer, const struct model *model)
{
	const struct finding *finding = answer->finding;

	if (!finding_add_stated_lateness(&answer->verdict, model, answer)) {
		text_add(&answer->verdict, thread_label(model, finding->round.thread));
		add_lateness(&answer->verdict, finding);
	}
	answer->cause_at = answer->verdict.count;
	add_cause(&answer->verdict, model, answer);
	if (finding->routine)
		return;
	add_victims(&answer->notes[NOTE_VICTIMS], model, finding);
	if (finding->app.kind != KIND_FRAME)
		add_other_rounds(&answer->notes[NOTE_RECURRENCE], finding);
}

void findings_note_cut(struct session *session, const struct findings *findings)
{
	if (findings->janky_elsewhere)
		notes_add(&session->notes,
			  "%s done in time but still displayed late or dropped; FrameTimeline does "
			  "not blame the app for that",
			  COUNT_OF_TEXT(findings->janky_elsewhere, "frame was", "frames were"));
	if (findings->is_cut_short && (findings->count || session->out->format != FORMAT_TEXT))
		notes_add(
			&session->notes,
			"the search for further findings was cut short, as the trace has very many "
			"late rounds; narrow it with --comm, --exclude, --begin or --end");
}

void findings_describe_none(struct text *out, const struct model *model,
			    const struct findings *findings, const struct query *query)
{
	if (findings->is_cut_short) {
		text_add(out, "So many rounds were slow that only the worst were examined, and "
			      "those were not unusual. To look further, select threads with --comm "
			      "or a time range with --begin and --end.");
		return;
	}
	if (!findings->rounds) {
		text_add(out, "The trace has no complete round of work, so whylate cannot tell "
			      "what was late.");
		return;
	}
	if (query->deadline_ns)
		text_printf(out, "No round missed the deadline of %s",
			    DURATION_TEXT(query->deadline_ns));
	else
		text_add(out, findings->baselines ? "Nothing was unusually late" :
						    "The trace is too short to tell what is usual. "
						    "Nothing waited long");
	if (findings->is_narrowed)
		text_add(out, ", among the rounds that the filters choose.");
	else
		text_printf(out, ", in %s of %s.",
			    COUNT_OF_TEXT(findings->rounds, "round", "rounds"),
			    COUNT_OF_TEXT(findings->threads, "thread", "threads"));
	if (findings->frames && !findings->is_narrowed && !query->deadline_ns)
		text_printf(out, " None of %s missed its deadline.",
			    COUNT_OF_TEXT(findings->frames, "frame", "frames"));
	if (findings->unjudged && findings->baselines && !query->deadline_ns)
		text_printf(out, " %s has too few rounds to judge; its longest took %s.",
			    thread_label(model, findings->unjudged),
			    DURATION_TEXT(findings->unjudged_ns));
}
