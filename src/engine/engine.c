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

struct slot {
	struct trace_slice slice;
	ARRAY(struct census) censuses; /* one for each BATCH_EVENTS of the slice, or none */
	struct interval_batch batch;
	bool has_backlog; /* the analysis has left work for after the turn */
};

/* The run of one reader. */
struct engine {
	struct model *model;
	struct analysis *analysis; /* NULL if the events are only tested for a pid filter */
	struct error *err;
	struct reader *reader;
	struct slot *slots;
	size_t claims;
	_Atomic size_t claim_limit;
	size_t turns;
	enum feed_result result;
};

static bool claim(void *owner, size_t number)
{
	struct engine *engine = owner;
	struct trace_slice *slice = &engine->slots[number].slice;

	slice->events.count = 0;
	bool has_slice = engine->claims++ < engine->claim_limit &&
			 engine->reader->claim(engine->reader, slice);
	slice->progress = engine->reader->progress;
	return has_slice;
}

static void prepare(void *owner, size_t number, unsigned worker)
{
	struct engine *engine = owner;
	struct slot *slot = &engine->slots[number];
	const struct event_list *events = &slot->slice.events;

	if (engine->reader->decode)
		engine->reader->decode(engine->reader, &slot->slice, worker);
	slot->censuses.count = 0;
	for (size_t at = 0; !engine->reader->deliver && at < events->count; at += BATCH_EVENTS) {
		ARRAY_RESERVE(&slot->censuses, slot->censuses.count + 1);
		census_take(&slot->censuses.items[slot->censuses.count++], events->items + at,
			    MIN(events->count - at, BATCH_EVENTS));
	}
}

static bool has_batches(const struct engine *engine)
{
	return engine->analysis && engine->analysis->add_batch;
}

static bool has_backlogs(const struct analysis *analysis)
{
	return analysis && analysis->begin_turn;
}

static void give(struct engine *engine, struct slot *slot, struct event *events, size_t count)
{
	struct event_source *source = model_source(engine->model);
	/* A copy, as other threads use the slots that share its cache line. */
	struct interval_batch batch = slot->batch;
	struct feed feed = { .batch = has_batches(engine) ? &batch : NULL,
			     .progress = slot->slice.progress };

	if (source->adjust)
		source->adjust(source, events, count);
	for (size_t at = 0; at < count && engine->result == FEED_MORE; at += BATCH_EVENTS) {
		feed.events = events + at;
		feed.count = MIN(count - at, BATCH_EVENTS);
		feed.census =
			slot->censuses.count ? &slot->censuses.items[at / BATCH_EVENTS] : NULL;
		if (engine->analysis)
			engine->result = model_feed(engine->model, &feed, engine->err);
		else if (!model_fits_pid_filter(engine->model, feed.events, feed.count))
			engine->result = FEED_FAILED;
	}
	slot->batch = batch;
}

static void take_turn(void *owner, size_t number)
{
	struct engine *engine = owner;
	struct reader *reader = engine->reader;
	struct slot *slot = &engine->slots[number];
	struct event *events;
	size_t count;

	if (engine->result != FEED_MORE)
		return;
	if (has_backlogs(engine->analysis))
		engine->analysis->begin_turn(engine->analysis, number);
	if (!reader->deliver)
		give(engine, slot, slot->slice.events.items, slot->slice.events.count);
	while (reader->deliver && engine->result == FEED_MORE &&
	       (count = reader->deliver(reader, &slot->slice, &events)))
		give(engine, slot, events, count);
	slot->has_backlog = has_backlogs(engine->analysis) && model_has_begun(engine->model);
	if (engine->result != FEED_MORE)
		engine->claim_limit = engine->turns + SLICES_AFTER_STOP;
	engine->turns++;
}

