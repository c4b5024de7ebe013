/* The notes that go with a verdict. Each may be empty. */
#include "why/answer.h"

#include "rounds/roles.h"
#include "why/code.h"

#include <inttypes.h>

#define CPUS_NAMED 8

static void start_sentence(struct text *out)
{
	text_add(out, out->count ? " " : "");
}

/* The list is as in "0-3,8". */
static bool allows_any(const char *list, const struct diagnosis *diagnosis)
{
	for (struct span rest = span_of(list); !span_is_empty(rest);) {
		struct span range = span_split(&rest, ',');
		int64_t low = 0;

		span_take_int(&range, &low);
		int64_t high = low;
		if (span_take(&range, "-"))
			span_take_int(&range, &high);
		foreach (cpu, &diagnosis->idle_cpus)
			if (*cpu >= low && *cpu <= high)
				return true;
	}
	return false;
}

static void add_idle_cpus(struct text *out, const struct model *model,
			  const struct diagnosis *diagnosis)
{
	const char *allowed =
		machine_fact(model_info(model)->machine, "thread %d cpus",
			     model_thread(model, diagnosis->main->longest.thread)->tid);
	size_t count = diagnosis->idle_cpus.count;

	start_sentence(out);
	if (count > CPUS_NAMED)
		text_printf(out, "%zu other CPUs", count);
	else
		text_add(out, count > 1 ? "CPUs " : "CPU ");
	for (size_t i = 0; count <= CPUS_NAMED && i < count; i++)
		text_printf(out, "%s%d",
			    !i		  ? "" :
			    i + 1 < count ? ", " :
					    " and ",
			    diagnosis->idle_cpus.items[i]);
	text_printf(out, " %s mostly idle %s, ", count > 1 ? "were" : "was",
		    part_total_is_dense(diagnosis->main) ? "meanwhile" :
							   "in its longest such wait");
	if (!allowed)
		text_add(out, "so check the waiter's affinity, which this trace does not show.");
	else if (allows_any(allowed, diagnosis))
		text_printf(out,
			    "and the waiter's affinity (%s) would have allowed it to run there.",
			    allowed);
	else
		text_printf(out, "but the waiter's affinity allows only CPU%s %s.",
			    strpbrk(allowed, ",-") ? "s" : "", allowed);
}

/* Queued threads, idle CPUs and priority inheritance. */
static void add_circumstances(struct text *out, const struct model *model,
			      const struct diagnosis *diagnosis)
{
	const struct part *main = &diagnosis->main->longest;
	bool is_dense = part_total_is_dense(diagnosis->main);

	text_add(out, diagnosis->insight.note ?: "");
	if (diagnosis->queued > 1)
		text_printf(out, "%u threads were queued on CPU %u%s.", diagnosis->queued,
			    main->cpu, is_dense ? "" : " in its longest such wait");
	else if (diagnosis->queued && is_dense)
		text_printf(out, "Only %s was queued on CPU %u.", thread_label(model, main->thread),
			    main->cpu);
	if (diagnosis->idle_cpus.count && !main->pending &&
	    !thread_is_per_cpu(model, model_thread(model, main->thread)))
		add_idle_cpus(out, model, diagnosis);
	if (diagnosis->boosted || main->cause->if_not_boosted)
		start_sentence(out);
	if (diagnosis->boosted)
		text_printf(out, "Priority inheritance raised %s to %s.",
			    thread_label(model, diagnosis->boosted),
			    prio_label(model, diagnosis->boosted_prio));
	else if (main->cause->if_not_boosted)
		text_add(out, main->cause->if_not_boosted);
}

static void add_recurrence(struct text *out, const struct recurrence *recurrence)
{
	if (recurrence->delays == 1)
		text_printf(out, "It is this thread's only delay of %s or more.",
			    DURATION_TEXT(recurrence->floor_ns));
	else if (recurrence->delays)
		text_printf(out,
			    "%" PRIu64 " of this thread's %" PRIu64
			    " delays of %s or more %s this cause and culprit, %s in all.",
			    recurrence->alike, recurrence->delays,
			    DURATION_TEXT(recurrence->floor_ns),
			    recurrence->alike > 1 ? "have" : "has",
			    DURATION_TEXT(recurrence->alike_ns));
}

