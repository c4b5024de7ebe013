#include "rounds/habits.h"

#include "rounds/roles.h"
#include "rounds/sites.h"

/* A chain is held up if it takes eight times its usual, or is this much waiting and little else. */
#define HELD_UP_OCTAVES 3
#define HELD_UP_WAITING_NS NS_PER_MS

void habit_tracker_clear(struct habit_tracker *tracker)
{
	free(tracker->threads.items);
	free(tracker->name_classes.items);
	*tracker = (struct habit_tracker){ tracker->history };
}

static const struct thread *thread_at(const struct habit_tracker *tracker, uint32_t id)
{
	return threads_at(model_threads(tracker->history->model), id);
}

/* A name is either a function's or a handler's, so one table remembers both. */
static inline unsigned class_of_name(struct habit_tracker *tracker, name_id name,
				     unsigned (*classify)(const char *name))
{
	ARRAY_EXTEND(&tracker->name_classes, (size_t)name + 1);
	uint8_t *class = &tracker->name_classes.items[name];
	if (UNLIKELY(!*class))
		*class = (uint8_t)(1 + classify(names_text(
					       model_info(tracker->history->model)->names, name)));
	return *class - 1U;
}

static inline void begin_chain(struct habits *habits, int64_t time_ns)
{
	habits->busy_since_ns = habits->chain_start_ns = time_ns;
	habits->chain_waited_ns = 0;
	memset(habits->callers, 0, sizeof(habits->callers));
}

/* Nothing carries over a stretch that the trace does not show. */
static inline struct habits *resume(struct habit_tracker *tracker, uint32_t thread,
				    int64_t start_ns, int64_t end_ns)
{
	struct habits *habits = habits_of(tracker, thread);

	if (UNLIKELY(habits->end_ns != start_ns)) {
		begin_chain(habits, start_ns);
		habits->last_waker = 0;
	}
	habits->end_ns = end_ns;
	return habits;
}

static inline struct habits *habits_of_waker(struct habit_tracker *tracker,
					     const struct thread *waker, int64_t wake_ns)
{
	int64_t since_ns = thread_running_since(waker);

	/* A softirq may do a thread's work after the thread has left its CPU. */
	if (since_ns == TIME_NONE && tracker->threads.items[waker->id].end_ns)
		return &tracker->threads.items[waker->id];
	since_ns = since_ns == TIME_NONE ? wake_ns : since_ns;
	return resume(tracker, waker->id, since_ns, since_ns);
}

/* A request is answered once, and that ends any that were made for it. */
static inline bool take_caller(struct habits *waker, uint32_t sleeper)
{
	for (size_t i = 0; i < CALLER_LIMIT; i++) {
		if (waker->callers[i] != sleeper)
			continue;
		for (size_t to = 0; to < CALLER_LIMIT; to++)
			waker->callers[to] =
				to + i + 1 < CALLER_LIMIT ? waker->callers[to + i + 1] : 0;
		return true;
	}
	return false;
}

static inline struct wake_source *find_source(struct habits *habits, actor key)
{
	struct wake_source *rarest = habits->sources;

	for (struct wake_source *source = rarest; source < habits->sources + SOURCE_LIMIT;
	     source++) {
		if (source->key == key)
			return source;
		rarest = source->sleeps < rarest->sleeps ? source : rarest;
	}
	*rarest = (struct wake_source){ key };
	return rarest;
}

static inline struct wake_source *count_sleep(struct habits *habits, const struct segment *sleep)
{
	struct wake_source *source = find_source(habits, sleep_source_key(sleep));
	int64_t gap_ns = source->sleeps ? sleep->end_ns - source->last_ns : 0;

	if (gap_ns / 2 < source->gap_ns && source->gap_ns / 2 < gap_ns) {
		source->beats++;
		source->beats_ns += gap_ns;
	}
	source->gap_ns = gap_ns;
	source->last_ns = sleep->end_ns;
	source->slept_ns += sleep->end_ns - sleep->start_ns;
	source->sleeps++;
	source->from_busy += (sleep->flags & SLEEP_WAKER_WAS_BUSY) && sleep->amount;
	source->timed += sleep_sign(sleep) == SIGN_TIMER || (sleep->flags & SLEEP_POLLS);
	source->replies += sleep_sign(sleep) == SIGN_REPLY;
	habits->first_wake_ns = habits->sleeps++ ? habits->first_wake_ns : sleep->end_ns;
	habits->exchanges += sleep_sign(sleep) == SIGN_REPLY || sleep_sign(sleep) == SIGN_EXCHANGE;
	habits->sleeps_in_slices += habits->slice_depth > 0;
	return source;
}

/* The thread has been given work by one whose own work began while it slept. */
static void join_chain(struct habit_tracker *tracker, uint32_t thread, const struct habits *waker,
		       struct wake_source *source, struct segment *sleep)
{
	struct habits *habits = &tracker->threads.items[thread];
	int64_t length_ns = sleep->end_ns - waker->chain_start_ns;
	unsigned octave = 63 - (unsigned)__builtin_clzll((uint64_t)length_ns | 1);
	bool is_long = source->chains >= SLEEPS_OF_A_HABIT &&
		       (uint64_t)octave * source->chains >
			       source->chain_octaves + (uint64_t)HELD_UP_OCTAVES * source->chains;

