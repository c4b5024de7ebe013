/*
 * How the store packs a segment: a head of two bytes with its kind and the size of each member,
 * and then the members that are not 0. Most segments have only a length and an actor. Both
 * directions touch up to eight bytes past a member.
 */
#pragma once

#include "timeline/segment.h"

#include <endian.h>

#define BLOCK_SEGMENTS STORE_RUN_SEGMENTS
#define SEGMENT_SIZE_LIMIT 48

/* The place in the head of the code that gives each member's size. */
enum { AT_LENGTH = 3, AT_WHO = 6, AT_GAP = 8, AT_AMOUNT = 10, AT_CPU = 12, AT_FLAGS = 14 };

/* Of a time or an amount: 0, 2, 4 or 8 bytes. */
static inline unsigned code_of(uint64_t value)
{
	return (value != 0) + (value > UINT16_MAX) + (value > UINT32_MAX);
}

static inline unsigned size_of_code(unsigned code)
{
	return 1U << code & ~1U;
}

/* Of a length: 2, 3, 4 or 8. */
static inline unsigned size_of_length(unsigned code)
{
	return 0x8432U >> 4 * code & 15;
}

static inline uint8_t *put_member(uint8_t *at, uint64_t value, unsigned size)
{
	value = htole64(value);
	memcpy(at, &value, sizeof(value));
	return at + size;
}

static inline uint64_t take_member(const uint8_t **at, unsigned size)
{
	static const uint64_t masks[] = {
		0,	    0xff,	  0xffff,	  0xffffff,
		0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
		UINT64_MAX
	};
	uint64_t value;

	memcpy(&value, *at, sizeof(value));
	*at += size;
	return le64toh(value) & masks[size];
}

/* Gives its end. `after_ns` and `cpu` are the last segment's, but `cpu` is 0 in a new block. */
static inline uint8_t *pack(uint8_t *head, const struct segment *restrict segment, int64_t after_ns,
			    uint16_t cpu)
{
	uint64_t gap_ns = (uint64_t)MAX(segment->start_ns - after_ns, 0);
	uint64_t length_ns = (uint64_t)(segment->end_ns - after_ns) - gap_ns;
	uint32_t who =
		segment->who << 3 | segment->who >> 29; /* an actor's kind is in its top bits */
	unsigned moved = segment->cpu ^ cpu;
	unsigned length_code =
		(length_ns > UINT16_MAX) + (length_ns >> 24 != 0) + (length_ns > UINT32_MAX);
	unsigned who_code = (who != 0) + (who > UINT16_MAX);
	unsigned codes = segment->kind | length_code << AT_LENGTH | who_code << AT_WHO;
	uint8_t *at = put_member(put_member(head + 2, length_ns, size_of_length(length_code)), who,
				 2 * who_code);

	if (gap_ns | (uint64_t)segment->amount | moved | segment->flags) {
		unsigned gap_code = code_of(gap_ns);
		unsigned amount_code = code_of((uint64_t)segment->amount);
		unsigned cpu_size = (moved != 0) + (moved > UINT8_MAX);
		unsigned flags_size = segment->flags != 0;

		codes |= gap_code << AT_GAP | amount_code << AT_AMOUNT | cpu_size << AT_CPU |
			 flags_size << AT_FLAGS;
		at = put_member(at, gap_ns, size_of_code(gap_code));
		at = put_member(at, (uint64_t)segment->amount, size_of_code(amount_code));
		at = put_member(at, moved, cpu_size);
		at = put_member(at, segment->flags, flags_size);
	}
	memcpy(head, &(uint16_t){ htole16((uint16_t)codes) }, sizeof(uint16_t));
	return at;
}

/* `time_ns` is the end of the block before. Gives the number of segments. */
static inline uint32_t unpack(struct segment *into, const uint8_t *at, size_t size, int64_t time_ns)
{
	const uint8_t *end = at + size;
	uint32_t count = 0;
	uint16_t cpu = 0;

	for (; at < end && count < BLOCK_SEGMENTS; count++) {
		struct segment *segment = &into[count];
		unsigned head = (unsigned)take_member(&at, 2);
		int64_t length_ns =
			(int64_t)take_member(&at, size_of_length(head >> AT_LENGTH & 3));
		uint32_t who = (uint32_t)take_member(&at, 2 * (head >> AT_WHO & 3));

		segment->amount = 0;
		segment->flags = 0;
		if (head >> AT_GAP) {
			time_ns += (int64_t)take_member(&at, size_of_code(head >> AT_GAP & 3));
			segment->amount =
				(int64_t)take_member(&at, size_of_code(head >> AT_AMOUNT & 3));
			cpu ^= (uint16_t)take_member(&at, head >> AT_CPU & 3);
			segment->flags = (uint8_t)take_member(&at, head >> AT_FLAGS & 1);
		}
		segment->start_ns = time_ns;
		segment->end_ns = time_ns += length_ns;
		segment->who = who >> 3 | who << 29;
		segment->cpu = cpu;
		segment->kind = head % SEGMENT_KIND_LIMIT;
	}
	return count;
}
