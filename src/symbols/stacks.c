#include "symbols/stacks.h"

#include <pthread.h>

/* Frames never move, so that they can be read without the lock. */
#define CHUNK_FRAMES 4096U
/* Past this many, a new stack ends at its last known frame. */
#define FRAME_LIMIT (1U << 22)

struct stacks {
	pthread_mutex_t lock;
	struct names *names;
	struct modules *modules;
	struct map by_hash;
	struct map folded; /* by stack */
	stack_id limit;
	_Atomic bool lacks_kernel_names;
	struct stack_frame *chunks[FRAME_LIMIT / CHUNK_FRAMES];
};

struct stacks *stacks_new(struct names *names, struct symbol_paths paths)
{
	struct stacks *stacks = NEW(struct stacks);

	pthread_mutex_init(&stacks->lock, NULL);
	stacks->names = names;
	stacks->modules = modules_new(names, paths);
	stacks->limit = 1;
	return stacks;
}

void stacks_free(struct stacks *stacks)
{
	if (!stacks)
		return;
	for (size_t i = 0; i < COUNT_OF(stacks->chunks); i++)
		free(stacks->chunks[i]);
	modules_free(stacks->modules);
	map_clear(&stacks->by_hash);
	map_clear(&stacks->folded);
	free(stacks);
}

struct modules *stacks_modules(const struct stacks *stacks)
{
	return stacks->modules;
}

const struct stack_frame *stacks_frame(const struct stacks *stacks, stack_id stack)
{
	return &stacks->chunks[stack / CHUNK_FRAMES][stack % CHUNK_FRAMES];
}

/* A call may be its function's last instruction, so a return address stands for the byte before. */
void frame_list_add_user(struct frame_list *frames, const struct stacks *stacks,
			 struct user_address *user, uint64_t address)
{
	uint64_t place = address - user->is_return;
	const struct code_mapping *mapping =
		user->space ? spaces_find(user->spaces, user->space, place) : NULL;

	user->is_return = true;
	user->has_left_files |= !mapping;
	if (mapping)
		frame_list_add(frames, mapping->module, place - mapping->start + mapping->offset);
	else
		frame_list_add(frames,
			       modules_add(stacks->modules,
					   &(struct module_identity){ .jit_pid = user->pid }),
			       place);
}

static stack_id add_frame(struct stacks *stacks, uint64_t key, struct stack_frame frame)
{
	stack_id id = stacks->limit++;

	if (!stacks->chunks[id / CHUNK_FRAMES])
		stacks->chunks[id / CHUNK_FRAMES] = alloc_zeroed(CHUNK_FRAMES, sizeof(frame));
	stacks->chunks[id / CHUNK_FRAMES][id % CHUNK_FRAMES] = frame;
	map_put(&stacks->by_hash, key, id);
	return id;
}

/*
 * A stack's key is a hash of all its frames, so only those that are new need a search. Like struct
 * stack_cache, it trusts those 64 bits, as a comparison would miss the cache.
 */
stack_id stacks_intern(struct stacks *stacks, const struct frame_list *frames)
{
	uint64_t keys[STACK_DEPTH_LIMIT + 1];
	stack_id stack = STACK_NONE;
	size_t unknown = 0;

	keys[frames->count] = 0;
	for (size_t i = frames->count; i--;)
		keys[i] = hash_bytes((uint64_t[]){ frames->items[i].place, frames->items[i].module,
						   keys[i + 1] },
				     3 * sizeof(uint64_t));
	pthread_mutex_lock(&stacks->lock);
	while (unknown < frames->count && !(stack = map_get(&stacks->by_hash, keys[unknown])))
		unknown++;
	while (unknown-- && stacks->limit < FRAME_LIMIT)
		stack = add_frame(stacks, keys[unknown],
				  (struct stack_frame){ frames->items[unknown].place,
							frames->items[unknown].module, stack });
	pthread_mutex_unlock(&stacks->lock);
	return stack;
}

