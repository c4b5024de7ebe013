#include "formats/perf/contexts.h"

#include "event/catalog.h"
#include "formats/tracepoint/addresses.h"
#include "symbols/unwind.h"

#define STAND_IN_PERIOD_NS (500 * NS_PER_US)
/* A CPU that keeps switching has little code to show, so there they come as the usual tick does. */
#define SWITCHING_PERIOD_NS (4 * NS_PER_MS)
#define SHORT_RUN_NS (200 * NS_PER_US)
#define LISTED_SLOTS 512
#define USUAL_CHAINS 32 /* different ones, in a run */
#define USUAL_CHAIN_BYTES 8192
#define PID_OF_EVENT INT32_MIN

struct sampled_cpu {
	int64_t sampled_ns; /* when a stack last stood in for a sample */
	uint64_t period_ns; /* grows with each switch since then */
};

struct context_reader {
	const struct perf_maps *maps;
	name_id architecture;
	struct stacks *stacks;
	struct decoder *decoder;
	struct unwinder *unwinder;
	struct map cgroups; /* the latest that was noted, by tid */
	size_t sampled_cpus;
	struct sampled_cpu cpus[CPU_LIMIT + 1];
	struct chain_list *chains;
	uint16_t listed[LISTED_SLOTS]; /* the numbers of those, by slot_of_chain() */
	struct space_cache spaces;
	struct stack_cache cache;
};

struct context_reader *context_reader_new(const struct perf_maps *maps, name_id architecture,
					  struct stacks *stacks, struct decoder *decoder)
{
	struct context_reader *reader = NEW(struct context_reader);

	reader->maps = maps;
	reader->architecture = architecture;
	reader->stacks = stacks;
	reader->decoder = decoder;
	return reader;
}

void context_reader_begin_run(struct context_reader *reader, struct chain_list *chains)
{
	reader->chains = chains;
	if (chains) {
		ARRAY_RESERVE(&chains->all, USUAL_CHAINS);
		ARRAY_RESERVE(&chains->bytes, USUAL_CHAIN_BYTES);
	}
	memset(reader->listed, 0, sizeof(reader->listed));
	map_clear(&reader->cgroups);
	memset(reader->cpus, 0, reader->sampled_cpus * sizeof(*reader->cpus));
	reader->sampled_cpus = 0;
}

static void unwind(struct context_reader *reader, uint64_t mask,
		   const struct sample_context *context, struct user_address user,
		   struct frame_list *frames)
{
	struct address_list addresses;
	struct stack_copy copy;

	if (!stack_copy_init(&copy, names_text(reader->maps->names, reader->architecture), mask,
			     context->registers, context->user_stack))
		return;
	if (!reader->unwinder)
		reader->unwinder = unwinder_new(stacks_modules(reader->stacks));
	if (!unwinder_recall(reader->unwinder, user.space, &copy, &addresses))
		unwinder_walk(reader->unwinder, user, &copy, &addresses);
	for (size_t i = 0; i < addresses.count; i++)
		frame_list_add_user(frames, reader->stacks, &user, addresses.items[i]);
}

