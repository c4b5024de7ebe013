/* Allocation that cannot fail, and growable arrays. */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Keeps a rare path out of a hot loop, whose registers it would take. */
#define NOINLINE __attribute__((noinline))

/* Both end the program with status 2 when memory runs out. Check sizes from a file first. */
__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *alloc_resize(void *memory, size_t count, size_t size);
/* A large zeroed table, of which few entries are used. It costs only the pages that those touch. */
__attribute__((returns_nonnull)) void *alloc_sparse(size_t size);
/* Takes NULL too. */
void free_sparse(void *table, size_t size);

/* Keeps large arrays out of the heaps, where each would leave a hole whenever it grows. */
void alloc_tune(void);
/* Gives all threads one heap, and asks for huge pages at its start, as page faults are slow. */
void alloc_share_huge_heap(void);
/* Returns what is free to the system, as no worker can use what is free in another's heap. */
void alloc_give_back(void);
/* A terminated copy of `length` bytes, which the caller frees. */
char *alloc_string(const char *bytes, size_t length);

#define NEW(type) ((type *)alloc_zeroed(1, sizeof(type)))

/* Declares a local `struct type`, for which type_clear() is called when it goes out of scope. */
#define SCOPED(type) __attribute__((cleanup(type##_clear))) struct type

/* Marks a local pointer or ARRAY, whose memory is freed when it goes out of scope. */
#define AUTO_FREE __attribute__((cleanup(free_local)))

static inline void free_local(const void *local)
{
	void *memory;

	memcpy(&memory, local, sizeof(memory));
	free(memory);
}

/* Zeroed is empty. Release with free(array.items). AUTO_FREE needs `items` to come first. */
#define ARRAY(type)              \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

__attribute__((returns_nonnull)) void *array_grow(void *items, size_t *capacity, size_t needed,
						  size_t size);

#define ARRAY_RESERVE(array, needed)                                                              \
	((needed) > (array)->capacity ?                                                           \
		 (void)((array)->items = array_grow((array)->items, &(array)->capacity, (needed), \
						    sizeof(*(array)->items))) :                   \
		 (void)0)

#define ARRAY_PUSH(array, ...)                     \
	(ARRAY_RESERVE(array, (array)->count + 1), \
	 (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

/* Lengthens the array to at least `needed` items; the new ones are zeroed. */
#define ARRAY_EXTEND(array, needed)                                                    \
	do {                                                                           \
		if (UNLIKELY((needed) > (array)->count)) {                             \
			ARRAY_RESERVE(array, needed);                                  \
			memset((array)->items + (array)->count, 0,                     \
			       ((needed) - (array)->count) * sizeof(*(array)->items)); \
			(array)->count = (needed);                                     \
		}                                                                      \
	} while (0)

#define ARRAY_SORT(array, compare)                                                           \
	((array)->count > 1 ?                                                                \
		 qsort((array)->items, (array)->count, sizeof(*(array)->items), (compare)) : \
		 (void)0)

#define ARRAY_REVERSE(array)                                                                       \
	do {                                                                                       \
		for (size_t low_ = 0, high_ = (array)->count; low_ + 1 < high_; low_++, high_--) { \
			__typeof__(*(array)->items) moved_ = (array)->items[low_];                 \
			(array)->items[low_] = (array)->items[high_ - 1];                          \
			(array)->items[high_ - 1] = moved_;                                        \
		}                                                                                  \
	} while (0)

/* Points `item` at each of the array's items in turn. None may be added meanwhile. */
#define foreach(item, array)                                       \
	for (__typeof__(*(array)->items) *(item) = (array)->items; \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
