#include "symbols/unwind.h"

#include <elfutils/libdwfl.h>

/* Each keeps its files open. */
#define SESSION_LIMIT 16
#define KNOWN_WALKS 4096
#define KNOWN_DEPTH 40

struct space_session {
	Dwfl *dwfl;
	uint32_t space;
	bool is_attached;
	uint64_t last_use;
};

/* A walk from the same place finds the same frames, if their return addresses are still there. */
struct known_walk {
	uint64_t key;
	size_t count;
	uint64_t addresses[KNOWN_DEPTH];
	uint32_t places[KNOWN_DEPTH]; /* as word_at() takes them */
};

struct unwinder {
	struct modules *modules;
	struct space_session sessions[SESSION_LIMIT];
	uint64_t walks;
	struct known_walk known[KNOWN_WALKS];
	/* Of the walk at hand: */
	Dwfl *dwfl;
	struct user_address user;
	const struct stack_copy *copy;
	struct address_list *addresses;
	ARRAY(uint32_t) reads; /* the places that were read for the latest frame */
	struct known_walk found;
};

/* perf's numbers for a machine's registers. */
struct register_numbers {
	const char *architecture;
	unsigned count;
	uint8_t by_dwarf_number[UNWIND_REGISTER_LIMIT];
	uint8_t pc;
	uint8_t sp;
};

static const struct register_numbers register_numbers[] = {
	{ "x86_64", 17, { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 }, 8, 7 },
	{ "aarch64",
	  32,
	  { 0,	1,  2,	3,  4,	5,  6,	7,  8,	9,  10, 11, 12, 13, 14, 15,
	    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 },
	  32,
	  31 },
};

static uint64_t register_of(struct cursor registers, uint64_t mask, unsigned number)
{
	cursor_bytes(&registers,
		     8 * (uint64_t)__builtin_popcountll(mask & ((UINT64_C(1) << number) - 1)));
	return (mask >> number & 1) ? cursor_u64(&registers) : 0;
}

static const struct register_numbers *numbers_of(const char *architecture)
{
	for (size_t i = 0; architecture && i < COUNT_OF(register_numbers); i++)
		if (strcmp(register_numbers[i].architecture, architecture) == 0)
			return &register_numbers[i];
	return NULL;
}

uint64_t unwind_registers(const char *architecture)
{
	const struct register_numbers *numbers = numbers_of(architecture);
	uint64_t mask = numbers ? UINT64_C(1) << numbers->pc : 0;

	for (unsigned i = 0; numbers && i < numbers->count; i++)
		mask |= UINT64_C(1) << numbers->by_dwarf_number[i];
	return mask;
}

bool stack_copy_init(struct stack_copy *copy, const char *architecture, uint64_t mask,
		     struct cursor registers, struct cursor bytes)
{
	const struct register_numbers *numbers = numbers_of(architecture);

	if (!numbers)
		return false;
	*copy = (struct stack_copy){ .register_count = numbers->count,
				     .pc = register_of(registers, mask, numbers->pc),
				     .sp = register_of(registers, mask, numbers->sp),
				     .bytes = span_at(bytes.at, cursor_left(&bytes)) };
	for (unsigned i = 0; i < numbers->count; i++)
		copy->registers[i] = register_of(registers, mask, numbers->by_dwarf_number[i]);
	return true;
}

/* The library's own search would ask debuginfod's servers. */
static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file, (void)link, (void)checksum, (void)found;
	return -1;
}

static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
	(void)dwfl;
	if (*thread)
		return 0;
	*thread = unwinder;
	return 1;
}

/* A place is a register's number, or their limit plus an offset in the copy. 0 if there is none. */
static uint64_t word_at(const struct stack_copy *copy, uint32_t place)
{
	if (place < UNWIND_REGISTER_LIMIT)
		return copy->registers[place];
	place -= UNWIND_REGISTER_LIMIT;
	return place + sizeof(uint64_t) <= span_length(copy->bytes) ?
		       load_u64(copy->bytes.start + place, false) :
		       0;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *owner)
{
	struct unwinder *unwinder = owner;
	const struct stack_copy *copy = unwinder->copy;
	uint64_t at = address - copy->sp;

	(void)dwfl;
	if (at > span_length(copy->bytes) || span_length(copy->bytes) - at < sizeof(*word))
		return false;
	ARRAY_PUSH(&unwinder->reads, (uint32_t)at + UNWIND_REGISTER_LIMIT);
	*word = load_u64(copy->bytes.start + at, false);
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *owner)
{
	const struct stack_copy *copy = ((struct unwinder *)owner)->copy;

	dwfl_thread_state_register_pc(thread, copy->pc);
	return dwfl_thread_state_registers(thread, 0, copy->register_count, copy->registers);
}

