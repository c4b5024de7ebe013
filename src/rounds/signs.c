#include "rounds/signs.h"

#include "rounds/sites.h"

void signs_clear(struct signs *signs)
{
	for (size_t slot = 0; slot < SLOT_LIMIT; slot++)
		free(signs->wakers[slot].items);
	free(signs->threads.items);
	free(signs->name_classes.items);
	*signs = (struct signs){ signs->history };
}

static const struct thread *thread_at(const struct signs *signs, uint32_t id)
{
	return threads_at(model_threads(signs->history->model), id);
}

/* A name is either a function's or a handler's, so one table remembers both. */
static inline unsigned class_of_name(struct signs *signs, name_id name,
				     unsigned (*classify)(const char *name))
{
	ARRAY_EXTEND(&signs->name_classes, (size_t)name + 1);
	uint8_t *class = &signs->name_classes.items[name];
	if (UNLIKELY(!*class))
		*class = (uint8_t)(1 + classify(names_text(model_info(signs->history->model)->names,
							   name)));
	return *class - 1U;
}

static inline enum sleep_sign first_sign(struct signs *signs, enum sleep_site site, actor waker,
					 const struct wake_origin *origin)
{
	if (UNLIKELY(site != SITE_UNKNOWN && site != SITE_POLL))
		return site == SITE_CHILD ? SIGN_CHILD : site == SITE_PIPE ? SIGN_PIPE : SIGN_LOCK;
	return origin->is_timer || (actor_is_handler(waker) && actor_id(waker) &&
				    class_of_name(signs, actor_id(waker), handler_runs_timers)) ?
		       SIGN_TIMER :
		       SIGN_NONE;
}

static inline struct waker_facts facts_of(const struct signs *signs, const struct interval *sleep,
					  uint32_t id)
{
	const struct thread *waker = thread_at(signs, id);
	const struct thread *sleeper = thread_at(signs, sleep->thread);

	return (struct waker_facts){ thread_running_since(waker),
				     id,
				     waker->comm,
				     sleeper->comm,
				     thread_is_exiting(waker),
				     waker->parent == sleeper->id,
				     thread_process(waker) == thread_process(sleeper) };
}

NOINLINE static void note_sleep(struct signs *signs, const struct interval *interval,
				const struct wake_origin *origin)
{
	struct thread_signs *own = signs_of(signs, interval->thread);
	struct segment sleep = segment_of_state(interval, origin);
	enum sleep_sign sign = first_sign(signs, own->site, sleep.who, origin);
	uint32_t by = actor_kind(sleep.who) == ACTOR_THREAD ? actor_id(sleep.who) : origin->raiser;

	/* A timer that was due before the thread slept must leave a trace of the sleep. */
	if (origin->due_ns != TIME_NONE && sleep.end_ns == sleep.start_ns)
		sleep.end_ns++;
	if (UNLIKELY(own->site == SITE_FREEZER)) {
		sign = sleep.kind == KIND_STOPPED ? SIGN_NONE : sign;
		sleep.kind = KIND_STOPPED;
	}
	sleep.flags |= (uint8_t)(sign << SIGN_SHIFT | (own->slice_depth ? SLEEP_IN_SLICE : 0) |
				 (origin->had_timeout || own->site == SITE_POLL ? SLEEP_POLLS : 0));
	own->site = SITE_UNKNOWN;
	struct waker_list *wakers = &signs->wakers[signs->history->turn - 1];
	ARRAY_PUSH(wakers, by && by != interval->thread && sign != SIGN_TIMER &&
					   sleep.kind != KIND_STOPPED ?
				   facts_of(signs, interval, by) :
				   (struct waker_facts){ 0 });
	history_note_stack(signs->history, interval, sleep.start_ns);
	store_add_in_turn(signs->history->store, TRACK_STATES, interval->thread, &sleep);
}

NOINLINE static void note_name(struct signs *signs, const struct interval *run)
{
	struct thread_signs *own = signs_of(signs, run->thread);

	if (own->comm)
		store_add_in_turn(signs->history->store, TRACK_NAMES, run->thread,
				  &(struct segment){ 0, run->start_ns, .who = own->comm });
	own->comm = run->comm;
}

inline void signs_on_state(struct signs *signs, const struct interval *interval,
			   const struct wake_origin *origin)
{
	if (kind_is_in(interval->kind, KINDS_OF_SLEEPS)) {
		note_sleep(signs, interval, origin);
		return;
	}
	store_add_in_turn(signs->history->store, TRACK_STATES, interval->thread,
			  &(struct segment){ interval->start_ns, interval->end_ns,
					     .cpu = interval->cpu, .kind = interval->kind });
	if (UNLIKELY(interval->thread >= signs->threads.count ||
		     interval->comm != signs->threads.items[interval->thread].comm))
		note_name(signs, interval);
}

static inline void note_site(struct signs *signs, uint32_t thread, name_id function)
{
	unsigned site = class_of_name(signs, function, site_of_function);

	if (site != SITE_UNKNOWN)
		signs_of(signs, thread)->site = (uint8_t)site;
}

inline void signs_on_stack(struct signs *signs, const struct clue *clue)
{
	if (!clue->amount)
		return;
	history_on_stack(signs->history, clue);
	note_site(signs, clue->subject, (name_id)clue->amount);
}

void signs_on_clue(struct signs *signs, const struct clue *clue)
{
	history_on_clue(&signs->history->analysis, clue);
	if (clue->kind == CLUE_LOCK_CALL) {
		signs_of(signs, clue->subject)->site = clue->value ? SITE_LOCK : SITE_UNKNOWN;
	} else if (clue->kind == CLUE_THAW) {
		signs_of(signs, clue->subject)->site = SITE_FREEZER;
	} else if (clue->kind == CLUE_SLICE) {
		uint32_t *depth = &signs_of(signs, clue->subject)->slice_depth;

		*depth = clue->value ? *depth + 1 : *depth - (*depth > 0);
	} else if (clue->kind == CLUE_BLOCKED_IN &&
		   thread_sleeps_since(thread_at(signs, clue->subject)) != TIME_NONE) {
		note_site(signs, clue->subject, (name_id)clue->value);
	}
}
