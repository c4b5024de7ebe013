#include "symbols/unwind.h"

#include <elfutils/libdwfl.h>

/* Each keeps its files open. */
#define SESSION_LIMIT 16

struct space_session {
	Dwfl *dwfl;
	uint32_t space;
	bool is_attached;
	uint64_t last_use;
};

struct unwinder {
	struct stacks *stacks;
	struct space_session sessions[SESSION_LIMIT];
	uint64_t walks;
	/* Of the walk at hand: */
	Dwfl *dwfl;
	struct user_address user;
	const struct stack_copy *copy;
	struct frame_list *frames;
};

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

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *owner)
{
	const struct stack_copy *copy = ((struct unwinder *)owner)->copy;
	uint64_t at = address - copy->sp;

	(void)dwfl;
	if (at > span_length(copy->bytes) || span_length(copy->bytes) - at < sizeof(*word))
		return false;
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
	const struct code_mapping *mapping = spaces_find(unwinder->user.spaces, unwinder->user.space, pc);
	uint64_t address;

	if (!mapping || dwfl_addrmodule(unwinder->dwfl, pc))
		return;
	const char *path = modules_locate(stacks_modules(unwinder->stacks), mapping->module,
					  pc - mapping->start + mapping->offset, &address);
	if (!path)
		return;
	dwfl_report_begin_add(unwinder->dwfl);
	dwfl_report_elf(unwinder->dwfl, path, path, -1, pc - address, true);
	dwfl_report_end(unwinder->dwfl, NULL, NULL);
}

static int take_frame(Dwfl_Frame *frame, void *owner)
{
	struct unwinder *unwinder = owner;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, NULL) || !pc)
		return DWARF_CB_ABORT;
	report_file_at(unwinder, pc - unwinder->user.is_return);
	frame_list_add_user(unwinder->frames, unwinder->stacks, &unwinder->user, pc);
	return unwinder->frames->count < STACK_DEPTH_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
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

void unwinder_walk(struct unwinder *unwinder, struct user_address user,
		   const struct stack_copy *copy, struct frame_list *frames)
{
	static const Dwfl_Thread_Callbacks callbacks = { .next_thread = next_thread,
							 .memory_read = read_word,
							 .set_initial_registers = set_registers };
	struct space_session *session = session_of(unwinder, user.space);
	size_t known = frames->count;

	session->last_use = ++unwinder->walks;
	unwinder->dwfl = session->dwfl;
	unwinder->user = user;
	unwinder->copy = copy;
	unwinder->frames = frames;
	if (session->dwfl) {
		report_file_at(unwinder, copy->pc);
		/* It takes the machine's type from a file, so it needs one first. */
		if (!session->is_attached && dwfl_addrmodule(session->dwfl, copy->pc))
			session->is_attached =
				dwfl_attach_state(session->dwfl, NULL, 1, &callbacks, unwinder);
	}
	if (session->is_attached)
		dwfl_getthread_frames(session->dwfl, 1, take_frame, unwinder);
	if (frames->count == known)
		frame_list_add_user(frames, unwinder->stacks, &user, copy->pc);
}

struct unwinder *unwinder_new(struct stacks *stacks)
{
	struct unwinder *unwinder = NEW(struct unwinder);

	unwinder->stacks = stacks;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	for (size_t i = 0; unwinder && i < SESSION_LIMIT; i++)
		dwfl_end(unwinder->sessions[i].dwfl);
	free(unwinder);
}
