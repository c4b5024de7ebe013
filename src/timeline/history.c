#include "timeline/history.h"

_Static_assert(SEGMENT_DUE < SEGMENT_KIND_LIMIT, "a segment's kind has three bits");
_Static_assert(TRACK_SORT_COUNT <= STORE_SORT_LIMIT, "a store has room for each sort");

/* In place of a start. That slice's holder is the CPU that those before it are of. */
#define END_OF_COPY TIME_NONE

void history_clear(struct history *history)
{
	store_free(history->store);
	store_free(history->holders);
	free(history->copied_ns.items);
	free(history->idle_states.items);
	free(history->frequencies.items);
	free(history->top_khz.items);
	free(history->stacks.items);
	free(history->sleep_functions.items);
	slice_tree_clear(&history->slices);
	for (size_t slot = 0; slot < SLOT_LIMIT; slot++)
		free(history->copies[slot].items);
	*history = (struct history){ history->analysis, history->model, history->turn };
}

void history_open_view(struct history *view, const struct history *whole)
{
	*view = *whole;
	view->store = store_new_view(whole->store);
	view->holders = store_new_view(whole->holders);
}

void history_close_view(struct history *view)
{
	store_free(view->store);
	store_free(view->holders);
}

void history_reset(struct analysis *analysis)
{
	struct history *history = (struct history *)analysis;

	history_clear(history);
	history->store = store_new();
	history->holders = store_new_wide();
	store_allow_memory(history->store, HISTORY_MEMORY);
	store_allow_memory(history->holders, HISTORY_SIDE_MEMORY);
	if (history->turn)
		store_begin_turn(history->store, history->turn - 1);
}

NOINLINE static void change_stack(struct history *history, const struct interval *interval,
				  int64_t start_ns)
{
	bool is_preempted = interval->kind == KIND_PREEMPTED;

	ARRAY_EXTEND(&history->stacks, (size_t)interval->thread + 1);
	stack_id *latest = &history->stacks.items[interval->thread].of[is_preempted];
	store_add_in_turn(history->store, TRACK_SLEEP_STACKS + is_preempted, interval->thread,
			  &(struct segment){ 0, start_ns, .who = *latest });
	*latest = interval->context.stack;
}

static inline stack_id latest_stack(const struct history *history, uint32_t thread,
				    bool is_preempted)
{
	return thread < history->stacks.count ? history->stacks.items[thread].of[is_preempted] :
						STACK_NONE;
}

inline void history_note_stack(struct history *history, const struct interval *interval,
			       int64_t start_ns)
{
	if (interval->context.stack !=
	    latest_stack(history, interval->thread, interval->kind == KIND_PREEMPTED))
		change_stack(history, interval, start_ns);
}

void history_on_state(struct analysis *analysis, const struct interval *interval,
		      const struct wake_origin *origin)
{
	struct history *history = (struct history *)analysis;
	struct segment segment = segment_of_state(interval, origin);

	if (segment_is_sleep(&segment))
		history_note_stack(history, interval, segment.start_ns);
	store_add_in_turn(history->store, TRACK_STATES, interval->thread, &segment);
}

void history_on_wait(struct analysis *analysis, const struct interval *interval, struct route route,
		     const struct wait_times *times)
{
	struct history *history = (struct history *)analysis;
	struct segment segment = { .end_ns = times->woken_ns,
				   .who = interval->kind == KIND_NEW ? interval->waker.who : 0,
				   .kind = interval->kind };

	history_note_stack(history, interval, times->woken_ns);
	if (times->origin.due_ns != TIME_NONE)
		store_add_in_turn(
			history->store, TRACK_STATES, interval->thread,
			&(struct segment){ times->origin.due_ns, times->woken_ns,
					   .cpu = times->wake_cpu, .kind = SEGMENT_DUE,
					   .flags = !times->origin.is_softirq ?
							    0 :
						    times->origin.is_deferred ?
							    SEGMENT_SOFTIRQ | SEGMENT_DEFERRED :
							    SEGMENT_SOFTIRQ });
	for (size_t i = 0; i < route.count; i++) {
		segment.start_ns = segment.end_ns;
		segment.end_ns = route.legs[i].end_ns;
		segment.amount = MAX(times->queued_ns - segment.start_ns, 0);
		segment.cpu = route.legs[i].cpu;
		segment.flags =
			(i ? SEGMENT_MIGRATED : 0) | (times->raced ? SEGMENT_RACED : 0) |
			(i + 1 == route.count && segment.cpu != interval->cpu ? SEGMENT_ASTRAY : 0);
		store_add_in_turn(history->store, TRACK_STATES, interval->thread, &segment);
	}
}

inline void history_on_stack(struct history *history, const struct clue *clue)
{
	stack_id stack = (stack_id)clue->value;

	ARRAY_EXTEND(&history->sleep_functions, (size_t)stack + 1);
	/* A store that changes nothing would still take the line from another core. */
	if (!history->sleep_functions.items[stack])
		history->sleep_functions.items[stack] = (name_id)clue->amount;
}

