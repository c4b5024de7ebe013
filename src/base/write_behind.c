#include "base/write_behind.h"

#include "base/replacement.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

#define BUFFERS 4
#define SYNC_STEP ((size_t)8 << 20)

struct write_behind {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct text buffers[BUFFERS];
	size_t given;
	size_t written;
	int fd;
	int failure;
	bool will_sync;
	bool is_last_given;
};

static void *write_buffers(void *owner)
{
	struct write_behind *writer = owner;
	size_t unsynced = 0;

	pthread_mutex_lock(&writer->lock);
	while (writer->written < writer->given || !writer->is_last_given) {
		const struct text *bytes = &writer->buffers[writer->written % BUFFERS];

		if (writer->written == writer->given) {
			pthread_cond_wait(&writer->changed, &writer->lock);
			continue;
		}
		pthread_mutex_unlock(&writer->lock);
		int failure = writer->failure ?: write_all(writer->fd, bytes->items, bytes->count);
		unsynced += bytes->count;
		if (writer->will_sync && unsynced > SYNC_STEP) {
			sync_file_range(writer->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
			unsynced = 0;
		}
		pthread_mutex_lock(&writer->lock);
		writer->failure = failure;
		writer->written++;
		pthread_cond_signal(&writer->changed);
	}
	pthread_mutex_unlock(&writer->lock);
	return NULL;
}

/* NULL if no thread could be started. Signals stay with the other threads. */
static struct write_behind *start(int fd, bool will_sync)
{
	struct write_behind *writer = NEW(struct write_behind);
	sigset_t all;
	sigset_t before;

	*writer = (struct write_behind){ .lock = PTHREAD_MUTEX_INITIALIZER,
					 .changed = PTHREAD_COND_INITIALIZER,
					 .fd = fd,
					 .will_sync = will_sync };
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	bool has_started = pthread_create(&writer->thread, NULL, write_buffers, writer) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (has_started)
		return writer;
	free(writer);
	return NULL;
}

int write_behind_give(struct write_behind **slot, int fd, struct text *bytes, bool will_sync)
{
	struct write_behind *writer = *slot = *slot ?: start(fd, will_sync);
	struct text full = *bytes;

	bytes->count = 0;
	if (!writer)
		return write_all(fd, full.items, full.count);
	pthread_mutex_lock(&writer->lock);
	while (writer->given - writer->written == BUFFERS)
		pthread_cond_wait(&writer->changed, &writer->lock);
	struct text *place = &writer->buffers[writer->given++ % BUFFERS];
	*bytes = (struct text){ place->items, 0, place->capacity };
	*place = full;
	int failure = writer->failure;
	pthread_mutex_unlock(&writer->lock);
	pthread_cond_signal(&writer->changed);
	return failure;
}

int write_behind_finish(struct write_behind **slot)
{
	AUTO_FREE struct write_behind *writer = *slot;

	*slot = NULL;
	if (!writer)
		return 0;
	pthread_mutex_lock(&writer->lock);
	writer->is_last_given = true;
	pthread_mutex_unlock(&writer->lock);
	pthread_cond_signal(&writer->changed);
	pthread_join(writer->thread, NULL);
	for (size_t i = 0; i < BUFFERS; i++)
		text_clear(&writer->buffers[i]);
	return writer->failure;
}
