#include "why/wakeup_chain.h"

#include "base/sort.h"
#include "why/path_rule.h"

#define COMPACTION_STEPS 30000
#define WAITS_PASSED 3

void wakeup_chain_clear(struct wakeup_chain *chains)
{
	foreach (trail, &chains->trails)
		free(trail->steps.items);
	free(chains->trails.items);
	free(chains->jumps.items);
	*chains = (struct wakeup_chain){ chains->threads };
}

/* The first that ends after the time, or NULL. */
static const struct step *step_after(const struct trail *trail, int64_t time_ns)
{
	const struct step *steps = trail->steps.items;
	size_t count = trail->steps.count;

	if (!count || steps[count - 1].end_ns <= time_ns)
		return NULL;
	if (count > 1 && steps[count - 2].end_ns <= time_ns)
		return &steps[count - 1];
	return &steps[FIRST_WHERE(i, 0, count - 1, steps[i].end_ns > time_ns)];
}

struct mark wakeup_chain_mark_at(const struct wakeup_chain *chains, uint32_t thread,
				 int64_t time_ns)
{
	int64_t total_ns = 0;

	/* A sound trace has no loop of wakers, but any other may. */
	for (size_t depth = 0; depth < chains->trails.count; depth++) {
		const struct trail *trail = &chains->trails.items[thread];
		const struct step *step = step_after(trail, time_ns);

		if (!step)
			return (struct mark){ time_ns, total_ns + trail->now.total_ns };
		const struct jump *jump = step->jump ? &chains->jumps.items[step->jump - 1] : NULL;
		if (jump && time_ns > jump->from_ns && time_ns < jump->until_ns) {
			total_ns += jump->total_ns;
			thread = jump->thread;
			continue;
		}
		total_ns += step->total_ns;
		if (time_ns <= step->start_ns || !step->waker)
			return (struct mark){ time_ns,
					      total_ns + MAX(time_ns - step->start_ns, 0) };
		total_ns -= step->waker_total_ns;
		thread = step->waker;
	}
	return (struct mark){ time_ns, total_ns };
}

static void compact_trail(struct trail *trail, const int64_t *pins, const int64_t *pins_end)
{
	size_t kept = 0;

	for (size_t i = 0; i < trail->steps.count && pins < pins_end; i++) {
		int64_t end_ns = trail->steps.items[i].end_ns;

		if (*pins >= end_ns)
			continue;
		trail->steps.items[kept++] = trail->steps.items[i];
		pins += FIRST_WHERE(pin, 0, (size_t)(pins_end - pins), pins[pin] >= end_ns);
	}
	trail->steps.count = kept;
	if (trail->steps.capacity > 2 * kept + 16) {
		trail->steps.capacity = kept + 16;
		trail->steps.items = alloc_resize(trail->steps.items, trail->steps.capacity,
						  sizeof(struct step));
	}
}

static void compact(struct wakeup_chain *chains)
{
	AUTO_FREE ARRAY(int64_t) pins = { 0 };
	AUTO_FREE struct jumps jumps = chains->jumps;

	chains->jumps = (struct jumps){ 0 };
	ARRAY_PUSH(&pins, chains->window_ns[0]);
	ARRAY_PUSH(&pins, chains->window_ns[1]);
	foreach_thread (thread, chains->threads)
		if (thread_sleeps_since(thread) != TIME_NONE)
			ARRAY_PUSH(&pins, thread_sleeps_since(thread));
	sort_times(pins.items, pins.count);
	chains->added = chains->kept = 0;
	for (size_t id = 1; id < chains->trails.count; id++) {
		compact_trail(&chains->trails.items[id], pins.items, pins.items + pins.count);
		chains->kept += chains->trails.items[id].steps.count;
		foreach (step, &chains->trails.items[id].steps) {
			if (!step->jump)
				continue;
			ARRAY_PUSH(&chains->jumps, jumps.items[step->jump - 1]);
			step->jump = (uint32_t)chains->jumps.count;
		}
	}
}

static inline void begin_chain(struct trail *trail, int64_t time_ns)
{
	trail->now.time_ns = time_ns;
	trail->chain = trail->delay = trail->now;
}

