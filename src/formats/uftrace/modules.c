/* Finds and reads the symbol file of a program or library. */
#include "formats/uftrace/index.h"

#define SYMBOL_FILE_LIMIT ((size_t)1 << 30)
#define HEADER_LIMIT 8192
#define SUFFIX_DIGITS 4

/* How well a symbol file suits a module, from the worst. */
enum fit { FIT_NONE, FIT_AS_COPY, FIT_BY_PATH_END, FIT_BY_NAME, FIT_BY_BUILD_ID, FIT_BY_PATH };

static bool is_module_path(const struct uftrace_index *index, struct span path)
{
	foreach (module, &index->modules)
		if (span_equals(path, module->path))
			return true;
	return false;
}

/* Whether `relative` may be another way to write `path`. */
static bool is_end_of(struct span relative, struct span path)
{
	while (span_take(&relative, "./") || span_take(&relative, "../"))
		continue;
	while (!span_same(relative, path))
		if (!span_skip_past(&path, "/"))
			return false;
	return true;
}

/* Comments at the top of a symbol file say what it was made from, except in old versions. */
static enum fit fit_of(const struct uftrace_index *index, const struct module *module,
		       const struct source *source, bool has_suffix)
{
	SCOPED(blob) head = source_load(source, 0, HEADER_LIMIT);
	struct span rest = blob_text(head);
	struct span build_id = span_of("");
	struct span path = span_of("");

	while (span_take(&rest, "# ")) {
		struct span line = span_split(&rest, '\n');

		if (span_take(&line, "path name: "))
			path = line;
		else if (span_take(&line, "build-id: "))
			build_id = line;
	}
	bool has_both_ids = !span_is_empty(build_id) && module->build_id[0];

	if (has_both_ids && !span_equals(build_id, module->build_id))
		return FIT_NONE;
	if (span_equals(path, module->path))
		return FIT_BY_PATH;
	if (has_both_ids)
		return FIT_BY_BUILD_ID;
	if (!has_suffix)
		return is_module_path(index, path) ? FIT_NONE : FIT_BY_NAME;
	/* A module gets no file of its own if one with its build ID has taken NAME-XXXX.sym. */
	if (span_is_empty(build_id))
		return FIT_NONE;
	return is_end_of(path, span_of(module->path)) || is_end_of(span_of(module->path), path) ?
		       FIT_BY_PATH_END :
		       FIT_AS_COPY;
}

/*
 * The first module of a name has NAME.sym, and the others NAME-XXXX.sym. XXXX starts the build ID,
 * which task.txt does not give for a library from dlopen(), so the files' own headers decide.
 */
static const struct input_file *find_symbol_file(const struct uftrace_index *index,
						 const struct module *module)
{
	const struct input_file *found = NULL;
	enum fit best = FIT_NONE;

	foreach (file, &index->input->files) {
		struct span rest = uftrace_file_name(index, file);

		if (!span_take(&rest, basename(module->path)) || !span_ends(rest, ".sym"))
			continue;
		bool has_suffix = span_take(&rest, "-");
		if (span_length(rest) != strlen(".sym") + (has_suffix ? SUFFIX_DIGITS : 0))
			continue;
		enum fit fit = fit_of(index, module, &file->source, has_suffix);
		if (fit > best) {
			best = fit;
			found = file;
		} else if (fit == best && (fit == FIT_AS_COPY || fit == FIT_BY_PATH_END)) {
			found = NULL;
		}
	}
	return found;
}

/* "ADDRESS [SIZE] TYPE NAME", where the type ? marks an end. */
static void load_functions(struct module *module, const struct source *source)
{
	SCOPED(blob) text = source_load(source, 0, SYMBOL_FILE_LIMIT);
	uint64_t highest = 0;

	for (struct span rest = blob_text(text); !span_is_empty(rest);) {
		struct span line = span_split(&rest, '\n');
		uint64_t address;
		uint64_t size = 0;

		if (line.end == rest.end || !span_take_hex(&line, &address) ||
		    !span_take(&line, " "))
			continue;
		struct span type = span_split(&line, ' ');
		if (span_length(type) > 1) {
			span_take_hex(&type, &size);
			type = span_split(&line, ' ');
		}
		line = span_split(&line, '\t');
		bool is_end = span_equals(type, "?") || span_starts(line, "__sym_end") ||
			      span_starts(line, "__dynsym_end");
		if (is_end)
			symbol_table_add_end(&module->functions, address);
		else
			symbol_table_add(&module->functions, address, line);
		if (size || is_end)
			module->end = MAX(module->end, address + size);
		highest = MAX(highest, address);
	}
	if (highest > module->end)
		module->end = 0;
}

struct module *uftrace_module(struct uftrace_index *index, uint32_t position)
{
	struct module *module = &index->modules.items[position];

	if (!module->is_loaded) {
		const struct input_file *file = find_symbol_file(index, module);

		module->is_loaded = true;
		module->has_symbols = file;
		if (file)
			load_functions(module, &file->source);
	}
	return module;
}
