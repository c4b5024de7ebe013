#include "formats/tracepoint/addresses.h"

#include "formats/tracepoint/plan.h"

/* Gives the symbols with their lock held. */
static struct symbols *lock_symbols(struct decoder *decoder)
{
	struct decoder *original = decoder->original;

	pthread_mutex_lock(&original->symbols_lock);
	if (original->symbols)
		return original->symbols;
	original->symbols = symbols_new(decoder->info->names);
	decoder->loader.load(decoder->loader.owner, original->symbols);
	if (decoder->info->stacks)
		symbols_add_file(original->symbols,
				 modules_paths(stacks_modules(decoder->info->stacks)).kallsyms,
				 (struct kernel_anchor){ 0 }, true);
	return original->symbols;
}

name_id decoder_name_of_address(struct decoder *decoder, uint64_t address)
{
	name_id name = map_get(&decoder->address_names, address);

	if (name)
		return name;
	name = symbols_name(lock_symbols(decoder), address);
	pthread_mutex_unlock(&decoder->original->symbols_lock);
	map_put(&decoder->address_names, address, name);
	return name;
}

uint64_t decoder_text_start(struct decoder *decoder)
{
	if (!decoder->knows_text_start) {
		decoder->text_start = symbols_text_start(lock_symbols(decoder));
		pthread_mutex_unlock(&decoder->original->symbols_lock);
		decoder->knows_text_start = true;
	}
	return decoder->text_start;
}

void plan_prepare_stack(struct plan *plan)
{
	const struct field *frames = layout_field(&plan->layout, span_of("caller"));
	const struct field *pid = layout_field(&plan->layout, span_of("tgid"));

	if (pid && pid->shape == FIELD_INTEGER && span_equals(plan->layout.name, "user_stack")) {
		plan->stack_pid = pid;
		plan->size = pid->offset + pid->size;
	}
	plan->is_stack =
		frames && (plan->stack_pid || span_equals(plan->layout.name, "kernel_stack"));
	if (plan->is_stack)
		plan->fields[ROLE_NAME] = *frames;
}

/* A list that is shorter than its room ends at 0 or, on old kernels, at all ones. */
static stack_id intern_stack(struct decoder *decoder, struct cursor addresses, unsigned width,
			     struct user_address *user)
{
	struct stacks *stacks = decoder->info->stacks;
	struct frame_list frames;

	for (frames.count = 0; cursor_left(&addresses) >= width;) {
		uint64_t address = cursor_uint(&addresses, width);

		if (!address || address == UINT64_MAX >> (64 - 8 * width))
			break;
		if (user)
			frame_list_add_user(&frames, stacks, user, address);
		else
			frame_list_add(&frames, NAMED_IN_KERNEL,
				       decoder_name_of_address(decoder, address));
	}
	return stacks_intern(stacks, &frames);
}

/* The frames run to the end of the record, whatever the format says, and are aligned as longs. */
void plan_decode_stack(struct decoder *decoder, const struct plan *plan, const uint8_t *record,
		       size_t size, struct event *event)
{
	size_t start = MIN(plan->fields[ROLE_NAME].offset, size);
	struct user_address user = { decoder->spaces };

	event->kind = EVENT_STACK;
	event->name = NAME_NONE;
	event->stack.id = STACK_NONE;
	event->stack.is_user = plan->stack_pid;
	if (!decoder->info->wants_stacks)
		return;
	if (plan->stack_pid)
		user.pid = tid_checked(field_integer(plan->stack_pid, record, decoder->swap));
	if (plan->stack_pid && user.spaces)
		user.space = space_cache_at(&decoder->space_cache, user.spaces, user.pid,
					    event->time_ns);
	if (!decoder->stack_cache)
		decoder->stack_cache = NEW(struct stack_cache);
	uint64_t key = stack_cache_key(hash_bytes(record + start, size - start), user.space);
	event->stack.id = stack_cache_get(decoder->stack_cache, key, user.pid);
	if (event->stack.id)
		return;
	stack_id stack =
		intern_stack(decoder, cursor_over(record + start, size - start, decoder->swap),
			     start % 8 ? 4 : 8, plan->stack_pid ? &user : NULL);
	event->stack.id = stack_cache_put(decoder->stack_cache, key, &user, stack);
}
