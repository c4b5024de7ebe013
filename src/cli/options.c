#include "cli/options.h"

#include "cli/values.h"

#define JOB_LIMIT 64
#define SUBJECTS "waits|states|calls|irqs|power"
#define ORIGINS "waking|wakeup|timer"
#define FORMATS "text|csv|json|jsonl"
#define UNITS "ns|us|ms|s|m"
#define GROUPS "thread|process|comm|name|kind|prio|cpu|trace|total|cause"
#define CATCH_LIMIT 10000
#define WEIGHTS "count|time"

static bool take_of(struct request *request, const char *value, struct error *err)
{
	unsigned position;

	if (!value_choice(span_of(value), SUBJECTS, &position, err))
		return false;
	request->question.subject = &subjects[position];
	return true;
}

static bool take_from(struct request *request, const char *value, struct error *err)
{
	unsigned position;
	bool ok = value_choice(span_of(value), ORIGINS, &position, err);

	request->question.origin = (enum wait_origin)position;
	return ok;
}

bool option_take_tid(struct request *request, const char *value, struct error *err)
{
	return value_ranges(value, &request->question.query.tids, err);
}

static bool take_pid(struct request *request, const char *value, struct error *err)
{
	return value_ranges(value, &request->question.query.pids, err);
}

bool option_take_cpu(struct request *request, const char *value, struct error *err)
{
	return value_ranges(value, &request->question.query.cpus, err);
}

static bool take_prio(struct request *request, const char *value, struct error *err)
{
	return value_ranges(value, &request->question.query.prios, err);
}

static bool take_comm(struct request *request, const char *value, struct error *err)
{
	(void)err;
	value_globs(value, &request->question.query.comms);
	return true;
}

static bool take_name(struct request *request, const char *value, struct error *err)
{
	(void)err;
	value_globs(value, &request->question.query.names);
	return true;
}

static bool take_func(struct request *request, const char *value, struct error *err)
{
	request->question.subject = &subjects[SUBJECT_CALLS];
	return take_name(request, value, err);
}

static bool take_kind(struct request *request, const char *value, struct error *err)
{
	struct span rest = span_of(value);
	struct text choices = { 0 };
	unsigned kind;
	bool ok;

	for (kind = 0; kind < KIND_COUNT; kind++)
		text_printf(&choices, "%s%s", kind ? "|" : "", interval_kind_name(kind));
	do {
		ok = value_choice(span_trimmed(span_split(&rest, ',')), choices.items, &kind, err);
		request->question.query.kinds |= KIND_BIT(kind);
	} while (ok && !span_is_empty(rest));
	text_clear(&choices);
	return ok;
}

static bool take_min(struct request *request, const char *value, struct error *err)
{
	return value_duration(value, &request->question.query.min_ns, err);
}

static bool take_max(struct request *request, const char *value, struct error *err)
{
	return value_duration(value, &request->question.query.max_ns, err);
}

static bool take_begin(struct request *request, const char *value, struct error *err)
{
	return value_moment(value, &request->question.query.begin, err);
}

static bool take_end(struct request *request, const char *value, struct error *err)
{
	return value_moment(value, &request->question.query.end, err);
}

static bool take_at(struct request *request, const char *value, struct error *err)
{
	return value_moment(value, &request->question.at, err);
}

static bool take_every(struct request *request, const char *value, struct error *err)
{
	return value_length(value, &request->question.query.every_ns, err);
}

bool option_take_period(struct request *request, const char *value, struct error *err)
{
	if (!request->question.query.periods)
		request->question.query.periods = NEW(struct period_rules);
	return period_rules_add(request->question.query.periods, value, err);
}

static bool take_event(struct request *request, const char *value, struct error *err)
{
	(void)err;
	value_globs(value, &request->question.query.events);
	return true;
}

