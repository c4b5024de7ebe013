#include "base/alloc.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGE_BLOCK_SIZE (2 << 20)
#define SMALL_ARRAY_SIZE 2048
/* Up to this size, malloc() and free() use a thread's cache. calloc() and realloc() take a lock. */
#define CACHED_BLOCK_SIZE 1024
#define FIRST_HEAP_SIZE (48 << 20)
#define USUAL_TOP_PAD (128 << 10)

/* Clang builds the fuzzer, and has no such macro. */
#if defined(__SANITIZE_ADDRESS__) || defined(__clang__)
#define CHECKS_BOUNDS 1
#else
#define CHECKS_BOUNDS 0
#endif

static void *checked(void *memory)
{
	if (memory)
		return memory;
	fputs("whylate: out of memory\n", stderr);
	_exit(2);
}

void *alloc_zeroed(size_t count, size_t size)
{
	if (count > CACHED_BLOCK_SIZE || size > CACHED_BLOCK_SIZE ||
	    count * size > CACHED_BLOCK_SIZE)
		return checked(calloc(MAX(count, 1), size));
	size_t whole = MAX(count, 1) * size;
	void *memory = checked(malloc(whole));
	/* The compiler would turn memset() here into calloc(). */
	explicit_bzero(memory, whole);
	return memory;
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, MAX(count, 1), size));
}

/* In the heap, it would be part of a huge page. But the sanitizer checks bounds only there. */
void *alloc_sparse(size_t size)
{
	if (CHECKS_BOUNDS)
		return alloc_zeroed(1, size);
	void *table = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(checked(table == MAP_FAILED ? NULL : table), size, MADV_NOHUGEPAGE);
	return table;
}

void free_sparse(void *table, size_t size)
{
	if (CHECKS_BOUNDS)
		free(table);
	else if (table)
		munmap(table, size);
}

char *alloc_string(const char *bytes, size_t length)
{
	char *copy = alloc_zeroed(length + 1, 1);

	if (length)
		memcpy(copy, bytes, length);
	return copy;
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	const size_t old_size = *capacity * size;

	/* A small array doubles, as a call costs more than the room. */
	*capacity = MAX(needed,
			*capacity + (old_size < SMALL_ARRAY_SIZE ? *capacity : *capacity / 2) + 2);
	if (!old_size || old_size > CACHED_BLOCK_SIZE)
		return alloc_resize(items, *capacity, size);
	void *moved = memcpy(alloc_resize(NULL, *capacity, size), items, old_size);
	free(items);
	return moved;
}

void alloc_give_back(void)
{
	malloc_trim(0);
}

void alloc_tune(void)
{
	mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_SIZE);
	mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK_SIZE);
}

void alloc_share_huge_heap(void)
{
	char *start = sbrk(0);

	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TRIM_THRESHOLD, FIRST_HEAP_SIZE + LARGE_BLOCK_SIZE);
	/* The heap grows by the pad when a request does not fit in it. */
	mallopt(M_TOP_PAD, FIRST_HEAP_SIZE);
	void *volatile request = malloc(LARGE_BLOCK_SIZE / 2);
	free(request);
	mallopt(M_TOP_PAD, USUAL_TOP_PAD);
	madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
}