static void add_frames(const struct stacks *stacks, stack_id stack, struct frame_list *frames)
{
	for (; stack; stack = stacks_frame(stacks, stack)->caller)
		frame_list_add(frames, stacks_frame(stacks, stack)->module,
			       stacks_frame(stacks, stack)->place);
}

stack_id stacks_join(struct stacks *stacks, stack_id outer, stack_id inner)
{
	struct frame_list frames;

	frames.count = 0;
	add_frames(stacks, inner, &frames);
	add_frames(stacks, outer, &frames);
	return stacks_intern(stacks, &frames);
}

static bool is_named(const struct stack_frame *frame)
{
	return frame->module >= NAMED_IN_RUNTIME;
}

static bool is_address(const struct stacks *stacks, name_id name)
{
	return strstr(names_text(stacks->names, name), "0x") != NULL;
}

static name_id function_of(struct stacks *stacks, const struct stack_frame *frame)
{
	if (frame->module == NAMED_IN_KERNEL && is_address(stacks, (name_id)frame->place))
		stacks->lacks_kernel_names = true;
	if (is_named(frame))
		return (name_id)frame->place;
	return modules_function(stacks->modules, frame->module, frame->place) ?:
		       modules_address(stacks->modules, frame->module, frame->place);
}

name_id stacks_function(struct stacks *stacks, stack_id stack)
{
	return function_of(stacks, stacks_frame(stacks, stack));
}

name_id stacks_source(struct stacks *stacks, stack_id stack)
{
	const struct stack_frame *frame = stacks_frame(stacks, stack);

	return is_named(frame) ? NAME_NONE :
				 modules_source(stacks->modules, frame->module, frame->place);
}

bool stacks_is_uninformative(struct stacks *stacks, stack_id stack)
{
	const struct stack_frame *frame = stacks_frame(stacks, stack);

	if (is_named(frame))
		return frame->module == NAMED_IN_RUNTIME ||
		       is_address(stacks, (name_id)frame->place);
	name_id path = modules_identity(stacks->modules, frame->module).path;
	return !modules_function(stacks->modules, frame->module, frame->place) ||
	       (path && path_is_of_runtime(span_of(names_text(stacks->names, path))));
}

void folded_add_name(struct text *out, const char *name)
{
	for (; *name; name++)
		text_add_char(out, (char)(*name == ';' ? ':' : *name));
}

name_id stacks_folded(struct stacks *stacks, stack_id stack)
{
	SCOPED(text) text = { 0 };
	struct frame_list frames;

	pthread_mutex_lock(&stacks->lock);
	name_id folded = map_get(&stacks->folded, stack);
	pthread_mutex_unlock(&stacks->lock);
	if (folded || !stack)
		return folded;
	frames.count = 0;
	add_frames(stacks, stack, &frames);
	for (size_t left = frames.count; left > 0; left--) {
		folded_add_name(&text, names_text(stacks->names,
						  function_of(stacks, &frames.items[left - 1])));
		text_add(&text, left > 1 ? ";" : "");
	}
	folded = names_intern(stacks->names, text_span(&text));
	pthread_mutex_lock(&stacks->lock);
	map_put(&stacks->folded, stack, folded);
	pthread_mutex_unlock(&stacks->lock);
	return folded;
}

bool stacks_lack_kernel_names(const struct stacks *stacks)
{
	return stacks->lacks_kernel_names;
}

stack_id stack_cache_put(struct stack_cache *cache, uint64_t key, const struct user_address *user,
			 stack_id stack)
{
	if (user->has_left_files) {
		cache->entries[key % COUNT_OF(cache->entries)] =
			(struct stack_cache_entry){ key, STACK_BY_PROCESS };
		key = stack_cache_key_in(key, user->pid);
	}
	cache->entries[key % COUNT_OF(cache->entries)] = (struct stack_cache_entry){ key, stack };
	return stack;
}
