/*
 * Interned stacks, as a tree whose roots are the outermost frames. It is safe to share between
 * threads. Ids depend on thread timing, so no output may be ordered by them.
 */
#pragma once

#include "symbols/modules.h"
#include "symbols/spaces.h"

typedef uint32_t stack_id;

#define STACK_NONE ((stack_id)0)
/* Frames further out than this are dropped. */
#define STACK_DEPTH_LIMIT 512

/* In place of a module's number, for a frame whose `place` is its name_id. */
enum {
	NAMED_IN_KERNEL = INT32_MAX,
	NAMED_IN_PROGRAM = INT32_MAX - 1,
	NAMED_IN_RUNTIME = INT32_MAX - 2,
};

struct stack_frame {
	uint64_t place; /* an offset in the module */
	uint32_t module;
	stack_id caller;
};

/* From the innermost frame out, as tracers give them. Their callers need not be set. */
struct frame_list {
	size_t count;
	struct stack_frame items[STACK_DEPTH_LIMIT];
};

static inline void frame_list_add(struct frame_list *frames, uint32_t module, uint64_t place)
{
	if (frames->count < STACK_DEPTH_LIMIT)
		frames->items[frames->count++] = (struct stack_frame){ place, module };
}

/* An address in a process. All but the first of a stack are return addresses. */
struct user_address {
	const struct spaces *spaces;
	uint32_t space;
	int32_t pid;
	bool is_return;
	bool has_left_files; /* some address was in no file, and so is the process's own */
};

struct stacks;

struct stacks *stacks_new(struct names *names, struct symbol_paths paths);
void stacks_free(struct stacks *stacks);
struct modules *stacks_modules(const struct stacks *stacks);

/* Adds its frame, and notes in `user` that the next address is one to return to. */
void frame_list_add_user(struct frame_list *frames, const struct stacks *stacks,
			 struct user_address *user, uint64_t address);
stack_id stacks_intern(struct stacks *stacks, const struct frame_list *frames);
/* The second stack on top of the first. */
stack_id stacks_join(struct stacks *stacks, stack_id outer, stack_id inner);

/* Its innermost frame, which lives as long as the table. */
const struct stack_frame *stacks_frame(const struct stacks *stacks, stack_id stack);

/* False for STACK_NONE. */
static inline bool stacks_is_in_kernel(const struct stacks *stacks, stack_id stack)
{
	return stack && stacks_frame(stacks, stack)->module == NAMED_IN_KERNEL;
}

/* The innermost frame's function, or else its address. */
name_id stacks_function(struct stacks *stacks, stack_id stack);
/* Its file and line, or NAME_NONE. */
name_id stacks_source(struct stacks *stacks, stack_id stack);
/* Whether it lies in the C or C++ runtime, or has no name. */
bool stacks_is_uninformative(struct stacks *stacks, stack_id stack);
/* A semicolon, as in Java's names, would split the frame, so it becomes a colon. */
void folded_add_name(struct text *out, const char *name);
/* All its functions, from the outermost, with semicolons between. */
name_id stacks_folded(struct stacks *stacks, stack_id stack);
/* Whether a kernel function has been asked for that had only an address. */
bool stacks_lack_kernel_names(const struct stacks *stacks);

/* One thread's memory of the stacks that it has met, by a hash of their bytes. Zeroed is empty. */
struct stack_cache {
	struct stack_cache_entry {
		uint64_t hash;
		stack_id stack;
	} entries[4096];
};

/* In place of a stack that differs between processes with the same mappings. */
#define STACK_BY_PROCESS UINT32_MAX

static inline uint64_t stack_cache_key(uint64_t hash, uint32_t space)
{
	return hash_u64(space + UINT64_C(1)) ^ hash;
}

static inline uint64_t stack_cache_key_in(uint64_t key, int32_t pid)
{
	return key ^ hash_u64(((uint64_t)(uint32_t)pid << 1) + 1);
}

/* STACK_NONE if it is not there. */
static inline stack_id stack_cache_get(const struct stack_cache *cache, uint64_t key, int32_t pid)
{
	const struct stack_cache_entry *entry = &cache->entries[key % COUNT_OF(cache->entries)];

	if (entry->hash == key && entry->stack == STACK_BY_PROCESS) {
		key = stack_cache_key_in(key, pid);
		entry = &cache->entries[key % COUNT_OF(cache->entries)];
	}
	return entry->hash == key ? entry->stack : STACK_NONE;
}

/* `user` is as frame_list_add_user() left it. Gives the stack. */
stack_id stack_cache_put(struct stack_cache *cache, uint64_t key, const struct user_address *user,
			 stack_id stack);
