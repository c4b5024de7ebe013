#include "base/workers.h"

#include "base/alloc.h"

#include <limits.h>
#include <pthread.h>
#include <stdint.h>

#define SLOT_NONE SIZE_MAX
#define ANYONE UINT_MAX

/* What a slot's job is waiting for. */
enum slot_state { SLOT_FREE, SLOT_BUSY, SLOT_WORK, SLOT_TURN, SLOT_AFTER_TURN };

struct slot {
	enum slot_state state;
	unsigned worker; /* or ANYONE */
};

/* All but the plan is guarded by the lock. */
struct team {
	const struct work_plan *plan;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t slot_count;
	struct slot *slots;
	size_t *queue; /* the slot of each job, by its number modulo slot_count */
	size_t claims;
	size_t turns;
	size_t ends;
	unsigned sleepers;
	bool is_claiming;
	bool is_exhausted;
};

/* The lowest free one, which is the likeliest to be in the cache. */
static size_t slot_to_claim(const struct team *team, unsigned worker)
{
	size_t first = (size_t)worker * SLOTS_PER_WORKER;

	if (team->is_claiming || team->is_exhausted)
		return SLOT_NONE;
	for (size_t slot = first; slot < first + SLOTS_PER_WORKER; slot++)
		if (team->slots[slot].state == SLOT_FREE)
			return slot;
	return SLOT_NONE;
}

static bool is_ready(const struct team *team, size_t job, enum slot_state state, unsigned worker)
{
	const struct slot *slot = &team->slots[team->queue[job % team->slot_count]];

	return job < team->claims && slot->state == state &&
	       (slot->worker == worker || slot->worker == ANYONE);
}

/* The lock is dropped for the step. A sleeper may be able to do what this worker leaves. */
static size_t begin_step(struct team *team, size_t slot, unsigned worker)
{
	team->slots[slot] = (struct slot){ SLOT_BUSY, worker };
	pthread_mutex_unlock(&team->lock);
	pthread_cond_broadcast(&team->changed);
	return slot;
}

static size_t begin_step_of(struct team *team, size_t job, unsigned worker)
{
	return begin_step(team, team->queue[job % team->slot_count], worker);
}

static void end_step(struct team *team, size_t slot, enum slot_state next)
{
	pthread_mutex_lock(&team->lock);
	team->slots[slot].state = next;
}

static void do_work(struct team *team, size_t job, unsigned worker)
{
	size_t slot = begin_step_of(team, job, worker);

	if (team->plan->work)
		team->plan->work(team->plan->owner, slot, worker);
	end_step(team, slot, SLOT_TURN);
}

/* True if the job is left to a sleeper, as the claims would stand still until that had woken. */
static bool claim(struct team *team, size_t slot, unsigned worker)
{
	team->is_claiming = true;
	bool has_job = team->plan->claim(team->plan->owner, begin_step(team, slot, worker));
	end_step(team, slot, has_job ? SLOT_WORK : SLOT_FREE);
	team->is_claiming = false;
	team->is_exhausted = !has_job;
	if (!has_job)
		return false;
	team->queue[team->claims++ % team->slot_count] = slot;
	if (team->plan->has_long_claims && team->sleepers) {
		team->slots[slot].worker = ANYONE;
		return true;
	}
	do_work(team, team->claims - 1, worker);
	return false;
}

static void take_turn(struct team *team, unsigned worker)
{
	size_t slot = begin_step_of(team, team->turns, worker);

	team->plan->take_turn(team->plan->owner, slot);
	end_step(team, slot, team->plan->after_turn ? SLOT_AFTER_TURN : SLOT_FREE);
	team->turns++;
	team->ends += !team->plan->after_turn;
}

static void end_job(struct team *team, unsigned worker)
{
	size_t slot = begin_step_of(team, team->ends, worker);

	team->plan->after_turn(team->plan->owner, slot);
	end_step(team, slot, SLOT_FREE);
	team->ends++;
}

static void take_steps(void *owner, unsigned worker)
{
	struct team *team = owner;
	bool goes_on_claiming = false;
	bool has_slept = false;

	pthread_mutex_lock(&team->lock);
	while (!team->is_exhausted || team->ends < team->claims) {
		size_t slot = slot_to_claim(team, worker);
		bool is_free = !goes_on_claiming || slot == SLOT_NONE;

		goes_on_claiming = false;
		if (is_free && is_ready(team, team->turns, SLOT_TURN, worker)) {
			take_turn(team, worker);
		} else if (is_free && is_ready(team, team->turns, SLOT_WORK, worker)) {
			do_work(team, team->turns, worker);
		} else if (is_free && is_ready(team, team->ends, SLOT_AFTER_TURN, worker)) {
			end_job(team, worker);
		} else if (slot != SLOT_NONE) {
			goes_on_claiming = claim(team, slot, worker);
		} else {
			if (!has_slept)
				pthread_cond_broadcast(&team->changed);
			team->sleepers++;
			pthread_cond_wait(&team->changed, &team->lock);
			team->sleepers--;
			has_slept = true;
			continue;
		}
		has_slept = false;
	}
	pthread_mutex_unlock(&team->lock);
	pthread_cond_broadcast(&team->changed);
}

void workers_run(const struct work_plan *plan)
{
	struct team team = { plan, PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, PTHREAD_COND_INITIALIZER,
			     (size_t)plan->workers * SLOTS_PER_WORKER };

	team.slots = alloc_zeroed(team.slot_count, sizeof(*team.slots));
	team.queue = alloc_zeroed(team.slot_count, sizeof(*team.queue));
	workers_share(plan->workers, take_steps, &team);
	free(team.slots);
	free(team.queue);
}
