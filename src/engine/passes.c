#include "engine/passes.h"

#include "engine/engine.h"

struct pass {
	struct consumer consumer;
	struct model *model;
	struct analysis *analysis;
	struct error *err;
	bool ok;
};

static bool feed_model(struct consumer *consumer, const struct feed *feed)
{
	struct pass *pass = (struct pass *)consumer;
	enum feed_result result = model_feed(pass->model, feed, pass->err);

	pass->ok = result != FEED_FAILED;
	return result == FEED_MORE;
}

static void feed_analysis(struct consumer *consumer, const struct interval_batch *batch)
{
	struct analysis *analysis = ((struct pass *)consumer)->analysis;

	analysis->add_batch(analysis, batch);
}

static bool test_pid_filter(struct consumer *consumer, const struct feed *feed)
{
	struct pass *pass = (struct pass *)consumer;

	return pass->ok = model_fits_pid_filter(pass->model, feed->events, feed->count);
}

/* The details belong to the latest pass. */
static void restore_info(struct trace_info *info, struct trace_info earlier)
{
	earlier.details = info->details;
	*info = earlier;
}

static bool has_pid_filter(struct model *model)
{
	struct event_source *source = model_source(model);
	struct pass test = { { test_pid_filter }, model, .ok = true };
	struct trace_info finished = *source->info;
	struct error ignored;
	bool was_read = engine_read(source, false, &test.consumer, &ignored);

	restore_info(source->info, finished);
	return was_read && test.ok;
}

static bool run_pass(struct model *model, struct analysis *analysis, struct error *err)
{
	struct event_source *source = model_source(model);
	struct pass pass = { { feed_model, analysis->add_batch ? feed_analysis : NULL },
			     model,
			     analysis,
			     err,
			     true };
	struct trace_info earlier = *source->info;
	bool ok;

	source->details_from_ns = analysis->details_from_ns - DISORDER_TOLERANCE_NS;
	model_begin_pass(model, analysis);
	ok = engine_read(source, analysis->wants_details, &pass.consumer, err) && pass.ok;
	model_end_pass(model, ok, has_pid_filter);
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
