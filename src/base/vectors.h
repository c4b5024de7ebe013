/*
 * Short strings as vectors, so that strings of any length take the same steps and no branch is
 * mispredicted. The compiler maps these onto SSE2, AVX2 or NEON.
 */
#pragma once

#include "base/map.h"
#include "base/span.h"

#define VECTOR_SIZE ((size_t)32)
/* So much must be readable from the start of a string, however short it is. */
#define VECTORS_REACH (6 * VECTOR_SIZE)

/*
 * For a function that holds a hot loop. On x86-64 it is built twice, and the loader chooses by the
 * processor. It would do so before a sanitizer has started, so those builds test the portable one.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
	!defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

/* Vectors cross no call, so that each build of a function keeps them in its own registers. */
#define VECTOR_INLINE __attribute__((always_inline)) static inline

typedef uint64_t vector __attribute__((vector_size(VECTOR_SIZE), aligned(1), may_alias));

typedef uint64_t half_vector __attribute__((vector_size(VECTOR_SIZE / 2)));

/* A string, with zeroes after it. Only the first `count` vectors are ever used. */
struct padded_string {
	vector parts[VECTORS_REACH / VECTOR_SIZE];
};

VECTOR_INLINE void padded_load(struct padded_string *string, size_t count, const char *start,
			       size_t length)
{
	static const uint8_t masks[2 * VECTORS_REACH] = { [0 ... VECTORS_REACH - 1] = UINT8_MAX };
	const vector *mask = (const vector *)(masks + VECTORS_REACH - length);

#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		string->parts[i] = ((const vector *)start)[i] & mask[i];
}

/* Its high bits are the good ones. */
VECTOR_INLINE uint64_t padded_hash(const struct padded_string *string, size_t count)
{
	vector sum = string->parts[0];

#pragma GCC unroll 8
	for (size_t i = 1; i < count; i++)
		sum += (sum << 3) + string->parts[i];
	half_vector half = (half_vector){ sum[0], sum[1] };
	half += (half << 5) + (half_vector){ sum[2], sum[3] };
	return hash_mix(half[0] ^ 0xa0761d6478bd642fU, half[1] ^ 0xe7037ed1a0b428dbU);
}

/* `kept` is what padded_keep() wrote. */
VECTOR_INLINE bool padded_equals(const struct padded_string *string, size_t count, const char *kept)
{
	vector differs = { 0 };

#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		differs |= string->parts[i] ^ ((const vector *)kept)[i];
	half_vector half =
		(half_vector){ differs[0], differs[1] } | (half_vector){ differs[2], differs[3] };
	return !(half[0] | half[1]);
}

VECTOR_INLINE void padded_keep(char *kept, size_t count, struct span text)
{
	memset(kept, 0, count * VECTOR_SIZE);
	memcpy(kept, text.start, span_length(text));
}
