#include "cli/options.h"

#include "base/workers.h"

#include <sys/stat.h>
#include <unistd.h>

#define SUBJECTS "waits|states|rounds|calls|irqs|power|syscalls|disk|locks|binder"
#define ORIGINS "waking|wakeup|timer"
#define UNITS "ns|us|ms|s|m"
#define GROUPS "thread|process|comm|name|kind|prio|cpu|stack|trace|total|cause"
#define CATCH_LIMIT 10000

_Static_assert(sizeof(size_t) == sizeof(int64_t), "--limit is taken as a large count");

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

	if (!value_choice(span_of(value), ORIGINS, &position, err))
		return false;
	request->question.origin = position;
	request->has_origin = true;
	return true;
}

static bool take_func(struct request *request, const char *value, struct error *err)
{
	(void)err;
	request->question.subject = &subjects[SUBJECT_CALLS];
	value_globs(value, &request->question.query.names);
	return true;
}

static bool take_kind(struct request *request, const char *value, struct error *err)
{
	struct span rest = span_of(value);
	SCOPED(text) choices = { 0 };
	unsigned kind;

	for (kind = 0; kind < KIND_COUNT; kind++)
		text_printf(&choices, "%s%s", kind ? "|" : "", interval_kind_name(kind));
	do {
		if (!value_choice(span_trimmed(span_split(&rest, ',')), choices.items, &kind, err))
			return false;
		request->question.query.kinds |= KIND_BIT(kind);
	} while (!span_is_empty(rest));
	return true;
}

bool option_take_period(struct request *request, const char *value, struct error *err)
{
	if (!request->question.query.periods)
		request->question.query.periods = NEW(struct period_rules);
	return period_rules_add(request->question.query.periods, value, err);
}

