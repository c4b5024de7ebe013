#include "rounds/habits.h"

#include "rounds/roles.h"

/* A chain is held up if a steady one takes eight times its usual, or if it is mostly waiting. */
#define HELD_UP_OCTAVES 3
#define HELD_UP_WAITING_NS NS_PER_MS

static inline void begin_chain(struct habits *habits, int64_t time_ns)
{
	habits->busy_since_ns = habits->chain_start_ns = time_ns;
	habits->chain_waited_ns = 0;
	habits->has_asked = habits->has_answered = false;
	memset(habits->callers, 0, sizeof(habits->callers));
}

/* Nothing carries over a stretch that the trace does not show. */
static inline struct habits *resume(struct habit_tracker *tracker, uint32_t thread,
				    int64_t start_ns, int64_t end_ns)
{
	struct habits *habits = habits_of(tracker, thread);

	if (UNLIKELY(habits->end_ns < start_ns)) {
		begin_chain(habits, start_ns);
		habits->last_waker = 0;
	}
	habits->end_ns = end_ns;
	return habits;
}

static inline struct habits *habits_of_waker(struct habit_tracker *tracker,
					     const struct waker_facts *by, int64_t wake_ns)
{
	int64_t since_ns = by->running_since_ns == TIME_NONE ? wake_ns : by->running_since_ns;

	/* A softirq may do a thread's work after the thread has left its CPU. */
	if (by->running_since_ns == TIME_NONE && habits_of(tracker, by->id)->end_ns)
		return habits_of(tracker, by->id);
	return resume(tracker, by->id, since_ns, since_ns);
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
	habits->sleeps_in_slices += (sleep->flags & SLEEP_IN_SLICE) != 0;
	return source;
}

static inline bool is_surely_held_up(const struct segment *sleep)
{
	enum sleep_sign sign = sleep_sign(sleep);

	return sign != SIGN_CHILD && (sleep->kind != KIND_SLEEPING || sign == SIGN_REPLY ||
				      sign == SIGN_LOCK || sign == SIGN_PIPE);
}

/* The kernel's helpers have no work until they are woken. */
NOINLINE static void note_held_up_chain(struct habit_tracker *tracker, uint32_t thread,
					name_id comm, struct segment *sleep, int64_t start_ns,
					int64_t waited_ns)
{
	if (name_is_of_housekeeping(tracker->history->model, comm))
		return;
	sleep->flags |= SLEEP_HAS_CHAIN;
	store_add(tracker->history->store, TRACK_CHAINS, thread,
		  &(struct segment){ start_ns, sleep->end_ns,
				     MIN(waited_ns, sleep->end_ns - start_ns) });
}

/* Whether a steady source's chain takes far longer than usual. It counts this one. */
static inline bool is_long_chain(struct wake_source *source, int64_t length_ns)
{
	unsigned octave = 63 - (unsigned)__builtin_clzll((uint64_t)length_ns | 1);
	bool is_long = source->chains >= SLEEPS_OF_A_HABIT &&
		       source->beats >= source->sleeps / 3 * 2 &&
		       (uint64_t)octave * source->chains >
			       source->chain_octaves + (uint64_t)HELD_UP_OCTAVES * source->chains;

	source->chains++;
	source->chain_octaves += octave;
	return is_long;
}

/* The thread takes over the part of its waker's chain that lies within its sleep. */
static inline void join_chain(struct habit_tracker *tracker, uint32_t thread, name_id comm,
			      const struct habits *waker, struct wake_source *source,
			      struct segment *sleep)
{
	struct habits *habits = &tracker->threads.items[thread];
	int64_t start_ns = MAX(waker->chain_start_ns, sleep->start_ns);
	int64_t length_ns = sleep->end_ns - start_ns;
	/* At least, as the rest may have come before the sleep. */
	int64_t waited_ns = MAX(waker->chain_waited_ns - (start_ns - waker->chain_start_ns), 0);
	bool brings_work = start_ns > sleep->start_ns && !is_surely_held_up(sleep);
	bool is_held_up = waited_ns >= MAX(length_ns / 4 * 3, HELD_UP_WAITING_NS);

	if (length_ns <= 0)
		return;
	if (is_surely_held_up(sleep)) {
		habits->chain_waited_ns += waited_ns;
	} else if (brings_work || is_held_up) {
		habits->chain_start_ns = start_ns;
		habits->chain_waited_ns = waited_ns;
	}
	if ((brings_work && is_long_chain(source, length_ns)) || UNLIKELY(is_held_up))
		note_held_up_chain(tracker, thread, comm, sleep, start_ns, waited_ns);
}

static inline enum sleep_sign sign_of_waker(const struct habits *habits, uint32_t thread,
					    const struct segment *sleep,
					    const struct waker_facts *by, struct habits *waker)
{
	bool replies = take_caller(waker, thread) && habits->has_asked;

	waker->has_answered |= replies;
	if (sleep_sign(sleep))
		return sleep_sign(sleep);
	if (UNLIKELY(by->is_exiting))
		return sleep->kind == KIND_SLEEPING || by->is_child ? SIGN_CHILD : SIGN_NONE;
	/* After vfork, a parent is in state D until its child calls exec. */
	if (UNLIKELY(sleep->kind == KIND_BLOCKED) && by->is_child && !by->is_own_thread &&
	    !waker->sleeps)
		return SIGN_CHILD;
	if (replies)
		return SIGN_REPLY;
	if (waker->last_waker == thread)
		return SIGN_EXCHANGE;
	return habits->asked == by->comm ? SIGN_ASKED : SIGN_NONE;
}

