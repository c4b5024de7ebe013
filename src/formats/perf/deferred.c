#include "formats/perf/deferred.h"

struct deferred {
	const struct perf_file *file;
	struct stacks *stacks;
	struct decoder *decoder;
	struct context_reader *contexts;
	struct perf_maps maps;	/* as far as this pass has come */
	size_t scanned_changes; /* how many of the file's have been made */
	ARRAY(struct space_change) waiting;
	ARRAY(struct deferred_run) runs;
};

struct deferred *deferred_new(const struct perf_file *file, struct stacks *stacks,
			      struct decoder *decoder)
{
	struct deferred *deferred = NEW(struct deferred);

	deferred->file = file;
	deferred->stacks = stacks;
	deferred->decoder = decoder_for_thread(decoder);
	deferred->maps = (struct perf_maps){ file->names, .build_ids = file->maps.build_ids };
	deferred->contexts =
		context_reader_new(&deferred->maps, file->architecture, stacks, deferred->decoder);
	return deferred;
}

void deferred_admit(struct deferred *deferred, struct deferred_run *run, struct event_list *events)
{
	foreach (change, &run->changes)
		ARRAY_PUSH(&deferred->waiting, *change);
	run->next = events->items;
	run->end = events->items + events->count;
	ARRAY_PUSH(&deferred->runs, *run);
	*run = (struct deferred_run){ 0 };
}

static void make_changes(struct deferred *deferred, int64_t until_ns)
{
	const struct perf_maps *scanned = &deferred->file->maps;
	struct perf_maps *maps = &deferred->maps;
	size_t kept = 0;

	while (deferred->scanned_changes < scanned->changes.count &&
	       scanned->changes.items[deferred->scanned_changes].time_ns < until_ns)
		ARRAY_PUSH(&maps->changes, scanned->changes.items[deferred->scanned_changes++]);
	foreach (change, &deferred->waiting) {
		if (change->time_ns < until_ns)
			ARRAY_PUSH(&maps->changes, *change);
		else
			deferred->waiting.items[kept++] = *change;
	}
	deferred->waiting.count = kept;
	if (!maps->changes.count)
		return;
	perf_maps_settle(maps, stacks_modules(deferred->stacks), deferred->file->written_s);
	context_reader_forget_spaces(deferred->contexts);
}

void deferred_resolve(struct deferred *deferred, int64_t until_ns)
{
	size_t kept = 0;

	make_changes(deferred, until_ns);
	foreach (run, &deferred->runs) {
		run->next = context_reader_resolve(deferred->contexts, &run->chains, run->next,
						   run->end, until_ns);
		if (run->next == run->end)
			deferred_run_clear(run);
		else
			deferred->runs.items[kept++] = *run;
	}
	deferred->runs.count = kept;
}

void deferred_free(struct deferred *deferred)
{
	if (!deferred)
		return;
	foreach (run, &deferred->runs)
		deferred_run_clear(run);
	free(deferred->runs.items);
	free(deferred->waiting.items);
	context_reader_free(deferred->contexts);
	decoder_free(deferred->decoder);
	deferred->maps.build_ids = (struct map){ 0 };
	perf_maps_clear(&deferred->maps);
	free(deferred);
}

void deferred_run_clear(struct deferred_run *run)
{
	free(run->chains.all.items);
	free(run->chains.bytes.items);
	free(run->changes.items);
}
