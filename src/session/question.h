/* What is asked of the traces, whether by the command line or by other code. */
#pragma once

#include "aggregate/assertion.h"
#include "aggregate/hist.h"
#include "query/subjects.h"

#define NO_LIMIT SIZE_MAX

struct question {
	ARRAY(const char *) paths;
	size_t before_count; /* of those, that diff takes as before a change; or 0 */
	ARRAY(const char *) baselines;
	const struct subject *subject;
	struct query query;
	struct moment at;
	const char *sort;
	const char *comm_option; /* that chose threads by name, if it is not --comm */
	size_t limit;		 /* NO_LIMIT if none was given */
	struct hist_options hist;
	int64_t cycles_per_second;
	struct symbol_paths symbol_paths;
	struct assertions assertions;
	/* The options that were given, as words for a shell that each start with a space. */
	struct text choosing_words;
	struct text reading_words; /* those that any question about the trace needs */
	struct text folder_words;  /* those of the second sort that name a folder from the root */
	enum wait_origin origin;
	enum { WEIGH_COUNT, WEIGH_TIME } weight;
	unsigned jobs;
	bool has_subject; /* by --of, or by an option that implies it */
	bool has_by;
	bool by_cause;
	bool whole_path;
	bool all;
	bool is_complete;
};

static inline size_t question_limit(const struct question *question, size_t by_default)
{
	return question->limit != NO_LIMIT ? question->limit : by_default;
}
