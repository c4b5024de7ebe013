/* The commands. Each has a file of its own and a line in commands.c. */
#pragma once

#include "cli/options.h"
#include "output/row.h"

struct session;

struct example {
	const char *arguments;
	const char *purpose;
};

enum operands { ONE_TRACE, MANY_TRACES, TWO_TRACES, NO_TRACE };

struct command {
	const char *name;
	const char *answers;
	const char *description;
	struct example examples[4];
	unsigned option_sets;
	enum operands operands;
	/* Optional: a row with the columns that --sort can name. */
	void (*columns)(const struct request *request, struct row *row);
	/* Optional: refuses options that do not go together. */
	bool (*check)(const struct request *request, struct error *err);
	bool (*run)(struct session *session, struct error *err);
	/* In place of that, for a command that has no trace to open. */
	enum status (*run_alone)(const struct request *request, struct output *out);
};

/* Ends with NULL. The first is the default. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);