/* `mode` is that of the chain's first addresses. A hypervisor's and a guest's are left out. */
static void add_chain(struct context_reader *reader, struct cursor chain, uint8_t mode,
		      struct user_address *user, struct frame_list *frames)
{
	uint64_t mark = mode == MISC_IN_KERNEL ? MARK_OF_KERNEL :
			mode == MISC_IN_USER   ? MARK_OF_USER :
						 0;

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

/* In a pid namespace, this is not the event's, but it is the one that mappings have. */
static inline int32_t pid_of(const struct perf_attr *attr, struct perf_record sample)
{
	return attr->sample.tid ? tid_checked((int32_t)load_u32(sample.bytes + attr->sample.tid,
								sample.swap)) :
				  0;
}

static inline uint8_t mode_of(struct perf_record sample)
{
	return perf_record_misc(sample) & MISC_MODE_MASK;
}

static inline uint32_t space_of(struct context_reader *reader, int32_t pid, int64_t time_ns)
{
	return space_cache_at(&reader->spaces, &reader->maps->spaces, pid, time_ns);
}

NOINLINE static stack_id intern_chain(struct context_reader *reader, struct cursor chain,
				      uint8_t mode, uint64_t key, int32_t pid, uint32_t space)
{
	struct user_address user = { &reader->maps->spaces, space, pid };
	struct frame_list frames;

	frames.count = 0;
	add_chain(reader, chain, mode, &user, &frames);
	return stack_cache_put(&reader->cache, key, &user, stacks_intern(reader->stacks, &frames));
}

NOINLINE static void add_to_list(struct chain_list *list, struct span chain, uint8_t mode,
				 int32_t pid)
{
	size_t size = span_length(chain);

	ARRAY_PUSH(&list->all,
		   (struct listed_chain){ hash_bytes(chain.start, size),
					  (uint32_t)list->bytes.count, (uint16_t)size, mode, pid });
	ARRAY_RESERVE(&list->bytes, list->bytes.count + size);
	memcpy(list->bytes.items + list->bytes.count, chain.start, size);
	list->bytes.count += size;
}

/* A comparison is quicker than a hash of all, so a few addresses choose what to compare with. */
static inline size_t slot_of_chain(struct cursor chain, int32_t pid)
{
	size_t last = cursor_left(&chain) / sizeof(uint64_t) - 1;
	uint64_t middle = load_u64(chain.at + last / 2 * sizeof(uint64_t), false);
	uint64_t outer = load_u64(chain.at + last * sizeof(uint64_t), false);

	return hash_mix(middle + last, hash_u64(outer + (uint32_t)pid)) % LISTED_SLOTS;
}

/* Gives its number, from 1. A run has too few records for that to overflow. */
static inline stack_id list_chain(struct context_reader *reader, struct cursor chain, uint8_t mode,
				  int32_t pid)
{
	struct chain_list *list = reader->chains;
	uint16_t *number = &reader->listed[slot_of_chain(chain, pid)];
	const struct listed_chain *known = *number ? &list->all.items[*number - 1] : NULL;
	size_t size = cursor_left(&chain);

	if (known && known->pid == pid && known->size == size && known->mode == mode &&
	    memcmp(list->bytes.items + known->start, chain.at, size) == 0)
		return *number;
	add_to_list(list, span_at(chain.at, size), mode, pid);
	return *number = (uint16_t)list->all.count;
}

static inline stack_id stack_of_chain(struct context_reader *reader, const struct perf_attr *attr,
				      struct perf_record sample, struct cursor chain,
				      const struct event *event)
{
	if (!cursor_left(&chain))
		return STACK_NONE;
	int32_t pid = pid_of(attr, sample);
	if (reader->chains)
		return list_chain(reader, chain, mode_of(sample),
				  pid == event->pid ? PID_OF_EVENT : pid);
	uint32_t space = space_of(reader, pid, event->time_ns);
	uint64_t key = stack_cache_key(hash_bytes(chain.at, cursor_left(&chain)), space);
	return stack_cache_get(&reader->cache, key, pid) ?:
		       intern_chain(reader, chain, mode_of(sample), key, pid, space);
}

static stack_id stack_of(struct context_reader *reader, const struct perf_attr *attr,
			 struct perf_record sample, const struct sample_context *context,
			 const struct event *event)
{
	bool is_in_user = mode_of(sample) == MISC_IN_USER;
	bool has_copy = cursor_left(&context->user_stack) && cursor_left(&context->registers);
	struct cursor chain = context->call_chain;

	if (!cursor_left(&chain) && !(has_copy && is_in_user) && attr->sample.ip &&
	    event->kind == EVENT_SAMPLE)
		chain = cursor_over(sample.bytes + attr->sample.ip, 8, sample.swap);
	if (!has_copy)
		return stack_of_chain(reader, attr, sample, chain, event);
	int32_t pid = pid_of(attr, sample);
	struct user_address user = { &reader->maps->spaces, space_of(reader, pid, event->time_ns),
				     pid };
	struct frame_list frames;

	frames.count = 0;
	add_chain(reader, chain, mode_of(sample), &user, &frames);
	if (!user.is_return)
		unwind(reader, attr->user_registers, context, user, &frames);
	return stacks_intern(reader->stacks, &frames);
}

bool context_reader_wants_stand_in(const struct context_reader *reader, uint16_t number,
				   int64_t time_ns)
{
	const struct sampled_cpu *cpu = &reader->cpus[number];

	return (uint64_t)(time_ns - cpu->sampled_ns) >= MAX(cpu->period_ns, STAND_IN_PERIOD_NS) ||
	       !cpu->sampled_ns;
}

/* The stack of a wake or an unknown event only stands in for a sample, so a few will do. */
static inline bool needs_stack(struct context_reader *reader, const struct event *event)
{
	struct sampled_cpu *cpu = &reader->cpus[event->cpu];

	if (event->kind == EVENT_SWITCH) {
		cpu->period_ns = MIN(cpu->period_ns + SHORT_RUN_NS, SWITCHING_PERIOD_NS);
		return event->tid > 0;
	}
	if (event->tid <= 0 || (event->kind != EVENT_OTHER && !event_kind_is_wake(event->kind)))
		return event->tid > 0 || event->kind == EVENT_SAMPLE;
	if (!context_reader_wants_stand_in(reader, event->cpu, event->time_ns))
		return false;
	*cpu = (struct sampled_cpu){ event->time_ns };
	reader->sampled_cpus = MAX(reader->sampled_cpus, (size_t)event->cpu + 1);
	return true;
}

/* Gives the number of notes. */
static inline size_t give_stack(struct event *event, stack_id stack)
{
	if (event->kind == EVENT_SWITCH) {
		event->sched_switch.stack = stack;
	} else if (stack) {
		event_make_note(&event[1], event, EVENT_STACK);
		event[1].stack.id = stack;
		return 1;
	}
	return 0;
}

size_t context_reader_note_chain(struct context_reader *reader, const struct perf_attr *attr,
				 struct perf_record sample, struct cursor chain,
				 struct event *event)
{
	return needs_stack(reader, event) ?
		       give_stack(event, stack_of_chain(reader, attr, sample, chain, event)) :
		       0;
}

size_t context_reader_note(struct context_reader *reader, const struct perf_attr *attr,
			   struct perf_record sample, struct event *event)
{
	bool has_stack = needs_stack(reader, event);