/* A client that its own server preempts would only wait for the reply instead. */
static bool needs_holder(const struct diagnosis *diagnosis)
{
	const struct part *main = &diagnosis->main->longest;

	foreach (total, &diagnosis->totals)
		if (total->longest.depth == main->depth + 1 && main->cause == &shared_cause &&
		    total->last_ns > main->end_ns && !diagnosis_blames_crowd(diagnosis) &&
		    actor_of(ACTOR_THREAD, total->longest.thread) == main->by)
			return true;
	return false;
}

/* What to do about a thread that was busy while the victim needed it; or NULL. */
static const char *remedy_for_link(const struct model *model, const struct answer *answer)
{
	const struct finding *finding = answer->finding;
	const char *busy = thread_label(model, answer->diagnosis.main->longest.thread);

	if (!finding || finding->via == VIA_NOBODY)
		return NULL;
	if (finding->via == VIA_PIPE)
		return label_printf(model,
				    "Make %s keep reading while it works, or make the "
				    "buffer larger (F_SETPIPE_SZ, SO_SNDBUF).",
				    busy);
	if (finding->via != VIA_LOCK ||
	    (answer->diagnosis.main->longest.depth > 1 && !finding->lock.owners))
		return NULL;
	if (finding->lock.type >= LOCK_MUTEX && finding->lock.type <= LOCK_RT_MUTEX)
		return label_printf(
			model,
			"The kernel holds that lock for a whole system call. Have %s "
			"make smaller calls, or stop sharing the file or the address space.",
			busy);
	return label_printf(model, "Have %s do that work without the lock, or split the lock.",
			    busy);
}

static void add_remedy(struct text *out, const struct model *model, const struct answer *answer)
{
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct part *main = &diagnosis->main->longest;
	const char *for_link =
		main->waits || main->interrupted ? NULL : remedy_for_link(model, answer);
	const char *remedy = diagnosis->insight.remedy;

	if (diagnosis->code.section) {
		text_printf(out, "Shorten the time for which %s keeps %s off.",
			    model_name(model, diagnosis->code.section),
			    code_section_words(&diagnosis->code));
		return;
	}
	if (diagnosis->delay.sample == SAMPLE_OF_HWLAT) {
		text_add(out, "Look at the firmware's settings, such as SMIs and power management, "
			      "or at the hypervisor.");
		return;
	}
	if (diagnosis->slices.awaits_collection) {
		text_add(out, "Allocate less, above all in code that runs for each frame.");
		return;
	}
	if (needs_holder(diagnosis)) {
		text_printf(out,
			    "It then waited for %s itself, so a higher priority would not help: "
			    "profile that thread.",
			    thread_label(model, actor_id(main->by)));
		return;
	}
	if (!remedy && !for_link && main->cause == &running_cause && diagnosis->code.culprit)
		remedy = "Make that code faster, or take it off this path.";
	if (!remedy && !for_link)
		remedy = main->cause->choose_remedy ? main->cause->choose_remedy(model, main) :
						      main->cause->remedy;
	text_printf(out, "%s%s%s", for_link ?: "", for_link && remedy ? " " : "", remedy ?: "");
}

static void add_stack(struct text *out, const struct model *model, const char *whose,
		      const char *verb, stack_id stack)
{
	SCOPED(text) frames = { 0 };

	code_add_stack(&frames, model, stack);
	if (frames.count)
		text_printf(out, "%s %s in: %s", whose, verb, text_string(&frames));
}

