/* The first sentence of a finding about an app or a tracer's sample. Nothing is escaped yet. */
#include "why/answer.h"
#include "why/code.h"

#define PHASES_NAMED 5

static void add_app(struct text *out, const struct model *model, const struct finding *finding)
{
	const struct thread *thread = model_thread(model, finding->round.thread);
	const char *package = model_name(model, finding->round.name);

	if (!package || finding->round.name == thread->comm)
		text_add(out, thread_label(model, thread->id));
	else
		text_printf(out, "%s, in its thread %s,", package, thread_label(model, thread->id));
}

static void add_frames(struct text *out, const struct finding *finding)
{
	const char *frames = COUNT_OF_TEXT(finding_rounds(finding), "frame", "frames");
	const char *deadline = DURATION_TEXT(finding->app.deadline_ns);
	const char *length = DURATION_TEXT(round_length(&finding->round));

	if (finding->routine) {
		text_printf(out, " missed no deadline in %s: the longest took %s", frames, length);
	} else {
		text_printf(out, " missed the deadline of %s in %s of %s", deadline,
			    COUNT_TEXT(finding->all_late_rounds), frames);
		if (finding->late_rounds < finding->all_late_rounds)
			text_printf(out, ", %s%s of them for this reason",
				    finding->unexplained ? "at least " : "",
				    COUNT_TEXT(finding->late_rounds));
		text_printf(out, ": %s%s", finding_length_words(finding, false), length);
	}
	finding_add_usual(out, finding);
	if (finding->app.jank & JANK_APP_DEADLINE_MISSED)
		text_add(out, " (FrameTimeline: App Deadline Missed)");
}

static void add_launch(struct text *out, const struct model *model, const struct finding *finding)
{
	text_printf(out, " took %s%s to launch",
		    finding_length_words(finding, finding->round.flags & ROUND_OPEN),
		    DURATION_TEXT(round_length(&finding->round)));
	if (finding->app.launch_type)
		text_printf(out, " (a %s start)", model_name(model, finding->app.launch_type));
	if (finding_rounds(finding) > 1 && !finding->routine)
		text_printf(out, ", in %s of %s launches", COUNT_TEXT(finding->late_rounds),
			    COUNT_TEXT(finding_rounds(finding)));
	finding_add_usual(out, finding);
}

static void add_freeze(struct text *out, const struct finding *finding)
{
	text_printf(out, " could not draw or take input for %s%s",
		    finding_length_words(finding, finding->round.flags & ROUND_INCOMPLETE),
		    DURATION_TEXT(round_length(&finding->round)));
	if (finding->late_rounds > 1)
		text_printf(out, ", %s times", COUNT_TEXT(finding->late_rounds));
}

static void add_timerlat(struct text *out, const struct finding *finding)
{
	const char *samples = COUNT_OF_TEXT(finding->baseline.rounds, "sample", "samples");
	const char *length = DURATION_TEXT(round_length(&finding->round));

	if (finding->routine)
		text_printf(out, " was not unusually late in any of %s: the worst took %s", samples,
			    length);
	else
		text_printf(out, " was late in %s of %s: %s%s", COUNT_TEXT(finding->late_rounds),
			    samples,
			    finding_length_words(finding, finding->round.flags & ROUND_OPEN),
			    length);
	finding_add_usual(out, finding);
}

static void add_noise(struct text *out, const struct finding *finding)
{
	const uint32_t *counts = finding->noise_counts;

	text_printf(out, " met %s%s of %snoise on CPU %u", finding_length_words(finding, false),
		    DURATION_TEXT(round_length(&finding->round)),
		    finding->round.sample == SAMPLE_OF_HWLAT ? "hardware " : "",
		    finding->round.cpu);
	if (finding->baseline.rounds > 1 && !finding->routine)
		text_printf(out, ", in %s of %s samples", COUNT_TEXT(finding->late_rounds),
			    COUNT_TEXT(finding->baseline.rounds));
	if (finding->round.sample == SAMPLE_OF_OSNOISE_PERIOD)
		text_printf(out,
			    ". Of that period's gaps, %u came from hardware, %u from interrupts, "
			    "%u from softirqs and %u from threads",
			    counts[NOISE_OF_HARDWARE], counts[NOISE_OF_IRQS],
			    counts[NOISE_OF_SOFTIRQS], counts[NOISE_OF_THREADS]);
}

bool finding_add_stated_lateness(struct text *out, const struct model *model,
				 const struct answer *answer)
{
	const struct finding *finding = answer->finding;
	const struct code *code = &answer->diagnosis.code;

	if (!finding->round.app && !finding->round.sample && !finding->is_frozen)
		return false;
	add_app(out, model, finding);
	if (finding->is_frozen)
		add_freeze(out, finding);
	else if (finding->app.kind == KIND_FRAME)
		add_frames(out, finding);
	else if (finding->app.kind == KIND_STARTUP)
		add_launch(out, model, finding);
	else if (finding->round.sample == SAMPLE_OF_TIMERLAT)
		add_timerlat(out, finding);
	else if (finding->round.sample == SAMPLE_OF_WAKEUP)
		text_printf(out, " took %s%s to run after its wake-up",
			    finding_length_words(finding, false),
			    DURATION_TEXT(round_length(&finding->round)));
	else if (finding->round.sample != SAMPLE_OF_SECTION)
		add_noise(out, finding);
	else
		text_printf(out, " kept %s off for %s%s%s", code_section_words(code),
			    DURATION_TEXT(round_length(&finding->round)),
			    code->section ? ", in " : "", model_name(model, code->section) ?: "");
	text_add(out, ". ");
	return true;
}

void phases_describe(struct text *out, const struct model *model, const struct phases *phases)
{
	for (size_t i = 0; i < MIN(phases->count, PHASES_NAMED); i++) {
		const struct launch_phase *phase = &phases->items[i];

		text_printf(out, "%s%s %s%s (%s %s)",
			    i ? "; " : "By phase: ", DURATION_TEXT(phase->total_ns),
			    phase->name ? "in " : "outside its slices",
			    model_name(model, phase->name) ?: "", DURATION_TEXT(phase->cause_ns),
			    phase->cause->gist);
	}
	text_add(out, phases->count ? "." : "");
	if (phases->binder_ns)
		text_printf(out, " Its binder calls took %s of that.",
			    DURATION_TEXT(phases->binder_ns));
}
