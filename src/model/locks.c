/* Waits for futexes, kernel locks and file locks, and the wakes that release them. */
#include "model/state.h"

#include <inttypes.h>

#define FUTEX_COMMAND_MASK 127
enum {
	FUTEX_WAIT = 0,
	FUTEX_LOCK_PI = 6,
	FUTEX_UNLOCK_PI = 7,
	FUTEX_WAIT_BITSET = 9,
	FUTEX_LOCK_PI2 = 13
};
/* What the word of a mutex holds while it has waiters, in glibc, bionic and Rust. */
#define MUTEX_CONTENDED 2
/* The result of an attempt on a file lock after which the thread sleeps. */
#define FILE_LOCK_DEFERRED 1
enum { SPINS = 1, FOR_READING = 2, FOR_WRITING = 4, IS_RT = 8, IS_PER_CPU = 16, IS_MUTEX = 32 };
/* A thread, a softirq, an interrupt and an NMI can each spin at once on one CPU. */
#define SPIN_LIMIT 4
#define BRIEF_SPIN_NS (20 * NS_PER_US)

/* Zeroed is none. */
struct lock_wait {
	int64_t since_ns;
	uint64_t id;
	name_id name;
	uint32_t number; /* plus one; 0 if the lock is not known */
	uint32_t owner;	 /* that was seen to unlock it, or 0 */
	uint8_t type;
	bool is_open;
	bool has_slept; /* for a file lock: since it was last refused */
};

struct thread_locks {
	struct lock_wait in_call;
	struct lock_wait in_kernel;
};

struct spins {
	struct lock_wait waits[SPIN_LIMIT];
};

struct locks {
	ARRAY(struct thread_locks) threads;
	ARRAY(struct spins) cpus;
	KEYED_ARRAY(name_id) known;
	struct map pi_waiters; /* the latest thread to wait, by address */
	name_id futex;	       /* these two are the calls' names */
	name_id flock;
};

static void clear_locks(void *state)
{
	struct locks *locks = state;

	free(locks->threads.items);
	free(locks->cpus.items);
	KEYED_CLEAR(&locks->known);
	map_clear(&locks->pi_waiters);
}

static inline struct thread_locks *locks_of(const struct model *model, const struct thread *thread)
{
	struct locks *locks = tracker_state(model, TRACKER_lock);

	ARRAY_EXTEND(&locks->threads, (size_t)thread->id + 1);
	return &locks->threads.items[thread->id];
}

static struct lock_wait *innermost_of(struct thread_locks *own)
{
	return own->in_kernel.is_open ? &own->in_kernel :
	       own->in_call.is_open   ? &own->in_call :
					NULL;
}

inline bool lock_is_awaited(const struct model *model, const struct thread *thread)
{
	const struct locks *locks = tracker_state(model, TRACKER_lock);

	return locks && thread->id < locks->threads.count &&
	       innermost_of(&locks->threads.items[thread->id]);
}

inline int64_t lock_call_since(const struct model *model, const struct thread *thread)
{
	const struct lock_wait *wait =
		tracker_state(model, TRACKER_lock) ? &locks_of(model, thread)->in_call : NULL;

	return wait && wait->is_open ? wait->since_ns : INT64_MAX;
}

void lock_deny(struct model *model, const struct thread *thread)
{
	struct lock_wait *wait =
		tracker_state(model, TRACKER_lock) ? &locks_of(model, thread)->in_call : NULL;

	if (!wait || !wait->is_open || wait->type != LOCK_FUTEX)
		return;
	wait->type = LOCK_CONDITION;
	tell_clue(model, &(struct clue){ CLUE_LOCK_CALL, thread->id, model->now_ns, false });
}

/* An address means a futex only within its process, and an inode a file only on its device. */
static void identify(struct model *model, struct lock_wait *wait, uint64_t id, uint32_t scope)
{
	struct locks *locks = tracker_state(model, TRACKER_lock);
	uint64_t key = hash_u64(id) ^ (uint64_t)scope << 1 ^ (wait->type == LOCK_FILE);
	name_id *name = KEYED_FIND_OR_ADD(&locks->known, key);

	if (!*name && wait->type == LOCK_FILE)
		*name = names_printf(model->names, "inode %" PRIu64 " on %u:%u", id,
				     scope >> DEVICE_MINOR_BITS, scope % (1U << DEVICE_MINOR_BITS));
	else if (!*name)
		*name = names_intern_address(model->names, id);
	wait->id = id;
	wait->name = *name;
	wait->number = (uint32_t)(name - locks->known.items) + 1;
}

