#include "symbols/kernel.h"

#include "symbols/kallsyms.h"

#include <stdio.h>

/* A trimmed kallsyms must not lend its last name to everything after it. */
#define FUNCTION_SIZE_LIMIT (1 << 16)

struct symbols {
	struct names *names;
	struct kallsyms kallsyms;
	struct symbol_table functions; /* all but its sorted lines */
	struct map named;	       /* by address */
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
	kallsyms_clear(&symbols->kallsyms);
	symbol_table_clear(&symbols->functions);
	map_clear(&symbols->named);
	free(symbols);
}

static bool has_functions(const struct symbols *symbols)
{
	return symbols->kallsyms.marks.count || symbols->functions.symbols.count;
}

static void take_kallsyms(struct symbols *symbols)
{
	struct span unsorted = kallsyms_index(&symbols->kallsyms);

	for (struct kernel_symbol symbol;
	     kallsyms_next(&unsorted, symbols->kallsyms.distance, &symbol);)
		symbol_table_add(&symbols->functions, symbol.address, symbol.name);
}

void symbols_add_kallsyms(struct symbols *symbols, struct span lines)
{
	kallsyms_clear(&symbols->kallsyms);
	text_add_span(&symbols->kallsyms.text, lines);
	take_kallsyms(symbols);
}

void symbols_add_function(struct symbols *symbols, struct listed_symbol symbol)
{
	symbol_table_add_sized(&symbols->functions, symbol);
}

void symbols_add_file(struct symbols *symbols, const char *path, struct kernel_anchor anchor,
		      bool may_move)
{
	struct kallsyms *kallsyms = &symbols->kallsyms;

	if (!path || has_functions(symbols))
		return;
	kallsyms_clear(kallsyms);
	text_add_file(&kallsyms->text, path);
	uint64_t own = kallsyms_address(kallsyms, names_text(symbols->names, anchor.name));
	if (!may_move && (!own || own != anchor.address)) {
		kallsyms_clear(kallsyms);
		return;
	}
	kallsyms->distance = own && anchor.address ? anchor.address - own : 0;
	take_kallsyms(symbols);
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

/* Zeroed if there is none. */
static struct span function_at(struct symbols *symbols, uint64_t address)
{
	struct kernel_symbol sorted = kallsyms_find(&symbols->kallsyms, address);
	uint64_t depth = sorted.name.start ? address - sorted.address : FUNCTION_SIZE_LIMIT;
	const char *nearer =
		symbol_table_find(&symbols->functions, address, MIN(depth, FUNCTION_SIZE_LIMIT));

	if (nearer)
		return span_of(nearer);
	return depth < FUNCTION_SIZE_LIMIT ? sorted.name : (struct span){ 0 };
}

name_id symbols_name(struct symbols *symbols, uint64_t address)
{
	name_id name = map_get(&symbols->named, address);

	if (name)
		return name;
	struct span function = function_at(symbols, address);
	name = function.start ? names_intern(symbols->names, function) :
				names_intern_address(symbols->names, address);
	map_put(&symbols->named, address, name);
	return name;
}

uint64_t symbols_text_start(const struct symbols *symbols)
{
	return kallsyms_address(&symbols->kallsyms, "_stext");
}

bool kernel_runs_build(const char *build_id)
{
	FILE *notes = fopen("/sys/kernel/notes", "re");
	SCOPED(text) digits = { 0 };

	if (!notes)
		return false;
	for (int byte; (byte = fgetc(notes)) != EOF;)
		text_printf(&digits, "%02x", byte);
	fclose(notes);
	return strstr(text_string(&digits), build_id) != NULL;
}
