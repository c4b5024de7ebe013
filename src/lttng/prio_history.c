#include "lttng/sched_report.h"

static void note(struct prio_list *list, int16_t prio)
{
	size_t at = 0;

	if (prio == PRIO_NONE || (list->count && prio == list->latest))
		return;
	while (at < list->count && list->items[at].prio != prio)
		at++;
	if (at == list->count)
		ARRAY_PUSH(list, (struct prio_use){ prio, 0 });
	list->items[at].times++;
	list->latest = prio;
}

static void start(struct prio_history *history, uint32_t id)
{
	ARRAY_EXTEND(&history->by_thread, (size_t)id + 1);
	if (!history->by_thread.items[id].count)
		note(&history->by_thread.items[id], threads_at(history->threads, id)->prio);
}

static void history_add(struct analysis *analysis, const struct interval *interval,
			struct route route)
{
	(void)route;
	start((struct prio_history *)analysis, interval->thread);
	if (actor_kind(interval->waker.who) == ACTOR_THREAD)
		start((struct prio_history *)analysis, actor_id(interval->waker.who));
}

static void follow(struct prio_history *history, int32_t tid, int16_t prio)
{
	const struct thread *thread = threads_find(history->threads, tid);

	if (thread && thread->id < history->by_thread.count &&
	    history->by_thread.items[thread->id].count && thread->now.phase != PHASE_DEAD)
		note(&history->by_thread.items[thread->id], prio);
}

static void history_observe(struct analysis *analysis, const struct described_event *described)
{
	struct prio_history *history = (struct prio_history *)analysis;
	const struct event *event = described->event;

	if (history->first_ns == TIME_NONE)
		history->first_ns = event->time_ns;
	history->last_ns = event->time_ns;
	if (event->kind == EVENT_SWITCH) {
		follow(history, event->tid, event->sched_switch.prev_prio);
		follow(history, event->sched_switch.next_tid, event->sched_switch.next_prio);
	} else if (event_kind_has_target_cpu(event->kind) || event->kind == EVENT_SET_PRIO) {
		follow(history, event->task.tid, event->task.prio);
	}
}

void prio_history_init(struct prio_history *history, const struct selection *selection)
{
	*history = (struct prio_history){ .analysis = { .add = history_add,
							.add_event = history_observe },
					  .threads = model_threads(selection->model),
					  .first_ns = TIME_NONE };
}

void prio_history_clear(struct prio_history *history)
{
	foreach (list, &history->by_thread)
		free(list->items);
	free(history->by_thread.items);
}
