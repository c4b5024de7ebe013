/*
 * The same few threads switch to and wake each other all day, so most such lines repeat an earlier
 * one to the letter. Those are parsed once and found again by their bytes.
 */
#pragma once

#include "base/vectors.h"
#include "base/workers.h"
#include "event/event.h"

#define BODY_MEMO_BITS 12

/* Callers find the entries of so many bodies before they look at any, as most are out of cache. */
#define BODY_MEMO_AHEAD 16

struct body_memo_entry {
	struct event event;
	uint32_t length; /* plus one; 0 if the entry is free */
	_Alignas(CACHE_LINE_SIZE) char text[VECTORS_REACH];
};

/* Zeroed is empty. Its entries start where cache lines do, wherever it lies. */
struct body_memo {
	char room[(sizeof(struct body_memo_entry) << BODY_MEMO_BITS) + CACHE_LINE_SIZE];
};

static inline struct body_memo_entry *body_memo_entries(struct body_memo *memo)
{
	return (struct body_memo_entry *)(memo->room + -(uintptr_t)memo->room % CACHE_LINE_SIZE);
}

/* The entry that would hold the body, or NULL if it is too long. `vectors` is a constant. */
VECTOR_INLINE struct body_memo_entry *body_memo_slot(struct body_memo *memo, size_t vectors,
						     struct span body)
{
	struct padded_string string;

	if (span_length(body) > vectors * VECTOR_SIZE)
		return NULL;
	padded_load(&string, vectors, body.start, span_length(body));
	struct body_memo_entry *entry =
		body_memo_entries(memo) + (padded_hash(&string, vectors) >> (64 - BODY_MEMO_BITS));
	__builtin_prefetch(entry);
	for (size_t at = 0; at < vectors * VECTOR_SIZE; at += CACHE_LINE_SIZE)
		__builtin_prefetch(entry->text + at);
	return entry;
}

/* Completes an event whose header is filled in, if the entry holds this body. */
VECTOR_INLINE bool body_memo_recall(const struct body_memo_entry *entry, size_t vectors,
				    struct span body, struct event *event)
{
	struct padded_string string;

	if (!entry || entry->length != span_length(body) + 1)
		return false;
	padded_load(&string, vectors, body.start, span_length(body));
	if (!padded_equals(&string, vectors, entry->text))
		return false;
	event->type = entry->event.type;
	event->kind = entry->event.kind;
	event->name = entry->event.name;
	if (event->kind != EVENT_SWITCH) {
		event->task = entry->event.task;
		return true;
	}
	event_set_prev(event, entry->event.tid, entry->event.comm);
	event->sched_switch = entry->event.sched_switch;
	return true;
}

static inline void body_memo_keep(struct body_memo_entry *entry, struct span body,
				  const struct event *event)
{
	if (event->kind != EVENT_SWITCH && !event_kind_has_target_cpu(event->kind))
		return;
	entry->event = *event;
	entry->length = (uint32_t)span_length(body) + 1;
	padded_keep(entry->text, VECTORS_REACH / VECTOR_SIZE, body);
}
