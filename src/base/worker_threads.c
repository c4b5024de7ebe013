/*
 * The threads behind workers_share(). They are kept from one call to the next: the kernel wakes a
 * thread on the CPU that it last had, but often queues a new one behind its creator until a tick.
 */
#include "base/alloc.h"
#include "base/workers.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

struct worker_thread {
	struct worker_thread *next; /* among the spare ones, or those of one call */
	void (*work)(void *owner, unsigned worker);
	void *owner;
	unsigned worker;
	sem_t has_work;
	sem_t is_done;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker_thread *spare;

static void await(sem_t *semaphore)
{
	TEMP_FAILURE_RETRY(sem_wait(semaphore));
}

static void *keep_working(void *argument)
{
	for (struct worker_thread *thread = argument;; sem_post(&thread->is_done)) {
		await(&thread->has_work);
		thread->work(thread->owner, thread->worker);
	}
	return NULL;
}

/* The child of a fork has no other threads. */
static void forget_threads(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	spare = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_threads);
}

/* NULL if no thread can be started. */
static struct worker_thread *start_thread(void)
{
	struct worker_thread *thread = NEW(struct worker_thread);
	pthread_t id;
	sigset_t blocked;
	sigset_t before;

	sem_init(&thread->has_work, 0, 0);
	sem_init(&thread->is_done, 0, 0);
	/* Signals are for the main thread, but a sanitizer must see a bad access here. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGSEGV);
	sigdelset(&blocked, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	bool has_started = pthread_create(&id, NULL, keep_working, thread) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (has_started)
		return thread;
	free(thread);
	return NULL;
}

static struct worker_thread *take_thread(void)
{
	pthread_mutex_lock(&lock);
	struct worker_thread *thread = spare;
	spare = thread ? thread->next : NULL;
	pthread_mutex_unlock(&lock);
	return thread ?: start_thread();
}

static void put_back(struct worker_thread *thread)
{
	pthread_mutex_lock(&lock);
	thread->next = spare;
	spare = thread;
	pthread_mutex_unlock(&lock);
}

void workers_share(unsigned workers, void (*work)(void *owner, unsigned worker), void *owner)
{
	struct worker_thread *busy = NULL;
	struct worker_thread *thread;

	for (unsigned worker = 1; worker < workers && (thread = take_thread()); worker++) {
		thread->next = busy;
		thread->work = work;
		thread->owner = owner;
		thread->worker = worker;
		sem_post(&thread->has_work);
		busy = thread;
	}
	work(owner, 0);
	while ((thread = busy)) {
		await(&thread->is_done);
		busy = thread->next;
		put_back(thread);
	}
}
