/* The system calls in which a thread can sleep only for a lock. */
#include "model/state.h"

#define FUTEX_COMMAND_MASK 127
enum { FUTEX_WAIT = 0, FUTEX_LOCK_PI = 6, FUTEX_LOCK_PI2 = 13 };
/* What the word of a mutex holds while it has waiters, in glibc and bionic. */
#define MUTEX_CONTENDED 2

/* Condition variables and semaphores use futexes too, and idle threads sleep in those. */
static void follow_futex(struct model *model, const struct event *event)
{
	int64_t command = event->numbers.first & FUTEX_COMMAND_MASK;

	tell_clue_of_logger(model, event, CLUE_LOCK_CALL,
			    command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 ||
				    (command == FUTEX_WAIT &&
				     (uint32_t)event->numbers.second == MUTEX_CONTENDED));
}

static void follow_flock(struct model *model, const struct event *event)
{
	tell_clue_of_logger(model, event, CLUE_LOCK_CALL, true);
}

static void follow_return(struct model *model, const struct event *event)
{
	tell_clue_of_logger(model, event, CLUE_LOCK_CALL, false);
}

#define FUTEX_FIELDS .fields = { { ROLE_NUMBER, "op" }, { ROLE_DURATION, "val" } }

static const struct catalog_entry events[] = {
	{ "sys_enter_futex", FUTEX_FIELDS,
	  .wordings = { "{text}op: {hex_number}, val: {hex_duration}, {text}$", ANY_WORDING },
	  .follow = follow_futex },
	{ "sys_exit_futex", .follow = follow_return },
	{ "sys_enter_flock", .follow = follow_flock },
	{ "sys_exit_flock", .follow = follow_return },
	/* LTTng's names. */
	{ "syscall_entry_futex", FUTEX_FIELDS,
	  .wordings = { "{text}op={number} val={duration}", ANY_WORDING }, .follow = follow_futex },
	{ "syscall_exit_futex", .follow = follow_return },
	{ "syscall_entry_flock", .follow = follow_flock },
	{ "syscall_exit_flock", .follow = follow_return },
};

const struct tracker lock_call_tracker = { events, COUNT_OF(events) };
