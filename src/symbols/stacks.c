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
	struct map by_frame;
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
	map_clear(&stacks->by_frame);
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

static stack_id intern_frame(struct stacks *stacks, struct stack_frame frame)
{
	/* Like struct stack_cache, it trusts 64 bits of hash. A comparison would miss the cache. */
	uint64_t key = hash_bytes(&frame, sizeof(frame));
	stack_id id = map_get(&stacks->by_frame, key);

	if (id)
		return id;
	if (stacks->limit == FRAME_LIMIT)
		return frame.caller;
	id = stacks->limit++;
	if (!stacks->chunks[id / CHUNK_FRAMES])
		stacks->chunks[id / CHUNK_FRAMES] = alloc_zeroed(CHUNK_FRAMES, sizeof(frame));
	stacks->chunks[id / CHUNK_FRAMES][id % CHUNK_FRAMES] = frame;
	map_put(&stacks->by_frame, key, id);
	return id;
}

stack_id stacks_intern(struct stacks *stacks, stack_id caller, const struct frame_list *frames)
{
	pthread_mutex_lock(&stacks->lock);
	for (size_t left = frames->count; left > 0; left--)
		caller = intern_frame(stacks, (struct stack_frame){ frames->items[left - 1].place,
								    frames->items[left - 1].module,
								    caller });
	pthread_mutex_unlock(&stacks->lock);
	return caller;
}

static void list_frames(const struct stacks *stacks, stack_id stack, struct frame_list *frames)
{
	for (frames->count = 0; stack; stack = stacks_frame(stacks, stack)->caller)
		frame_list_add(frames, stacks_frame(stacks, stack)->module,
			       stacks_frame(stacks, stack)->place);
}

stack_id stacks_join(struct stacks *stacks, stack_id outer, stack_id inner)
{
	struct frame_list frames;

	list_frames(stacks, inner, &frames);
	return stacks_intern(stacks, outer, &frames);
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
	list_frames(stacks, stack, &frames);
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