static inline void pass_request(struct habits *habits, struct habits *waker,
				const struct waker_facts *by)
{
	for (size_t i = CALLER_LIMIT - 1; i > 0; i--)
		habits->callers[i] = waker->callers[i - 1];
	habits->callers[0] = by->id;
	habits->has_asked = habits->has_answered = false;
	waker->asked = by->sleeper_comm;
	waker->has_asked = true;
}

/* A softirq made the wake on top of that thread, and no event says who raised the softirq. */
static inline bool is_guess(const struct segment *sleep)
{
	return actor_kind(sleep->who) != ACTOR_THREAD;
}

/* Whether the wake can be taken as that thread's. */
static inline bool is_linked(const struct habits *habits, const struct segment *sleep,
			     enum sleep_sign sign, const struct waker_facts *by)
{
	if (UNLIKELY(is_guess(sleep)))
		return sign == SIGN_REPLY ||
		       source_replies(habits_source(habits, actor_of(ACTOR_THREAD, by->comm)));
	return !(sleep->flags & SEGMENT_UNSURE_WAKER) || by->is_own_thread ||
	       (sign != SIGN_NONE && sign != SIGN_ASKED);
}

NOINLINE static void wake_by_unlinked(struct habits *habits, struct habits *waker,
				      const struct segment *sleep, const struct waker_facts *by)
{
	count_sleep(habits, sleep);
	/* Two threads on one CPU interrupt each other, and at times that looks like a reply. */
	if (!is_guess(sleep))
		find_source(habits, actor_of(ACTOR_THREAD, by->comm))->sleeps++;
	if (is_surely_held_up(sleep))
		return;
	begin_chain(habits, sleep->end_ns);
	pass_request(habits, waker, by);
}

static inline void wake_by_thread(struct habit_tracker *tracker, uint32_t thread,
				  struct segment *sleep, const struct waker_facts *by)
{
	struct habits *waker = habits_of_waker(tracker, by, sleep->end_ns);
	struct habits *habits = &tracker->threads.items[thread];
	enum sleep_sign sign = sign_of_waker(habits, thread, sleep, by, waker);
	bool was_busy = waker->busy_since_ns <= sleep->start_ns;
	bool linked = is_linked(habits, sleep, sign, by);

	habits->last_waker = by->id;
	/* A server that has answered waits for its next client, however busy that is. */
	if (was_busy && !habits->has_answered && (!by->is_child || by->is_own_thread) &&
	    (linked || !is_guess(sleep)))
		sleep->flags |= SLEEP_WAKER_WAS_BUSY;
	if (UNLIKELY(!linked)) {
		wake_by_unlinked(habits, waker, sleep, by);
		return;
	}
	if (UNLIKELY(is_guess(sleep))) {
		sleep->who = actor_of(ACTOR_THREAD, by->id);
		sleep->flags |= SEGMENT_UNSURE_WAKER;
	}
	sleep->amount = by->comm ?: 1;
	sleep->flags |= (uint8_t)(sign << SIGN_SHIFT);
	struct wake_source *source = count_sleep(habits, sleep);
	habits->busy_since_ns = was_busy ? habits->busy_since_ns : waker->busy_since_ns;
	if (!is_surely_held_up(sleep)) {
		pass_request(habits, waker, by);
		habits->chain_start_ns = sleep->end_ns;
		habits->chain_waited_ns = 0;
	}
	if (!(sleep->flags & SEGMENT_UNSURE_WAKER) && sign != SIGN_CHILD)
		join_chain(tracker, thread, by->sleeper_comm, waker, source, sleep);
}

static inline void wake_by_handler(struct habits *habits, const struct segment *sleep)
{
	count_sleep(habits, sleep);
	if (is_surely_held_up(sleep))
		return;
	begin_chain(habits, sleep->end_ns);
	habits->last_waker = 0;
}

/* A server may hand each request to a new thread. */
static void inherit_callers(struct habit_tracker *tracker, uint32_t thread, uint32_t parent)
{
	const struct habits *from = habits_of(tracker, parent);

	memmove(tracker->threads.items[thread].callers, from->callers, sizeof(from->callers));
}

void habits_follow(struct habit_tracker *tracker, struct backlog backlog,
		   const struct waker_facts *wakers)
{
	foreach (addition, &backlog) {
		struct segment *state = &addition->segment;

		if (UNLIKELY(addition->sort != TRACK_STATES))
			continue;
		struct habits *habits =
			resume(tracker, addition->id, state->start_ns, state->end_ns);
		if (segment_is_sleep(state)) {
			if (wakers->id)
				wake_by_thread(tracker, addition->id, state, wakers);
			else
				wake_by_handler(habits, state);
			tracker->threads.items[addition->id].asked = NAME_NONE;
			wakers++;
		} else if (segment_is_wait(state)) {
			habits->chain_waited_ns += state->end_ns - state->start_ns;
			if (UNLIKELY(actor_kind(state->who) == ACTOR_THREAD))
				inherit_callers(tracker, addition->id, actor_id(state->who));
		}
	}
}