static void begin_wait(struct model *model, const struct event *event, struct lock_wait *wait,
		       enum lock_type type)
{
	*wait = (struct lock_wait){ model->now_ns, .type = (uint8_t)type, .is_open = true };
	tracker_demand_hooks(model, TRACKER_lock);
	if (type != LOCK_CONDITION)
		tell_clue_of_logger(model, event, CLUE_LOCK_CALL, true);
}

static struct interval interval_of(const struct model *model, const struct thread *thread,
				   const struct lock_wait *wait)
{
	enum interval_kind kind = wait->type == LOCK_FILE      ? KIND_FILE_LOCK :
				  wait->type <= LOCK_CONDITION ? KIND_FUTEX :
								 KIND_KERNEL_LOCK;
	struct interval interval =
		interval_of_thread(model, thread, kind, wait->name, wait->since_ns);

	interval.context.owner = wait->owner;
	if (thread->now.phase == PHASE_RUNNING && thread->now.wake_ns >= wait->since_ns &&
	    actor_kind(thread->now.waker.who) == ACTOR_THREAD)
		interval.context.owner = actor_id(thread->now.waker.who);
	return interval;
}

static void tell_wait(const struct model *model, const struct thread *thread,
		      const struct lock_wait *wait)
{
	if ((thread_has_left_since(thread, wait->since_ns) ||
	     (lock_type_spins(wait->type) && model->now_ns - wait->since_ns > BRIEF_SPIN_NS)) &&
	    !tracker_has_gap_since(model, wait->since_ns))
		tell_clue(model, &(struct clue){ CLUE_LOCK_WAIT, thread->id, model->now_ns,
						 (int32_t)wait->name, wait->type, wait->number,
						 model->now_ns - wait->since_ns });
}

/* A call of flock is no wait unless the thread slept in it, or was refused. */
static bool is_for_lock(const struct lock_wait *wait)
{
	return wait->type != LOCK_CONDITION &&
	       (wait->type != LOCK_FILE || wait->number || wait->has_slept);
}

static void end_wait(struct model *model, const struct event *event, const struct thread *thread,
		     struct lock_wait *wait)
{
	if (!wait->is_open)
		return;
	struct interval interval = interval_of(model, thread, wait);
	interval.cpu = event->cpu;
	if (is_for_lock(wait))
		emit_unless(model, &interval, tracker_has_gap_since(model, wait->since_ns));
	tell_wait(model, thread, wait);
	wait->is_open = false;
	if (!innermost_of(locks_of(model, thread)))
		tell_clue_of_logger(model, event, CLUE_LOCK_CALL, false);
}

static const struct thread *caller_of(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);

	return thread && thread->id ? thread : NULL;
}

static bool may_share_process(const struct thread *a, const struct thread *b)
{
	return thread_process(a) == thread_process(b) || a->pid == TID_NONE || b->pid == TID_NONE;
}

/* A waiter that spins is not woken, so only this call shows who had the lock. */
static void follow_unlock(struct model *model, const struct event *event,
			  const struct thread *thread)
{
	const struct locks *locks = tracker_state(model, TRACKER_lock);
	uint32_t id = map_get(&locks->pi_waiters, event->syscall.address);

	if (!id || id == thread->id)
		return;
	const struct thread *waiter = threads_at(&model->threads, id);
	struct lock_wait *wait = &locks_of(model, waiter)->in_call;
	if (!wait->is_open || wait->id != event->syscall.address ||
	    !may_share_process(waiter, thread))
		return;
	wait->owner = thread->id;
	tell_clue(model,
		  &(struct clue){ CLUE_RELEASE, wait->number, model->now_ns, (int32_t)thread->id });
}

/* Condition variables and semaphores use futexes too, and idle threads sleep in those. */
static void follow_futex(struct model *model, const struct event *event)
{
	const struct thread *thread = caller_of(model, event);
	unsigned command = event->syscall.command & FUTEX_COMMAND_MASK;
	bool is_pi = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
	bool is_wait = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
	/* musl's mutexes and glibc's robust ones mark their waiters with the top bit. */
	bool is_mutex = (is_wait && event->syscall.value == MUTEX_CONTENDED) ||
			(command == FUTEX_WAIT && event->syscall.value > (1U << 31) &&
			 event->syscall.value < 3U << 30);

	if (!thread)
		return;
	struct lock_wait *wait = &locks_of(model, thread)->in_call;
	wait->is_open = false;
	if (command == FUTEX_UNLOCK_PI)
		follow_unlock(model, event, thread);
	if (is_pi)
		map_put(&((struct locks *)tracker_state(model, TRACKER_lock))->pi_waiters,
			event->syscall.address, thread->id);
	if (!is_pi && !is_mutex && !(model->observer && is_wait))
		return;
	begin_wait(model, event, wait,
		   is_pi    ? LOCK_PI_FUTEX :
		   is_mutex ? LOCK_FUTEX :
			      LOCK_CONDITION);
	identify(model, wait, event->syscall.address, (uint32_t)thread_process(thread));
}