static void after_turn(void *owner, size_t number)
{
	struct engine *engine = owner;
	struct interval_batch *batch = &engine->slots[number].batch;

	if (batch->count)
		engine->analysis->add_batch(engine->analysis, batch);
	batch->count = 0;
	if (engine->slots[number].has_backlog)
		engine->analysis->after_turn(engine->analysis, number);
	engine->slots[number].has_backlog = false;
}

/* Closes the reader. */
static void run_reader(struct engine *engine)
{
	unsigned workers = engine->reader->workers;
	size_t count = (size_t)workers * SLOTS_PER_WORKER;
	struct slot *slots = engine->slots = alloc_zeroed(count, sizeof(*slots));

	for (size_t i = 0; i < count; i++) {
		slots[i].slice.slot = i;
		if (!engine->reader->deliver)
			ARRAY_RESERVE(&slots[i].slice.events, ROOM_IN_SLICE);
		if (has_batches(engine))
			ARRAY_RESERVE(&slots[i].batch, ROOM_IN_SLICE);
	}
	workers_run(&(struct work_plan){
		engine, workers, claim, prepare, take_turn,
		has_batches(engine) || has_backlogs(engine->analysis) ? after_turn : NULL,
		!engine->reader->decode });
	for (size_t i = 0; i < count; i++) {
		free(slots[i].slice.events.items);
		free(slots[i].censuses.items);
		free(slots[i].batch.items);
	}
	free(slots);
	engine->reader->close(engine->reader);
}

/* False if the trace could not be opened, or was refused. */
static bool read_trace(struct model *model, struct analysis *analysis, struct error *err)
{
	struct event_source *source = model_source(model);
	struct reader *reader = source->read(source, analysis && analysis->wants_details, err);

	if (!reader)
		return false;
	do {
		struct engine engine = { model, analysis, err, reader, .claim_limit = SIZE_MAX };

		run_reader(&engine);
		if (source->check && !source->check(source, err))
			return false;
		if (engine.result != FEED_MORE)
			return engine.result == FEED_ENOUGH;
	} while (source->read_further && (reader = source->read_further(source)));
	return true;
}

/* The details belong to the latest pass. */
static void restore_info(struct trace_info *info, struct trace_info earlier)
{
	earlier.details = info->details;
	*info = earlier;
}

static bool has_pid_filter(struct model *model)
{
	struct trace_info finished = *model_info(model);
	struct error ignored;
	bool fits = read_trace(model, NULL, &ignored);

	restore_info(model_source(model)->info, finished);
	return fits;
}

static bool run_pass(struct model *model, struct analysis *analysis, struct error *err)
{
	struct event_source *source = model_source(model);
	struct trace_info earlier = *source->info;

	source->details_from_ns = analysis->details_from_ns - DISORDER_TOLERANCE_NS;
	source->wants_all_details = analysis->wants_all_details;
	source->wants_stacks = analysis->wants_stacks || analysis->observer;
	source->may_omit_unknown =
		!analysis->add_event && !(analysis->observer && analysis->observer->on_event);
	source->is_surveyed = model_is_surveyed(model);
	model_begin_pass(model, analysis);
	bool ok = read_trace(model, analysis, err);
	if (has_backlogs(analysis))
		analysis->begin_turn(analysis, 0);
	model_end_pass(model, ok && !source->info->was_abandoned, has_pid_filter);
	if (has_backlogs(analysis) && model_has_begun(model))
		analysis->after_turn(analysis, 0);
	if (analysis_only_lists(analysis))
		restore_info(source->info, earlier);
	return ok;
}

bool model_settle(struct model *model, struct error *err)
{
	struct analysis nowhere = { 0 };

	return model_is_settled(model) || model_run(model, &nowhere, err);
}

bool model_run(struct model *model, struct analysis *analysis, struct error *err)
{
	if ((analysis->wants_processes || analysis->add_event) && !model_settle(model, err))
		return false;
	do {
		if (!run_pass(model, analysis, err))
			return false;
	} while (!model_is_settled(model) && !analysis->done);
	return true;
}
