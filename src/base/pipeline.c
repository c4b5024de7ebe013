#include "base/pipeline.h"

#include "base/alloc.h"

#include <pthread.h>

struct worker {
	struct pipeline *pipeline;
	pthread_t thread;
	unsigned index;
};

struct pipeline {
	struct pipeline_plan plan;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct worker *workers;
	unsigned worker_count;
	bool *finished; /* by slot */
	size_t claimed;
	size_t released;
	bool holding; /* the consumer has job number `released` */
	bool claiming;
	bool exhausted;
	bool stopping;
};

static bool can_claim(const struct pipeline *pipeline)
{
	return !pipeline->claiming && !pipeline->exhausted &&
	       pipeline->claimed - pipeline->released < pipeline->plan.slots;
}

/* Called with the lock held, which it drops around the callbacks. */
static void run_job(struct pipeline *pipeline, unsigned worker)
{
	const struct pipeline_plan *plan = &pipeline->plan;
	size_t slot = pipeline->claimed % plan->slots;
	bool claimed;

	pipeline->claiming = true;
	pthread_mutex_unlock(&pipeline->lock);
	claimed = plan->claim(plan->owner, slot);
	pthread_mutex_lock(&pipeline->lock);
	pipeline->claiming = false;
	pipeline->claimed += claimed;
	pipeline->exhausted = !claimed;
	if (claimed && plan->work) {
		pthread_cond_broadcast(&pipeline->changed);
		pthread_mutex_unlock(&pipeline->lock);
		plan->work(plan->owner, slot, worker);
		pthread_mutex_lock(&pipeline->lock);
	}
	pipeline->finished[slot] = claimed;
	pthread_cond_broadcast(&pipeline->changed);
}

static void *worker_main(void *argument)
{
	struct worker *worker = argument;
	struct pipeline *pipeline = worker->pipeline;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->stopping && !pipeline->exhausted) {
		if (can_claim(pipeline))
			run_job(pipeline, worker->index);
		else
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return NULL;
}

struct pipeline *pipeline_new(const struct pipeline_plan *plan)
{
	struct pipeline *pipeline = NEW(struct pipeline);

	pipeline->plan = *plan;
	pipeline->finished = alloc_zeroed(plan->slots, sizeof(bool));
	pipeline->workers = alloc_zeroed(plan->threads, sizeof(struct worker));
	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->changed, NULL);
	for (unsigned index = 1; index < plan->threads; index++) {
		struct worker *worker = &pipeline->workers[pipeline->worker_count];

		*worker = (struct worker){ .pipeline = pipeline, .index = index };
		/* Without helpers the consumer does all the work. */
		if (pthread_create(&worker->thread, NULL, worker_main, worker) != 0)
			break;
		pipeline->worker_count++;
	}
	return pipeline;
}

bool pipeline_next(struct pipeline *pipeline, size_t *slot)
{
	pthread_mutex_lock(&pipeline->lock);
	if (pipeline->holding) {
		pipeline->finished[pipeline->released++ % pipeline->plan.slots] = false;
		/* Waking a worker costs as much as a job, so it is woken for several. */
		if (pipeline->claimed - pipeline->released <= pipeline->plan.slots / 2)
			pthread_cond_broadcast(&pipeline->changed);
	}
	*slot = pipeline->released % pipeline->plan.slots;
	while (!pipeline->finished[*slot] &&
	       !(pipeline->exhausted && pipeline->released == pipeline->claimed)) {
		if (can_claim(pipeline))
			run_job(pipeline, 0);
		else
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	}
	pipeline->holding = pipeline->finished[*slot];
	pthread_mutex_unlock(&pipeline->lock);
	return pipeline->holding;
}

void pipeline_free(struct pipeline *pipeline)
{
	if (!pipeline)
		return;
	pthread_mutex_lock(&pipeline->lock);
	pipeline->stopping = true;
	pthread_cond_broadcast(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
	for (unsigned i = 0; i < pipeline->worker_count; i++)
		pthread_join(pipeline->workers[i].thread, NULL);
	pthread_cond_destroy(&pipeline->changed);
	pthread_mutex_destroy(&pipeline->lock);
	free(pipeline->workers);
	free(pipeline->finished);
	free(pipeline);
}
