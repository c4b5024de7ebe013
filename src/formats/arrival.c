#include "formats/arrival.h"

#include <pthread.h>

/* The reader is woken only when it has so much more to do. */
#define WAKING_STEP ((uint64_t)1 << 20)

struct arrival {
	struct arrival_source *source;
	struct input input; /* the thread's own copy of the counts */
	struct error failure;
	pthread_t thread;
	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t has_grown;
	uint64_t spool_size;
	uint64_t awaited_size;
	float share;
	bool is_over;
	uint64_t last_size; /* of the file, once the reader has met a failure; or 0 */
};

static void *spool_rest(void *owner)
{
	struct arrival *arrival = owner;
	struct arrival_source *source = arrival->source;

	for (bool goes_on = true; goes_on;) {
		bool has_more = source->spool_some(source, &arrival->input, &arrival->failure);

		pthread_mutex_lock(&arrival->lock);
		arrival->spool_size = arrival->input.spool_size;
		arrival->share = (float)arrival->input.packed_size / (float)source->packed_size;
		arrival->is_over |= !has_more;
		goes_on = !arrival->is_over;
		if (!goes_on || arrival->spool_size >= arrival->awaited_size)
			pthread_cond_signal(&arrival->has_grown);
		pthread_mutex_unlock(&arrival->lock);
	}
	return NULL;
}

bool arrival_start(struct input *input, struct arrival_source *source)
{
	struct arrival *arrival = NEW(struct arrival);

	*arrival = (struct arrival){ source, *input, .lock = PTHREAD_MUTEX_INITIALIZER,
				     .has_grown = PTHREAD_COND_INITIALIZER,
				     .spool_size = input->spool_size };
	if (pthread_create(&arrival->thread, NULL, spool_rest, arrival) == 0)
		input->arrival = arrival;
	else
		free(arrival);
	return input->arrival;
}

float arrival_await(struct arrival *arrival, struct source *file, uint64_t size)
{
	pthread_mutex_lock(&arrival->lock);
	arrival->awaited_size = file->start + size + WAKING_STEP;
	while (!arrival->is_over && arrival->spool_size < file->start + size)
		pthread_cond_wait(&arrival->has_grown, &arrival->lock);
	/* The input is refused then, so the rest of what has arrived is not worth reading. */
	if (arrival->is_over && error_is_set(&arrival->failure) && !arrival->last_size)
		arrival->last_size = size;
	file->size = MIN(arrival->spool_size - file->start, arrival->last_size ?: UINT64_MAX);
	float share = arrival->share;
	pthread_mutex_unlock(&arrival->lock);
	return share;
}

void arrival_conclude(struct input *input)
{
	input->damage = input->arrival->input.damage;
	input->failure = input->arrival->failure;
}

void arrival_free(struct arrival *arrival)
{
	if (!arrival)
		return;
	pthread_mutex_lock(&arrival->lock);
	arrival->is_over = true;
	pthread_mutex_unlock(&arrival->lock);
	pthread_join(arrival->thread, NULL);
	arrival->source->free(arrival->source);
	free(arrival);
}
