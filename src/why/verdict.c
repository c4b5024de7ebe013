#include "why/verdict.h"

#include "output/actor_text.h"
#include "output/units.h"

/* Shares, in tenths, above which a sentence need not mention the rest. */
#define NEARLY_ALL 8
#define MOST 6

static bool is_share(int64_t part_ns, int64_t whole_ns, int tenths)
{
	return part_ns >= whole_ns / 10 * tenths;
}

void verdict_name(struct text *out, const struct model *model, uint32_t thread)
{
	actor_describe(out, model, actor_of(ACTOR_THREAD, thread), NAME_NONE);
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
	text_add(out, delay->open ? "at least " : "");
	units_duration(out, span_ns);
	if (all_late) {
		text_add(out, " late");
	} else if (delay->waiting_ns) {
		text_add(out, ", with ");
		units_duration(out, delay->waiting_ns);
		text_add(out, " of waiting");
	}
}

static void add_subject(struct text *out, const struct model *model, const struct part *part)
{
	const char *hedge = part->unsure_waker ? "likely " : "";

	if (!part->depth) {
		text_add(out, "it ");
		return;
	}
	if (part->depth == 1)
		text_printf(out, "its %swaker ", hedge);
	verdict_name(out, model, part->thread);
	if (part->depth > 1)
		text_printf(out, ", %s%u wakes before it,", hedge, part->depth);
	text_add_char(out, ' ');
}

void verdict_write(struct text *out, const struct model *model, const struct diagnosis *diagnosis,
		   enum why_mode mode)
{
	const struct finding *main = diagnosis->main;

	verdict_name(out, model, diagnosis->delay.thread);
	if (diagnosis->routine) {
		text_add(out, diagnosis->delay.open ? " was held up for at least " :
						      " was held up for ");
		units_duration(out, diagnosis->delay.end_ns - diagnosis->delay.start_ns);
		text_add(out, ", and nothing is to blame: its ");
		units_duration(out, diagnosis->delay.waiting_ns);
		text_add(out, " of waiting went on the wake-up itself.");
		return;
	}
	add_span(out, &diagnosis->delay, mode);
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
