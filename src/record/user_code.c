#include "record/user_code.h"

#include "record/caller.h"
#include "record/proc_scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#define SPACE_LIMIT 32768
#define TIDY_INTERVAL_NS (5 * NS_PER_S)

/* An instruction in a file or, if it has a `jit_pid`, in no file. */
struct used_place {
	uint64_t key;
	int64_t last_ns;
	uint64_t offset;
	uint32_t module;
	int32_t jit_pid;
};

struct used_mapping {
	uint64_t key;
	int64_t last_ns;
	int64_t since_ns;
	int32_t pid;
	struct code_mapping mapping;
};

struct user_code {
	struct modules *modules;
	struct perf_maps maps;
	struct unwinder *unwinder;
	struct map roots; /* a link to each of them in /proc, by its device and inode */
	KEYED_ARRAY(struct used_place) places;
	KEYED_ARRAY(struct used_mapping) mappings;
	int64_t tidied_ns;
	size_t space_limit;
};

static uint64_t key_of(uint64_t first, uint64_t second, uint64_t third)
{
	return hash_u64(hash_u64(hash_u64(first + 1) ^ second) + third);
}

static uint64_t folder_key(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 ? key_of(status.st_dev, status.st_ino, 0) : 0;
}

/* A container's files are reached through its first process, which tends to live the longest. */
static name_id root_of(struct user_code *code, int32_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/root", pid);
	uint64_t key = folder_key(path);
	if (!key || key == folder_key("/"))
		return NAME_NONE;
	if (folder_key(names_text(code->maps.names, map_get(&code->roots, key))) != key)
		map_put(&code->roots, key, names_intern(code->maps.names, span_of(path)));
	return map_get(&code->roots, key);
}

void user_code_settle(struct user_code *code)
{
	name_id root = NAME_NONE;
	int32_t pid = 0;

	foreach (change, &code->maps.changes) {
		if (change->file.path && change->pid != pid)
			root = root_of(code, pid = change->pid);
		change->file.root = root;
	}
	perf_maps_settle(&code->maps, code->modules, time(NULL));
}

static void scan_mappings(struct user_code *code, int64_t time_ns)
{
	SCOPED(text) lines = { 0 };
	DIR *all = opendir("/proc");

	for (int pid; (pid = proc_next_id(all));)
		perf_maps_take_listing(&code->maps, pid, time_ns,
				       proc_read(&lines, "/proc/%d/maps", pid));
	if (all)
		closedir(all);
	user_code_settle(code);
	code->space_limit = code->maps.spaces.all.count + SPACE_LIMIT;
	code->unwinder = unwinder_new(code->modules);
}

struct user_code *user_code_new(void)
{
	struct user_code *code = NEW(struct user_code);

	code->maps.names = names_new();
	code->modules = modules_new(code->maps.names, (struct symbol_paths){ 0 });
	scan_mappings(code, 0);
	return code;
}

void user_code_free(struct user_code *code)
{
	unwinder_free(code->unwinder);
	modules_free(code->modules);
	perf_maps_clear(&code->maps);
	names_free(code->maps.names);
	map_clear(&code->roots);
	KEYED_CLEAR(&code->places);
	KEYED_CLEAR(&code->mappings);
	free(code);
}

void user_code_take(struct user_code *code, const struct perf_attr *attr, struct perf_record record)
{
	perf_maps_take(&code->maps, attr, record, code->maps.changes.count);
}

void user_code_tidy(struct user_code *code, int64_t now_ns, int64_t since_ns)
{
	if (code->maps.spaces.all.count > code->space_limit) {
		unwinder_free(code->unwinder);
		spaces_clear(&code->maps.spaces);
		scan_mappings(code, now_ns);
	}
	if (since_ns - code->tidied_ns < TIDY_INTERVAL_NS)
		return;
	code->tidied_ns = since_ns;
	KEYED_KEEP(place, &code->places, place->key, place->last_ns >= since_ns);
	KEYED_KEEP(used, &code->mappings, used->key, used->last_ns >= since_ns);
	struct map needed = { 0 };
	foreach (used, &code->mappings)
		map_put(&needed, used->mapping.module, 1);
	modules_close_others(code->modules, &needed);
	map_clear(&needed);
}

int64_t user_code_unwind(struct user_code *code, int32_t pid, int64_t time_ns,
			 const struct stack_copy *copy, bool may_walk,
			 struct address_list *addresses)
{
	const struct spaces *spaces = &code->maps.spaces;
	struct user_address user = { spaces, spaces_at(spaces, pid, time_ns), pid };

	addresses->count = 0;
	if (unwinder_recall(code->unwinder, user.space, copy, addresses) || !may_walk)
		return 0;
	int64_t start_ns = nanos_of_clock(CLOCK_THREAD_CPUTIME_ID);
	unwinder_walk(code->unwinder, user, copy, addresses);
	return nanos_of_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
}

static void note_place(struct user_code *code, struct used_place place)
{
	uint64_t address;

	place.key = key_of(place.offset, place.module, (uint32_t)place.jit_pid);
	/* Its file is opened now, as it may be gone by the end. */
	if (!place.jit_pid && !KEYED_FIND(&code->places, place.key))
		modules_locate(code->modules, place.module, place.offset, &address);
	struct used_place *known = KEYED_FIND_OR_ADD(&code->places, place.key);
	place.last_ns = MAX(place.last_ns, known->last_ns);
	*known = place;
}

