/*
 * Spares the scan most of a large file, by looking only at the first records of each run.
 *
 * Perf empties each CPU's ring in turn. Take two neighbouring probes of one CPU. If a record
 * earlier in the file is newer than both, or a later one is older than both, then both were in the
 * ring at once, and so only that CPU's records lie between them. decode.c checks each such run as
 * it reads it.
 */
#include "base/workers.h"
#include "formats/perf/file.h"

#include <stdatomic.h>

#define SHORT_PROBE_SIZE 1536
#define LONG_PROBE_SIZE 8192 /* for deep call chains */
#define PROBES_IN_JOB 64

struct probe {
	uint64_t offset; /* of the first sample */
	int64_t first_ns;
	int64_t last_ns;
	uint32_t cpu;
	bool has_samples; /* and all are of that CPU */
};

struct prober {
	const struct source *source;
	struct sample_places places;
	size_t fixed_size;
	struct probe *probes;
	size_t count;
	_Atomic size_t claimed;
};

static struct probe probe_at(const struct prober *prober, uint64_t offset, size_t size)
{
	uint8_t bytes[LONG_PROBE_SIZE];
	struct cursor read =
		cursor_over(bytes, source_read(prober->source, offset, bytes, size), false);
	size_t at = perf_guess_first_sample(read, size);
	struct probe probe = { offset + at, INT64_MAX };

	while (at + prober->fixed_size <= cursor_left(&read)) {
		struct perf_record sample = perf_record_over(bytes + at, false);
		uint64_t time = load_u64(sample.bytes + prober->places.time, false);
		uint32_t cpu = load_u32(sample.bytes + prober->places.cpu, false);

		if (sample.type != RECORD_SAMPLE)
			break;
		if (sample.size < prober->fixed_size || time > TIME_LIMIT ||
		    (probe.has_samples && cpu != probe.cpu))
			return (struct probe){ 0 };
		probe = (struct probe){ probe.offset, MIN(probe.first_ns, (int64_t)time),
					MAX(probe.last_ns, (int64_t)time), cpu, true };
		at += sample.size;
	}
	return probe;
}

static void take_probes(void *owner, unsigned worker)
{
	struct prober *prober = owner;

	(void)worker;
	for (size_t first;
	     (first = atomic_fetch_add(&prober->claimed, PROBES_IN_JOB)) < prober->count;)
		for (size_t i = first; i < MIN(first + PROBES_IN_JOB, prober->count); i++) {
			prober->probes[i] = probe_at(prober, i * RUN_SIZE, SHORT_PROBE_SIZE);
			if (!prober->probes[i].has_samples)
				prober->probes[i] = probe_at(prober, i * RUN_SIZE, LONG_PROBE_SIZE);
		}
}

/* An interrupt's records get ahead of the one that it interrupts, so the start has a margin. */
static struct run run_between(const struct probe *from, const struct probe *to)
{
	int64_t margin_ns = (to->last_ns - from->first_ns) / 4;

	return (struct run){ MAX(from->first_ns - margin_ns, 0), to->last_ns, from->offset,
			     to->offset - from->offset, .flags = RUN_IS_PRESUMED };
}

static void presume_runs(const struct probe *probes, size_t count, struct runs *presumed)
{
	AUTO_FREE int64_t *oldest_from = alloc_zeroed(count + 1, sizeof(int64_t));
	int64_t newest_before = 0;

	oldest_from[count] = INT64_MAX;
	for (size_t i = count; i--;)
		oldest_from[i] = MIN(oldest_from[i + 1],
				     probes[i].has_samples ? probes[i].first_ns : INT64_MAX);
	for (size_t i = 0; i + 1 < count; i++) {
		const struct probe *from = &probes[i];
		const struct probe *to = &probes[i + 1];

		if (from->has_samples && to->has_samples && from->cpu == to->cpu &&
		    from->last_ns <= to->first_ns &&
		    (newest_before > to->last_ns || oldest_from[i + 2] < from->first_ns))
			ARRAY_PUSH(&presumed->all, run_between(from, to));
		newest_before = MAX(newest_before, from->last_ns);
	}
}

void perf_outline(const struct perf_file *file, unsigned threads, struct runs *presumed)
{
	const struct perf_attr *attr = perf_attrs_uniform(&file->attrs);

	if (!attr || !perf_file_is_plain(file) || file->swap || file->cut || file->features_cut ||
	    file->segments.count != 1)
		return;
	struct prober prober = { file->segments.items, attr->sample, attr->fixed_size,
				 .count = file->segments.items->size / RUN_SIZE };
	AUTO_FREE struct probe *probes = prober.probes =
		alloc_zeroed(prober.count + 1, sizeof(*probes));

	source_cache(prober.source);
	workers_share(MIN(threads, prober.count / PROBES_IN_JOB + 1), take_probes, &prober);
	presume_runs(probes, prober.count, presumed);
}