static bool take_by(struct request *request, const char *value, struct error *err)
{
	static const unsigned bits[] = { BY_THREAD, BY_PROCESS, BY_COMM,  BY_NAME, BY_KIND,
					 BY_PRIO,   BY_CPU,	BY_TRACE, 0,	   0 };
	struct span rest = span_of(value);
	unsigned position;

	request->question.has_by = true;
	do {
		if (!value_choice(span_trimmed(span_split(&rest, ',')), GROUPS, &position, err))
			return false;
		request->question.query.by |= bits[position];
		request->question.by_cause |= position + 1 == COUNT_OF(bits);
	} while (!span_is_empty(rest));
	return true;
}

static bool take_sort(struct request *request, const char *value, struct error *err)
{
	(void)err;
	request->question.sort = value;
	return true;
}

bool option_take_limit(struct request *request, const char *value, struct error *err)
{
	int64_t limit = 0;
	bool ok = value_count(value, 0, INT64_MAX, &limit, err);

	request->question.limit = (size_t)limit;
	request->question.has_limit = true;
	return ok;
}

static bool take_scale(struct request *request, const char *value, struct error *err)
{
	int64_t *ratio = &request->question.hist.ratio;

	if (strcmp(value, "linear") == 0) {
		*ratio = 0;
		return true;
	}
	if (span_starts(span_of(value), "log"))
		value += strlen("log");
	return (nanos_parse_decimal(span_of(value), RATIO_DENOMINATOR, ratio) &&
		*ratio >= RATIO_MINIMUM && *ratio <= RATIO_MAXIMUM) ||
	       error_set(err, "takes log2, linear, or a ratio from 1.01 to 1000");
}

static bool take_unit(struct request *request, const char *value, struct error *err)
{
	request->question.hist.unit_ns = nanos_of_unit(span_of(value));
	return request->question.hist.unit_ns || error_set(err, "takes " UNITS);
}

bool option_take_buckets(struct request *request, const char *value, struct error *err)
{
	int64_t buckets = 0;
	bool ok = value_count(value, 1, LINEAR_BUCKET_LIMIT, &buckets, err);

	request->question.hist.buckets = (uint32_t)buckets;
	return ok;
}

static bool take_weight(struct request *request, const char *value, struct error *err)
{
	unsigned position;
	bool ok = value_choice(span_of(value), WEIGHTS, &position, err);

	request->question.weigh_time = position == 1;
	return ok;
}

static bool take_format(struct request *request, const char *value, struct error *err)
{
	unsigned position;
	bool ok = value_choice(span_of(value), FORMATS, &position, err);

	request->format = (enum output_format)position;
	return ok;
}

static bool take_jobs(struct request *request, const char *value, struct error *err)
{
	int64_t jobs = 0;
	bool ok = value_count(value, 1, JOB_LIMIT, &jobs, err);

	request->question.jobs = (unsigned)jobs;
	return ok;
}

static bool take_clock_hz(struct request *request, const char *value, struct error *err)
{
	return value_count(value, 1, INT64_MAX, &request->question.cycles_per_second, err);
}

static bool take_assert(struct request *request, const char *value, struct error *err)
{
	struct assertion assertion;

	if (!assertion_parse(&assertion, value, err))
		return false;
	ARRAY_PUSH(&request->question.assertions, assertion);
	return true;
}

static bool take_duration(struct request *request, const char *value, struct error *err)
{
	return value_length(value, &request->duration_ns, err);
}

static bool take_keep(struct request *request, const char *value, struct error *err)
{
	return value_length(value, &request->keep_ns, err);
}

static bool take_until(struct request *request, const char *value, struct error *err)
{
	struct span rest = span_of(value);
	struct span subject = span_trimmed(span_split(&rest, '>'));
	bool allows_equal = span_take(&rest, "=");

	if (!span_equals(subject, "wait") ||
	    !nanos_parse_duration(span_trimmed(rest), &request->until_ns) || !request->until_ns)
		return error_set(err, "takes a limit such as 'wait>10ms', in quotes for the shell");
	request->until_ns += !allows_equal;
	return true;
}

static bool take_count(struct request *request, const char *value, struct error *err)
{
	int64_t count = 0;
	bool ok = value_count(value, 1, CATCH_LIMIT, &count, err);

	request->catches = (unsigned)count;
	return ok;
}

