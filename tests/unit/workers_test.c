#include "base/workers.h"
#include "unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKERS 4
#define PATIENCE_S 20

struct calls {
	_Atomic unsigned counts[WORKERS];
	_Atomic pid_t threads[WORKERS];
};

static void count_call(void *owner, unsigned worker)
{
	struct calls *calls = owner;

	calls->counts[worker]++;
	calls->threads[worker] = gettid();
}

static void share_again(void *owner, unsigned worker)
{
	(void)worker;
	workers_share(WORKERS, count_call, owner);
}

static void a_later_call_has_the_same_threads(void **state)
{
	struct calls first = { 0 };
	struct calls second = { 0 };

	(void)state;
	workers_share(WORKERS, count_call, &first);
	workers_share(WORKERS, count_call, &second);
	for (size_t i = 0; i < WORKERS; i++) {
		assert_int_equal(second.counts[i], 1);
		assert_int_equal(second.threads[i], first.threads[i]);
		assert_int_equal(second.threads[i] == gettid(), i == 0);
	}
}

static void a_worker_may_share_its_work(void **state)
{
	struct calls calls = { 0 };

	(void)state;
	workers_share(WORKERS, share_again, &calls);
	for (size_t i = 0; i < WORKERS; i++)
		assert_int_equal(calls.counts[i], WORKERS);
}

/* As the timechart's server does, to list events. */
static void a_forked_process_starts_threads_of_its_own(void **state)
{
	struct calls calls = { 0 };
	int status = -1;

	(void)state;
	workers_share(WORKERS, count_call, &calls);
	pid_t child = fork();
	if (!child) {
		alarm(PATIENCE_S);
		workers_share(WORKERS, count_call, &calls);
		_exit(calls.counts[WORKERS - 1] != 2);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

/* As the server does, to end. A spare thread that took the signal would kill the process. */
static void a_signal_waits_for_the_thread_that_has_blocked_it(void **state)
{
	sigset_t ending;

	(void)state;
	workers_share(WORKERS, count_call, &(struct calls){ 0 });
	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &ending, NULL);
	kill(getpid(), SIGTERM);
	assert_int_equal(sigwaitinfo(&ending, NULL), SIGTERM);
}

RUN_TESTS(cmocka_unit_test(a_later_call_has_the_same_threads),
	  cmocka_unit_test(a_worker_may_share_its_work),
	  cmocka_unit_test(a_forked_process_starts_threads_of_its_own),
	  cmocka_unit_test(a_signal_waits_for_the_thread_that_has_blocked_it))
