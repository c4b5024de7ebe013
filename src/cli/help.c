#include "cli/commands.h"

#include "output/paragraph.h"

#define HELP_WIDTH MIN(96, screen_width())
#define COMMAND_COLUMN 15
#define OPTION_COLUMN 26
#define EXAMPLE_COLUMN (HELP_WIDTH < 96 ? 8 : 56)

static const char introduction[] =
	"whylate finds the threads that were late in a trace, and explains why. TRACE is a "
	"trace.dat, a perf.data, an LTTng or uftrace directory, a Perfetto or systrace file, or "
	"text from ftrace, trace-cmd, perf or atrace. It can be compressed or archived. Use - for "
	"standard input.";

static const char exit_statuses[] =
	"0 means success, and 1 means that a check failed. 2 means wrong usage or an unreadable "
	"trace. 3 means that the answer is partial because a file is truncated, damaged or "
	"skipped, or that a check could not be decided.";

/* Goes on from the line that began at `line_start`, in a column of its own. */
static void add_in_column(struct text *out, size_t line_start, size_t column, const char *words)
{
	size_t used = out->count - line_start;

	if (used + 2 > column)
		text_printf(out, "\n%*s", (int)column, "");
	else
		text_add_repeated(out, " ", column - used);
	text_add_wrapped(out, words, column, column, HELP_WIDTH);
}

static const char *title_of(enum option_set set)
{
	static const struct {
		unsigned sets;
		const char *title;
	} titles[] = {
		{ OPTIONS_INTERVALS, "Intervals" },
		{ OPTIONS_THREADS | OPTIONS_FILTERS | OPTIONS_EVENTS,
		  "Filters (all options must match; in a list, any item can match)" },
		{ OPTIONS_LTTNG, "Options of lttng-sched" },
		{ OPTIONS_TIME | OPTIONS_WHY | OPTIONS_WINDOWS, "Time" },
		{ OPTIONS_HIST, "Histograms" },
		{ OPTIONS_RECORD, "Recording" },
		{ OPTIONS_CHECK, "Limits" },
		{ OPTIONS_DIFF, "Runs" },
		{ OPTIONS_OUTPUT | OPTIONS_SERVER, "Output" },
		{ OPTIONS_GENERAL, "General" },
	};

	for (size_t i = 0; i < COUNT_OF(titles); i++)
		if (titles[i].sets & set)
			return titles[i].title;
	return "Groups and rows";
}

static void write_example(struct text *out, const struct example *example)
{
	size_t start = out->count;

	text_printf(out, "  whylate %s", example->arguments);
	add_in_column(out, start, EXAMPLE_COLUMN, example->purpose);
}

static void write_options(struct output *out, unsigned sets)
{
	const char *title = NULL;

	for (const struct option *option = NULL; (option = option_next(sets, option));) {
		if (title != title_of(option->set))
			output_section(out, title = title_of(option->set));
		size_t start = out->text.count;
		text_printf(&out->text, "  --%s%s%s", option->name, option->argument ? " " : "",
			    option->argument ? option->argument : "");
		add_in_column(&out->text, start, OPTION_COLUMN, option->help);
	}
}

static void write_command(struct text *out, const struct command *command)
{
	size_t start = out->count;

	text_printf(out, "  %s", command->name);
	add_in_column(out, start, COMMAND_COLUMN, command->answers);
}

static void write_overview(struct output *out)
{
	text_add(&out->text, "Usage: whylate [COMMAND] [OPTIONS] TRACE\n\n");
	text_add_wrapped(&out->text, introduction, 0, 0, HELP_WIDTH);
	output_section(out, "Commands");
	for (const struct command *const *command = commands; *command; command++)
		write_command(&out->text, *command);
	output_section(out, "Examples");
	for (const struct command *const *command = commands; *command; command++)
		write_example(&out->text, &(*command)->examples[0]);
	write_options(out, OPTIONS_GENERAL);
	text_add(&out->text, "\nRun whylate COMMAND --help to see the filters and other options of "
			     "a command.\n");
	text_add(&out->text, "Exit status: ");
	text_add_wrapped(&out->text, exit_statuses, strlen("Exit status: "), 0, HELP_WIDTH);
}

void help_write(struct output *out, const struct command *command)
{
	static const char *const operands[] = { [ONE_TRACE] = "TRACE",
						[MANY_TRACES] = "TRACE...",
						[TWO_TRACES] = "BEFORE AFTER",
						[NO_TRACE] = "[-- COMMAND...]" };

	if (!command) {
		write_overview(out);
		return;
	}
	text_printf(&out->text, "Usage: whylate %s [OPTIONS] %s\n\n", command->name,
		    operands[command->operands]);
	text_add_wrapped(&out->text, command->description, 0, 0, HELP_WIDTH);
	output_section(out, "Examples");
	for (size_t i = 0; i < COUNT_OF(command->examples) && command->examples[i].arguments; i++)
		write_example(&out->text, &command->examples[i]);
	write_options(out, command->option_sets);
}

static void add_roff(struct text *out, const char *before, const char *words, const char *after)
{
	text_printf(out, "%s\\&", before);
	for (const char *at = words; *at; at++) {
		if (*at == '-' || *at == '\'' || *at == '\\')
			text_add(out, *at == '-' ? "\\-" : *at == '\'' ? "\\(aq" : "\\e");
		else
			text_add_char(out, *at);
	}
	text_add(out, after);
}

static void add_manual_options(struct text *out, const struct option *table)
{
	const char *title = NULL;

	for (const struct option *option = table; option->name; option++) {
		if (title != title_of(option->set))
			add_roff(out, ".SS ", title = title_of(option->set), "\n");
		add_roff(out, ".TP\n\\fB\\-\\-", option->name, "\\fR");
		if (option->argument)
			add_roff(out, " \\fI", option->argument, "\\fR");
		add_roff(out, "\n", option->help, "\n");
	}
}

void manual_write(struct text *out)
{
	text_add(out,
		 ".TH WHYLATE 1 \"\" \"whylate " WHYLATE_VERSION "\"\n"
		 ".SH NAME\nwhylate \\- find out why a thread was late\n"
		 ".SH SYNOPSIS\n.B whylate\n[\\fICOMMAND\\fR] [\\fIOPTIONS\\fR] \\fITRACE\\fR\n");
	add_roff(out, ".SH DESCRIPTION\n", introduction, "\n.SH COMMANDS\n");
	for (const struct command *const *at = commands; *at; at++) {
		const struct command *command = *at;

		add_roff(out, ".SS ", command->name, "\n");
		add_roff(out, "", command->description, "\n");
		for (size_t i = 0;
		     i < COUNT_OF(command->examples) && command->examples[i].arguments; i++) {
			add_roff(out, ".TP\n\\fBwhylate ", command->examples[i].arguments,
				 "\\fR\n");
			add_roff(out, "", command->examples[i].purpose, "\n");
		}
	}
	text_add(out, ".SH OPTIONS\n");
	add_manual_options(out, options);
	add_manual_options(out, lttng_options);
	add_roff(out, ".SH EXIT STATUS\n", exit_statuses, "\n");
	text_add(
		out,
		".SH ENVIRONMENT\n"
		".TP\n.B NO_COLOR\nTurns colour off.\n"
		".TP\n.B TMPDIR\nWhere piped or packed input is kept while it is read (/var/tmp).\n"
		".SH SEE ALSO\n.BR trace\\-cmd (1),\n.BR perf\\-sched (1),\n"
		"and the definitions and formats in share/doc/whylate.\n");
}
