/* The tables of options, for the parser, the help, the manual page and completions. */
#pragma once

#include "cli/request.h"

/* Each command takes some of these sets. */
enum option_set {
	OPTIONS_INTERVALS = 1 << 0,
	OPTIONS_THREADS = 1 << 1,
	OPTIONS_FILTERS = 1 << 2,
	OPTIONS_EVENTS = 1 << 3,
	OPTIONS_TIME = 1 << 4,
	OPTIONS_WINDOWS = 1 << 5,
	OPTIONS_GROUPS = 1 << 6,
	OPTIONS_ORDER = 1 << 7,
	OPTIONS_LIMIT = 1 << 8,
	OPTIONS_STATS = 1 << 9,
	OPTIONS_HIST = 1 << 10,
	OPTIONS_GENERAL = 1 << 11,
	OPTIONS_LTTNG = 1 << 12,
	OPTIONS_WHY = 1 << 13,
	OPTIONS_OUTPUT = 1 << 14,
	OPTIONS_SERVER = 1 << 15,
	OPTIONS_CHECK = 1 << 16,
	OPTIONS_RECORD = 1 << 17,
	OPTIONS_DIFF = 1 << 18,
};

#define OPTIONS_OF_VIEWS                                                                          \
	(OPTIONS_INTERVALS | OPTIONS_THREADS | OPTIONS_FILTERS | OPTIONS_TIME | OPTIONS_WINDOWS | \
	 OPTIONS_LIMIT | OPTIONS_GENERAL)

/* Each with the type of the request's member that takes it. */
enum argument_type {
	ARG_FLAG,	  /* bool */
	ARG_TEXT,	  /* const char * */
	ARG_COUNT,	  /* unsigned, from `least` to `most` */
	ARG_LARGE_COUNT,  /* 64 bits, from `least` up */
	ARG_CHOICE,	  /* an enum, in the order of the words of `argument` */
	ARG_DURATION,	  /* int64_t */
	ARG_LENGTH,	  /* likewise, above 0 */
	ARG_MICROSECONDS, /* likewise, written with no unit */
	ARG_MOMENT,	  /* struct moment */
	ARG_RANGES,	  /* struct ranges: "1,4-7" */
	ARG_GLOBS,	  /* struct globs */
};

struct option {
	const char *name;
	const char *argument; /* as help shows it; NULL for a flag */
	enum option_set set;
	const char *help;
	/* Either a function takes the value, or SETS() names its type and its member. */
	bool (*take)(struct request *request, const char *value, struct error *err);
	enum argument_type type;
	unsigned offset;
	unsigned least;
	unsigned most;
	const char *choices; /* for completions, where `argument` does not list them */
};

#define SETS(argument_type, member) \
	.type = (argument_type), .offset = offsetof(struct request, member)

/* Both end with a NULL name. Several of lttng-sched's share a name with ours, in other units. */
extern const struct option options[];
extern const struct option lttng_options[];

/* The next option in any of the sets, starting from NULL; or NULL after the last. */
const struct option *option_next(unsigned sets, const struct option *option);
/* It serves lttng-sched as well. */
bool option_take_period(struct request *request, const char *value, struct error *err);

/* values.c. An error says what a good value looks like. */
bool value_take(const struct option *option, struct request *request, const char *value,
		struct error *err);
bool value_count(const char *value, int64_t least, int64_t most, int64_t *count, struct error *err);
void value_globs(const char *value, struct globs *globs);
/* Adds a glob in which the name stands for itself, and the tail follows. */
void value_literal_glob(struct span name, const char *tail, struct globs *globs);
/* The position of the word among `choices`, which have | between them. */
bool value_choice(struct span word, const char *choices, unsigned *position, struct error *err);
