/*
 * Waits for a Java monitor. ART marks each with a slice: "monitor contention with owner NAME (TID)
 * at METHOD(FILE:LINE) waiters=N blocking from METHOD(FILE:LINE)", where "at" may be missing.
 */
#include "model/state.h"

/* Within it, while the thread sleeps. It ends with the owner's tid. */
#define LOCK_SLICE_START "Lock contention on a monitor lock"

struct contention {
	int64_t since_ns;
	name_id method; /* in which the owner took the lock */
	uint32_t owner;
	uint32_t depth; /* of slices within it, itself among them; 0 if there is none */
};

struct monitors {
	ARRAY(struct contention) threads;
};

static void clear_monitors(void *state)
{
	free(((struct monitors *)state)->threads.items);
}

/* "void a.B.c(int)(B.java:7)" gives "a.B.c". */
static struct span method_in(struct span text)
{
	struct span method = span_split(&text, '(');

	span_skip_past(&method, " ");
	return method;
}

/* The digits after the last `mark`. An owner is a thread of the waiter's own process. */
static uint32_t owner_in(const struct model *model, const struct thread *waiter, struct span label,
			 char mark)
{
	const char *at = memrchr(label.start, mark, span_length(label));
	struct span digits = { at ? at + 1 : label.end, label.end };
	int64_t tid;

	if (!span_take_int(&digits, &tid) || tid_checked(tid) <= 0)
		return 0;
	const struct thread *owner = threads_find(&model->threads, (int32_t)tid);
	if (!owner || owner == waiter ||
	    (owner->pid != TID_NONE && waiter->pid != TID_NONE && owner->pid != waiter->pid))
		return 0;
	return owner->id;
}

/* Some versions of ART give their own number for the owner, in place of its tid. */
static uint32_t named_owner(const struct model *model, const struct thread *waiter,
			    struct span label)
{
	uint32_t id = owner_in(model, waiter, label, '(');
	const char *comm =
		id ? names_text(model->names, threads_at(&model->threads, id)->comm) : NULL;

	return comm && threads_at(&model->threads, id)->pid == TID_NONE && !span_find(label, comm) ?
		       0 :
		       id;
}

static struct contention parse(struct model *model, const struct thread *waiter, struct span text)
{
	struct span held = { text.start, span_find(text, " waiters=") ?: text.end };
	struct span owner = { held.start, span_find(held, ") at ") ?: held.end };
	struct span method = span_skip_past(&held, ") at ") ? method_in(held) : span_of("");

	return (struct contention){
		model->now_ns,
		names_intern(model->names, span_is_empty(method) ? span_of("monitor") : method),
		named_owner(model, waiter, owner), 1
	};
}

static struct interval interval_of(const struct model *model, const struct thread *thread,
				   const struct contention *contention)
{
	struct interval interval = interval_of_thread(model, thread, KIND_MONITOR,
						      contention->method, contention->since_ns);

	interval.context.owner = contention->owner;
	return interval;
}

static void end_contention(struct model *model, const struct thread *thread,
			   const struct contention *contention)
{
	struct interval interval = interval_of(model, thread, contention);
	bool is_cut = tracker_has_gap_since(model, contention->since_ns);

	emit_unless(model, &interval, is_cut);
	tell_clue(model, &(struct clue){ CLUE_LOCK_CALL, thread->id, model->now_ns, false });
	if (!is_cut)
		tell_clue(model, &(struct clue){ CLUE_LOCK_WAIT, thread->id, model->now_ns,
						 (int32_t)contention->method, LOCK_MONITOR,
						 contention->owner, interval_length(&interval) });
}

static void follow_slice(struct model *model, const struct event *event)
{
	struct monitors *monitors = tracker_state(model, TRACKER_monitor);
	const struct thread *thread = logging_thread(model, event);
	const char *name = names_text(model->names, event->name);

	if (!thread || !thread->id)
		return;
	ARRAY_EXTEND(&monitors->threads, (size_t)thread->id + 1);
	struct contention *own = &monitors->threads.items[thread->id];
	if (event->kind == EVENT_SLICE_END) {
		if (own->depth && !--own->depth)
			end_contention(model, thread, own);
	} else if (name && *name == *MONITOR_SLICE_START &&
		   span_starts(span_of(name), MONITOR_SLICE_START)) {
		*own = parse(model, thread, span_of(name + strlen(MONITOR_SLICE_START)));
		tell_clue(model, &(struct clue){ CLUE_LOCK_CALL, thread->id, model->now_ns, true });
	} else if (own->depth) {
		own->depth++;
		if (name && span_starts(span_of(name), LOCK_SLICE_START))
			own->owner = owner_in(model, thread, span_of(name), ' ') ?: own->owner;
	}
}

static void finish(struct model *model)
{
	const struct monitors *monitors = tracker_state(model, TRACKER_monitor);

	for (uint32_t id = 1; id < monitors->threads.count; id++) {
		if (!monitors->threads.items[id].depth)
			continue;
		struct interval interval = interval_of(model, threads_at(&model->threads, id),
						       &monitors->threads.items[id]);
		emit_unfinished(model, &interval);
	}
}

static const struct catalog_entry events[] = {
	{ .kind = EVENT_SLICE_BEGIN, .payload = PAYLOAD_NAME_ONLY, .follow = follow_slice },
	{ .kind = EVENT_SLICE_END, .payload = PAYLOAD_NAME_ONLY, .follow = follow_slice },
};

const struct tracker monitor_tracker = { events,
					 COUNT_OF(events),
					 .kinds = KIND_BIT(KIND_MONITOR),
					 .gives_clues = true,
					 .state_size = sizeof(struct monitors),
					 .finish = finish,
					 .clear = clear_monitors };
