/* The commands. Each has a file of its own and a line in commands.c. */
#pragma once

#include "cli/options.h"

struct run;

struct example {
	const char *arguments;
	const char *purpose;
};

enum operands { ONE_TRACE, MANY_TRACES, TWO_TRACES, NO_TRACE };

/* What a command does with rounds if --of is not given. */
enum rounds_use { ROUNDS_IF_ASKED, ROUNDS_BY_DEFAULT, ROUNDS_BESIDE_WAITS };

struct command {
	const char *name;
	const char *answers;
	const char *description;
	struct example examples[4];
	unsigned option_sets;
	enum operands operands;
	enum rounds_use rounds;
	bool skips_bad_traces; /* among many; a `run` must then call session_skip_bad_traces() */
	bool shows_stacks;     /* so it is about all states by default, and can fold its output */
	/* Optional: adds the columns that --sort can name. */
	void (*columns)(const struct question *question, struct column *columns);
	/* Optional: refuses options that do not go together. */
	bool (*check)(const struct request *request, struct error *err);
	/* One of these: a report alone, a command that does more, or one that opens no trace. */
	report_writer *report;
	bool (*run)(struct run *run, struct error *err);
	enum status (*run_alone)(const struct request *request, struct output *out);
};

/* Ends with NULL. The first is the default. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);

/* Refuses a start of waits from which no waker can be followed. */
bool command_check_origin(const struct request *request, struct error *err);

/* help.c and completions.c, which work from the tables of commands and options. */

/* For one command, or with NULL for the whole program. */
void help_write(struct output *out, const struct command *command);
/* In roff. */
void manual_write(struct text *out);
void completions_write_bash(struct text *out);
void completions_write_zsh(struct text *out);
void completions_write_fish(struct text *out);
