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

struct helper {
	struct helper *next; /* among the spare ones, or those of one call */
	void (*work)(void *owner, unsigned worker);
	void *owner;
	unsigned worker;
	sem_t has_work;
	sem_t is_done;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct helper *spare;

static void await(sem_t *semaphore)
{
	TEMP_FAILURE_RETRY(sem_wait(semaphore));
}

static void *help(void *argument)
{
	for (struct helper *helper = argument;; sem_post(&helper->is_done)) {
		await(&helper->has_work);
		helper->work(helper->owner, helper->worker);
	}
	return NULL;
}

/* The child of a fork has no other threads. */
static void forget_helpers(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	spare = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_helpers);
}

/* NULL if no thread can be started. */
static struct helper *start_helper(void)
{
	struct helper *helper = NEW(struct helper);
	pthread_t thread;
	sigset_t blocked;
	sigset_t before;

	sem_init(&helper->has_work, 0, 0);
	sem_init(&helper->is_done, 0, 0);
	/* A signal is for the thread that waits for it. Only a fault is the helper's own. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGSEGV);
	sigdelset(&blocked, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);
	bool has_started = pthread_create(&thread, NULL, help, helper) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (has_started)
		return helper;
	free(helper);
	return NULL;
}

static struct helper *take_helper(void)
{
	pthread_mutex_lock(&lock);
	struct helper *helper = spare;
	spare = helper ? helper->next : NULL;
	pthread_mutex_unlock(&lock);
	return helper ?: start_helper();
}

static void put_back(struct helper *helper)
{
	pthread_mutex_lock(&lock);
	helper->next = spare;
	spare = helper;
	pthread_mutex_unlock(&lock);
}

void workers_share(unsigned workers, void (*work)(void *owner, unsigned worker), void *owner)
{
	struct helper *busy = NULL;
	struct helper *helper;

	for (unsigned worker = 1; worker < workers && (helper = take_helper()); worker++) {
		helper->next = busy;
		helper->work = work;
		helper->owner = owner;
		helper->worker = worker;
		sem_post(&helper->has_work);
		busy = helper;
	}
	work(owner, 0);
	while ((helper = busy)) {
		await(&helper->is_done);
		busy = helper->next;
		put_back(helper);
	}
}
