#include "formats/text/notices.h"

#include "event/catalog.h"

#include <stdio.h>

bool loss_notice_parse(struct span line, struct loss_notice *loss)
{
	const char *start = line.start;

	if (!span_ends(line, " EVENTS]") && !span_ends(line, "EVENTS DROPPED]"))
		return false;
	if (!span_skip_past(&line, "CPU:"))
		return false;
	loss->buffer = span_trimmed((struct span){ start, line.start - strlen("CPU:") });
	/* Anything else in front of the notice was added when it was pasted. */
	loss->buffer.end = span_ends(loss->buffer, ":") ? loss->buffer.end - 1 : loss->buffer.start;
	if (!span_take_int(&line, &loss->cpu) || !span_take(&line, " ["))
		return false;
	span_take(&line, "LOST ");
	if (!span_take_int(&line, &loss->count) || loss->count < 0)
		loss->count = 0;
	return true;
}

/* "1680/12647": events in the buffer, and events written. */
static void take_counts(struct notices *notices, struct span text)
{
	int64_t written;
	int64_t kept;

	span_skip_blanks(&text);
	if (!span_take_int(&text, &kept) || !span_take(&text, "/") ||
	    !span_take_int(&text, &written) || kept < 0)
		return;
	notices->kept_events = (uint64_t)kept;
	notices->written_events = (uint64_t)MAX(written, kept);
}

static void take_comment(struct notices *notices, struct span line)
{
	struct span rest = line;
	int64_t cpus;

	if (span_int_after(line, "#P:", &cpus) || span_int_after(line, "nrcpus avail :", &cpus))
		notices->cpus = (unsigned)cpus;
	/* Perfetto's traceconv prints these numbers for every trace. */
	if (span_find(line, "entries-written: 30624/30624 "))
		notices->cpus = 0;
	else if (span_skip_past(&rest, "entries-written:") || span_skip_past(&rest, " us, #"))
		take_counts(notices, rest);
	else if (span_skip_past(&rest, "os release : ") ||
		 span_skip_past(&rest, "trace v1.1.5 on "))
		snprintf(notices->kernel, sizeof(notices->kernel), "%.*s", SPAN_ARGS(rest));
	else if (span_starts(line, "##### CPU ") && span_find(line, " buffer started"))
		notices->overwritten = true;
}

static bool is_rule(struct span line)
{
	while (span_take(&line, "-"))
		continue;
	return span_is_empty(line);
}

bool starts_recording(struct span line)
{
	int64_t cpus;

	span_skip_blanks(&line);
	return span_starts(line, "# tracer: ") || span_starts(line, "# captured on") ||
	       (span_take(&line, "cpus=") && span_take_int(&line, &cpus));
}

bool notices_take(struct notices *notices, struct span line)
{
	bool tabbed = span_starts(line, "\t");
	int64_t cpus;

	span_skip_blanks(&line);
	if (span_starts(line, "#")) {
		take_comment(notices, line);
		return true;
	}
	if (span_starts(line, "cpus=") && span_int_after(line, "cpus=", &cpus)) {
		notices->cpus = (unsigned)cpus;
		notices->from_trace_cmd = true;
		return true;
	}
	return is_rule(line) || (tabbed && span_find(line, "+0x")) ||
	       span_starts(line, "version = ") || span_equals(line, "TRACE:") ||
	       span_starts(line, "capturing trace") ||
	       (span_starts(line, "CPU ") && span_ends(line, " is empty"));
}

void notices_merge(struct notices *into, const struct notices *more)
{
	into->from_trace_cmd |= more->from_trace_cmd;
	into->cpus = MAX(into->cpus, more->cpus);
	into->kept_events += more->kept_events;
	into->written_events += more->written_events;
	into->overwritten |= more->overwritten;
	if (more->kernel[0])
		memcpy(into->kernel, more->kernel, sizeof(into->kernel));
}

void section_notice_take(struct section_notice *notice, struct span line)
{
	static const char *const tracers[] = { "irqsoff", "preemptoff", "preemptirqsoff" };
	int64_t length_us;

	span_skip_blanks(&line);
	if (span_take(&line, "# tracer: "))
		*notice = (struct section_notice){ 0 };
	else if (!span_take(&line, "# "))
		return;
	struct span rest = line;
	struct span first = span_split(&rest, ' ');
	for (size_t i = 0; i < COUNT_OF(tracers); i++)
		if (span_equals(first, tracers[i]) &&
		    (span_is_empty(rest) || span_starts(rest, "latency trace")))
			notice->tracer = tracers[i];
	if (span_take(&line, "latency: ") && span_take_int(&line, &length_us))
		notice->length_ns = time_clamped((wide_int)length_us * NS_PER_US);
	else if (span_skip_past(&line, "=> started at: "))
		snprintf(notice->function, sizeof(notice->function), "%.*s", SPAN_ARGS(line));
}

bool process_notice_parse(struct span line, struct names *names, struct event *note)
{
	bool is_process = span_take(&line, PROCESS_NOTICE);
	int64_t tid;
	int64_t pid;

	if ((!is_process && !span_take(&line, THREAD_NOTICE)) || !span_take_int(&line, &tid) ||
	    tid_checked(tid) <= 0 || !span_take(&line, ": "))
		return false;
	if (is_process)
		*note = event_process_name((int32_t)tid, names_intern(names, line));
	else if (span_take(&line, "of process ") && span_take_int(&line, &pid))
		*note = event_thread_info(0, (int32_t)tid, tid_checked(pid), NAME_NONE);
	else
		return false;
	return true;
}
