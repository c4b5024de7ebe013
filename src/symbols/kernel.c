#include "symbols/kernel.h"

#include "symbols/table.h"

/* A trimmed kallsyms must not lend its last name to everything after it. */
#define FUNCTION_SIZE_LIMIT (1 << 16)

struct symbols {
	struct names *names;
	struct symbol_table functions;
	struct map named; /* by address */
};

struct symbols *symbols_new(struct names *names)
{
	struct symbols *symbols = NEW(struct symbols);

	symbols->names = names;
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	symbol_table_clear(&symbols->functions);
	map_clear(&symbols->named);
	free(symbols);
}

/* "ffffffff81000000 T _stext", with "\t[module]" after a module's */
void symbols_add_kallsyms(struct symbols *symbols, struct span text)
{
	while (!span_is_empty(text)) {
		struct span line = span_split(&text, '\n');
		uint64_t address;

		/* Hidden addresses read as 0, and ARM has $-named markers inside functions. */
		if (!span_take_hex(&line, &address) || !address || span_length(line) < 4 ||
		    line.start[3] == '$')
			continue;
		line.start += 3;
		symbol_table_add(&symbols->functions, address, span_split(&line, '\t'));
	}
}

/* 0xffffffc000a1b2c3 : "Rescheduling interrupts" */
void symbols_add_strings(struct symbols *symbols, struct span printk_formats)
{
	while (!span_is_empty(printk_formats)) {
		struct span line = span_split(&printk_formats, '\n');
		uint64_t address;

		if (span_take_hex(&line, &address) && span_take(&line, " : \"") &&
		    span_ends(line, "\""))
			map_put(&symbols->named, address,
				names_intern(symbols->names,
					     (struct span){ line.start, line.end - 1 }));
	}
}

name_id symbols_name(struct symbols *symbols, uint64_t address)
{
	name_id name = map_get(&symbols->named, address);

	if (name)
		return name;
	const char *function = symbol_table_find(&symbols->functions, address, FUNCTION_SIZE_LIMIT);
	name = function ? names_intern(symbols->names, span_of(function)) :
			  names_intern_address(symbols->names, address);
	map_put(&symbols->named, address, name);
	return name;
}