static void change_idle_state(struct history *history, const struct clue *clue)
{
	ARRAY_EXTEND(&history->idle_states, (size_t)clue->subject + 1);
	struct segment *state = &history->idle_states.items[clue->subject];
	if (state->end_ns) {
		state->end_ns = clue->time_ns;
		store_add_in_turn(history->store, TRACK_IDLE_STATES, clue->subject, state);
	}
	*state = (struct segment){ clue->time_ns, clue->value >= 0, .who = (uint32_t)clue->value };
}

static void change_frequency(struct history *history, const struct clue *clue)
{
	ARRAY_EXTEND(&history->frequencies, (size_t)clue->subject + 1);
	ARRAY_EXTEND(&history->top_khz, (size_t)clue->subject + 1);
	struct segment *last = &history->frequencies.items[clue->subject];
	uint32_t *top_khz = &history->top_khz.items[clue->subject];
	last->end_ns = clue->time_ns;
	if (last->who)
		store_add_in_turn(history->store, TRACK_FREQUENCIES, clue->subject, last);
	*last = (struct segment){ clue->time_ns, INT64_MAX, .who = (uint32_t)MAX(clue->value, 0) };
	*top_khz = MAX(*top_khz, last->who);
}

static void change_slice(struct history *history, const struct clue *clue)
{
	struct segment ended = slice_tree_follow(&history->slices, clue->subject, clue->time_ns,
						 (name_id)clue->value);

	if (ended.who)
		store_add_in_turn(history->store, TRACK_SLICES, clue->subject, &ended);
}

/* What is under way when the trace ends is in no track. */
static struct segment stored_or_last(const struct history *history, enum track_sort sort,
				     uint32_t id, int64_t time_ns, const struct segment *last)
{
	struct segment segment;

	if (last && time_ns >= last->start_ns)
		return (struct segment){ last->start_ns, INT64_MAX, .who = last->who };
	if (!history_at(history, sort, id, time_ns, &segment) && last)
		segment.end_ns = MIN(segment.end_ns, last->start_ns);
	return segment;
}

struct segment history_frequency(const struct history *history, unsigned cpu, int64_t time_ns)
{
	return stored_or_last(history, TRACK_FREQUENCIES, cpu, time_ns,
			      cpu < history->frequencies.count ? &history->frequencies.items[cpu] :
								 NULL);
}

struct segment history_slice(const struct history *history, uint32_t thread, int64_t time_ns)
{
	return stored_or_last(history, TRACK_SLICES, thread, time_ns,
			      thread < history->slices.threads.count ?
				      &history->slices.threads.items[thread] :
				      NULL);
}

void history_on_clue(struct analysis *analysis, const struct clue *clue)
{
	static const enum track_sort sorts[CLUE_KIND_COUNT] = {
		[CLUE_PRIO] = TRACK_PRIOS,
		[CLUE_BOOST] = TRACK_BOOSTS,
		[CLUE_BLOCKED_IN] = TRACK_BLOCKED_IN,
		[CLUE_LOCK_WAIT] = TRACK_LOCK_WAITS,
		[CLUE_SYSCALL] = TRACK_SYSCALLS,
		[CLUE_STALL] = TRACK_STALLS,
		[CLUE_DISK_WAKE] = TRACK_DISK_WAKES,
		[CLUE_THAW] = TRACK_THAWS,
		[CLUE_SAMPLE] = TRACK_SAMPLES,
		[CLUE_CALLBACK] = TRACK_CALLBACKS,
		[CLUE_IRQ_BURST] = TRACK_IRQ_BURSTS,
		[CLUE_THROTTLE_TIMER] = TRACK_THROTTLE_TIMERS,
		[CLUE_RELEASE] = TRACK_RELEASES,
		[CLUE_REQUEST] = TRACK_REQUESTS,
		[CLUE_SERVICE] = TRACK_SERVICES,
		[CLUE_STOP_SIGNAL] = TRACK_STOP_SIGNALS,
		[CLUE_PAUSE] = TRACK_PAUSES,
		[CLUE_BINDER] = TRACK_BINDER,
		[CLUE_NOISE] = TRACK_NOISE,
		[CLUE_IRQS_OFF] = TRACK_IRQS_OFF,
		[CLUE_PREEMPT_OFF] = TRACK_PREEMPT_OFF,
	};
	struct history *history = (struct history *)analysis;
	struct segment segment = { clue->time_ns - clue->length_ns,
				   clue->time_ns + !clue->length_ns, clue->amount,
				   (uint32_t)clue->value, .kind = clue->type };

	if (clue->kind == CLUE_STACK && clue->amount)
		history_on_stack(history, clue);
	else if (clue->kind == CLUE_IDLE_STATE)
		change_idle_state(history, clue);
	else if (clue->kind == CLUE_FREQUENCY)
		change_frequency(history, clue);
	else if (clue->kind == CLUE_SLICE)
		change_slice(history, clue);
	/* No clue is a state, so that stands for no track. */
	if (sorts[clue->kind] == TRACK_STATES)
		return;
	if (clue->kind == CLUE_PRIO)
		segment = (struct segment){ 0, clue->time_ns, .who = (uint16_t)clue->value };
	store_add_in_turn(history->store, sorts[clue->kind], clue->subject, &segment);
}

