/*
 * The same few threads switch to and wake each other all day, so most such lines repeat an earlier
 * one to the letter. Those are parsed once and found again by their bytes.
 */
#pragma once

#include "event/event.h"
#include "formats/text/words.h"

#define BODY_MEMO_BITS 12
#define BODY_MEMO_SHORTEST 16
#define BODY_MEMO_LONGEST 204

struct body_memo_entry {
	struct event event;
	uint32_t length; /* 0 if the entry is free */
	char text[BODY_MEMO_LONGEST];
};

/* Zeroed is empty. */
struct body_memo {
	struct body_memo_entry entries[1 << BODY_MEMO_BITS];
};

static inline uint64_t body_memo_mix(const char *at, uint64_t salt)
{
	return hash_mix(word_at(at) ^ salt, word_at(at + 8) ^ 0xe7037ed1a0b428dbU);
}

/* The entry that would hold the body, or NULL if none could. */
static inline struct body_memo_entry *body_memo_slot(struct body_memo *memo, struct span body)
{
	uint64_t salt = 0xa0761d6478bd642fU;

	if (span_length(body) - BODY_MEMO_SHORTEST > BODY_MEMO_LONGEST - BODY_MEMO_SHORTEST)
		return NULL;
	uint64_t hash = body_memo_mix(body.end - 16, salt);
	for (const char *at = body.start; at < body.end - 16; at += 16)
		hash += body_memo_mix(at, salt += 0x9e3779b97f4a7c15U);
	return &memo->entries[hash & ((1 << BODY_MEMO_BITS) - 1)];
}

/* Completes an event whose header is filled in, if the entry holds this body. */
static inline bool body_memo_recall(const struct body_memo_entry *entry, struct span body,
				    struct event *event)
{
	if (entry->length != span_length(body) ||
	    memcmp(entry->text, body.start, entry->length) != 0)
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
	entry->length = (uint32_t)span_length(body);
	memcpy(entry->text, body.start, entry->length);
}
