/*
 * A thread's lines start alike up to their time, and columns rarely move. So a header is parsed
 * once and found again by its bytes, where the line before had its time.
 */
#pragma once

#include "base/vectors.h"
#include "formats/text/header.h"
#include "formats/text/words.h"

#define MEMO_VECTORS 2
#define MEMO_PREFIX_LIMIT (MEMO_VECTORS * VECTOR_SIZE)
#define MEMO_BITS 11

struct header_memo_entry {
	char prefix[MEMO_PREFIX_LIMIT];
	int32_t tid;
	int32_t pid;
	name_id comm;
	uint16_t cpu;
	uint8_t context;
	uint8_t buffer;
	uint8_t dialect;
	uint8_t length; /* 0 if the entry is free */
};

/* Zeroed is empty. */
struct header_memo {
	size_t prefix_length; /* where the time starts; 0 until it is known */
	size_t second_digits;
	size_t fraction_digits;
	int64_t ns_per_fraction;
	uint64_t second_text; /* the latest second with its point, if that fits; or 0 */
	uint64_t second_mask;
	int64_t second_ns;
	struct header_memo_entry entries[1 << MEMO_BITS];
};

/* It also loads the prefix. */
VECTOR_INLINE struct header_memo_entry *header_memo_slot(struct header_memo *memo, const char *line,
							 struct padded_string *prefix)
{
	padded_load(prefix, MEMO_VECTORS, line, memo->prefix_length);
	return &memo->entries[padded_hash(prefix, MEMO_VECTORS) >> (64 - MEMO_BITS)];
}

/* Exactly `count` digits, up to 16. */
static inline bool fixed_digits(const char *at, size_t count, int64_t *value)
{
	size_t head = count > 8 ? count - 8 : count;
	uint64_t word = word_at(at);

	*value = (int64_t)digits_value(word, head);
	if (non_digits(word) & word_mask(head))
		return false;
	if (head == count)
		return true;
	word = word_at(at + head);
	*value = *value * 100000000 + (int64_t)digits_value(word, 8);
	return !non_digits(word);
}

/* Lines in a row are mostly of one second. */
static inline bool take_second(struct header_memo *memo, const char *at)
{
	uint64_t text = word_at(at) & memo->second_mask;
	int64_t seconds;

	if (text == memo->second_text && text)
		return true;
	if (at[memo->second_digits] != '.' || !fixed_digits(at, memo->second_digits, &seconds) ||
	    seconds >= TIME_LIMIT / NS_PER_S)
		return false;
	memo->second_text = text;
	memo->second_ns = seconds * NS_PER_S;
	return true;
}

/* Fills in the event's header, and steps over the line's. NULL if it is not remembered. */
VECTOR_INLINE const struct header_memo_entry *
header_memo_find(struct header_memo *memo, struct span *line, struct event *event)
{
	size_t colon = memo->prefix_length + memo->second_digits + 1 + memo->fraction_digits;
	struct padded_string prefix;
	int64_t fraction;

	if (!memo->prefix_length || span_length(*line) < colon + 2 || line->start[colon] != ':' ||
	    line->start[colon + 1] != ' ')
		return NULL;
	const struct header_memo_entry *entry = header_memo_slot(memo, line->start, &prefix);
	const char *point = line->start + memo->prefix_length + memo->second_digits;
	if (entry->length != memo->prefix_length ||
	    !padded_equals(&prefix, MEMO_VECTORS, entry->prefix) ||
	    !take_second(memo, point - memo->second_digits) ||
	    !fixed_digits(point + 1, memo->fraction_digits, &fraction))
		return NULL;
	event->time_ns = memo->second_ns + fraction * memo->ns_per_fraction;
	event->tid = entry->tid;
	event->pid = entry->pid;
	event->comm = entry->comm;
	event->cpu = entry->cpu;
	event->context = entry->context;
	event->buffer = entry->buffer;
	line->start += colon + 2;
	return entry;
}

/* Remembers the header of a line, as it was put into `event`. */
static inline void header_memo_add(struct header_memo *memo, struct span line,
				   const struct line_header *header, const struct event *event)
{
	struct span time = { header->time_start, header->body.start - 1 };

	if (!header->time_start || event->cpu == CPU_NONE)
		return;
	size_t length = (size_t)(header->time_start - line.start);
	struct span seconds = span_split(&time, '.');
	if (length < 8 || length > MEMO_PREFIX_LIMIT || span_length(seconds) > 16)
		return;
	memo->prefix_length = length;
	memo->second_digits = span_length(seconds);
	memo->second_mask = memo->second_digits < 8 ? word_mask(memo->second_digits + 1) : 0;
	memo->second_text = 0;
	memo->fraction_digits = span_length(time);
	memo->ns_per_fraction = 1;
	for (size_t digit = memo->fraction_digits; digit < 9; digit++)
		memo->ns_per_fraction *= 10;
	struct padded_string prefix;
	struct header_memo_entry *entry = header_memo_slot(memo, line.start, &prefix);
	*entry = (struct header_memo_entry){ .tid = event->tid,
					     .pid = event->pid,
					     .comm = event->comm,
					     .cpu = event->cpu,
					     .context = event->context,
					     .buffer = event->buffer,
					     .dialect = (uint8_t)header->dialect,
					     .length = (uint8_t)length };
	memcpy(entry->prefix, line.start, length);
}
