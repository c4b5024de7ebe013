#include "formats/run_reader.h"

#include "base/workers.h"
#include "event/merge.h"

/* The events of this much fit a core's cache. A slice has one run at least. */
static const uint64_t slice_sizes[] = {
	[RECORDS_SHORT] = 192 << 10, [RECORDS_USUAL] = 384 << 10, [RECORDS_LONG] = 1024 << 10
};
#define SLICE_SIZE_WITH_DETAILS ((uint64_t)64 << 10)
#define RUNS_IN_SLICE 256
#define BATCH_EVENTS 2048
#define SPARE_RUN_LIMIT 32
#define QUEUES_SEARCHED 64

/* Runs that follow each other in time queue up as one stream, which makes merging cheaper. */
struct decoded_run {
	struct stream stream;
	struct event_list events;
	struct decoded_run *follower;
	/* Of the first in a queue: */
	struct decoded_run *last;
	struct stream_list *finished;
};

struct stream_list {
	ARRAY(struct stream *);
};

struct run_slice {
	size_t first;
	size_t end;
	struct stream_list decoded;
	bool has_begun;
};

/* A worker uses again the room that it has last read from, which is in its cache. */
struct run_worker {
	struct stream_list spare;
	struct event_list batch;
	char apart[CACHE_LINE_SIZE];
};

struct run_merger {
	size_t claimed;
	bool is_exhausted;
	struct run_slice slices[READER_WORKER_LIMIT * SLOTS_PER_WORKER];
	struct run_worker workers[READER_WORKER_LIMIT];
	struct stream_list under_way;
	struct merge *merge; /* of those, during a turn */
	struct stream_list finished;
	uint64_t slice_size;
	bool has_ended;
};

static bool claim(struct reader *base, struct trace_slice *slice)
{
	struct run_reader *reader = (struct run_reader *)base;
	struct run_merger *merger = reader->merger;
	struct run_slice *cut = &merger->slices[slice->slot];
	const size_t count = reader->runs->all.count;
	uint64_t size = 0;

	if (merger->is_exhausted || reader->is_abandoned)
		return false;
	cut->first = merger->claimed;
	while (merger->claimed < MIN(count, cut->first + RUNS_IN_SLICE) &&
	       size < merger->slice_size)
		size += reader->runs->all.items[merger->claimed++].size;
	cut->end = merger->claimed;
	cut->has_begun = false;
	merger->is_exhausted = cut->end == count;
	base->progress = (float)cut->end / (float)MAX(count, 1);
	return true;
}

/* The merge knows the first run of the queue, so that one takes the place of the second. */
static bool take_follower(struct stream *stream)
{
	struct decoded_run *run = (struct decoded_run *)stream;
	struct decoded_run *follower = run->follower;
	struct event_list used = run->events;

	if (!follower)
		return false;
	run->stream = follower->stream;
	run->events = follower->events;
	run->follower = follower->follower;
	run->last = run->follower ? run->last : run;
	*follower = (struct decoded_run){ .events = used };
	ARRAY_PUSH(run->finished, &follower->stream);
	return true;
}

static void free_run(struct stream *stream)
{
	for (struct decoded_run *run = (struct decoded_run *)stream, *next; run; run = next) {
		next = run->follower;
		free(run->events.items);
		free(run);
	}
}

static void free_runs(struct stream_list *runs)
{
	foreach (run, runs)
		free_run(*run);
	runs->count = 0;
}

static void decode(struct reader *base, struct trace_slice *slice, unsigned worker)
{
	struct run_reader *reader = (struct run_reader *)base;
	struct run_slice *cut = &reader->merger->slices[slice->slot];
	struct stream_list *spare = &reader->merger->workers[worker].spare;

	/* After an early stop, slices have no turn. */
	free_runs(&cut->decoded);
	for (size_t i = cut->first; i < cut->end; i++) {
		struct decoded_run *run =
			spare->count ? (struct decoded_run *)spare->items[--spare->count] :
				       NEW(struct decoded_run);

		run->events.count = 0;
		reader->decode_run(reader, worker, &reader->runs->all.items[i], &run->events);
		ARRAY_PUSH(&cut->decoded, &run->stream);
	}
}

/* Raises `cpus` to take in those that the events name, of which the file may have nothing. */
static unsigned cpus_named_by(const struct event_list *events, unsigned cpus)
{
	foreach (event, events) {
		bool has_target = event_kind_has_target_cpu(event->kind);

		if (event->type && event->cpu < CPU_LIMIT)
			cpus = MAX(cpus, event->cpu + 1U);
		if (has_target && event->task.cpu < CPU_LIMIT)
			cpus = MAX(cpus, event->task.cpu + 1U);
	}
	return cpus;
}

