/* What the command line asks for. */
#pragma once

#include "lttng/sched_report.h"

enum status {
	STATUS_DONE = 0,
	STATUS_BROKEN = 1,  /* a check has failed */
	STATUS_FAILED = 2,  /* bad usage, or nothing readable */
	STATUS_PARTIAL = 3, /* the file is cut or damaged, or a check cannot be decided */
};

struct request {
	const struct command *command;
	char *const *words;	  /* the whole command line */
	struct question question; /* for record, `paths` is its command, with NULL after it */
	const char *output;
	int64_t duration_ns;
	kind_set until;	  /* the intervals that record watches, or 0 */
	int64_t until_ns; /* the least length that counts; 0 for rounds that are late */
	int64_t keep_ns;
	struct lttng_options lttng;
	enum output_format format;
	unsigned port;
	unsigned catches;
	bool has_origin;
	bool has_versus;
	bool has_proc_tid;
	bool no_browser;
	bool force;
	bool light;
	bool all_stacks;
	bool help;
	bool with_schema;
	bool mi_version;
	bool version;
};

/* parser.c. The request points into `argv`. Clear it whether or not this succeeds. */
bool request_parse(struct request *request, int argc, char **argv, struct error *err);
void request_clear(struct request *request);
