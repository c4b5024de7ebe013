#include "event/chain.h"

struct chain {
	struct reader reader;
	struct reader *current; /* NULL after the last */
	chain_opener *open_next;
	void *owner;
	size_t place;
	unsigned first_buffer; /* of the current trace */
	unsigned buffers;
	ARRAY(struct event) events;
};

static void turn_to_next(struct chain *chain)
{
	uint64_t offset = chain->current->end_offset;

	chain->current->close(chain->current);
	chain->current = offset ? chain->open_next(chain->owner, ++chain->place, offset) : NULL;
	chain->first_buffer = chain->buffers;
}

static size_t chain_next(struct reader *base, const struct event **events)
{
	struct chain *chain = (struct chain *)base;
	size_t count = 0;

	while (chain->current && !(count = chain->current->next(chain->current, events)))
		turn_to_next(chain);
	if (!chain->current)
		return 0;
	base->progress = chain->current->progress;
	ARRAY_RESERVE(&chain->events, count);
	for (size_t i = 0; i < count; i++) {
		struct event *event = &chain->events.items[i];

		*event = (*events)[i];
		event->buffer = (uint8_t)MIN(chain->first_buffer + event->buffer, BUFFER_LIMIT - 1);
		chain->buffers = MAX(chain->buffers, event->buffer + 1U);
	}
	*events = chain->events.items;
	return count;
}

static void chain_close(struct reader *base)
{
	struct chain *chain = (struct chain *)base;

	if (chain->current)
		chain->current->close(chain->current);
	free(chain->events.items);
	free(chain);
}

struct reader *chain_new(struct reader *first, chain_opener *open_next, void *owner)
{
	struct chain *chain = NEW(struct chain);

	chain->reader.next = chain_next;
	chain->reader.close = chain_close;
	chain->current = first;
	chain->open_next = open_next;
	chain->owner = owner;
	return &chain->reader;
}
