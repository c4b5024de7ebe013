#include "model/holders.h"

#include "base/sort.h"

#define COMPACTION_SLICES 12000
#define SLICES_FOR_A_PIN 64

void holders_free(struct holders *holders)
{
	for (size_t cpu = 0; holders && cpu <= CPU_LIMIT; cpu++)
		free(holders->cpus[cpu].items);
	free(holders);
}

void slice_log_start(struct slice_log *log)
{
	ARRAY_PUSH(log, (struct slice){ 0, ACTOR_NONE });
}

size_t slice_log_find(const struct slice_log *log, int64_t time_ns)
{
	size_t high = log->count;
	size_t low = high - 1;

	/* Most times are recent, so gallop from the end. */
	for (size_t step = 1; low > 0 && log->items[low].start_ns > time_ns; step *= 2) {
		high = low;
		low -= MIN(step, low);
	}
	return FIRST_WHERE(i, low + 1, high, log->items[i].start_ns > time_ns) - 1;
}

void holders_correct(struct holders *holders, unsigned cpu, int64_t since_ns, actor assumed,
		     actor actual)
{
	struct slice_log *log = &holders->cpus[cpu];

	if (!log->count)
		slice_log_start(log);
	for (size_t i = slice_log_find(log, since_ns); i < log->count; i++)
		if (log->items[i].holder == assumed)
			log->items[i].holder = actual;
	holders->edition++;
}

void holders_insert(struct holders *holders, unsigned cpu, int64_t start_ns, int64_t end_ns,
		    actor holder)
{
	const struct slice_log *log = &holders->cpus[cpu];
	struct slice last = log->count ? log->items[log->count - 1] : (struct slice){ 0 };

	holders_set(holders, cpu, MAX(start_ns, last.start_ns), holder);
	holders_set(holders, cpu, end_ns, last.holder);
}

bool holders_want_compaction(const struct holders *holders, size_t threads)
{
	return holders->slices > COMPACTION_SLICES + holders->kept + threads + holders->postponed;
}

bool holders_postpone_compaction(struct holders *holders, size_t pins)
{
	holders->postponed = pins * SLICES_FOR_A_PIN;
	return holders->slices < holders->postponed;
}

struct compaction {
	size_t recent;
	KEYED_ARRAY(struct slice) totals; /* by holder, with a length in place of each start */
};

static void add_to_totals(struct compaction *compaction, actor holder, int64_t length_ns)
{
	struct slice *total = KEYED_FIND(&compaction->totals, holder);

	/* The totals are emptied for each run of slices, but their index is not. */
	if (!total || total >= compaction->totals.items + compaction->totals.count ||
	    total->holder != holder)
		total = KEYED_ADD(&compaction->totals, holder);
	*total = (struct slice){ total->start_ns + length_ns, holder };
}

/* A slice with a pin in it stays as it is. Runs of slices between such ones are merged. */
static void compact_log(struct compaction *compaction, struct slice_log *log, const int64_t *pins,
			const int64_t *pins_end)
{
	size_t old = log->count - MIN(log->count, compaction->recent);
	size_t from = slice_log_find(log, *pins);
	size_t to = 0;

	from = MIN(from, old);
	while (from < log->count) {
		size_t pinned = from + 1;

		log->items[to++] = log->items[from++];
		if (from == log->count)
			break;
		int64_t start_ns = log->items[from].start_ns;
		while (pins < pins_end && *pins < start_ns)
			pins++;
		compaction->totals.count = 0;
		for (; pinned + 1 < old &&
		       (pins == pins_end || log->items[pinned + 1].start_ns <= *pins);
		     pinned++)
			add_to_totals(compaction, log->items[pinned].holder,
				      log->items[pinned + 1].start_ns -
					      log->items[pinned].start_ns);
		foreach (total, &compaction->totals) {
			log->items[to++] = (struct slice){ start_ns, total->holder };
			start_ns += total->start_ns;
		}
		from = pinned;
	}
	log->items[0].start_ns = 0;
	log->count = to;
}

void holders_compact(struct holders *holders, int64_t *pins, size_t count, size_t recent)
{
	struct compaction compaction = { recent };

	sort_times(pins, count);
	holders->slices = holders->kept = 0;
	holders->edition++;
	for (size_t cpu = 0; cpu <= CPU_LIMIT; cpu++) {
		if (holders->cpus[cpu].count > 1)
			compact_log(&compaction, &holders->cpus[cpu], pins, pins + count);
		holders->kept += holders->cpus[cpu].count;
	}
	KEYED_CLEAR(&compaction.totals);
}