static void follow_flock(struct model *model, const struct event *event)
{
	const struct thread *thread = caller_of(model, event);

	if (thread)
		begin_wait(model, event, &locks_of(model, thread)->in_call, LOCK_FILE);
}

static void follow_raw_entry(struct model *model, const struct event *event)
{
	struct locks *locks = tracker_state(model, TRACKER_lock);
	name_id name = syscall_name(model, event->syscall.number);

	if (!locks->futex) {
		locks->futex = names_intern(model->names, span_of("futex"));
		locks->flock = names_intern(model->names, span_of("flock"));
	}
	if (name == locks->futex)
		follow_futex(model, event);
	else if (name == locks->flock)
		follow_flock(model, event);
}

static void follow_return(struct model *model, const struct event *event)
{
	const struct thread *thread = caller_of(model, event);

	if (thread)
		end_wait(model, event, thread, &locks_of(model, thread)->in_call);
}

/* A thread that is refused tries again after each wake, and each attempt is an event. */
static void follow_file_lock(struct model *model, const struct event *event)
{
	const struct thread *thread = caller_of(model, event);
	struct lock_wait *wait = thread ? &locks_of(model, thread)->in_call : NULL;

	if (!wait)
		return;
	bool is_same = wait->is_open && wait->type == LOCK_FILE &&
		       (!wait->number || wait->id == event->resource.id);
	if (event->resource.amount != FILE_LOCK_DEFERRED) {
		wait->is_open &= is_same || wait->type != LOCK_FILE;
		if (is_same)
			end_wait(model, event, thread, wait);
		return;
	}
	if (!is_same)
		begin_wait(model, event, wait, LOCK_FILE);
	identify(model, wait, event->resource.id, event->resource.code);
	wait->has_slept = false;
	tell_clue_of_logger(model, event, CLUE_LOCK_CALL, true);
}

static enum lock_type type_of_flags(uint32_t flags)
{
	if (flags & IS_RT)
		return LOCK_RT_MUTEX;
	if (flags & IS_MUTEX)
		return LOCK_MUTEX;
	return (flags & (FOR_READING | FOR_WRITING | IS_PER_CPU)) ? LOCK_RWSEM : LOCK_OTHER;
}

static struct spins *spins_of(const struct model *model, uint16_t cpu)
{
	struct locks *locks = tracker_state(model, TRACKER_lock);

	ARRAY_EXTEND(&locks->cpus, (size_t)cpu + 1);
	return &locks->cpus.items[cpu];
}

/* A mutex logs a second begin when it stops spinning and sleeps. */
static void follow_contention(struct model *model, const struct event *event)
{
	const struct thread *thread = caller_of(model, event);
	uint32_t flags = event->resource.code;

	if ((flags & SPINS) && !(flags & IS_MUTEX)) {
		struct lock_wait *waits = spins_of(model, event->cpu)->waits;

		memmove(waits + 1, waits, (SPIN_LIMIT - 1) * sizeof(*waits));
		*waits = (struct lock_wait){ model->now_ns, .type = LOCK_OTHER, .is_open = true };
		identify(model, waits, event->resource.id, 0);
		return;
	}
	struct lock_wait *wait = thread ? &locks_of(model, thread)->in_kernel : NULL;
	if (!wait || (wait->is_open && wait->id == event->resource.id))
		return;
	begin_wait(model, event, wait, type_of_flags(flags));
	identify(model, wait, event->resource.id, 0);
}

static void follow_contention_end(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);
	struct lock_wait *waits = spins_of(model, event->cpu)->waits;

	for (struct lock_wait *spin = waits; thread && spin < waits + SPIN_LIMIT; spin++) {
		if (!spin->is_open || spin->id != event->resource.id)
			continue;
		struct interval interval = interval_of_thread(model, thread, KIND_KERNEL_LOCK,
							      spin->name, spin->since_ns);
		interval.cpu = event->cpu;
		interval.context.stack = STACK_NONE;
		emit_on_cpu(model, &interval);
		spin->is_open = false;
		return;
	}
	if (thread && locks_of(model, thread)->in_kernel.id == event->resource.id)
		end_wait(model, event, thread, &locks_of(model, thread)->in_kernel);
}

