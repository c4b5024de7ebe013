/* Declares the trackers' events, and calls their hooks. */
#include "model/state.h"

#include <assert.h>

#define POINT_TO_TRACKER(name) &name##_tracker,

static const struct tracker *const trackers[] = { FOR_EACH_TRACKER(POINT_TO_TRACKER) };
static event_handler *handlers[EVENT_KIND_COUNT][TRACKER_COUNT];

/* Readers may not include the model, but need its events from the first byte that they read. */
__attribute__((constructor)) static void declare_events(void)
{
	for (size_t id = 0; id < TRACKER_COUNT; id++) {
		for (size_t i = 0; i < trackers[id]->event_count; i++) {
			const struct catalog_entry *entry = &trackers[id]->events[i];
			enum event_kind kind = catalog_add(entry);

			if (entry->follow)
				handlers[kind][id] = entry->follow;
		}
	}
}

kind_set trackers_kinds_of(enum event_kind kind)
{
	kind_set kinds = 0;

	for (size_t id = 0; id < TRACKER_COUNT; id++)
		kinds |= handlers[kind][id] ? trackers[id]->kinds : 0;
	return kinds;
}

static void add_handlers(struct model *model, size_t id)
{
	for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++) {
		size_t count = 0;

		while (model->handlers[kind][count])
			count++;
		assert(count < HANDLER_LIMIT || !handlers[kind][id]);
		model->handlers[kind][count] = handlers[kind][id];
	}
}

_Static_assert(TRACKER_COUNT <= 32, "the masks of hooks have a bit for each tracker");

void tracker_demand_hooks(struct model *model, enum tracker_id tracker)
{
	model->switch_hooks |= (uint32_t)(trackers[tracker]->on_switch != NULL) << tracker;
	model->wake_hooks |= (uint32_t)(trackers[tracker]->on_wake != NULL) << tracker;
}

static bool is_needed(const struct model *model, const struct tracker *tracker, kind_set wanted)
{
	if (tracker->always_runs || (wanted & (tracker->kinds | tracker->detail_kinds)))
		return true;
	return tracker->gives_clues ? model->observer != NULL : !tracker->kinds;
}

void trackers_begin_pass(struct model *model, kind_set wanted)
{
	/* The stack of a sleep on a lock may be logged at the call, before the switch. */
	wanted |= model->analysis->wants_stacks ? KIND_BIT(KIND_FUTEX) : 0;
	for (size_t id = 0; id < TRACKER_COUNT; id++) {
		const struct tracker *tracker = trackers[id];

		if (!is_needed(model, tracker, wanted))
			continue;
		model->tracker_states[id] = alloc_zeroed(1, MAX(tracker->state_size, 1));
		if (!tracker->hooks_on_demand)
			tracker_demand_hooks(model, id);
		add_handlers(model, id);
	}
}

NOINLINE void trackers_on_switch(struct model *model, const struct event *event,
				 const struct thread *prev, const struct thread *next)
{
	for (uint32_t left = model->switch_hooks; left; left &= left - 1)
		trackers[__builtin_ctz(left)]->on_switch(model, event, prev, next);
}

NOINLINE void trackers_on_wake(struct model *model, const struct event *event,
			       const struct thread *thread)
{
	for (uint32_t left = model->wake_hooks; left; left &= left - 1)
		trackers[__builtin_ctz(left)]->on_wake(model, event, thread);
}

void trackers_on_gap(struct model *model, unsigned cpu)
{
	for (size_t id = 0; id < TRACKER_COUNT; id++)
		if (model->tracker_states[id] && trackers[id]->on_gap)
			trackers[id]->on_gap(model, cpu);
}

void trackers_finish(struct model *model)
{
	for (size_t id = 0; id < TRACKER_COUNT; id++)
		if (model->tracker_states[id] && trackers[id]->finish)
			trackers[id]->finish(model);
}

void trackers_free(struct model *model)
{
	for (size_t id = 0; id < TRACKER_COUNT; id++) {
		if (model->tracker_states[id] && trackers[id]->clear)
			trackers[id]->clear(model->tracker_states[id]);
		free(model->tracker_states[id]);
		model->tracker_states[id] = NULL;
	}
}

void *tracker_state(const struct model *model, enum tracker_id tracker)
{
	return model->tracker_states[tracker];
}

struct names *tracker_names(const struct model *model)
{
	return model->names;
}

bool tracker_has_gap_since(const struct model *model, int64_t since_ns)
{
	return since_ns < model->coverage.gap_end_ns;
}

bool tracker_is_cut(const struct model *model)
{
	return model->coverage.is_cut;
}
