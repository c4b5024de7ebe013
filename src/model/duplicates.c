/*
 * Two buffers may record the same events, or different ones, or some of each. A tracepoint writes
 * to one buffer right after the other, so a copy is among its CPU's last few events.
 */
#include "model/state.h"

#define RECENT_EVENTS 16
#define COPY_DELAY_LIMIT_NS NS_PER_MS

struct recent_events {
	uint16_t first_buffers[EVENT_KIND_COUNT]; /* plus one */
	bool is_shared[EVENT_KIND_COUNT];
	size_t count;
	struct event events[RECENT_EVENTS];
	uint64_t givers[RECENT_EVENTS]; /* a bit for each buffer that has given the event */
};

static bool is_same_event(const struct event *a, const struct event *b)
{
	struct role_values left;
	struct role_values right;

	if (a->kind != b->kind || a->tid != b->tid || a->name != b->name)
		return false;
	event_take_apart(a, &left);
	event_take_apart(b, &right);
	for (enum role role = 0; role < ROLE_COUNT; role++)
		if (role_get(&left, role, 0) != role_get(&right, role, 0))
			return false;
	return true;
}

static bool match_recent(struct recent_events *recent, const struct event *event, uint64_t giver)
{
	for (size_t i = recent->count - MIN(recent->count, RECENT_EVENTS); i < recent->count; i++) {
		size_t slot = i % RECENT_EVENTS;

		if (!(recent->givers[slot] & giver) &&
		    event->time_ns - recent->events[slot].time_ns <= COPY_DELAY_LIMIT_NS &&
		    is_same_event(&recent->events[slot], event)) {
			recent->givers[slot] |= giver;
			return true;
		}
	}
	return false;
}

bool is_duplicate(struct model *model, struct cpu *cpu, const struct event *event)
{
	uint64_t giver = UINT64_C(1) << event->buffer % 64;

	/* Each traced program has buffers of its own. */
	if (event->kind == EVENT_OTHER || event->kind == EVENT_CALL_ENTRY ||
	    event->kind == EVENT_CALL_EXIT)
		return false;
	if (!cpu->recent)
		cpu->recent = NEW(struct recent_events);
	struct recent_events *recent = cpu->recent;
	if (!recent->first_buffers[event->kind])
		recent->first_buffers[event->kind] = event->buffer + 1U;
	bool is_from_first = recent->first_buffers[event->kind] == event->buffer + 1U;
	recent->is_shared[event->kind] |= !is_from_first;
	model->has_merged_switches |= !is_from_first && event->kind == EVENT_SWITCH;
	if (model->facts.has_unmergeable_buffers) {
		model->quality.unmerged += !is_from_first;
		return !is_from_first;
	}
	if (recent->is_shared[event->kind] && match_recent(recent, event, giver))
		return true;
	recent->events[recent->count % RECENT_EVENTS] = *event;
	recent->givers[recent->count++ % RECENT_EVENTS] = giver;
	return false;
}