static void on_switch(struct model *model, const struct event *event, const struct thread *prev,
		      const struct thread *next)
{
	struct thread_locks *own = locks_of(model, prev);

	(void)event, (void)next;
	if (prev->now.phase != PHASE_ASLEEP || own->in_call.type != LOCK_FILE)
		return;
	/* A signal ends a wait for a file lock without an event. */
	own->in_call.is_open &= !own->in_call.has_slept || !own->in_call.number;
	own->in_call.has_slept = true;
}

static void on_wake(struct model *model, const struct event *event, const struct thread *thread)
{
	const struct lock_wait *wait = innermost_of(locks_of(model, thread));
	struct waker waker = thread->now.waker;

	(void)event;
	if (wait && wait->number && actor_kind(waker.who) == ACTOR_THREAD &&
	    actor_id(waker.who) != thread->id && !thread->now.origin.is_timer)
		tell_clue(model, &(struct clue){ CLUE_RELEASE, wait->number, model->now_ns,
						 (int32_t)actor_id(waker.who) });
}

static void finish(struct model *model)
{
	const struct locks *locks = tracker_state(model, TRACKER_lock);

	foreach (own, &locks->threads) {
		const struct thread *thread =
			threads_at(&model->threads, (uint32_t)(own - locks->threads.items));
		const struct lock_wait *wait = innermost_of(own);

		if (!wait || thread_sleeps_since(thread) == TIME_NONE)
			continue;
		struct interval interval = interval_of(model, thread, wait);
		if (is_for_lock(wait))
			emit_unfinished(model, &interval);
		tell_wait(model, thread, wait);
	}
}

static bool has_id(const struct event *event, const struct role_values *values)
{
	(void)values;
	return event->resource.id != 0;
}

#define LOCK_EVENT(system)                                                               \
	.payload = PAYLOAD_RESOURCE, .has_more_fields = true, .recorded_from = (system), \
	.is_not_light = true, .accepts = has_id
#define FILE_LOCK                                                                                 \
	.fields = { { ROLE_NUMBER, "i_ino" },                                                     \
		    { ROLE_DEVICE, "s_dev" },                                                     \
		    { ROLE_DURATION, "ret" } },                                                   \
	.wordings = { "{text}dev={hex_major}:{hex_device} ino={hex_number} {text}ret={duration}", \
		      "{text}i_ino={number} s_dev={device} {text}ret={duration}", ANY_WORDING },  \
	LOCK_EVENT("filelock"), .follow = follow_file_lock

static const struct catalog_entry events[] = {
	{ .kind = EVENT_FUTEX_ENTRY, .follow = follow_futex },
	{ .kind = EVENT_FUTEX_EXIT, .follow = follow_return },
	{ .kind = EVENT_FLOCK_ENTRY, .follow = follow_flock },
	{ .kind = EVENT_FLOCK_EXIT, .follow = follow_return },
	{ .kind = EVENT_RAW_SYSCALL_ENTRY, .follow = follow_raw_entry },
	{ .kind = EVENT_RAW_SYSCALL_EXIT, .follow = follow_return },
	{ .kind = EVENT_ANY_SYSCALL_EXIT, .follow = follow_return },
	{ "flock_lock_inode", FILE_LOCK },
	{ "posix_lock_inode", FILE_LOCK },
	/* Spinlocks and rwlocks are too busy to record. */
	{ "contention_begin", LOCK_EVENT("lock"),
	  .fields = { { ROLE_NUMBER, "lock_addr" }, { ROLE_CODE, "flags" } },
	  .wordings = { "{hex_number} (flags={flags}){text}$",
			"lock_addr={hex_number} flags={code}", ANY_WORDING },
	  .flag_words = "SPIN=1 READ=2 WRITE=4 RT=8 PERCPU=16 MUTEX=32",
	  .record_filter = "flags != 1 && flags != 3 && flags != 5", .follow = follow_contention },
	{ "contention_end", LOCK_EVENT("lock"), .fields = { { ROLE_NUMBER, "lock_addr" } },
	  .wordings = { "{hex_number} (ret={text}$", "lock_addr={hex_number}", ANY_WORDING },
	  .follow = follow_contention_end },
};

const struct tracker lock_tracker = { events,
				      COUNT_OF(events),
				      .kinds = KINDS_OF_KERNEL_LOCKS,
				      .gives_clues = true,
				      .hooks_on_demand = true,
				      .state_size = sizeof(struct locks),
				      .on_switch = on_switch,
				      .on_wake = on_wake,
				      .finish = finish,
				      .clear = clear_locks };