	habits->chain_start_ns = waker->chain_start_ns;
	habits->chain_waited_ns = waker->chain_waited_ns;
	source->chains++;
	source->chain_octaves += octave;
	if (!is_long && waker->chain_waited_ns < MAX(length_ns / 4 * 3, HELD_UP_WAITING_NS))
		return;
	/* The kernel's helpers have no work until they are woken. */
	if (thread_is_housekeeping(tracker->history->model, thread_at(tracker, thread)))
		return;
	sleep->flags |= SLEEP_HAS_CHAIN;
	store_add(tracker->history->store, TRACK_CHAINS, thread,
		  &(struct segment){ waker->chain_start_ns, sleep->end_ns,
				     MIN(waker->chain_waited_ns, length_ns) });
}

static inline enum sleep_sign sign_of_site(const struct habits *habits)
{
	static const uint8_t signs[] = { [SITE_CHILD] = SIGN_CHILD,
					 [SITE_LOCK] = SIGN_LOCK,
					 [SITE_PIPE] = SIGN_PIPE,
					 [SITE_FREEZER] = SIGN_NONE };

	return signs[habits->site];
}

static inline enum sleep_sign sign_of_waker(const struct habits *habits, uint32_t thread,
					    const struct segment *sleep, const struct thread *by,
					    struct habits *waker)
{
	bool replies = take_caller(waker, thread);

	if (sign_of_site(habits))
		return sign_of_site(habits);
	/* After vfork, a parent is in state D until its child calls exec. */
	if (UNLIKELY(thread_is_exiting(by)) ||
	    (sleep->kind == KIND_BLOCKED && by->parent == thread && !by->sibling && !waker->sleeps))
		return sleep->kind == KIND_SLEEPING || by->parent == thread ? SIGN_CHILD : SIGN_NONE;
	if (replies)
		return SIGN_REPLY;
	if (waker->last_waker == thread)
		return SIGN_EXCHANGE;
	return habits->asked == by->comm ? SIGN_ASKED : SIGN_NONE;
}

static inline bool is_surely_held_up(const struct segment *sleep)
{
	enum sleep_sign sign = sleep_sign(sleep);

	return sign != SIGN_CHILD && (sleep->kind != KIND_SLEEPING || sign == SIGN_REPLY ||
				      sign == SIGN_LOCK || sign == SIGN_PIPE);
}

static inline void pass_request(struct habits *habits, struct habits *waker,
				const struct thread *by, const struct thread *to)
{
	for (size_t i = CALLER_LIMIT - 1; i > 0; i--)
		habits->callers[i] = waker->callers[i - 1];
	habits->callers[0] = by->id;
	waker->asked = to->comm;
}

/*
 * Whether the wake can be taken as that thread's. `is_guess`: a softirq made it on top of the
 * thread, and no event says who raised that.
 */
static inline bool is_linked(const struct habits *habits, const struct segment *sleep,
			     enum sleep_sign sign, const struct thread *by,
			     const struct thread *sleeper, bool is_guess)
{
	if (UNLIKELY(is_guess))
		return sign == SIGN_REPLY ||
		       source_replies(habits_source(habits, actor_of(ACTOR_THREAD, by->comm)));
	return !(sleep->flags & SEGMENT_UNSURE_WAKER) || (sign != SIGN_NONE && sign != SIGN_ASKED) ||
	       thread_process(by) == thread_process(sleeper);
}

static inline void wake_by_thread(struct habit_tracker *tracker, uint32_t thread,
				  struct segment *sleep, const struct thread *by)
{
	struct habits *habits = &tracker->threads.items[thread];
	struct habits *waker = habits_of_waker(tracker, by, sleep->end_ns);
	enum sleep_sign sign = sign_of_waker(habits, thread, sleep, by, waker);
	bool is_guess = actor_kind(sleep->who) != ACTOR_THREAD;
	bool was_busy = waker->busy_since_ns <= sleep->start_ns;
	bool linked = is_linked(habits, sleep, sign, by, thread_at(tracker, thread), is_guess);

	if (was_busy && (by->parent != thread || by->sibling) && (linked || !is_guess))
		sleep->flags |= SLEEP_WAKER_WAS_BUSY;
	if (UNLIKELY(!linked)) {
		count_sleep(habits, sleep);
		if (!is_surely_held_up(sleep)) {
			begin_chain(habits, sleep->end_ns);
			pass_request(habits, waker, by, thread_at(tracker, thread));
		}
		habits->last_waker = by->id;
		return;
	}
	if (UNLIKELY(is_guess)) {
		sleep->who = by->actor;
		sleep->flags |= SEGMENT_UNSURE_WAKER;
	}
	sleep->amount = by->comm ?: 1;
	sleep->flags |= (uint8_t)(sign << SIGN_SHIFT);
	struct wake_source *source = count_sleep(habits, sleep);
	habits->last_waker = by->id;
	habits->busy_since_ns = was_busy ? habits->busy_since_ns : waker->busy_since_ns;
	if (is_surely_held_up(sleep))
		return;
	pass_request(habits, waker, by, thread_at(tracker, thread));
	habits->chain_start_ns = sleep->end_ns;
	habits->chain_waited_ns = 0;
	if (waker->chain_start_ns > sleep->start_ns && waker->chain_start_ns < sleep->end_ns &&
	    !(sleep->flags & SEGMENT_UNSURE_WAKER) && sign != SIGN_CHILD)
		join_chain(tracker, thread, waker, source, sleep);
}

