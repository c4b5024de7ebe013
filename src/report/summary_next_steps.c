#include "report/summary_parts.h"

#include "output/actor_text.h"
#include "output/escape.h"
#include "output/paragraph.h"

#include <inttypes.h>

#define STEP_LIMIT 4

struct steps {
	const struct session *session;
	bool is_of_rounds;
	size_t count;
	struct text commands[STEP_LIMIT];
	const char *purposes[STEP_LIMIT];
};

static void add_rounds_options(struct text *command, const struct query *query)
{
	if (query->deadline_ns % NS_PER_US)
		text_printf(command, " --deadline %" PRId64 "ns", query->deadline_ns);
	else if (query->deadline_ns)
		text_printf(command, " --deadline %" PRId64 "us", query->deadline_ns / NS_PER_US);
}

static void add_path_option(struct text *command, const char *option, const char *path)
{
	if (!path)
		return;
	text_printf(command, " --%s=", option);
	escape_for_shell(command, path);
}

/* Each command keeps the options that change what the trace means. */
__attribute__((format(printf, 3, 4))) static void add_step(struct steps *steps, const char *purpose,
							   const char *format, ...)
{
	const struct question *question = steps->session->question;
	struct text *command = &steps->commands[steps->count];
	va_list arguments;

	steps->purposes[steps->count++] = purpose;
	text_add(command, "whylate ");
	va_start(arguments, format);
	text_vprintf(command, format, arguments);
	va_end(arguments);
	if (steps->is_of_rounds)
		add_rounds_options(command, &question->query);
	else if (question->origin != FROM_WAKING && strcmp(format, "info") != 0)
		text_add(command,
			 question->origin == FROM_TIMER ? " --from timer" : " --from wakeup");
	if (span_starts(span_of(format), "why")) {
		add_path_option(command, "symfs", question->symbol_paths.symfs);
		add_path_option(command, "kallsyms", question->symbol_paths.kallsyms);
	}
	if (question->cycles_per_second)
		text_printf(command, " --clock-hz %" PRId64, question->cycles_per_second);
	text_add(command,
		 question->paths.items[0][0] == '-' && question->paths.items[0][1] ? " -- " : " ");
	escape_for_shell(command, question->paths.items[0]);
}

static void write_for_people(struct steps *steps)
{
	struct output *out = steps->session->out;
	size_t widest = 0;
	bool fits = true;

	output_section(out, "Next");
	for (size_t i = 0; i < steps->count; i++)
		widest = MAX(widest, terminal_width(span_of(text_string(&steps->commands[i]))));
	for (size_t i = 0; i < steps->count; i++)
		fits &= widest + strlen(steps->purposes[i]) + strlen("    # ") <= screen_width();
	for (size_t i = 0; i < steps->count; i++) {
		const char *command = text_string(&steps->commands[i]);

		text_printf(&out->text, "  %s", command);
		if (fits) {
			text_add_repeated(&out->text, " ",
					  widest - terminal_width(span_of(command)));
			output_emphasise(out, EMPHASIS_DIM);
			text_printf(&out->text, "  # %s", steps->purposes[i]);
			output_plain(out);
		}
		text_add_char(&out->text, '\n');
	}
}

static void write_json(struct steps *steps)
{
	SCOPED(text) lines = { 0 };

	for (size_t i = 0; i < steps->count; i++)
		text_printf(&lines, "%s\n", text_string(&steps->commands[i]));
	json_add_lines(&steps->session->out->text, "next", &lines);
}

void next_steps_write(const struct session *session, struct next_thread thread)
{
	struct steps steps = { session, thread.was_late };
	int tid = model_thread(session->model, thread.id)->tid;

	if (thread.was_late) {
		add_step(&steps, "where the time went", "why --tid %d", tid);
		add_step(&steps, "how long its rounds take", "hist --of rounds --tid %d", tid);
		add_step(&steps, "figures for every thread's rounds", "stats --of rounds");
	} else if (thread.id) {
		bool has_cpus = model_survey(session->model)->has_cpu_column;

		if (has_cpus && session->question->origin != FROM_WAKEUP)
			add_step(&steps, "the causes of its worst waits", "why --of waits --tid %d",
				 tid);
		else
			add_step(&steps, "its worst waits, and who woke it", "top --tid %d", tid);
		if (has_cpus)
			add_step(&steps, "who delays it, by length of wait",
				 "hist --blame --tid %d", tid);
		add_step(&steps, "figures for every thread", "stats");
	} else {
		const struct survey *survey = model_survey(session->model);

		if (subject_is_held(&subjects[SUBJECT_CALLS], survey) &&
		    session_has_nanoseconds(session))
			add_step(&steps, "why the slowest calls were slow", "why --of calls");
		for (size_t of = 0; of < SUBJECT_COUNT && steps.count + 1 < STEP_LIMIT; of++)
			if (!subject_is_of_threads(&subjects[of]) &&
			    subject_is_held(&subjects[of], survey) &&
			    (of == SUBJECT_CALLS || session_has_nanoseconds(session)))
				add_step(&steps, "figures for each name", "stats --of %s",
					 subjects[of].name);
		add_step(&steps, "what the trace contains and lacks", "info");
	}
	if (session->out->format == FORMAT_TEXT)
		write_for_people(&steps);
	else
		write_json(&steps);
	for (size_t i = 0; i < steps.count; i++)
		text_clear(&steps.commands[i]);
}
