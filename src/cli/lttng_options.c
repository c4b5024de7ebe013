/* The options of lttng-sched, which are those of lttng-analyses. */
#include "cli/options.h"

static bool parse_time(struct span text, struct moment *moment, struct error *err)
{
	AUTO_FREE char *whole = alloc_string(text.start, span_length(text));
	int64_t ns;

	if (span_take_int(&text, &ns) && span_is_empty(text))
		*moment = moment_at(time_clamped(ns));
	else if (!moment_parse(whole, moment) || !moment_is_on_wall_clock(moment))
		return error_set(
			err,
			"needs HH:MM:SS[.ns], YYYY-MM-DD HH:MM:SS[.ns] or nanoseconds since 1970");
	moment->on_any_clock = true;
	return true;
}

static bool take_begin(struct request *request, const char *value, struct error *err)
{
	return request->lttng.has_range ||
	       parse_time(span_of(value), &request->question.query.begin, err);
}

static bool take_end(struct request *request, const char *value, struct error *err)
{
	return request->lttng.has_range ||
	       parse_time(span_of(value), &request->question.query.end, err);
}

static bool take_range(struct request *request, const char *value, struct error *err)
{
	struct span rest = span_trimmed(span_of(value));

	request->lttng.has_range = true;
	if (!span_take(&rest, "[") || !span_ends(rest, "]"))
		return error_set(err, "needs [BEGIN,END]");
	rest.end--;
	return parse_time(span_trimmed(span_split(&rest, ',')), &request->question.query.begin,
			  err) &&
	       parse_time(span_trimmed(rest), &request->question.query.end, err);
}

static bool take_procname(struct request *request, const char *value, struct error *err)
{
	(void)err;
	request->question.comm_option = "--procname";
	for (struct span rest = span_of(value); !span_is_empty(rest);)
		value_literal_glob(span_split(&rest, ','), "", &request->question.query.comms);
	return true;
}

static bool take_limit(struct request *request, const char *value, struct error *err)
{
	int64_t limit = INT64_MAX;
	bool ok = strcmp(value, "unlimited") == 0 || value_count(value, 0, INT64_MAX, &limit, err);

	request->question.limit = (size_t)limit;
	return ok;
}

static bool take_refresh(struct request *request, const char *value, struct error *err)
{
	int64_t *every_ns = &request->question.query.every_ns;

	return ((nanos_parse_decimal(span_of(value), NS_PER_S, every_ns) ||
		 nanos_parse_duration(span_of(value), every_ns)) &&
		*every_ns) ||
	       error_set(err, "needs a duration above 0, in s (the default), ms, us or ns");
}

#define OPTION(name, argument, ...)                        \
	{                                                  \
		name, argument, OPTIONS_LTTNG, __VA_ARGS__ \
	}
#define FLAG(name, help, member) OPTION(name, NULL, help, SETS(ARG_FLAG, member))

const struct option lttng_options[] = {
	FLAG("stats", "statistics (the default)", lttng.stats),
	FLAG("freq", "the frequency distribution", lttng.freq),
	FLAG("log", "every latency, ordered by switch-in time", lttng.log),
	FLAG("top", "the longest latencies", lttng.top),
	FLAG("total", "stats and freq for all threads together", lttng.total),
	FLAG("per-tid", "stats and freq for each thread (the default)", lttng.per_tid),
	FLAG("per-prio", "stats and freq for each priority", lttng.per_prio),
	OPTION("limit", "N|unlimited",
	       "the number of rows for --top (default 10); with --mi, also for --log and --stats",
	       take_limit),
	OPTION("freq-resolution", "N", "the number of buckets (default 20)",
	       SETS(ARG_COUNT, question.hist.buckets), .least = 1, .most = LINEAR_BUCKET_LIMIT),
	FLAG("freq-uniform", "use the same bucket edges for all groups", question.hist.uniform),
	FLAG("freq-series", "like --freq-uniform; with --mi, also put all groups in one table",
	     lttng.series),
	OPTION("procname", "NAMES", "exact names of wakees", take_procname),
	OPTION("tid", "LIST", "tids of wakees", SETS(ARG_RANGES, question.query.tids)),
	OPTION("cpu", "LIST", "CPUs of the switch-in", SETS(ARG_RANGES, question.query.cpus)),
	OPTION("min", "US", "at least this many microseconds",
	       SETS(ARG_MICROSECONDS, question.query.min_ns)),
	OPTION("max", "US", "at most this many microseconds",
	       SETS(ARG_MICROSECONDS, question.query.max_ns)),
	OPTION("begin", "TIME",
	       "HH:MM:SS[.ns], YYYY-MM-DD HH:MM:SS[.ns], or nanoseconds since 1970", take_begin),
	OPTION("end", "TIME", "likewise", take_end),
	OPTION("timerange", "[TIME,TIME]", "set --begin and --end together", take_range),
	FLAG("gmt", "read and show times in UTC", question.query.gmt),
	OPTION("refresh", "DURATION", "a report for each window of this length; also -r",
	       take_refresh),
	OPTION("period", "DEFINITION", "a report for each period between two matching events",
	       option_take_period),
	FLAG("no-intersection", "do not limit the analysis to the time that all streams cover",
	     lttng.no_intersection),
	FLAG("mi", "print results and errors as LAMI 1.0", lttng.mi),
	FLAG("metadata", "LAMI: describe the tables, and exit", lttng.metadata),
	FLAG("test-compatibility", "LAMI: only check whether the trace can be analysed",
	     lttng.test_compatibility),
	FLAG("output-progress", "LAMI: print progress lines first", lttng.output_progress),
	FLAG("mi-version", "LAMI: show its version, and exit", mi_version),
	FLAG("no-progress", "show no progress line", lttng.no_progress),
	OPTION("period-captures", "LIST", "accepted, and has no effect",
	       SETS(ARG_FLAG, lttng.ignored)),
	FLAG("skip-validation", "likewise", lttng.ignored),
	FLAG("progress-use-size", "likewise", lttng.ignored),
	FLAG("no-color", "likewise", lttng.ignored),
	FLAG("debug", "likewise", lttng.ignored),
	FLAG("help", "show help and exit", help),
	FLAG("version", "show the version and exit; also -V", version),
	{ NULL },
};