/* Each slice lasts until the next, so the last only marks the end. */
static void pack_slices(struct history *history, unsigned cpu, const struct slice *slices,
			size_t count)
{
	bool has_handlers = false;

	for (size_t i = 0; i + 1 < count; i++) {
		has_handlers |= actor_is_handler(slices[i].holder);
		store_add(history->holders, TRACK_HOLDERS, cpu,
			  &(struct segment){ slices[i].start_ns, slices[i + 1].start_ns,
					     .who = slices[i].holder });
	}
	if (has_handlers && !history->has_handlers)
		history->has_handlers = true;
}

static void pack_copies(struct history *history, size_t slot)
{
	struct slice_log copies = history->copies[slot];

	for (size_t first = 0, end = 0; first < copies.count; first = ++end) {
		while (copies.items[end].start_ns != END_OF_COPY)
			end++;
		pack_slices(history, copies.items[end].holder, copies.items + first, end - first);
	}
	history->copies[slot].count = 0;
}

/* A CPU's last slice is copied as far as it has got, and the rest of it the next time. */
static void copy_log(struct history *history, unsigned cpu, const struct slice_log *log)
{
	struct slice_log *copies = &history->copies[history->turn ? history->turn - 1 : 0];
	int64_t now_ns = model_now(history->model);

	ARRAY_EXTEND(&history->copied_ns, (size_t)cpu + 1);
	size_t first = slice_log_find(log, history->copied_ns.items[cpu]);
	ARRAY_RESERVE(copies, copies->count + log->count - first);
	memcpy(copies->items + copies->count, log->items + first,
	       (log->count - first) * sizeof(*log->items));
	copies->count += log->count - first;
	ARRAY_PUSH(copies, (struct slice){ now_ns });
	ARRAY_PUSH(copies, (struct slice){ END_OF_COPY, cpu });
	history->copied_ns.items[cpu] = now_ns;
	if (!history->turn)
		pack_copies(history, 0);
}

void history_flush(struct analysis *analysis)
{
	struct history *history = (struct history *)analysis;

	const struct holders *holders = model_holders(history->model);

	if (!history->store || !model_has_begun(history->model))
		return;
	for (unsigned cpu = 0; cpu < CPU_LIMIT; cpu++)
		if (holders->cpus[cpu].count)
			copy_log(history, cpu, &holders->cpus[cpu]);
}

void history_begin_turn(struct analysis *analysis, size_t slot)
{
	struct history *history = (struct history *)analysis;

	history->turn = slot + 1;
	if (history->store)
		store_begin_turn(history->store, slot);
}

void history_after_turn(struct analysis *analysis, size_t slot)
{
	struct history *history = (struct history *)analysis;

	store_after_turn(history->store, slot);
	pack_copies(history, slot);
}

void history_init(struct history *history, const struct model *model)
{
	*history = (struct history){ { .wants_holders = true,
				       .reset = history_reset,
				       .begin_turn = history_begin_turn,
				       .after_turn = history_after_turn,
				       .flush = history_flush,
				       .observer = &history->analysis,
				       .on_state = history_on_state,
				       .on_wait = history_on_wait,
				       .on_clue = history_on_clue },
				     model };
}

stack_id history_stack(const struct history *history, uint32_t thread, const struct segment *state)
{
	bool is_preempted = state->kind == KIND_PREEMPTED;
	struct segment changed;

	return store_find(history->store, TRACK_SLEEP_STACKS + is_preempted, thread,
			  state->start_ns, &changed) ?
		       changed.who :
		       latest_stack(history, thread, is_preempted);
}

name_id history_sleep_function(const struct history *history, stack_id stack)
{
	return stack < history->sleep_functions.count ? history->sleep_functions.items[stack] :
							NAME_NONE;
}

bool history_at_wake(const struct history *history, enum track_sort sort, uint32_t thread,
		     const struct segment *sleep, struct segment *clue)
{
	int64_t woken_ns = sleep->end_ns;

	if (store_end(history->store, sort, thread) <= woken_ns)
		return false;
	if (history_at(history, TRACK_STATES, thread, woken_ns, clue) && clue->kind == SEGMENT_DUE)
		woken_ns = clue->end_ns;
	return history_within(history, sort, thread, sleep->end_ns, woken_ns + 1, clue);
}