void user_code_note(struct user_code *code, int32_t pid, int64_t time_ns,
		    const struct address_list *addresses)
{
	const struct spaces *spaces = &code->maps.spaces;
	uint32_t space = spaces_at(spaces, pid, time_ns);

	for (size_t i = 0; i < addresses->count; i++) {
		/* A return address is that of the instruction after the call. */
		uint64_t address = addresses->items[i] - (i > 0);
		const struct code_mapping *mapping = spaces_find(spaces, space, address);

		if (!mapping) {
			note_place(code, (struct used_place){ 0, time_ns, address, 0, pid });
			continue;
		}
		int64_t since_ns = spaces->all.items[space - 1].since_ns;
		uint64_t key = key_of(mapping->start, (uint64_t)since_ns, (uint32_t)pid);
		struct used_mapping *used = KEYED_FIND_OR_ADD(&code->mappings, key);
		*used = (struct used_mapping){ key, MAX(time_ns, used->last_ns), since_ns, pid,
					       *mapping };
		note_place(code, (struct used_place){ 0, time_ns,
						      address - mapping->start + mapping->offset,
						      mapping->module });
	}
}

struct lister {
	struct user_code *code;
	struct text *out;
	struct map generated; /* those modules, plus one, by process */
	struct map numbers;   /* of the modules in the text, plus one */
};

/* A line end in a name would start a line of its own. */
static void add_name(const struct lister *lister, name_id name, char ending)
{
	for (const char *c = names_text(lister->code->maps.names, name) ?: ""; *c; c++)
		text_add_char(lister->out, (char)(*c == '\n' || *c == '\t' ? ' ' : *c));
	text_add_char(lister->out, ending);
}

/* Lists it first, if it is new. */
static uint32_t number_of(struct lister *lister, uint32_t module)
{
	if (map_get(&lister->numbers, module))
		return map_get(&lister->numbers, module) - 1;
	struct module_identity identity = modules_identity(lister->code->modules, module);
	if (identity.jit_pid) {
		text_printf(lister->out, "generated %x\n", identity.jit_pid);
	} else {
		text_printf(lister->out, "file %s ",
			    names_text(lister->code->maps.names, identity.build_id) ?: "-");
		add_name(lister, identity.path, '\n');
	}
	map_put(&lister->numbers, module, (uint32_t)lister->numbers.count + 1);
	return (uint32_t)lister->numbers.count - 1;
}

/* Once the process is gone, it is taken to have been the command, which runs as sudo's caller. */
static uint32_t owner_of(int32_t pid)
{
	struct stat status;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", pid);
	return stat(path, &status) == 0 ? status.st_uid : caller_uid();
}

/* A process writes its list of generated code in its own /tmp, under the id that it knows. */
static struct module_identity identity_of_generated(struct user_code *code, int32_t pid)
{
	struct module_identity identity = { .jit_pid = pid, .jit_owner = owner_of(pid) };
	SCOPED(text) status = { 0 };
	struct span rest = proc_read(&status, "/proc/%d/status", pid);

	if (!span_skip_past(&rest, "\nNStgid:"))
		return identity;
	/* The innermost namespace comes last. */
	for (int64_t id; span_take(&rest, "\t") && span_take_int(&rest, &id);)
		identity.jit_inner_pid = (int32_t)id;
	identity.root = names_printf(code->maps.names, "/proc/%d/root", pid);
	return identity;
}

static uint32_t module_of(struct lister *lister, const struct used_place *place)
{
	uint32_t known = map_get(&lister->generated, (uint32_t)place->jit_pid);

	if (!place->jit_pid || known)
		return known ? known - 1 : place->module;
	struct module_identity identity = identity_of_generated(lister->code, place->jit_pid);
	known = modules_add(lister->code->modules, &identity);
	map_put(&lister->generated, (uint32_t)place->jit_pid, known + 1);
	return known;
}

static void list_function(struct lister *lister, const struct used_place *place)
{
	struct modules *modules = lister->code->modules;
	uint32_t module = module_of(lister, place);
	name_id name = modules_function(modules, module, place->offset);

	if (!name)
		return;
	uint32_t number = number_of(lister, module);
	text_printf(lister->out, "function %x %" PRIx64 " ", number, place->offset);
	add_name(lister, name, '\t');
	add_name(lister, modules_source(modules, module, place->offset), '\n');
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct used_mapping *)a)->since_ns,
		       ((const struct used_mapping *)b)->since_ns);
}

void user_code_describe(struct user_code *code, int64_t since_ns, struct text *out)
{
	AUTO_FREE ARRAY(struct used_mapping) mappings = { 0 };
	struct lister lister = { code, out };

	out->count = 0;
	foreach (used, &code->mappings)
		if (used->last_ns >= since_ns)
			ARRAY_PUSH(&mappings, *used);
	ARRAY_SORT(&mappings, compare_starts);
	foreach (used, &mappings) {
		uint32_t number = number_of(&lister, used->mapping.module);

		text_printf(out, "map %x %" PRIx64 " %" PRIx64 " %" PRIx64 " %x %" PRIx64 "\n",
			    number, used->mapping.offset, used->mapping.start, used->mapping.end,
			    used->pid, used->since_ns);
	}
	foreach (place, &code->places)
		if (place->last_ns >= since_ns)
			list_function(&lister, place);
	map_clear(&lister.numbers);
	map_clear(&lister.generated);
}
