#include "why/answer.h"

/* Shares, in tenths, above which a sentence need not mention the rest. */
#define NEARLY_ALL 8
#define MOST 6

static bool is_share(int64_t part_ns, int64_t whole_ns, int tenths)
{
	return part_ns >= whole_ns / 10 * tenths;
}

static void describe(struct text *out, const struct model *model, const struct finding *finding,
		     int64_t length_ns, size_t others)
{
	finding->longest.cause->describe(&(struct clause){
		out, model, &finding->longest, finding->on_several_cpus, length_ns, others });
}

void verdict_describe(struct text *out, const struct model *model, const struct finding *finding)
{
	describe(out, model, finding, TIME_NONE, 0);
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

void verdict_write(struct answer *answer, const struct model *model)
{
	const struct diagnosis *diagnosis = &answer->diagnosis;
	const struct finding *main = diagnosis->main;
	const struct delay *delay = &diagnosis->delay;
	struct text *out = &answer->verdict;

	text_add(out, thread_label(model, delay->thread));
	if (diagnosis->routine) {
		text_printf(out,
			    " was held up for %s%s, and nothing is to blame: its %s of waiting "
			    "went on the wake-up itself.",
			    delay->open ? "at least " : "",
			    DURATION_TEXT(delay->end_ns - delay->start_ns),
			    DURATION_TEXT(delay->waiting_ns));
		return;
	}
	add_span(out, delay, answer->mode);
	if (main) {
		bool stands_out = is_share(main->total_ns, diagnosis->cause_ns, MOST);
		bool as_one = !stands_out && !diagnosis->several_waiters &&
			      main->longest.cause->is_contention;

		text_add(out, stands_out || as_one ? ": " : ", in many parts; above all, ");
		add_subject(out, model, &main->longest);
		describe(out, model, main, as_one ? diagnosis->cause_ns : main->total_ns,
			 as_one ? diagnosis->culprits - 1 : 0);
	}
	text_add_char(out, '.');
}
