/*
 * How the store packs a segment: a head of two bytes with its kind and the size of each member,
 * and then the members without their leading zeroes. Segments of all shapes take the same steps,
 * as a branch would often be mispredicted. Both directions touch up to eight bytes past a member.
 */
#pragma once

#include "timeline/segment.h"

#include <endian.h>

#define BLOCK_SEGMENTS STORE_RUN_SEGMENTS
#define SEGMENT_SIZE_LIMIT 48

/*
 * The place in the head of each size. A length's is less one, and an amount's is a code. The gap's
 * follows from the rest, which is all but three bytes: that finds the next head soonest.
 */
enum { AT_LENGTH = 3, AT_AMOUNT = 6, AT_LABELS = 8, AT_REST = 11 };
/* The labels are the flags, and above them the actor and the change of CPU, which is rare. */
enum { LABEL_WHO = 8, LABEL_CPU = 40 };

/* Of a value below 2^63. */
static inline unsigned bits_of(uint64_t value)
{
	return (unsigned)__builtin_clzll(2 * value + 1) ^ 63;
}

/* 0, 2, 4 or 8 bytes. */
static inline size_t size_of_code(size_t code)
{
	return (size_t)1 << code & ~(size_t)1;
}

static inline uint8_t *put_member(uint8_t *at, uint64_t value, size_t size)
{
	value = htole64(value);
	memcpy(at, &value, sizeof(value));
	return at + size;
}

static inline uint64_t take_member(const uint8_t **at, size_t size)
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

/*
 * Gives its end. `after_ns` and `cpu` are the last segment's, but `cpu` is 0 in a new block. The
 * segment must end after both its start and `after_ns`.
 */
static inline uint8_t *pack(uint8_t *head, struct segment segment, int64_t after_ns, uint16_t cpu)
{
	int64_t start_ns = MAX(segment.start_ns, after_ns);
	uint64_t gap_ns = (uint64_t)(start_ns - after_ns);
	uint64_t length_ns = (uint64_t)(segment.end_ns - start_ns);
	uint32_t who =
		segment.who << 3 | segment.who >> 29; /* an actor's kind is in its top bits */
	uint64_t labels = segment.flags | (uint64_t)who << LABEL_WHO |
			  (uint64_t)(segment.cpu ^ cpu) << LABEL_CPU;
	size_t length_code = ((unsigned)__builtin_clzll(length_ns) ^ 63) / 8;
	size_t amount_code = (segment.amount != 0) + (segment.amount > UINT16_MAX) +
			     (segment.amount > UINT32_MAX);
	size_t labels_size = (bits_of(labels) + 7) / 8;
	size_t gap_size = (bits_of(gap_ns) + 7) / 8;
	uint8_t *at = put_member(head + sizeof(uint16_t), length_ns, length_code + 1);

	at = put_member(at, (uint64_t)segment.amount, size_of_code(amount_code));
	at = put_member(at, labels, labels_size);
	at = put_member(at, gap_ns, gap_size);
	memcpy(head,
	       &(uint16_t){ htole16((uint16_t)(segment.kind | length_code << AT_LENGTH |
					       amount_code << AT_AMOUNT | labels_size << AT_LABELS |
					       (size_t)(at - head - 3) << AT_REST)) },
	       sizeof(uint16_t));
	return at;
}

/* `time_ns` is the end of the block before. Gives the number of segments. */
static inline uint32_t unpack(struct segment *restrict into, const uint8_t *at, size_t size,
			      int64_t time_ns)
{
	const uint8_t *end = at + size;
	struct segment *segment = into;
	uint16_t cpu = 0;

	for (; at < end && segment < into + BLOCK_SEGMENTS; segment++) {
		const uint8_t *member = at;
		size_t head = take_member(&member, sizeof(uint16_t));
		int64_t length_ns = (int64_t)take_member(&member, (head >> AT_LENGTH & 7) + 1);
		int64_t amount = (int64_t)take_member(&member, size_of_code(head >> AT_AMOUNT & 3));
		uint64_t labels = take_member(&member, head >> AT_LABELS & 7);
		uint32_t who = (uint32_t)(labels >> LABEL_WHO);

		at += 3 + (head >> AT_REST);
		segment->start_ns = time_ns += (int64_t)take_member(&member, (size_t)(at - member));
		segment->end_ns = time_ns += length_ns;
		segment->amount = amount;
		segment->who = who >> 3 | who << 29;
		segment->cpu = cpu ^= (uint16_t)(labels >> LABEL_CPU);
		segment->kind = head % SEGMENT_KIND_LIMIT;
		segment->flags = (uint8_t)labels;
	}
	return (uint32_t)(segment - into);
}
