#include "formats/perf/contexts.h"

#include "event/catalog.h"
#include "formats/tracepoint/addresses.h"

#define STAND_IN_PERIOD_NS (500 * NS_PER_US)

static void unwind(struct context_reader *reader, uint64_t mask,
		   const struct sample_context *context, struct user_address user,
		   struct frame_list *frames)
{
	struct address_list addresses;
	struct stack_copy copy;

	if (!stack_copy_init(&copy, names_text(reader->file->names, reader->file->architecture),
			     mask, context->registers, context->user_stack))
		return;
	if (!reader->unwinder)
		reader->unwinder = unwinder_new(stacks_modules(reader->stacks));
	if (!unwinder_recall(reader->unwinder, user.space, &copy, &addresses))
		unwinder_walk(reader->unwinder, user, &copy, &addresses);
	for (size_t i = 0; i < addresses.count; i++)
		frame_list_add_user(frames, reader->stacks, &user, addresses.items[i]);
}

/* `mark` is that of the chain's first addresses. A hypervisor's and a guest's are left out. */
static void add_chain(struct context_reader *reader, struct cursor chain, uint64_t mark,
		      struct user_address *user, struct frame_list *frames)
{
	while (cursor_left(&chain)) {
		uint64_t address = cursor_u64(&chain);

		if (address >= FIRST_CHAIN_MARK)
			mark = address;
		else if (address && mark == MARK_OF_KERNEL)
			frame_list_add(frames, NAMED_IN_KERNEL,
				       decoder_name_of_address(reader->decoder, address));
		else if (address && mark == MARK_OF_USER)
			frame_list_add_user(frames, reader->stacks, user, address);
	}
}

static stack_id stack_of(struct context_reader *reader, const struct perf_attr *attr,
			 struct perf_record sample, struct sample_context *context,
			 const struct event *event)
{
	const struct spaces *spaces = &reader->file->maps.spaces;
	unsigned mode = perf_record_misc(sample) & MISC_MODE_MASK;
	bool has_copy = cursor_left(&context->user_stack) && cursor_left(&context->registers);
	struct user_address user = { spaces };
	struct frame_list frames;

	if (!cursor_left(&context->call_chain) && !(has_copy && mode == MISC_IN_USER) &&
	    attr->sample.ip && event->kind == EVENT_SAMPLE)
		context->call_chain = cursor_over(sample.bytes + attr->sample.ip, 8, sample.swap);
	if (!cursor_left(&context->call_chain) && !has_copy)
		return STACK_NONE;
	/* In a pid namespace, this is not the event's, but it is the one that mappings have. */
	if (attr->sample.tid)
		user.pid = tid_checked(
			(int32_t)load_u32(sample.bytes + attr->sample.tid, sample.swap));
	user.space = spaces_at(spaces, user.pid, event->time_ns);
	struct stack_cache_entry *known =
		has_copy ? &(struct stack_cache_entry){ 0 } :
			   stack_cache_find(&reader->cache,
					    span_at(context->call_chain.at,
						    cursor_left(&context->call_chain)),
					    (uint64_t)user.space << 32 | (uint32_t)user.pid);
	if (known->stack)
		return known->stack;
	frames.count = 0;
	add_chain(reader, context->call_chain,
		  mode == MISC_IN_KERNEL ? MARK_OF_KERNEL :
		  mode == MISC_IN_USER	 ? MARK_OF_USER :
					   0,
		  &user, &frames);
	if (has_copy && !user.is_return)
		unwind(reader, attr->user_registers, context, user, &frames);
	return known->stack = stacks_intern(reader->stacks, STACK_NONE, &frames);
}

/* The stack of a wake or an unknown event only stands in for a sample, so a few will do. */
static bool needs_stack(struct context_reader *reader, const struct event *event)
{
	if (event->kind == EVENT_SAMPLE)
		return true;
	if (event->tid <= 0 || (event->kind != EVENT_OTHER && !event_kind_is_wake(event->kind)))
		return event->tid > 0;
	ARRAY_EXTEND(&reader->sampled_ns, (size_t)event->cpu + 1);
	int64_t *sampled_ns = &reader->sampled_ns.items[event->cpu];
	if (event->time_ns >= *sampled_ns && event->time_ns - *sampled_ns < STAND_IN_PERIOD_NS)
		return false;
	*sampled_ns = event->time_ns;
	return true;
}

size_t context_reader_note(struct context_reader *reader, const struct perf_attr *attr,
			   struct perf_record sample, const struct event *event,
			   struct event *notes)
{
	bool has_stack = needs_stack(reader, event);

	if (!has_stack && !reader->file->maps.cgroups.count)
		return 0;
	struct sample_context context =
		perf_sample_context(attr, cursor_over(sample.bytes, sample.size, sample.swap));
	stack_id stack = has_stack ? stack_of(reader, attr, sample, &context, event) : STACK_NONE;
	name_id cgroup = map_get(&reader->file->maps.cgroups, context.cgroup);
	size_t count = 0;

	if (stack) {
		notes[count] = event_note(event, EVENT_STACK);
		notes[count++].stack.id = stack;
	}
	if (cgroup && event->tid > 0 && cgroup != map_get(&reader->cgroups, (uint32_t)event->tid)) {
		map_put(&reader->cgroups, (uint32_t)event->tid, cgroup);
		notes[count] = event_note(event, EVENT_CGROUP);
		notes[count++].name = cgroup;
	}
	return count;
}

void context_reader_free(struct context_reader *reader)
{
	if (!reader)
		return;
	unwinder_free(reader->unwinder);
	map_clear(&reader->cgroups);
	free(reader->sampled_ns.items);
	free(reader);
}