/* The run has an event. */
static void enqueue(struct run_merger *merger, struct decoded_run *run)
{
	for (size_t i = 0; i < MIN(merger->under_way.count, QUEUES_SEARCHED); i++) {
		struct decoded_run *first = (struct decoded_run *)merger->under_way.items[i];

		if (first->last->stream.end[-1].time_ns < run->stream.next->time_ns) {
			first->last->follower = run;
			first->last = run;
			return;
		}
	}
	run->last = run;
	run->finished = &merger->finished;
	ARRAY_PUSH(&merger->under_way, &run->stream);
}

static void begin_turn(struct run_reader *reader, struct run_slice *cut)
{
	struct run_merger *merger = reader->merger;
	const struct run *runs = reader->runs->all.items;

	for (size_t i = cut->first; i < cut->end; i++) {
		struct decoded_run *run = (struct decoded_run *)cut->decoded.items[i - cut->first];

		if (reader->admit_run)
			reader->admit_run(reader, &runs[i], &run->events);
		if (reader->is_cut)
			reader->cpus = cpus_named_by(&run->events, reader->cpus);
		run->stream = (struct stream){ .order = runs[i].order, .refill = take_follower };
		if (run->events.count &&
		    stream_give(&run->stream, run->events.items, run->events.count))
			enqueue(merger, run);
		else
			ARRAY_PUSH(&merger->finished, &run->stream);
	}
	cut->decoded.count = 0;
	cut->has_begun = true;
	int64_t until_ns = cut->end < reader->runs->all.count ? runs[cut->end].first_ns : INT64_MAX;
	if (reader->before_merge)
		reader->before_merge(reader, until_ns);
	merger->merge = merge_new_until(merger->under_way.items, merger->under_way.count, until_ns);
}

static void end_turn(struct run_merger *merger, struct stream_list *spare)
{
	size_t kept = 0;

	foreach (run, &merger->under_way) {
		if ((*run)->next != (*run)->end)
			merger->under_way.items[kept++] = *run;
		else
			ARRAY_PUSH(&merger->finished, *run);
	}
	while (merger->finished.count && spare->count < SPARE_RUN_LIMIT)
		ARRAY_PUSH(spare, merger->finished.items[--merger->finished.count]);
	free_runs(&merger->finished);
	merger->under_way.count = kept;
	merge_free(merger->merge);
	merger->merge = NULL;
}

static size_t give_list(struct event_list *list, struct event **events)
{
	size_t count = list->count;

	*events = list->items;
	list->count = 0;
	return count;
}

static size_t deliver(struct reader *base, struct trace_slice *slice, struct event **events)
{
	struct run_reader *reader = (struct run_reader *)base;
	struct run_merger *merger = reader->merger;
	struct run_slice *cut = &merger->slices[slice->slot];
	struct run_worker *worker = &merger->workers[slice->slot / SLOTS_PER_WORKER];

	if (reader->first.count)
		return give_list(&reader->first, events);
	if (!cut->has_begun)
		begin_turn(reader, cut);
	if (merger->merge) {
		ARRAY_RESERVE(&worker->batch, BATCH_EVENTS);
		worker->batch.count = merge_take(merger->merge, worker->batch.items, BATCH_EVENTS);
		if (worker->batch.count)
			return give_list(&worker->batch, events);
		end_turn(merger, &worker->spare);
	}
	if (cut->end < reader->runs->all.count || merger->has_ended)
		return 0;
	merger->has_ended = true;
	reader->end(reader, &worker->batch);
	return give_list(&worker->batch, events);
}

struct reader *run_reader_start(struct run_reader *reader, const struct read_request *request,
				void (*close)(struct reader *))
{
	reader->merger = NEW(struct run_merger);
	reader->merger->slice_size =
		request->info->details ? SLICE_SIZE_WITH_DETAILS : slice_sizes[reader->record_size];
	reader->reader = (struct reader){ claim, decode, deliver, close,
					  MIN(request->threads, READER_WORKER_LIMIT) };
	return &reader->reader;
}

void run_reader_free(struct run_reader *reader)
{
	struct run_merger *merger = reader->merger;

	for (size_t i = 0; merger && i < COUNT_OF(merger->slices); i++) {
		free_runs(&merger->slices[i].decoded);
		free(merger->slices[i].decoded.items);
	}
	for (size_t i = 0; merger && i < COUNT_OF(merger->workers); i++) {
		free_runs(&merger->workers[i].spare);
		free(merger->workers[i].spare.items);
		free(merger->workers[i].batch.items);
	}
	if (merger) {
		free_runs(&merger->under_way);
		free(merger->under_way.items);
		free_runs(&merger->finished);
		free(merger->finished.items);
		merge_free(merger->merge);
	}
	free(merger);
	free(reader->first.items);
	free(reader);
}
