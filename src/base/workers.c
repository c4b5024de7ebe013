#include "base/workers.h"

#include "base/alloc.h"

#include <pthread.h>
#include <stdint.h>

#define SLOT_NONE SIZE_MAX

enum slot_state { SLOT_FREE, SLOT_BUSY, SLOT_READY, SLOT_PAST_TURN };

/* All but the plan is guarded by the lock. */
struct team {
	const struct work_plan *plan;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t slot_count;
	enum slot_state *states; /* by slot */
	size_t *queue;		 /* the slot of each job, by its number modulo slot_count */
	size_t claims;
	size_t turns;
	size_t ends; /* of after_turn */
	unsigned sleepers;
	bool is_claiming;
	bool is_exhausted;
};

struct worker {
	struct team *team;
	unsigned index;
	pthread_t thread;
};

/* The lowest free one, which is the likeliest to be in the cache. */
static size_t slot_to_claim(const struct team *team, unsigned worker)
{
	size_t first = (size_t)worker * SLOTS_PER_WORKER;

	if (team->is_claiming || team->is_exhausted)
		return SLOT_NONE;
	for (size_t slot = first; slot < first + SLOTS_PER_WORKER; slot++)
		if (team->states[slot] == SLOT_FREE)
			return slot;
	return SLOT_NONE;
}

static size_t slot_for_turn(const struct team *team)
{
	size_t slot = team->queue[team->turns % team->slot_count];

	return team->turns < team->claims && team->states[slot] == SLOT_READY ? slot : SLOT_NONE;
}

static size_t slot_to_end(const struct team *team)
{
	size_t slot = team->queue[team->ends % team->slot_count];

	return team->ends < team->turns && team->states[slot] == SLOT_PAST_TURN ? slot : SLOT_NONE;
}

/* A sleeper may be able to do what this worker leaves. */
static void unlock_and_wake(struct team *team)
{
	pthread_mutex_unlock(&team->lock);
	pthread_cond_broadcast(&team->changed);
}

static void claim_and_work(struct team *team, size_t slot, unsigned worker)
{
	const struct work_plan *plan = team->plan;

	team->is_claiming = true;
	team->states[slot] = SLOT_BUSY;
	unlock_and_wake(team);
	bool has_job = plan->claim(plan->owner, slot);
	pthread_mutex_lock(&team->lock);
	team->is_claiming = false;
	team->is_exhausted = !has_job;
	if (!has_job)
		return;
	team->queue[team->claims++ % team->slot_count] = slot;
	if (plan->work) {
		unlock_and_wake(team);
		plan->work(plan->owner, slot, worker);
		pthread_mutex_lock(&team->lock);
	}
	team->states[slot] = SLOT_READY;
}

static void take_turn(struct team *team, size_t slot)
{
	const struct work_plan *plan = team->plan;

	team->states[slot] = SLOT_BUSY;
	unlock_and_wake(team);
	plan->take_turn(plan->owner, slot);
	pthread_mutex_lock(&team->lock);
	team->turns++;
	team->states[slot] = plan->after_turn ? SLOT_PAST_TURN : SLOT_FREE;
}

static void end_job(struct team *team, size_t slot)
{
	team->states[slot] = SLOT_BUSY;
	unlock_and_wake(team);
	team->plan->after_turn(team->plan->owner, slot);
	pthread_mutex_lock(&team->lock);
	team->ends++;
	team->states[slot] = SLOT_FREE;
}

static void *worker_main(void *argument)
{
	const struct worker *worker = argument;
	struct team *team = worker->team;
	bool had_turn = false;

	pthread_mutex_lock(&team->lock);
	while (!team->is_exhausted || team->turns < team->claims ||
	       slot_to_end(team) != SLOT_NONE) {
		size_t claim = slot_to_claim(team, worker->index);
		size_t turn = slot_for_turn(team);
		size_t end = slot_to_end(team);
		/*
		 * If others sleep, this worker's last step is the bottleneck. It stays with that
		 * step, which would otherwise stand still until a sleeper had woken up.
		 */
		bool prefers_turn =
			team->sleepers ? had_turn : turn / SLOTS_PER_WORKER == worker->index;

		if (end != SLOT_NONE && !(team->sleepers && had_turn && turn != SLOT_NONE)) {
			had_turn = false;
			end_job(team, end);
			continue;
		}
		had_turn = turn != SLOT_NONE && (prefers_turn || claim == SLOT_NONE);
		if (had_turn) {
			take_turn(team, turn);
		} else if (claim != SLOT_NONE) {
			claim_and_work(team, claim, worker->index);
		} else {
			team->sleepers++;
			pthread_cond_wait(&team->changed, &team->lock);
			team->sleepers--;
		}
	}
	unlock_and_wake(team);
	return NULL;
}

void workers_run(const struct work_plan *plan)
{
	AUTO_FREE struct worker *workers = alloc_zeroed(plan->workers, sizeof(*workers));
	struct team team = { plan, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
			     (size_t)plan->workers * SLOTS_PER_WORKER };
	unsigned started = 1;

	team.states = alloc_zeroed(team.slot_count, sizeof(*team.states));
	team.queue = alloc_zeroed(team.slot_count, sizeof(*team.queue));
	for (unsigned index = 0; index < plan->workers; index++)
		workers[index] = (struct worker){ &team, index };
	/* If a thread cannot be started, the others do its share. */
	while (started < plan->workers &&
	       pthread_create(&workers[started].thread, NULL, worker_main, &workers[started]) == 0)
		started++;
	worker_main(&workers[0]);
	while (--started)
		pthread_join(workers[started].thread, NULL);
	free(team.states);
	free(team.queue);
}
