/*
 * Times in which the whole machine did not run. Idle CPUs are silent too, so a silence counts only
 * if timers of two CPUs came due in it and fired after it.
 */
#include "model/state.h"

/* Several CPUs can take nearly this long to leave a deep idle state. */
#define SHORTEST_PAUSE_NS (2 * NS_PER_MS)
#define SEARCH_STEP 32

struct silence {
	int64_t start_ns;
	int64_t end_ns;
	uint16_t overdue_cpu; /* the first CPU with an overdue timer, plus one */
	bool is_told;
};

struct pauses {
	ARRAY(struct silence) silences; /* of the batch at hand, after the last few before it */
	int64_t last_ns;
};

static void clear_pauses(void *state)
{
	free(((struct pauses *)state)->silences.items);
}

static void look_between(struct pauses *pauses, const struct event *events, size_t count)
{
	for (const struct event *event = events; event < events + count; event++) {
		if (!event->type)
			continue;
		if (pauses->last_ns && event->time_ns - pauses->last_ns >= SHORTEST_PAUSE_NS)
			ARRAY_PUSH(&pauses->silences,
				   (struct silence){ pauses->last_ns, event->time_ns });
		pauses->last_ns = MAX(pauses->last_ns, event->time_ns);
	}
}

void pauses_find_silences(struct model *model, const struct event *events, size_t count)
{
	struct pauses *pauses = tracker_state(model, TRACKER_pause);
	size_t kept = MIN(pauses->silences.count, 2);

	for (size_t i = 0; i < kept; i++)
		pauses->silences.items[i] =
			pauses->silences.items[pauses->silences.count - kept + i];
	pauses->silences.count = kept;
	for (size_t at = 0; at < count; at += SEARCH_STEP) {
		size_t step = MIN(count - at, SEARCH_STEP);
		const struct event *last = &events[at + step - 1];

		if (last->type && last->time_ns - pauses->last_ns < SHORTEST_PAUSE_NS)
			pauses->last_ns = MAX(pauses->last_ns, last->time_ns);
		else
			look_between(pauses, events + at, step);
	}
}

void pauses_note_overdue(struct model *model, uint16_t cpu, int64_t due_ns)
{
	struct pauses *pauses = tracker_state(model, TRACKER_pause);

	if (model->now_ns - due_ns < SHORTEST_PAUSE_NS / 2)
		return;
	foreach (silence, &pauses->silences) {
		int64_t length_ns = silence->end_ns - silence->start_ns;

		if (silence->is_told || silence->end_ns > model->now_ns ||
		    model->now_ns - silence->end_ns > length_ns / 4 ||
		    silence->end_ns - due_ns < SHORTEST_PAUSE_NS / 2 ||
		    tracker_has_gap_since(model, silence->start_ns))
			continue;
		silence->is_told = silence->overdue_cpu && silence->overdue_cpu != cpu + 1;
		silence->overdue_cpu = (uint16_t)(cpu + 1);
		if (silence->is_told)
			tell_clue(model, &(struct clue){ CLUE_PAUSE, 0, silence->end_ns,
							 .length_ns = length_ns });
	}
}

const struct tracker pause_tracker = { .gives_clues = true,
				       .state_size = sizeof(struct pauses),
				       .clear = clear_pauses };
