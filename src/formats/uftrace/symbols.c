#include "base/text.h"
#include "formats/uftrace/index.h"

#include <inttypes.h>
#include <libiberty/demangle.h>

#define SYMBOL_FILE_LIMIT ((size_t)1 << 30)
#define MANGLED_LENGTH_LIMIT 1024 /* the demanglers recurse */

static int compare_functions(const void *a, const void *b)
{
	const struct function *left = a;
	const struct function *right = b;

	/* Of those at one address, the last is used: the first in the file that has a name. */
	return left->address != right->address ? COMPARE(left->address, right->address) :
	       !left->name != !right->name     ? COMPARE(!right->name, !left->name) :
					     COMPARE((uintptr_t)right->name, (uintptr_t)left->name);
}

/* "ADDRESS [SIZE] TYPE NAME", where the type ? marks an end. */
static void load_functions(struct module *module)
{
	const struct source *source = &module->symbol_file->source;

	module->text = source_load(source, 0, MIN(source->size, SYMBOL_FILE_LIMIT));
	for (struct span rest = span_at(module->text.bytes, module->text.size);
	     !span_is_empty(rest);) {
		struct span line = span_split(&rest, '\n');
		struct function function;
		struct span type;

		if (line.end == rest.end || !span_take_hex(&line, &function.address) ||
		    !span_take(&line, " "))
			continue;
		type = span_split(&line, ' ');
		if (span_length(type) > 1)
			type = span_split(&line, ' ');
		line = span_split(&line, '\t');
		module->text.bytes[(const uint8_t *)line.end - module->text.bytes] = '\0';
		function.name = span_equals(type, "?") || span_starts(line, "__sym_end") ||
						span_starts(line, "__dynsym_end") ?
					NULL :
					line.start;
		ARRAY_PUSH(&module->functions, function);
	}
	ARRAY_SORT(&module->functions, compare_functions);
}

static const char *function_at(const struct module *module, uint64_t address)
{
	size_t high = module->functions.count;
	size_t low = 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (module->functions.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? module->functions.items[low - 1].name : NULL;
}

/* As uftrace shows them: with no template arguments, and a lambda by its number. */
static void add_simplified(struct text *out, struct span name)
{
	for (size_t depth = 0; !span_is_empty(name);) {
		const char *start = name.start;
		int64_t number;

		if (!depth && span_take(&name, "operator")) {
			while (!span_is_empty(name) && strchr("<>=-", *name.start))
				name.start++;
			text_add_span(out, (struct span){ start, name.start });
		} else if (!depth && span_starts(name, "{lambda(") && span_skip_past(&name, ")#") &&
			   span_take_int(&name, &number)) {
			span_take(&name, "}");
			text_printf(out, "$_%" PRId64, number - (number > 0));
		} else if (name.start == start) {
			depth += *start == '<';
			if (!depth)
				text_add_char(out, *start);
			depth -= depth && *start == '>';
			name.start++;
		}
	}
}

static void add_demangled(struct text *out, const char *symbol)
{
	bool is_mangled = symbol[0] == '_' && strlen(symbol) <= MANGLED_LENGTH_LIMIT;
	char *rust = is_mangled ? rust_demangle(symbol, 0) : NULL;
	char *cxx = is_mangled && !rust ? cplus_demangle_v3(symbol, 0) : NULL;

	if (cxx)
		add_simplified(out, span_of(cxx));
	else
		text_add(out, rust ? rust : symbol);
	free(rust);
	free(cxx);
}

name_id uftrace_name(struct uftrace_index *index, const struct program_run *run, uint64_t address,
		     int64_t time_ns, struct trace_info *info)
{
	const struct mapping *nearest = NULL;
	struct text text = { 0 };
	const char *symbol = NULL;
	name_id name;

	for (size_t i = 0; run && i < run->mappings.count; i++) {
		const struct mapping *mapping = &run->mappings.items[i];

		if (mapping->start <= address && address < mapping->end &&
		    mapping->since_ns <= time_ns && (!nearest || mapping->start >= nearest->start))
			nearest = mapping;
	}
	if (nearest) {
		struct module *module = &index->modules.items[nearest->module];

		if (!module->symbol_file)
			error_set_first(&info->damage, "%.100s.sym is missing", module->name);
		else if (!module->text.bytes)
			load_functions(module);
		symbol = function_at(module,
				     address - (index->relative_symbols ? nearest->start : 0));
	}
	if (symbol)
		add_demangled(&text, symbol);
	else
		text_printf(&text, "0x%" PRIx64, address);
	name = names_intern(info->names, span_of(text_string(&text)));
	text_clear(&text);
	return name;
}
