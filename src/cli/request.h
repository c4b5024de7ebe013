/* What the command line asks for. */
#pragma once

#include "aggregate/assertion.h"
#include "aggregate/hist.h"
#include "output/output.h"
#include "query/subjects.h"

enum status {
	STATUS_DONE = 0,
	STATUS_BROKEN = 1,  /* a check has failed */
	STATUS_FAILED = 2,  /* bad usage, or nothing readable */
	STATUS_PARTIAL = 3, /* the file is cut or damaged, or a check cannot be decided */
};

#define NO_LIMIT SIZE_MAX

struct lttng_options {
	bool stats;
	bool freq;
	bool log;
	bool top;
	bool total;
	bool per_tid;
	bool per_prio;
	bool series;
	bool has_range;
	bool no_intersection;
	bool mi;
	bool metadata;
	bool test_compatibility;
	bool output_progress;
	bool no_progress;
	bool ignored;
};

struct request {
	const struct command *command;
	char *const *words;	   /* the whole command line */
	ARRAY(const char *) paths; /* or the words of record's command, with NULL after them */
	const struct subject *subject;
	struct query query;
	struct moment at;
	const char *sort;
	size_t limit;
	struct hist_options hist;
	const char *output;
	int64_t duration_ns;
	int64_t until_ns; /* the least wait that counts */
	int64_t keep_ns;
	int64_t cycles_per_second;
	struct assertions assertions;
	struct lttng_options lttng;
	enum wait_origin origin;
	enum output_format format;
	unsigned port;
	unsigned catches;
	unsigned jobs;
	bool has_by;
	bool by_cause;
	bool whole_path;
	bool has_limit;
	bool all;
	bool weigh_time;
	bool no_browser;
	bool force;
	bool help;
	bool mi_version;
	bool version;
};

/* The request points into `argv`. Clear it whether or not this succeeds. */
bool request_parse(struct request *request, int argc, char **argv, struct error *err);
void request_clear(struct request *request);
