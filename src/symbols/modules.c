#include "symbols/modules.h"

#include <inttypes.h>
#include <pthread.h>

#define FILES_NAMED 3

struct known_function {
	name_id name;
	name_id source;
	bool has_source; /* it has been looked for */
};

struct module {
	struct module_identity identity;
	bool was_sought;
	struct module_file file;
	KEYED_ARRAY(struct known_function) functions; /* by offset */
};

struct modules {
	pthread_mutex_t lock;
	struct names *names;
	struct symbol_paths paths;
	KEYED_ARRAY(struct module) all;		 /* by the hash of their identity */
	KEYED_ARRAY(struct symbol_table) listed; /* by path */
};

struct modules *modules_new(struct names *names, struct symbol_paths paths)
{
	struct modules *modules = NEW(struct modules);

	*modules = (struct modules){ PTHREAD_MUTEX_INITIALIZER, names, paths };
	return modules;
}

void modules_free(struct modules *modules)
{
	foreach (module, &modules->all) {
		module_file_clear(&module->file);
		KEYED_CLEAR(&module->functions);
	}
	KEYED_CLEAR(&modules->all);
	foreach (table, &modules->listed)
		symbol_table_clear(table);
	KEYED_CLEAR(&modules->listed);
	free(modules);
}

struct symbol_paths modules_paths(const struct modules *modules)
{
	return modules->paths;
}

uint32_t modules_add(struct modules *modules, const struct module_identity *identity)
{
	const uint64_t parts[] = { identity->path, identity->build_id, identity->base,
				   (uint32_t)identity->jit_pid,
				   identity->build_id ? 0 : identity->inode };
	uint64_t key = hash_bytes(parts, sizeof(parts));

	pthread_mutex_lock(&modules->lock);
	struct module *module = KEYED_FIND(&modules->all, key);
	if (!module) {
		module = KEYED_ADD(&modules->all, key);
		module->identity = *identity;
	}
	uint32_t number = (uint32_t)(module - modules->all.items);
	pthread_mutex_unlock(&modules->lock);
	return number;
}

void modules_list_symbol(struct modules *modules, name_id path, struct listed_symbol symbol)
{
	pthread_mutex_lock(&modules->lock);
	symbol_table_add_sized(KEYED_FIND_OR_ADD(&modules->listed, path), symbol);
	pthread_mutex_unlock(&modules->lock);
}

void modules_add_function(struct modules *modules, uint32_t module, uint64_t offset,
			  struct span name, struct span source)
{
	pthread_mutex_lock(&modules->lock);
	*KEYED_FIND_OR_ADD(&modules->all.items[module].functions, offset) =
		(struct known_function){ names_intern_unless_empty(modules->names, name),
					 names_intern_unless_empty(modules->names, source), true };
	pthread_mutex_unlock(&modules->lock);
}

struct module_identity modules_identity(struct modules *modules, uint32_t module)
{
	pthread_mutex_lock(&modules->lock);
	struct module_identity identity = modules->all.items[module].identity;
	const struct binary *binary = modules->all.items[module].file.binary;
	if (binary && !identity.build_id)
		identity.build_id =
			names_intern_unless_empty(modules->names, span_of(binary_build_id(binary)));
	pthread_mutex_unlock(&modules->lock);
	return identity;
}

/* False unless its file is at hand and has code at the offset. */
static bool find_address(struct modules *modules, struct module *module, uint64_t offset,
			 uint64_t *address)
{
	if (!module->was_sought)
		module_file_find(&module->file, &module->identity, modules->names,
				 modules->paths.symfs);
	module->was_sought = true;
	return module->file.binary &&
	       binary_address_of(module->file.binary, module->identity.base, offset, address);
}

static struct known_function *function_at(struct modules *modules, struct module *module,
					  uint64_t offset)
{
	struct known_function *function = KEYED_FIND(&module->functions, offset);
	SCOPED(text) name = { 0 };
	uint64_t address;

	if (function)
		return function;
	struct symbol_table *listed = KEYED_FIND(&modules->listed, module->identity.path);
	const char *symbol = listed ?
				     symbol_table_find(listed, offset, UINT64_MAX) :
			     find_address(modules, module, offset, &address) ?
				     binary_symbol(module->file.binary, address) :
				     symbol_table_find(&module->file.generated, offset, UINT64_MAX);
	if (symbol)
		demangle(&name, symbol);
	function = KEYED_ADD(&module->functions, offset);
	function->name = names_intern_unless_empty(modules->names, text_span(&name));
	return function;
}