static bool take_by(struct request *request, const char *value, struct error *err)
{
	static const unsigned bits[] = { BY_THREAD, BY_PROCESS, BY_COMM,  BY_NAME, BY_KIND, BY_PRIO,
					 BY_CPU,    BY_STACK,	BY_TRACE, 0,	   0 };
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

/* As sched-delay-histo takes it, where a thread is called NAME:TID. */
static bool take_proc(struct request *request, const char *value, struct error *err)
{
	struct query *query = &request->question.query;
	const char *colon = strrchr(value, ':');
	struct span rest = span_of(colon ? colon + 1 : "");
	int64_t tid = 0;
	/* A kworker's own name has a colon and a number too. */
	bool has_tid = span_take_int(&rest, &tid) && span_is_empty(rest) && tid > 0 &&
		       !(span_starts(span_of(value), "kworker/") && colon == strchr(value, ':'));
	bool is_whole = has_tid || (colon && !colon[1]);

	/* Names and tids are separate filters, and a thread must pass both. */
	if (request->has_proc_tid || (has_tid && (query->comms.count || query->tids.count)))
		return error_set(err,
				 "selects one thread, so it cannot be combined with other names or "
				 "tids; list them all with --tid");
	request->has_proc_tid = has_tid;
	request->question.comm_option = "-p";
	value_literal_glob(is_whole ? (struct span){ value, colon } : span_of(value),
			   is_whole ? "" : "*", &query->comms);
	if (has_tid)
		ARRAY_PUSH(&query->tids, (struct range){ tid, tid });
	return true;
}

static bool take_baseline(struct request *request, const char *value, struct error *err)
{
	(void)err;
	ARRAY_PUSH(&request->question.baselines, value);
	return true;
}

static bool take_unit(struct request *request, const char *value, struct error *err)
{
	request->question.hist.unit_ns = nanos_of_unit(span_of(value));
	return request->question.hist.unit_ns || error_set(err, "takes " UNITS);
}

static bool take_assert(struct request *request, const char *value, struct error *err)
{
	struct assertion assertion;

	if (!assertion_parse(&assertion, value, err))
		return false;
	ARRAY_PUSH(&request->question.assertions, assertion);
	return true;
}

static bool take_until(struct request *request, const char *value, struct error *err)
{
	struct span rest = span_of(value);
	struct span subject = span_trimmed(span_split(&rest, '>'));
	bool allows_equal = span_take(&rest, "=");

	request->until_ns = 0;
	request->until = span_equals(subject, "wait")	 ? KINDS_OF_WAITS :
			 span_equals(subject, "blocked") ? KIND_BIT(KIND_BLOCKED) :
			 span_equals(subject, "round") || strcmp(value, "late") == 0 ?
							   KINDS_OF_ROUNDS :
							   0;
	if (strcmp(value, "late") == 0)
		return true;
	if (!request->until || !nanos_parse_duration(span_trimmed(rest), &request->until_ns) ||
	    !request->until_ns)
		return error_set(err, "takes late, or a limit such as 'wait>10ms', 'round>20ms' or "
				      "'blocked>1s', in quotes for the shell");
	request->until_ns += !allows_equal;
	return true;
}

static bool take_output(struct request *request, const char *value, struct error *err)
{
	request->output = value;
	return *value || error_set(err, "needs the name of a file");
}

static bool take_symfs(struct request *request, const char *value, struct error *err)
{
	struct stat status;

	request->question.symbol_paths.symfs = value;
	return (stat(value, &status) == 0 && S_ISDIR(status.st_mode)) ||
	       error_set(err, "takes a directory, but %.200s is not one", value);
}

static bool take_kallsyms(struct request *request, const char *value, struct error *err)
{
	struct stat status;

	request->question.symbol_paths.kallsyms = value;
	return (stat(value, &status) == 0 && S_ISREG(status.st_mode) && access(value, R_OK) == 0) ||
	       error_set(err, "takes a copy of /proc/kallsyms, but %.200s is not a readable file",
			 value);
}

const struct option options[] = {
	{ "of", SUBJECTS, OPTIONS_INTERVALS,
	  "what to measure: waits for a CPU, thread states, rounds of work, function calls and "
	  "slices, interrupt handlers, power states, system calls, disk requests, lock waits or "
	  "binder transactions. The default is rounds for why, states for flame, and waits for the "
	  "other commands",
	  take_of },
	{ "from", ORIGINS, OPTIONS_INTERVALS,
	  "where the wait after a wakeup starts: at sched_waking (the default), at sched_wakeup "
	  "(like schedstat), or when the timer was due (like cyclictest)",
	  take_from },
	{ "deadline", "DURATION", OPTIONS_INTERVALS,
	  "treat a round as late if it takes longer than this, instead of comparing it with the "
	  "thread's usual round",
	  SETS(ARG_LENGTH, question.query.deadline_ns) },

	{ "tid", "LIST", OPTIONS_THREADS, "thread ids, such as 812,900-910",
	  SETS(ARG_RANGES, question.query.tids) },
	{ "pid", "LIST", OPTIONS_THREADS, "process ids", SETS(ARG_RANGES, question.query.pids) },
	{ "comm", "GLOBS", OPTIONS_THREADS, "thread names, such as 'audio*,mixer'",
	  SETS(ARG_GLOBS, question.query.comms) },
	{ "proc", "PREFIX", OPTIONS_THREADS,
	  "threads whose name starts with PREFIX, or NAME:TID for one thread; also -p", take_proc },
	{ "exclude", "GLOBS", OPTIONS_THREADS, "thread names to leave out, such as 'kworker/*'",
	  SETS(ARG_GLOBS, question.query.excluded) },
	{ "name", "GLOBS", OPTIONS_FILTERS,
	  "names of functions, slices, handlers, power states, system calls, disks, locks or "
	  "binder servers. For rounds, it names the slices to use as rounds; with --kind frame or "
	  "startup, it names the app",
	  SETS(ARG_GLOBS, question.query.names) },
	{ "func", "GLOBS", OPTIONS_FILTERS,
	  "calls of these functions or slices; short for --of calls --name GLOBS", take_func },
	{ "cpu", "LIST", OPTIONS_THREADS,
	  "CPU numbers; a wait belongs to the CPU of its switch-in. Also -C",
	  SETS(ARG_RANGES, question.query.cpus) },
	{ "prio", "LIST", OPTIONS_FILTERS, "kernel priorities: 0-98 is real-time, 120 is nice 0",
	  SETS(ARG_RANGES, question.query.prios) },
	{ "kind", "LIST", OPTIONS_FILTERS,
	  "of waits: woken, new, preempted; of states also running, sleeping, blocked, stopped; of "
	  "rounds: periodic, event, frame, startup; of calls: function, slice, async, counter; of "
	  "irqs: irq, softirq, tasklet, nmi, timer, work, irqs-off, preempt-off, critical, noise, "
	  "raised, queued; of power: idle, freq, device, wakelock, usage, missed; of locks: futex, "
	  "kernel, file, monitor",
	  take_kind },
	{ "min", "DURATION", OPTIONS_FILTERS, "at least this long, such as 250us",
	  SETS(ARG_DURATION, question.query.min_ns) },
	{ "max", "DURATION", OPTIONS_FILTERS, "at most this long",
	  SETS(ARG_DURATION, question.query.max_ns) },

	{ "event", "GLOBS", OPTIONS_EVENTS,
	  "event names, such as 'sched_wak*'. For record, these are extra events to record, and "
	  "can also be written as block or block:block_rq_issue",
	  SETS(ARG_GLOBS, question.query.events) },

	{ "complete", NULL, OPTIONS_EVENTS,
	  "also print the events from other times and threads that are needed to analyse the "
	  "selected part on its own",
	  SETS(ARG_FLAG, question.is_complete) },
	{ "begin", "TIME", OPTIONS_TIME,
	  "keep intervals that end at or after this time: a timestamp (31.267), an offset from the "
	  "start (+1.5s), or a time of day (14:03:22.5) if the trace has a wall clock",
	  SETS(ARG_MOMENT, question.query.begin) },
	{ "end", "TIME", OPTIONS_TIME, "keep intervals that end at or before this time",
	  SETS(ARG_MOMENT, question.query.end) },
	{ "gmt", NULL, OPTIONS_TIME, "read and show times of day in UTC",
	  SETS(ARG_FLAG, question.query.gmt) },
	{ "at", "TIME", OPTIONS_WHY, "explain why one thread was off the CPU at this time",
	  SETS(ARG_MOMENT, question.at) },
	{ "path", NULL, OPTIONS_WHY, "explain one thread's critical path from --begin to --end",
	  SETS(ARG_FLAG, question.whole_path) },
	{ "every", "DURATION", OPTIONS_WINDOWS,
	  "print a report for each time window of this length",
	  SETS(ARG_LENGTH, question.query.every_ns) },

	{ "period", "DEFINITION", OPTIONS_WINDOWS,
	  "print a report for each period between two matching events, such as 'job : $evt.$name "
	  "== \"start\" : $evt.$name == \"done\"'. With --of rounds, each period is a round",
	  option_take_period },

	{ "by", "LIST", OPTIONS_GROUPS,
	  "group by thread, process, comm, name, kind, prio, cpu, stack, trace, or total; for "
	  "blame, also cause",
	  take_by, .choices = GROUPS },
	{ "sort", "COLUMN", OPTIONS_ORDER,
	  "sort by a column of the CSV output; counts and durations are sorted largest first",
	  SETS(ARG_TEXT, question.sort) },
	{ "limit", "N", OPTIONS_LIMIT, "at most N rows in each table; for hist, N groups",
	  SETS(ARG_LARGE_COUNT, question.limit) },
	{ "all", NULL, OPTIONS_STATS, "also list threads that have no interval",
	  SETS(ARG_FLAG, question.all) },

	{ "blame", NULL, OPTIONS_HIST, "show who held the CPU, for each bucket",
	  SETS(ARG_FLAG, question.hist.blame) },
	{ "scale", "SCALE", OPTIONS_HIST, "log2 (the default), linear, or a ratio such as 1.33",
	  take_scale, .choices = "log2|linear" },
	{ "unit", UNITS, OPTIONS_HIST, "the first bucket edge of a log scale (default us); also -u",
	  take_unit },
	{ "buckets", "N", OPTIONS_HIST,
	  "the number of buckets of a linear scale (default 20), which runs from --min to --max, "
	  "or else from the shortest to the longest interval",
	  SETS(ARG_COUNT, question.hist.buckets), .least = 1, .most = LINEAR_BUCKET_LIMIT },
	{ "overflow", "DURATION", OPTIONS_HIST,
	  "put everything at least this long in one last bucket",
	  SETS(ARG_LENGTH, question.hist.overflow_ns) },
	{ "uniform", NULL, OPTIONS_HIST, "use the same bucket edges for all groups",
	  SETS(ARG_FLAG, question.hist.uniform) },
	{ "weight", "count|time", OPTIONS_HIST,
	  "whether the bars show the count (the default) or the total time",
	  SETS(ARG_CHOICE, question.weight) },

	{ "assert", "LIMIT", OPTIONS_CHECK,
	  "a limit, such as 'p99<200us' or 'count>=100'. It starts with count, total, min, avg, "
	  "max, stdev or a percentile, followed by <, <=, > or >=. The option can be repeated",
	  take_assert },
	{ "baseline", "TRACE", OPTIONS_CHECK,
	  "an earlier trace to compare with, for ratio limits such as 'p99<1.2x'. With several "
	  "baselines, the most lenient one sets the limit",
	  take_baseline },
	{ "vs", NULL, OPTIONS_DIFF,
	  "separates the traces from before a change from the traces after it",
	  SETS(ARG_FLAG, has_versus) },

	{ "duration", "DURATION", OPTIONS_RECORD, "stop after this long",
	  SETS(ARG_LENGTH, duration_ns) },
	{ "until", "LIMIT", OPTIONS_RECORD,
	  "save a trace only when a selected thread meets this condition: late, 'wait>10ms', "
	  "'round>20ms' or 'blocked>1s'",
	  take_until },
	{ "count", "N", OPTIONS_RECORD,
	  "with --until, catch N spikes and save them in numbered files", SETS(ARG_COUNT, catches),
	  .least = 1, .most = CATCH_LIMIT },
	{ "keep", "DURATION", OPTIONS_RECORD,
	  "with --until, how much time to save before each spike (default 5s)",
	  SETS(ARG_LENGTH, keep_ns) },
	{ "stacks", NULL, OPTIONS_RECORD, "also record a stack at every context switch and wakeup",
	  SETS(ARG_FLAG, all_stacks) },
	{ "light", NULL, OPTIONS_RECORD,
	  "record only the scheduler, interrupts, timers and power states, without stacks",
	  SETS(ARG_FLAG, light) },
	{ "force", NULL, OPTIONS_RECORD, "replace a file that exists", SETS(ARG_FLAG, force) },

	{ "output", "FILE", OPTIONS_OUTPUT,
	  "the file to write; - is standard output, except for record. Also -o", take_output },
	{ "port", "N", OPTIONS_SERVER, "serve on this port of 127.0.0.1 (default: any free port)",
	  SETS(ARG_COUNT, port), .most = UINT16_MAX },
	{ "no-browser", NULL, OPTIONS_SERVER, "print the URL without opening a browser",
	  SETS(ARG_FLAG, no_browser) },

	{ "format", "text|csv|json|jsonl|folded|junit", OPTIONS_GENERAL,
	  "the output format (default text); folded is for flame, and junit is for check",
	  SETS(ARG_CHOICE, format) },
	{ "schema", NULL, OPTIONS_GENERAL, "with --format json, also give the type of each column",
	  SETS(ARG_FLAG, with_schema) },
	{ "clock-hz", "N", OPTIONS_GENERAL,
	  "the frequency of a trace clock that counts cycles, such as x86-tsc",
	  SETS(ARG_LARGE_COUNT, question.cycles_per_second), .least = 1 },
	{ "symfs", "DIR", OPTIONS_GENERAL,
	  "a directory with the traced machine's programs and libraries, for function names in "
	  "stacks",
	  take_symfs },
	{ "kallsyms", "FILE", OPTIONS_GENERAL,
	  "a copy of the traced kernel's /proc/kallsyms, if the trace has no kernel symbols",
	  take_kallsyms },
	{ "jobs", "N", OPTIONS_GENERAL,
	  "the number of threads that read the trace; it does not affect the output",
	  SETS(ARG_COUNT, question.jobs), .least = 1, .most = JOB_LIMIT },
	{ "help", NULL, OPTIONS_GENERAL, "show help and exit", SETS(ARG_FLAG, help) },
	{ "mi-version", NULL, OPTIONS_GENERAL,
	  "show the LAMI version that lttng-sched implements, and exit",
	  SETS(ARG_FLAG, mi_version) },
	{ "version", NULL, OPTIONS_GENERAL, "show the version and exit", SETS(ARG_FLAG, version) },
	{ NULL },
};

const struct option *option_next(unsigned sets, const struct option *option)
{
	if (option)
		option++;
	else
		option = sets == OPTIONS_LTTNG ? lttng_options : options;
	while (option->name && !(option->set & sets))
		option++;
	return option->name ? option : NULL;
}