	if (!has_stack && !reader->maps->cgroups.count)
		return 0;
	struct sample_context context =
		perf_sample_context(attr, cursor_over(sample.bytes, sample.size, sample.swap));
	size_t count =
		has_stack ? give_stack(event, stack_of(reader, attr, sample, &context, event)) : 0;
	name_id cgroup = map_get(&reader->maps->cgroups, context.cgroup);
	if (cgroup && event->tid > 0 && cgroup != map_get(&reader->cgroups, (uint32_t)event->tid)) {
		map_put(&reader->cgroups, (uint32_t)event->tid, cgroup);
		event[++count] = event_note(event, EVENT_CGROUP);
		event[count].name = cgroup;
	}
	return count;
}

struct event *context_reader_resolve(struct context_reader *reader, const struct chain_list *chains,
				     struct event *event, const struct event *end, int64_t until_ns)
{
	for (; event < end && event->time_ns < until_ns; event++) {
		stack_id *stack = event->kind == EVENT_SWITCH ? &event->sched_switch.stack :
				  event->kind == EVENT_STACK && !event->type ? &event->stack.id :
									       NULL;

		if (!stack || !*stack)
			continue;
		const struct listed_chain *chain = &chains->all.items[*stack - 1];
		int32_t pid = chain->pid == PID_OF_EVENT ? event->pid : chain->pid;
		uint32_t space = space_of(reader, pid, event->time_ns);
		/* A space may still gain a mapping, which names what was a bare address. */
		uint64_t key = stack_cache_key(
			chain->hash + spaces_mapping_count(&reader->maps->spaces, space), space);
		*stack = stack_cache_get(&reader->cache, key, pid) ?:
								     intern_chain(reader,
										  cursor_over(chains->bytes.items + chain->start,
											      chain->size, false),
										  chain->mode, key, pid, space);
	}
	return event;
}

void context_reader_forget_spaces(struct context_reader *reader)
{
	reader->spaces = (struct space_cache){ 0 };
}

void context_reader_free(struct context_reader *reader)
{
	if (!reader)
		return;
	unwinder_free(reader->unwinder);
	map_clear(&reader->cgroups);
	free(reader);
}
