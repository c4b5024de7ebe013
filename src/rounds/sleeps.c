#include "rounds/sleeps.h"

#define BEATS_OF_A_RHYTHM 6
/* A waker is done if it sleeps within this many states, and runs one part in so many of the sleep.
 */
#define STATES_AFTER 4
#define SOON_AFTER 32

static bool is_nearly_all(uint32_t part, uint32_t whole)
{
	return whole > BEATS_OF_A_RHYTHM && part >= whole - whole / 20 - 1;
}

/*
 * Bursts are even too, so the even gaps must also fill half of the thread's time. So is the output
 * of a producer that never pauses, but no clock lies behind that.
 */
static bool is_steady(const struct habits *habits, const struct wake_source *source)
{
	return source->beats >= BEATS_OF_A_RHYTHM &&
	       source->beats >= (source->sleeps - 2) / 3 * 2 &&
	       source->from_busy <= source->sleeps / 2 &&
	       source->beats_ns >= (source->last_ns - habits->first_wake_ns) / 2;
}

struct rhythm rhythm_of(const struct history *history, const struct habits *habits)
{
	struct rhythm rhythm = {
		history,
		habits,
		.is_closed_loop = is_nearly_all(habits->exchanges, habits->sleeps),
		.marks_its_work = !is_nearly_all(habits->sleeps_in_slices, habits->sleeps),
	};

	for (const struct wake_source *source = habits->sources;
	     source < habits->sources + SOURCE_LIMIT; source++)
		if (source->sleeps >= SLEEPS_OF_A_HABIT && !source_replies(source) &&
		    (!rhythm.beat || source->slept_ns > rhythm.beat->slept_ns))
			rhythm.beat = source;
	/* A closed loop sets its own pace, so it has no beat to miss. */
	if (rhythm.beat && !rhythm.is_closed_loop && is_steady(habits, rhythm.beat))
		rhythm.period_ns = rhythm.beat->beats_ns / rhythm.beat->beats;
	else
		rhythm.beat = NULL;
	return rhythm;
}

/* An interrupt is unlikely to come just as the thread that it interrupts is done. */
static bool ends_wakers_work(const struct history *history, const struct segment *sleep)
{
	int64_t left_ns = (sleep->end_ns - sleep->start_ns) / SOON_AFTER;
	struct segment state = { .end_ns = sleep->end_ns };

	for (unsigned i = 0; i < STATES_AFTER && left_ns > 0; i++) {
		if (!history_at(history, TRACK_STATES, actor_id(sleep->who), state.end_ns, &state))
			return false;
		if (segment_is_sleep(&state))
			return state.kind == KIND_SLEEPING;
		if (state.kind == KIND_RUNNING)
			left_ns -= state.end_ns - MAX(state.start_ns, sleep->end_ns);
	}
	return false;
}

/* A thread that a timer wakes meets all sorts of threads on the CPU that the timer interrupts. */
static bool is_wake_by_choice(const struct rhythm *rhythm, const struct segment *sleep)
{
	const struct wake_source *timers = habits_source(rhythm->habits, SOURCE_OF_TIMERS);

	return !(sleep->flags & SEGMENT_UNSURE_WAKER) ||
	       (!(timers && timers->beats > rhythm->habits->sleeps / 3) &&
		ends_wakers_work(rhythm->history, sleep));
}

/* A short sleep that comes in nearly every period, as for a device's answer, is part of the job. */
static bool is_part_of_job(const struct rhythm *rhythm, const struct wake_source *source)
{
	return source && source->sleeps >= rhythm->beat->sleeps / 4 * 3 &&
	       source->sleeps / 4 <= rhythm->beat->sleeps &&
	       source->slept_ns < rhythm->beat->slept_ns / 2;
}

/*
 * A server's sleep between two requests looks like a client's wait for a slow reply. Only what is
 * usual between the two tells them apart.
 */
inline bool sleep_awaits_reply(const struct rhythm *rhythm, const struct segment *sleep)
{
	const struct wake_source *source = habits_source(rhythm->habits, sleep_source_key(sleep));
	enum sleep_sign sign = sleep_sign(sleep);

	if (rhythm->is_closed_loop && (sign == SIGN_REPLY || sign == SIGN_EXCHANGE))
		return true;
	if (!source || source->sleeps < SLEEPS_OF_A_HABIT)
		return sign == SIGN_REPLY && is_wake_by_choice(rhythm, sleep);
	/* A request wakes nobody if the server is held up in an earlier one. */
	return source_replies(source) && !sleep_has_unlinked_waker(sleep) &&
	       (sign == SIGN_REPLY || sign == SIGN_EXCHANGE || sign == SIGN_ASKED ||
		(sleep->flags & SLEEP_WAKER_WAS_BUSY) ||
		(rhythm->beat && is_part_of_job(rhythm, source)));
}

static bool ends_with_wakers_burst(const struct history *history, const struct segment *sleep)
{
	return (sleep->flags & SLEEP_WAKER_WAS_BUSY) && ends_wakers_work(history, sleep);
}

bool sleep_has_chance_waker(const struct history *history, const struct segment *sleep)
{
	return sleep_has_unlinked_waker(sleep) && !ends_with_wakers_burst(history, sleep);
}

/* A thread may keep a beat and then rightly stop, so something must have been in its way. */
static bool breaks_beat(const struct rhythm *rhythm, const struct segment *sleep)
{
	actor key = sleep_source_key(sleep);

	if (!rhythm->beat || (sleep->flags & SLEEP_POLLS))
		return false;
	if (sleep->flags & SEGMENT_UNSURE_WAKER)
		return (key != rhythm->beat->key || sleep_has_unlinked_waker(sleep)) &&
		       sleep->end_ns - sleep->start_ns > 2 * rhythm->period_ns &&
		       ends_with_wakers_burst(rhythm->history, sleep);
	return key != rhythm->beat->key &&
	       ((sleep->flags & SLEEP_WAKER_WAS_BUSY) ||
		(sleep->who && is_part_of_job(rhythm, habits_source(rhythm->habits, key))));
}

inline enum sleep_role sleep_role(const struct rhythm *rhythm, const struct segment *sleep)
{
	enum sleep_sign sign = sleep_sign(sleep);

	if ((sleep->flags & SLEEP_IN_SLICE) && rhythm->marks_its_work)
		return SLEEP_HOLDS_UP;
	if (sign == SIGN_CHILD)
		return SLEEP_IS_IDLE;
	if (sleep->kind != KIND_SLEEPING || sign == SIGN_LOCK || sign == SIGN_PIPE)
		return SLEEP_HOLDS_UP;
	if (sign == SIGN_TIMER)
		return SLEEP_IS_IDLE;
	if (sleep_awaits_reply(rhythm, sleep))
		return rhythm->is_closed_loop ? SLEEP_ENDS_ROUND : SLEEP_HOLDS_UP;
	return breaks_beat(rhythm, sleep) ? SLEEP_HOLDS_UP : SLEEP_IS_IDLE;
}
