#include "engine/engine.h"

#include "base/workers.h"

/* The survey and the model each loop over a batch, so it should fit a small cache. */
#define BATCH_EVENTS 2048
/* Room that is not used costs nothing, while an array that grows is copied to fresh pages. */
#define ROOM_IN_SLICE 8192

/*
 * Workers read ahead of the turn, and note any damage that they find. After an early stop they all
 * go on to the same slice, so that what is reported does not depend on their number or timing.
 */
#define SLICES_AFTER_STOP ((size_t)READER_WORKER_LIMIT * SLOTS_PER_WORKER)

/* What a slot holds beside its slice. */
struct slice_work {
	ARRAY(struct census) censuses; /* one for each BATCH_EVENTS of the slice, or none */
	struct interval_batch batch;
};

struct engine {
	struct event_source *source;
	struct reader *reader;
	struct consumer *consumer;
	struct trace_slice *slices; /* by slot */
	struct slice_work *work;    /* likewise */
	size_t claims;
	_Atomic size_t claim_limit;
	size_t turns;
	bool is_stopped;
};

static bool claim(void *owner, size_t slot)
{
	struct engine *engine = owner;
	struct trace_slice *slice = &engine->slices[slot];
	bool has_slice;

	slice->events.count = 0;
	has_slice = engine->claims++ < engine->claim_limit &&
		    engine->reader->claim(engine->reader, slice);
	slice->progress = engine->reader->progress;
	return has_slice;
}

static void prepare(void *owner, size_t slot, unsigned worker)
{
	struct engine *engine = owner;
	const struct event_list *events = &engine->slices[slot].events;
	struct slice_work *work = &engine->work[slot];

	if (engine->reader->decode)
		engine->reader->decode(engine->reader, &engine->slices[slot], worker);
	work->censuses.count = 0;
	for (size_t at = 0; !engine->reader->deliver && at < events->count; at += BATCH_EVENTS) {
		ARRAY_RESERVE(&work->censuses, work->censuses.count + 1);
		census_take(&work->censuses.items[work->censuses.count++], events->items + at,
			    MIN(events->count - at, BATCH_EVENTS));
	}
}

static void give(struct engine *engine, size_t slot, struct event *events, size_t count)
{
	struct slice_work *work = &engine->work[slot];
	/* A copy, as other threads use the slots that share its cache line. */
	struct interval_batch batch = work->batch;
	struct feed feed = { .batch = engine->consumer->after_turn ? &batch : NULL,
			     .progress = engine->slices[slot].progress };

	if (engine->source->adjust)
		engine->source->adjust(engine->source, events, count);
	for (size_t at = 0; at < count && !engine->is_stopped; at += BATCH_EVENTS) {
		feed.events = events + at;
		feed.count = MIN(count - at, BATCH_EVENTS);
		feed.census =
			work->censuses.count ? &work->censuses.items[at / BATCH_EVENTS] : NULL;
		engine->is_stopped = !engine->consumer->take(engine->consumer, &feed);
	}
	work->batch = batch;
}

static void take_turn(void *owner, size_t slot)
{
	struct engine *engine = owner;
	struct reader *reader = engine->reader;
	struct trace_slice *slice = &engine->slices[slot];
	struct event *events;
	size_t count;

	if (engine->is_stopped)
		return;
	if (!reader->deliver)
		give(engine, slot, slice->events.items, slice->events.count);
	while (reader->deliver && !engine->is_stopped &&
	       (count = reader->deliver(reader, slice, &events)))
		give(engine, slot, events, count);
	if (engine->is_stopped)
		engine->claim_limit = engine->turns + SLICES_AFTER_STOP;
	engine->turns++;
}

static void after_turn(void *owner, size_t slot)
{
	struct engine *engine = owner;
	struct interval_batch *batch = &engine->work[slot].batch;

	if (batch->count)
		engine->consumer->after_turn(engine->consumer, batch);
	batch->count = 0;
}

/* Closes the reader. False if the consumer stopped it. */
static bool run_reader(struct event_source *source, struct reader *reader,
		       struct consumer *consumer)
{
	size_t slots = (size_t)reader->workers * SLOTS_PER_WORKER;
	struct engine engine = { source,
				 reader,
				 consumer,
				 alloc_zeroed(slots, sizeof(struct trace_slice)),
				 alloc_zeroed(slots, sizeof(struct slice_work)),
				 .claim_limit = SIZE_MAX };

	for (size_t slot = 0; slot < slots; slot++) {
		engine.slices[slot].slot = slot;
		ARRAY_RESERVE(&engine.slices[slot].events, ROOM_IN_SLICE);
		ARRAY_RESERVE(&engine.work[slot].batch, ROOM_IN_SLICE);
	}
	workers_run(&(struct work_plan){ &engine, reader->workers, claim, prepare, take_turn,
					 consumer->after_turn ? after_turn : NULL });
	for (size_t slot = 0; slot < slots; slot++) {
		free(engine.slices[slot].events.items);
		free(engine.work[slot].censuses.items);
		free(engine.work[slot].batch.items);
	}
	free(engine.work);
	free(engine.slices);
	reader->close(reader);
	return !engine.is_stopped;
}

bool engine_read(struct event_source *source, bool with_details, struct consumer *consumer,
		 struct error *err)
{
	struct reader *reader = source->read(source, with_details, err);

	if (!reader)
		return false;
	while (reader && run_reader(source, reader, consumer))
		reader = source->read_further ? source->read_further(source) : NULL;
	return true;
}