/* The thread that made the wake, if the trace shows what it did up to then; or NULL. */
static struct trail *trail_of_waker(struct wakeup_chain *chains, uint32_t id)
{
	if (!id)
		return NULL;
	struct trail *waker = &chains->trails.items[id];
	int64_t since_ns = thread_running_since(threads_at(chains->threads, id));
	if (since_ns == TIME_NONE)
		return NULL;
	if (since_ns != waker->now.time_ns)
		begin_chain(waker, since_ns);
	return waker;
}

static struct jump jump_of(const struct wakeup_chain *chains, const struct step *step)
{
	return step->jump ? chains->jumps.items[step->jump - 1] :
			    (struct jump){ step->start_ns, step->end_ns,
					   step->total_ns - step->waker_total_ns, step->waker, 1 };
}

/* The jump of the sleep from which its target came to make the wake, or one of no length. */
static struct jump jump_after(const struct wakeup_chain *chains, const struct jump *jump)
{
	const struct trail *trail = &chains->trails.items[jump->thread];
	const struct step *later = step_after(trail, jump->until_ns);
	size_t place = later ? (size_t)(later - trail->steps.items) : trail->steps.count;

	for (size_t back = 1; back <= MIN(place, WAITS_PASSED + 1); back++)
		if (trail->steps.items[place - back].waker)
			return jump_of(chains, &trail->steps.items[place - back]);
	return (struct jump){ 0 };
}

static void add_jump(struct wakeup_chain *chains, struct step *step)
{
	struct jump own = jump_of(chains, step);
	struct jump first = jump_after(chains, &own);

	if (first.until_ns <= own.from_ns)
		return;
	struct jump second = jump_after(chains, &first);
	if (first.length != second.length || second.until_ns <= own.from_ns)
		return;
	ARRAY_PUSH(&chains->jumps,
		   (struct jump){ MAX(own.from_ns, MAX(first.from_ns, second.from_ns)),
				  second.until_ns, own.total_ns + first.total_ns + second.total_ns,
				  second.thread, 1 + 2 * first.length });
	step->jump = (uint32_t)chains->jumps.count;
}

static void inherit(struct wakeup_chain *chains, struct trail *trail, const struct interval *sleep,
		    actor who)
{
	struct step step = { sleep->start_ns, sleep->end_ns, trail->now.total_ns,
			     .waker = path_predecessor(sleep->thread, sleep->kind, who) };
	const struct trail *waker = trail_of_waker(chains, step.waker);

	if (!waker || waker->chain.time_ns > sleep->end_ns) {
		begin_chain(trail, sleep->end_ns);
		return;
	}
	if (waker->chain.time_ns >= sleep->start_ns) {
		step.start_ns = waker->chain.time_ns;
		step.waker_total_ns = waker->chain.total_ns;
		begin_chain(trail, step.start_ns);
	} else {
		step.waker_total_ns =
			wakeup_chain_mark_at(chains, step.waker, step.start_ns).total_ns;
	}
	int64_t inherited_ns =
		MIN(waker->now.total_ns - step.waker_total_ns, step.end_ns - step.start_ns);
	if (inherited_ns <= 0)
		return;
	add_jump(chains, &step);
	ARRAY_PUSH(&trail->steps, step);
	trail->now.total_ns += inherited_ns;
	chains->added++;
}

void wakeup_chain_add(struct wakeup_chain *chains, const struct interval *interval, actor waker)
{
	ARRAY_EXTEND(&chains->trails, chains->threads->limit);
	struct trail *trail = &chains->trails.items[interval->thread];
	if (UNLIKELY(interval->start_ns != trail->now.time_ns))
		begin_chain(trail, interval->start_ns);
	if (path_role(interval->kind) == PATH_RUNS) {
		trail->delay = (struct mark){ interval->end_ns, trail->now.total_ns };
	} else if (path_role(interval->kind) == PATH_WAITS) {
		if (UNLIKELY(++chains->added >
			     COMPACTION_STEPS + chains->kept + chains->trails.count))
			compact(chains);
		ARRAY_PUSH(&trail->steps, (struct step){ interval->start_ns, interval->end_ns,
							 trail->now.total_ns });
		trail->now.total_ns += interval_length(interval);
	} else if (interval_length(interval) || actor_kind(waker) != ACTOR_THREAD) {
		inherit(chains, trail, interval, waker);
	}
	trail->now.time_ns = interval->end_ns;
}
