/* The one table of options, for the parser, the help, the manual page and completions. */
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
};

#define OPTIONS_OF_VIEWS                                                                          \
	(OPTIONS_INTERVALS | OPTIONS_THREADS | OPTIONS_FILTERS | OPTIONS_TIME | OPTIONS_WINDOWS | \
	 OPTIONS_LIMIT | OPTIONS_GENERAL)

struct option {
	const char *name;
	const char *argument; /* as help shows it; NULL for a flag */
	enum option_set set;
	const char *help;
	bool (*take)(struct request *request, const char *value, struct error *err);
	size_t flag; /* without an argument: the offset of the request's bool that it sets */
	const char *choices; /* for completions, where `argument` does not list them */
};

/* Ends with a NULL name. */
extern const struct option options[];

/* The heading that the set has in help. */
const char *option_set_title(enum option_set set);

/* These serve lttng-sched as well. */
bool option_take_tid(struct request *request, const char *value, struct error *err);
bool option_take_cpu(struct request *request, const char *value, struct error *err);
bool option_take_limit(struct request *request, const char *value, struct error *err);
bool option_take_buckets(struct request *request, const char *value, struct error *err);
bool option_take_period(struct request *request, const char *value, struct error *err);
