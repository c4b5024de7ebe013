#include "symbols/table.h"

#include <inttypes.h>

/* Fedora has it outside a folder. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define MANGLED_LENGTH_LIMIT 1024 /* the demanglers recurse */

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

void demangle(struct text *out, const char *symbol)
{
	bool is_mangled = symbol[0] == '_' && strlen(symbol) <= MANGLED_LENGTH_LIMIT;
	AUTO_FREE char *rust = is_mangled ? rust_demangle(symbol, 0) : NULL;
	AUTO_FREE char *cxx = is_mangled && !rust ? cplus_demangle_v3(symbol, 0) : NULL;

	if (cxx)
		add_simplified(out, span_of(cxx));
	else
		text_add(out, rust ? rust : symbol);
}
