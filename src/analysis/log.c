#include "analysis/log.h"

#define RING_SIZE ((size_t)1 << 15)

struct log {
	struct view view;
	bool (*take)(void *owner, const struct interval *interval);
	void *owner;
	struct selection *selection;
	size_t head;
	size_t tail;
	bool stopped;
	/* The model learns of a few intervals only after later ones have ended. */
	struct interval ring[RING_SIZE];
};

static void hand_on(struct log *log)
{
	const struct interval *oldest = &log->ring[log->head++ % RING_SIZE];

	if (!log->stopped && !log->take(log->owner, oldest)) {
		log->stopped = true;
		selection_stop(log->selection);
	}
}

static void log_add(struct view *view, const struct interval *interval, struct route route)
{
	struct log *log = (struct log *)view;
	size_t at;

	(void)route;
	if (log->tail - log->head == RING_SIZE)
		hand_on(log);
	for (at = log->tail++;
	     at > log->head && log->ring[(at - 1) % RING_SIZE].end_ns > interval->end_ns; at--)
		log->ring[at % RING_SIZE] = log->ring[(at - 1) % RING_SIZE];
	log->ring[at % RING_SIZE] = *interval;
}

bool log_run(struct selection *selection, bool (*take)(void *owner, const struct interval *),
	     void *owner, struct error *err)
{
	struct log *log = NEW(struct log);
	bool ok;

	log->view.add = log_add;
	log->take = take;
	log->owner = owner;
	log->selection = selection;
	ok = selection_run(selection, &log->view, err);
	while (ok && log->head < log->tail)
		hand_on(log);
	free(log);
	return ok;
}