/* Files are opened only when a walk comes to them. */
static void report_file_at(const struct unwinder *unwinder, uint64_t pc)
{
	const struct code_mapping *mapping =
		spaces_find(unwinder->user.spaces, unwinder->user.space, pc);
	uint64_t address;

	if (!mapping || dwfl_addrmodule(unwinder->dwfl, pc))
		return;
	const char *path = modules_locate(unwinder->modules, mapping->module,
					  pc - mapping->start + mapping->offset, &address);
	if (!path)
		return;
	dwfl_report_begin_add(unwinder->dwfl);
	dwfl_report_elf(unwinder->dwfl, path, path, -1, pc - address, true);
	dwfl_report_end(unwinder->dwfl, NULL, NULL);
}

/* If it is nowhere, the place holds another word, so that the walk is never taken as known. */
static uint32_t place_of_return(const struct unwinder *unwinder, uint64_t address)
{
	uint32_t place = 0;

	foreach (read, &unwinder->reads)
		if (word_at(unwinder->copy, *read) == address)
			return *read;
	while (place < UNWIND_REGISTER_LIMIT - 1 && word_at(unwinder->copy, place) != address)
		place++;
	return place;
}

static int take_frame(Dwfl_Frame *frame, void *owner)
{
	struct unwinder *unwinder = owner;
	struct address_list *addresses = unwinder->addresses;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, NULL) || !pc)
		return DWARF_CB_ABORT;
	report_file_at(unwinder, pc - (addresses->count > 0));
	if (addresses->count && addresses->count < KNOWN_DEPTH)
		unwinder->found.places[addresses->count] = place_of_return(unwinder, pc);
	unwinder->reads.count = 0;
	addresses->items[addresses->count++] = pc;
	return addresses->count < STACK_DEPTH_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static struct space_session *session_of(struct unwinder *unwinder, uint32_t space)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_file };
	struct space_session *oldest = unwinder->sessions;

	for (struct space_session *session = oldest; session < unwinder->sessions + SESSION_LIMIT;
	     session++) {
		if (session->dwfl && session->space == space)
			return session;
		oldest = session->last_use < oldest->last_use ? session : oldest;
	}
	dwfl_end(oldest->dwfl);
	*oldest = (struct space_session){ dwfl_begin(&callbacks), space };
	return oldest;
}

static struct known_walk *known_walk_of(struct unwinder *unwinder, uint32_t space,
					const struct stack_copy *copy, uint64_t *key)
{
	*key = hash_u64(hash_u64(hash_u64(copy->pc) ^ copy->sp) + space +
			(span_length(copy->bytes) << 32));
	return &unwinder->known[*key % KNOWN_WALKS];
}

bool unwinder_recall(struct unwinder *unwinder, uint32_t space, const struct stack_copy *copy,
		     struct address_list *addresses)
{
	uint64_t key;
	const struct known_walk *known = known_walk_of(unwinder, space, copy, &key);

	if (known->key != key || !known->count)
		return false;
	for (size_t i = 1; i < known->count; i++)
		if (word_at(copy, known->places[i]) != known->addresses[i])
			return false;
	addresses->count = known->count;
	memcpy(addresses->items, known->addresses, known->count * sizeof(*known->addresses));
	return true;
}

static void remember(struct unwinder *unwinder, const struct address_list *addresses)
{
	struct known_walk *found = &unwinder->found;
	struct known_walk *known =
		known_walk_of(unwinder, unwinder->user.space, unwinder->copy, &found->key);

	if (addresses->count > KNOWN_DEPTH)
		return;
	found->count = addresses->count;
	memcpy(found->addresses, addresses->items, found->count * sizeof(*found->addresses));
	*known = *found;
}

void unwinder_walk(struct unwinder *unwinder, struct user_address user,
		   const struct stack_copy *copy, struct address_list *addresses)
{
	static const Dwfl_Thread_Callbacks callbacks = { .next_thread = next_thread,
							 .memory_read = read_word,
							 .set_initial_registers = set_registers };
	struct space_session *session = session_of(unwinder, user.space);

	addresses->count = 0;
	session->last_use = ++unwinder->walks;
	unwinder->dwfl = session->dwfl;
	unwinder->user = user;
	unwinder->copy = copy;
	unwinder->addresses = addresses;
	if (session->dwfl) {
		report_file_at(unwinder, copy->pc);
		/* It takes the machine's type from a file, so it needs one first. */
		if (!session->is_attached && dwfl_addrmodule(session->dwfl, copy->pc))
			session->is_attached =
				dwfl_attach_state(session->dwfl, NULL, 1, &callbacks, unwinder);
	}
	if (session->dwfl && session->is_attached)
		dwfl_getthread_frames(session->dwfl, 1, take_frame, unwinder);
	if (!addresses->count)
		addresses->items[addresses->count++] = copy->pc;
	remember(unwinder, addresses);
}

struct unwinder *unwinder_new(struct modules *modules)
{
	struct unwinder *unwinder = NEW(struct unwinder);

	unwinder->modules = modules;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	for (size_t i = 0; unwinder && i < SESSION_LIMIT; i++)
		dwfl_end(unwinder->sessions[i].dwfl);
	if (unwinder)
		free(unwinder->reads.items);
	free(unwinder);
}