static bool take_output(struct request *request, const char *value, struct error *err)
{
	request->output = value;
	return *value || error_set(err, "needs the name of a file");
}

static bool take_port(struct request *request, const char *value, struct error *err)
{
	int64_t port = 0;
	bool ok = value_count(value, 0, UINT16_MAX, &port, err);

	request->port = (unsigned)port;
	return ok;
}

#define FLAG(member) .flag = offsetof(struct request, member)

const struct option options[] = {
	{ "of", SUBJECTS, OPTIONS_INTERVALS,
	  "waits for a CPU (the default), every state of a thread's life, calls and marked slices, "
	  "runs of interrupt and other handlers, or power states",
	  take_of },
	{ "from", ORIGINS, OPTIONS_INTERVALS,
	  "start a woken wait at sched_waking (the default), at sched_wakeup as schedstat does, or "
	  "when its timer was due as cyclictest does",
	  take_from },

	{ "tid", "LIST", OPTIONS_THREADS, "thread ids, such as 812,900-910", option_take_tid },
	{ "pid", "LIST", OPTIONS_THREADS, "process ids", take_pid },
	{ "comm", "GLOBS", OPTIONS_THREADS, "thread names, such as 'audio*,mixer'", take_comm },
	{ "name", "GLOBS", OPTIONS_FILTERS, "names of functions, slices, handlers or power states",
	  take_name },
	{ "func", "GLOBS", OPTIONS_FILTERS,
	  "calls of these functions or slices: --of calls --name GLOBS", take_func },
	{ "cpu", "LIST", OPTIONS_THREADS, "CPUs; a wait's is that of its switch-in",
	  option_take_cpu },
	{ "prio", "LIST", OPTIONS_FILTERS, "kernel priorities: 0-98 is real-time, 120 is nice 0",
	  take_prio },
	{ "kind", "LIST", OPTIONS_FILTERS,
	  "of waits: woken, new, preempted; of states also running, sleeping, blocked, stopped; of "
	  "calls: function, slice; of irqs: irq, softirq, tasklet, nmi, timer, work, raised, "
	  "queued; of power: idle, freq, device, wakelock, usage, missed",
	  take_kind },
	{ "min", "DURATION", OPTIONS_FILTERS, "at least this long, such as 250us", take_min },
	{ "max", "DURATION", OPTIONS_FILTERS, "at most this long", take_max },

	{ "event", "GLOBS", OPTIONS_EVENTS,
	  "names of events, such as 'sched_wak*'; for record, more to record, also as block or "
	  "block:block_rq_issue",
	  take_event },

	{ "begin", "TIME", OPTIONS_TIME,
	  "keep what ends from then on: 31.267 as the trace prints it, +1.5s from its start, "
	  "or 14:03:22.5 where it has a wall clock",
	  take_begin },
	{ "end", "TIME", OPTIONS_TIME, "keep what ends up to then", take_end },
	{ "gmt", NULL, OPTIONS_TIME, "read and show times of day in UTC",
	  FLAG(question.query.gmt) },
	{ "at", "TIME", OPTIONS_WHY, "with one thread: its time off the CPU around that moment",
	  take_at },
	{ "path", NULL, OPTIONS_WHY,
	  "with one thread: all from --begin to --end, along its critical path",
	  FLAG(question.whole_path) },
	{ "every", "DURATION", OPTIONS_WINDOWS, "a report for each window of this length",
	  take_every },

	{ "period", "DEFINITION", OPTIONS_WINDOWS,
	  "a report for each stretch between two matching events, such as "
	  "'job : $evt.$name == \"start\" : $evt.$name == \"done\"'",
	  option_take_period },

	{ "by", "LIST", OPTIONS_GROUPS,
	  "group by thread, process, comm, name, kind, prio, cpu, trace, or total; for blame, also "
	  "cause",
	  take_by, .choices = GROUPS },
	{ "sort", "COLUMN", OPTIONS_ORDER,
	  "order by a column of the CSV output; counts and durations go from the largest",
	  take_sort },
	{ "limit", "N", OPTIONS_LIMIT, "at most N rows in each table; for hist, N groups",
	  option_take_limit },
	{ "all", NULL, OPTIONS_STATS, "also list threads that have no interval",
	  FLAG(question.all) },

	{ "blame", NULL, OPTIONS_HIST, "show who held the CPU, for each bucket",
	  FLAG(question.hist.blame) },
	{ "scale", "SCALE", OPTIONS_HIST, "log2 (the default), linear, or a ratio such as 1.33",
	  take_scale, .choices = "log2|linear" },
	{ "unit", UNITS, OPTIONS_HIST, "the first edge of a log scale (us)", take_unit },
	{ "buckets", "N", OPTIONS_HIST,
	  "the buckets of a linear scale (20), which spans --min to --max or else the extremes",
	  option_take_buckets },
	{ "uniform", NULL, OPTIONS_HIST, "the same edges for all groups",
	  FLAG(question.hist.uniform) },
	{ "weight", WEIGHTS, OPTIONS_HIST, "bars by number (the default) or by summed time",
	  take_weight },

	{ "assert", "LIMIT", OPTIONS_CHECK,
	  "such as 'p99<200us' or 'count>=100': count, total, min, avg, max, stdev or a "
	  "percentile, "
	  "then <, <=, > or >=. It may be repeated",
	  take_assert },

	{ "duration", "DURATION", OPTIONS_RECORD, "stop after this long", take_duration },
	{ "until", "LIMIT", OPTIONS_RECORD,
	  "keep nothing until a chosen thread waits so long, as in 'wait>10ms'", take_until },
	{ "count", "N", OPTIONS_RECORD, "catch N such waits, in numbered files", take_count },
	{ "keep", "DURATION", OPTIONS_RECORD, "how much to save before such a wait (5s)",
	  take_keep },
	{ "force", NULL, OPTIONS_RECORD, "replace a file that exists", FLAG(force) },

	{ "output", "FILE", OPTIONS_OUTPUT,
	  "the file to write, or - for standard output (but not for record); also -o",
	  take_output },
	{ "port", "N", OPTIONS_SERVER, "serve on this port of 127.0.0.1, not on any free one",
	  take_port },
	{ "no-browser", NULL, OPTIONS_SERVER, "only print the address", FLAG(no_browser) },

	{ "format", FORMATS, OPTIONS_GENERAL, "the form of the output (text)", take_format },
	{ "clock-hz", "N", OPTIONS_GENERAL,
	  "the frequency of a trace clock that counts cycles, such as x86-tsc", take_clock_hz },
	{ "jobs", "N", OPTIONS_GENERAL, "threads to read with; the output is the same for any",
	  take_jobs },
	{ "help", NULL, OPTIONS_GENERAL, "show help and exit", FLAG(help) },
	{ "mi-version", NULL, OPTIONS_GENERAL,
	  "show the version of LAMI that lttng-sched speaks, and exit", FLAG(mi_version) },
	{ "version", NULL, OPTIONS_GENERAL, "show the version and exit", FLAG(version) },
	{ NULL },
};

const char *option_set_title(enum option_set set)
{
	switch (set) {
	case OPTIONS_INTERVALS:
		return "Intervals";
	case OPTIONS_THREADS:
	case OPTIONS_FILTERS:
	case OPTIONS_EVENTS:
		return "Filters (any of a list, and all of the options)";
	case OPTIONS_LTTNG:
		return "Options of lttng-sched";
	case OPTIONS_TIME:
	case OPTIONS_WHY:
	case OPTIONS_WINDOWS:
		return "Time";
	case OPTIONS_HIST:
		return "Histograms";
	case OPTIONS_RECORD:
		return "Recording";
	case OPTIONS_CHECK:
		return "Limits";
	case OPTIONS_OUTPUT:
	case OPTIONS_SERVER:
		return "Output";
	case OPTIONS_GENERAL:
		return "General";
	default:
		return "Groups and rows";
	}
}
