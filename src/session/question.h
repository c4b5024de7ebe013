/* What is asked of the traces, whether by the command line or by other code. */
#pragma once

#include "aggregate/assertion.h"
#include "aggregate/hist.h"
#include "query/subjects.h"

#define NO_LIMIT SIZE_MAX

struct question {
	ARRAY(const char *) paths;
	const struct subject *subject;
	struct query query;
	struct moment at;
	const char *sort;
	size_t limit;
	struct hist_options hist;
	int64_t cycles_per_second;
	struct assertions assertions;
	enum wait_origin origin;
	unsigned jobs;
	bool has_by;
	bool by_cause;
	bool whole_path;
	bool has_limit;
	bool all;
	bool weigh_time;
};

static inline size_t question_limit(const struct question *question, size_t by_default)
{
	return question->has_limit ? question->limit : by_default;
}