static void add_stacks(struct answer *answer, const struct model *model)
{
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct code *code = &diagnosis->code;
	bool is_of_crowd = code_is_of_crowd(diagnosis);

	add_stack(&answer->notes[NOTE_STUCK_STACK], model,
		  thread_label(model, diagnosis->delay.thread), "slept", code->stuck);
	add_stack(&answer->notes[NOTE_LAST_STACK], model,
		  thread_label(model, diagnosis->main->longest.thread), "slept", code->last);
	add_stack(&answer->notes[NOTE_CULPRIT_STACK], model,
		  is_of_crowd ? "The holders" :
				actor_label(model, diagnosis_culprit(diagnosis), NAME_NONE),
		  code->culprit_slept ? "slept" : "ran", code->culprit);
	if (code->of_tracer) {
		text_add(&answer->notes[NOTE_TRACER_STACK],
			 diagnosis->delay.sample == SAMPLE_OF_TIMERLAT ?
				 "The timer's interrupt came in " :
			 diagnosis->delay.sample ? "The section ended in " :
						   "The wake was made in ");
		code_add_stack(&answer->notes[NOTE_TRACER_STACK], model, code->of_tracer);
	}
}

static bool is_timer(const struct model *model, actor handler)
{
	return actor_id(handler) && strstr(model_name(model, actor_id(handler)), "timer");
}

static void add_missing(struct text *out, bool wanted, const char *events)
{
	if (wanted)
		text_printf(out, "%s%s", out->count ? "; " : "For a more precise answer, record ",
			    events);
}

/* The events that would make the answer sharper. */
static void add_events(struct text *out, const struct model *model,
		       const struct diagnosis *diagnosis)
{
	const struct survey *survey = model_survey(model);
	const struct part *main = &diagnosis->main->longest;
	const struct part *first = &diagnosis->totals.items[0].longest;
	bool is_unknown = main->cause == &unknown_cause;
	const char *for_cause = main->cause->missing_events && !diagnosis->insight.is_proved ?
					main->cause->missing_events(survey, main) :
					NULL;

	if (diagnosis->delay.sample && is_unknown)
		text_add(out,
			 "For a more precise answer, record the osnoise events, which name each "
			 "source.");
	if (!survey_has(survey, EVENT_SWITCH) || diagnosis->delay.sample)
		return;
	add_missing(out,
		    !survey_has_wakes(survey) ||
			    (main->unsure_waker && !survey_has(survey, EVENT_WAKING)),
		    "sched_waking, for wakers");
	add_missing(out, !survey_has_interrupts(survey) && !main->cause->ignores_interrupts,
		    "irq and irq_vectors, to tell interrupts from threads");
	add_missing(out,
		    main->waits && survey->cpus > 1 && !survey_has(survey, EVENT_MIGRATE) &&
			    (is_unknown || main->likely || !survey_has(survey, EVENT_WAKEUP)),
		    "sched_migrate_task, to follow it between CPUs");
	add_missing(out, for_cause, for_cause);
	add_missing(out,
		    main->cause == &sleeping_cause && !main->blocked_in && !diagnosis->code.last &&
			    !diagnosis->slices.name,
		    "stacks (whylate record --stacks), to see where it slept");
	add_missing(out, diagnosis->insight.missing_events, diagnosis->insight.missing_events);
	add_missing(out,
		    !main->depth && first->by_waker && !survey_has_timers(survey) &&
			    is_timer(model, first->by),
		    "the hrtimer events, to see whether its timer was late");
	text_add(out, out->count ? "." : "");
}

void answer_make_notes(struct answer *answer, const struct model *model)
{
	if (answer->diagnosis.routine)
		return;
	add_stacks(answer, model);
	if (answer->finding && answer->finding->routine)
		return;
	if (!answer->diagnosis.delay.sample)
		add_circumstances(&answer->notes[NOTE_CIRCUMSTANCES], model, &answer->diagnosis);
	if (answer->recurrence.delays > 1 || !answer->is_in_part_of_trace)
		add_recurrence(&answer->notes[NOTE_RECURRENCE], &answer->recurrence);
	add_remedy(&answer->notes[NOTE_REMEDY], model, answer);
	add_events(&answer->notes[NOTE_EVENTS], model, &answer->diagnosis);
}
