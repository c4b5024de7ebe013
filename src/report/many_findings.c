#include "report/many_findings.h"

#include "output/escape.h"
#include "output/paragraph.h"
#include "report/trace_findings.h"

#include <pthread.h>

#define DEFAULT_LIMIT 10
#define PATHS_SHOWN 3

struct reading {
	struct question question;
	const struct output *style;
	ARRAY(struct trace_findings) traces;
	void (*progress)(float done);
	pthread_mutex_t lock; /* for that and the count */
	size_t done;
	_Atomic size_t next;
};

static void read_some(void *owner, unsigned worker)
{
	struct reading *reading = owner;

	(void)worker;
	for (size_t at; (at = reading->next++) < reading->traces.count;) {
		trace_findings_read(&reading->traces.items[at], &reading->question, reading->style);
		pthread_mutex_lock(&reading->lock);
		reading->progress((float)++reading->done / (float)reading->traces.count);
		pthread_mutex_unlock(&reading->lock);
	}
}

/* A worker for each trace does more than several for one, as a part of each pass is serial. */
static void read_all(struct reading *reading, const char *const *paths, size_t count)
{
	unsigned workers = (unsigned)MAX(MIN(reading->question.jobs, count), 1);

	for (size_t i = 0; i < count; i++)
		ARRAY_PUSH(&reading->traces, (struct trace_findings){ paths[i] });
	reading->question.jobs /= workers;
	workers_share(workers, read_some, reading);
}

static void reading_clear(struct reading *reading)
{
	foreach (trace, &reading->traces)
		trace_findings_clear(trace);
	free(reading->traces.items);
}

struct sighting {
	const struct kept_finding *finding;
	const struct trace_findings *trace;
};

struct sightings {
	ARRAY(struct sighting);
};

/* The sightings of one finding, from the worst, and one for each trace. */
struct merged {
	const struct sighting *first;
	size_t count;
};

struct merged_list {
	ARRAY(struct merged);
};

static int compare_sightings(const void *a, const void *b)
{
	const struct sighting *left = a;
	const struct sighting *right = b;

	return kept_findings_compare(left->finding, right->finding)		    ?:
		       COMPARE(right->finding->length_ns, left->finding->length_ns) ?:
		       COMPARE(left->trace, right->trace);
}

static int compare_merged(const void *a, const void *b)
{
	const struct merged *left = a;
	const struct merged *right = b;

	return COMPARE(right->count, left->count)						  ?:
		       COMPARE(right->first->finding->length_ns, left->first->finding->length_ns) ?:
		       COMPARE(left->first, right->first);
}

/* Threads of one name can have the same finding twice in a trace. */
static bool is_outdone(const struct trace_findings *trace, const struct kept_finding *finding)
{
	foreach (other, trace)
		if (!kept_findings_compare(other, finding) &&
		    (COMPARE(other->length_ns, finding->length_ns) ?: COMPARE(finding, other)) > 0)
			return true;
	return false;
}

static void merge(struct merged_list *merged, struct sightings *all, const struct reading *reading)
{
	foreach (trace, &reading->traces)
		foreach (finding, trace)
			if (!error_is_set(&trace->failure) && !is_outdone(trace, finding))
				ARRAY_PUSH(all, (struct sighting){ finding, trace });
	ARRAY_SORT(all, compare_sightings);
	foreach (sighting, all) {
		if (sighting == all->items ||
		    kept_findings_compare(sighting[-1].finding, sighting->finding))
			ARRAY_PUSH(merged, (struct merged){ sighting });
		merged->items[merged->count - 1].count++;
	}
	ARRAY_SORT(merged, compare_merged);
}

static void write_story(struct output *out, const struct merged *merged, size_t number,
			size_t traces)
{
	const struct kept_finding *worst = merged->first->finding;
	bool blames_other = worst->culprit && strcmp(worst->culprit, worst->victim) != 0;

	text_add(&out->text, number > 1 ? "\n" : "");
	output_emphasise(out, EMPHASIS_BOLD);
	paragraph_printf(&out->text, PHRASE(text_printf, "%zu. ", number),
			 "In %s of %s, %s was late%s%s (%s): %s %s.", COUNT_TEXT(merged->count),
			 COUNT_OF_TEXT(traces, "trace", "traces"), worst->victim,
			 blames_other ? " behind " : "", blames_other ? worst->culprit : "",
			 worst->cause, worst->is_open ? "at least" : "up to",
			 DURATION_TEXT(worst->length_ns));
	output_plain(out);
	for (size_t i = 0; i < MIN(merged->count, PATHS_SHOWN); i++) {
		escape_printf(&out->text, "   %10s  %s",
			      DURATION_TEXT(merged->first[i].finding->length_ns),
			      merged->first[i].trace->path);
		text_add_char(&out->text, '\n');
	}
	if (merged->count > PATHS_SHOWN)
		text_printf(&out->text, "   and %s more, which --format json lists\n",
			    COUNT_TEXT(merged->count - PATHS_SHOWN));
	text_add(&out->text, merged->count > 1 ? "\nIn the first of these:\n" : "\n");
	text_add_span(&out->text, text_span(&worst->story));
}

