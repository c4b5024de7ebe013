/*
 * How the store packs a segment. Most start where the one before ends and have small members, and
 * those get a plain form of fixed size, which is the quickest to write and to read. Any other has a
 * head of two bytes with its kind and the size of each member, and then the members without their
 * leading zeroes. Both directions touch up to eight bytes past a member.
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

/* The plain form is a word of 64 bits, which starts with a head of its own, and one of 32. */
enum { PLAIN_REST = 31 };
enum { PLAIN_FLAGS = 3, PLAIN_LENGTH = 16, PLAIN_AMOUNT = 44, PLAIN_CPU = 24 };

/* A head, a length, an amount, the labels and a gap, each at its largest. */
_Static_assert(2 + 8 + 8 + 7 + 8 - 3 < PLAIN_REST, "no other head has the plain form's rest");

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

/* A segment as it differs from the one before it. */
struct step {
	uint64_t gap_ns;
	uint64_t length_ns;
	uint32_t who; /* rotated, as an actor's kind is in its top bits */
	uint32_t cpu_change;
};

static inline uint8_t *pack_sized(uint8_t *head, struct segment segment, struct step step)
{
	uint64_t labels = segment.flags | (uint64_t)step.who << LABEL_WHO |
			  (uint64_t)step.cpu_change << LABEL_CPU;
	size_t length_code = ((unsigned)__builtin_clzll(step.length_ns) ^ 63) / 8;
	size_t amount_code = (segment.amount != 0) + (segment.amount > UINT16_MAX) +
			     (segment.amount > UINT32_MAX);
	size_t labels_size = (bits_of(labels) + 7) / 8;
	size_t gap_size = (bits_of(step.gap_ns) + 7) / 8;
	uint8_t *at = put_member(head + sizeof(uint16_t), step.length_ns, length_code + 1);

	at = put_member(at, (uint64_t)segment.amount, size_of_code(amount_code));
	at = put_member(at, labels, labels_size);
	at = put_member(at, step.gap_ns, gap_size);
	memcpy(head,
	       &(uint16_t){ htole16((uint16_t)(segment.kind | length_code << AT_LENGTH |
					       amount_code << AT_AMOUNT | labels_size << AT_LABELS |
					       (size_t)(at - head - 3) << AT_REST)) },
	       sizeof(uint16_t));
	return at;
}

/*
 * Gives its end. `after_ns` and `cpu` are the last segment's, but `cpu` is 0 in a new block. The
 * segment must end after both its start and `after_ns`.
 */
static inline uint8_t *pack(uint8_t *at, struct segment segment, int64_t after_ns, uint16_t cpu)
{
	int64_t start_ns = MAX(segment.start_ns, after_ns);
	struct step step = { (uint64_t)(start_ns - after_ns), (uint64_t)(segment.end_ns - start_ns),
			     segment.who << 3 | segment.who >> 29, (uint32_t)(segment.cpu ^ cpu) };

	if (step.gap_ns | step.length_ns >> (PLAIN_AMOUNT - PLAIN_LENGTH) |
	    (uint64_t)segment.amount >> (64 - PLAIN_AMOUNT) | step.who >> PLAIN_CPU |
	    step.cpu_change >> (32 - PLAIN_CPU))
		return pack_sized(at, segment, step);
	at = put_member(at,
			segment.kind | (uint64_t)segment.flags << PLAIN_FLAGS |
				PLAIN_REST << AT_REST | step.length_ns << PLAIN_LENGTH |
				(uint64_t)segment.amount << PLAIN_AMOUNT,
			sizeof(uint64_t));
	return put_member(at, step.who | step.cpu_change << PLAIN_CPU, sizeof(uint32_t));
}

/* These two fill in the members that a step lacks, and move `at` to the next segment. */
static inline struct step unpack_plain(struct segment *segment, const uint8_t **at)
{
	uint64_t word = take_member(at, sizeof(uint64_t));
	uint32_t labels = (uint32_t)take_member(at, sizeof(uint32_t));

	segment->amount = (int64_t)(word >> PLAIN_AMOUNT);
	segment->flags = (uint8_t)(word >> PLAIN_FLAGS);
	return (struct step){ 0, word % (UINT64_C(1) << PLAIN_AMOUNT) >> PLAIN_LENGTH,
			      labels % (1U << PLAIN_CPU), labels >> PLAIN_CPU };
}

static inline struct step unpack_sized(struct segment *segment, const uint8_t **at)
{
	const uint8_t *member = *at;
	size_t head = take_member(&member, sizeof(uint16_t));
	uint64_t length_ns = take_member(&member, (head >> AT_LENGTH & 7) + 1);

	segment->amount = (int64_t)take_member(&member, size_of_code(head >> AT_AMOUNT & 3));
	uint64_t labels = take_member(&member, head >> AT_LABELS & 7);
	segment->flags = (uint8_t)labels;
	*at += 3 + (head >> AT_REST);
	return (struct step){ take_member(&member, (size_t)(*at - member)), length_ns,
			      (uint32_t)(labels >> LABEL_WHO), (uint32_t)(labels >> LABEL_CPU) };
}

/* `time_ns` is the end of the block before. Gives the number of segments. */
static inline uint32_t unpack(struct segment *restrict into, const uint8_t *at, size_t size,
			      int64_t time_ns)
{
	const uint8_t *end = at + size;
	struct segment *segment = into;
	uint16_t cpu = 0;

	for (; at < end && segment < into + BLOCK_SEGMENTS; segment++) {
		segment->kind = at[0] % SEGMENT_KIND_LIMIT;
		struct step step = at[1] >> (AT_REST - 8) == PLAIN_REST ?
					   unpack_plain(segment, &at) :
					   unpack_sized(segment, &at);
		segment->start_ns = time_ns += (int64_t)step.gap_ns;
		segment->end_ns = time_ns += (int64_t)step.length_ns;
		segment->who = step.who >> 3 | step.who << 29;
		segment->cpu = cpu ^= (uint16_t)step.cpu_change;
	}
	return (uint32_t)(segment - into);
}