name_id modules_function(struct modules *modules, uint32_t module, uint64_t offset)
{
	pthread_mutex_lock(&modules->lock);
	name_id name = function_at(modules, &modules->all.items[module], offset)->name;
	pthread_mutex_unlock(&modules->lock);
	return name;
}

name_id modules_source(struct modules *modules, uint32_t module, uint64_t offset)
{
	SCOPED(text) text = { 0 };
	uint64_t address;

	pthread_mutex_lock(&modules->lock);
	struct module *own = &modules->all.items[module];
	struct known_function *function = function_at(modules, own, offset);
	if (!function->has_source && find_address(modules, own, offset, &address)) {
		binary_add_source(own->file.binary, address, &text);
		function->source = names_intern_unless_empty(modules->names, text_span(&text));
	}
	function->has_source = true;
	name_id source = function->source;
	pthread_mutex_unlock(&modules->lock);
	return source;
}

name_id modules_address(struct modules *modules, uint32_t module, uint64_t offset)
{
	name_id path = modules_identity(modules, module).path;

	if (!path)
		return names_intern_address(modules->names, offset);
	/* The kernel names its own mappings in brackets, and no file has their functions. */
	if (*names_text(modules->names, path) == '[')
		return path;
	return names_printf(modules->names, "%s+0x%" PRIx64,
			    basename(names_text(modules->names, path)), offset);
}

const char *modules_locate(struct modules *modules, uint32_t module, uint64_t offset,
			   uint64_t *address)
{
	pthread_mutex_lock(&modules->lock);
	struct module *own = &modules->all.items[module];
	const char *path = find_address(modules, own, offset, address) ? own->file.path : NULL;
	pthread_mutex_unlock(&modules->lock);
	return path;
}

void modules_close_others(struct modules *modules, const struct map *kept)
{
	pthread_mutex_lock(&modules->lock);
	foreach (module, &modules->all) {
		if (!module->was_sought || map_get(kept, (uint64_t)(module - modules->all.items)))
			continue;
		module_file_clear(&module->file);
		KEYED_CLEAR(&module->functions);
		*module = (struct module){ module->identity };
	}
	pthread_mutex_unlock(&modules->lock);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void modules_describe_failures(struct modules *modules, bool mismatched, struct text *out)
{
	AUTO_FREE ARRAY(const char *) paths = { 0 };
	size_t count = 0;

	pthread_mutex_lock(&modules->lock);
	foreach (module, &modules->all)
		if (module->file.failure == (mismatched ? FILE_MISMATCHED : FILE_MISSING))
			ARRAY_PUSH(&paths, names_text(modules->names, module->identity.path));
	pthread_mutex_unlock(&modules->lock);
	ARRAY_SORT(&paths, compare_paths);
	foreach (path, &paths)
		if ((path == paths.items || *path != path[-1]) && ++count <= FILES_NAMED)
			text_printf(out, "%s%s", count > 1 ? ", " : "", *path);
	if (count > FILES_NAMED)
		text_printf(out, " and %zu more", count - FILES_NAMED);
	if (count && mismatched)
		text_printf(out, " %s not what was traced", count > 1 ? "are" : "is");
	else if (count)
		text_printf(out, " %s not found", count > 1 ? "were" : "was");
	if (count)
		text_add(out, ", so stacks show addresses; give --symfs a folder with the traced "
			      "machine's files");
}

bool path_is_of_runtime(struct span path)
{
	static const char *const starts[] = { "libc.so", "libc-",     "libpthread", "librt.so",
					      "ld-",	 "libstdc++", "libc++",	    "libgcc_s",
					      "libm.so", "libm-",     "[vdso]",	    NULL };

	path.start = span_through_last(path, '/').end;
	return span_starts_any(path, starts);
}