struct merged_row {
	struct cell cells[COLUMN_LIMIT]; /* of the worst */
	const char *trace;
	uint64_t trace_count;
	struct cell traces;
};

static void merged_columns(struct column *columns)
{
	static const struct column own[] = {
		{ "trace", NULL, CELL_TEXT, AT(merged_row, trace) },
		{ "trace_count", NULL, CELL_COUNT, AT(merged_row, trace_count) },
		{ "traces", NULL, CELL_TEXTS, AT(merged_row, traces) },
		{ 0 },
	};

	answer_columns(columns, &(struct session){ 0 }, ASK_ROUNDS);
	for (size_t i = 0; columns[i].size; i++) {
		columns[i].offset = (uint16_t)(i * sizeof(struct cell));
		columns[i].size = sizeof(struct cell);
	}
	columns_add(columns, own, 0);
}

static void write_row(struct output *out, const struct merged *merged, size_t number)
{
	AUTO_FREE const char **paths = alloc_zeroed(merged->count, sizeof(*paths));
	struct merged_row row = { .trace = merged->first->trace->path,
				  .trace_count = merged->count,
				  .traces = { CELL_TEXTS, .number = (int64_t)merged->count,
					      .texts = paths } };

	memcpy(row.cells, merged->first->finding->cells, sizeof(row.cells));
	row.cells[0].number = (int64_t)number;
	for (size_t i = 0; i < merged->count; i++)
		paths[i] = merged->first[i].trace->path;
	table_row(out, &row);
}

struct many_facts {
	uint64_t traces;
	struct cell unread;
	uint64_t lost_events;
	bool damaged;
};

static void open_table(struct output *out, const struct column *columns,
		       const struct reading *reading)
{
	static const struct column fact_columns[] = {
		{ "traces_read", NULL, CELL_COUNT, AT(many_facts, traces) },
		{ "unread", NULL, CELL_TEXTS, AT(many_facts, unread) },
		{ "lost_events", NULL, CELL_COUNT, AT(many_facts, lost_events) },
		{ "damaged", NULL, CELL_FLAG, AT(many_facts, damaged) },
		{ 0 },
	};
	AUTO_FREE const char **unread = alloc_zeroed(reading->traces.count, sizeof(*unread));
	struct many_facts facts = { .unread = { CELL_TEXTS, .texts = unread } };

	if (out->format != FORMAT_JSON) {
		table_open(out, columns);
		return;
	}
	foreach (trace, &reading->traces) {
		if (error_is_set(&trace->failure))
			unread[facts.unread.number++] = trace->path;
		else
			facts.traces++;
		facts.lost_events += trace->lost_events;
		facts.damaged |= trace->is_damaged;
	}
	document_open(out, fact_columns, &facts);
	table_open_part(out, columns, "answers", NULL);
}

static void note_troubles(struct many_report *report, const struct reading *reading)
{
	foreach (trace, &reading->traces) {
		foreach_note (note, &trace->notes)
			notes_add(&report->notes, "%s: %s", trace_name_of(trace->path), note);
		if (error_is_set(&trace->failure))
			notes_add(&report->notes, "%s: %s", trace_name_of(trace->path),
				  trace->failure.text);
		report->failures += error_is_set(&trace->failure);
		report->has_damage |= trace->is_damaged;
	}
}

static void write_none(struct output *out, const struct reading *reading)
{
	size_t count = 0;

	foreach (trace, &reading->traces)
		count += trace->has_rounds;
	if (count)
		text_printf(&out->text, "Nothing was unusually late, in %s.\n",
			    COUNT_OF_TEXT(count, "trace", "traces"));
}

void many_findings_write(struct many_report *report, const struct question *question,
			 struct output *out, void (*progress)(float done))
{
	SCOPED(reading)
	reading = { *question, out, .progress = progress, .lock = PTHREAD_MUTEX_INITIALIZER };
	AUTO_FREE struct sightings all = { 0 };
	AUTO_FREE struct merged_list merged = { 0 };
	struct column columns[COLUMN_LIMIT] = { 0 };
	const bool is_text = out->format == FORMAT_TEXT;

	read_all(&reading, question->paths.items, question->paths.count);
	note_troubles(report, &reading);
	size_t traces = reading.traces.count - report->failures;
	if (!traces)
		return;
	merge(&merged, &all, &reading);
	size_t count =
		MIN(merged.count, question_limit(question, is_text ? DEFAULT_LIMIT : NO_LIMIT));
	if (is_text) {
		for (size_t i = 0; i < count; i++)
			write_story(out, &merged.items[i], i + 1, traces);
		if (!merged.count)
			write_none(out, &reading);
		else if (merged.count > count)
			text_printf(&out->text, "\nand %s more; --limit shows them\n",
				    COUNT_TEXT(merged.count - count));
		return;
	}
	merged_columns(columns);
	open_table(out, columns, &reading);
	for (size_t i = 0; i < count; i++)
		write_row(out, &merged.items[i], i + 1);
	table_close(out);
	if (out->format == FORMAT_JSON)
		document_close(out);
}