static inline void wake_by_handler(struct habit_tracker *tracker, struct habits *habits,
				   struct segment *sleep, const struct wake_origin *origin)
{
	enum sleep_sign sign = sign_of_site(habits);

	if (!sign && (origin->is_timer ||
		      (actor_is_handler(sleep->who) && actor_id(sleep->who) &&
		       class_of_name(tracker, actor_id(sleep->who), handler_runs_timers))))
		sign = SIGN_TIMER;
	sleep->flags |= (uint8_t)(sign << SIGN_SHIFT);
	count_sleep(habits, sleep);
	if (is_surely_held_up(sleep))
		return;
	begin_chain(habits, sleep->end_ns);
	habits->last_waker = 0;
}

static inline void note_sleep(struct habit_tracker *tracker, const struct interval *interval,
			      const struct wake_origin *origin, struct segment *sleep)
{
	struct habits *habits = &tracker->threads.items[interval->thread];
	uint32_t by = actor_kind(sleep->who) == ACTOR_THREAD ? actor_id(sleep->who) : origin->raiser;

	/* A timer that was due before the thread slept must leave a trace of the sleep. */
	if (origin->due_ns != TIME_NONE && sleep->end_ns == sleep->start_ns)
		sleep->end_ns++;
	if (origin->had_timeout || habits->site == SITE_POLL)
		sleep->flags |= SLEEP_POLLS;
	if (habits->slice_depth)
		sleep->flags |= SLEEP_IN_SLICE;
	if (UNLIKELY(habits->site == SITE_FREEZER) && sleep->kind != KIND_STOPPED) {
		sleep->kind = KIND_STOPPED;
		sleep->flags |= SIGN_LOCK << SIGN_SHIFT;
	}
	if (by && by != interval->thread && !origin->is_timer && sleep->kind != KIND_STOPPED)
		wake_by_thread(tracker, interval->thread, sleep, thread_at(tracker, by));
	else
		wake_by_handler(tracker, habits, sleep, origin);
	habits->site = SITE_UNKNOWN;
	habits->asked = NAME_NONE;
}

void habits_on_state(struct habit_tracker *tracker, const struct interval *interval,
		     const struct wake_origin *origin)
{
	struct habits *habits =
		resume(tracker, interval->thread, interval->start_ns, interval->end_ns);
	struct segment segment = segment_of_state(interval, origin);
	struct store *store = tracker->history->store;

	if (interval->kind != KIND_RUNNING) {
		note_sleep(tracker, interval, origin, &segment);
	} else if (UNLIKELY(interval->comm != habits->comm)) {
		if (habits->comm)
			store_add(store, TRACK_NAMES, interval->thread,
				  &(struct segment){ 0, interval->start_ns, .who = habits->comm });
		habits->comm = interval->comm;
	}
	store_add(store, TRACK_STATES, interval->thread, &segment);
}

void habits_on_wait(struct habit_tracker *tracker, const struct interval *interval,
		    struct route route, const struct wait_times *times)
{
	struct habits *habits =
		resume(tracker, interval->thread, interval->start_ns, interval->end_ns);

	history_on_wait(&tracker->history->analysis, interval, route, times);
	habits->chain_waited_ns += interval_length(interval);
	/* A server may hand each request to a new thread. */
	if (UNLIKELY(interval->kind == KIND_NEW) && actor_kind(interval->waker.who) == ACTOR_THREAD)
		memmove(habits->callers,
			tracker->threads.items[actor_id(interval->waker.who)].callers,
			sizeof(habits->callers));
}

void habits_on_clue(struct habit_tracker *tracker, const struct clue *clue)
{
	history_on_clue(&tracker->history->analysis, clue);
	if (clue->kind == CLUE_LOCK_CALL) {
		habits_of(tracker, clue->subject)->site = clue->value ? SITE_LOCK : SITE_UNKNOWN;
	} else if (clue->kind == CLUE_SLICE) {
		uint32_t *depth = &habits_of(tracker, clue->subject)->slice_depth;

		*depth = clue->value ? *depth + 1 : *depth - (*depth > 0);
	} else if (clue->kind == CLUE_BLOCKED_IN &&
		   thread_sleeps_since(thread_at(tracker, clue->subject)) != TIME_NONE) {
		unsigned site = class_of_name(tracker, (name_id)clue->value, site_of_function);

		if (site != SITE_UNKNOWN)
			habits_of(tracker, clue->subject)->site = (uint8_t)site;
	}
}
