#include "symbols/kernel.h"

#include <stdio.h>

/* A trimmed kallsyms must not lend its last name to everything after it. */
#define FUNCTION_SIZE_LIMIT (1 << 16)
#define USUAL_LINE_SIZE 32

struct symbols {
	struct names *names;
	struct symbol_table functions;
	struct map named; /* by address */
	uint64_t text_start;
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

/* Takes "ffffffff81000000 T _stext", and leaves "[module]" if it is a module's. */
static bool take_symbol(struct span *line, uint64_t *address, struct span *name)
{
	/* Hidden addresses read as 0, and ARM has $-named markers inside functions. */
	if (!span_take_hex(line, address) || !*address || span_length(*line) < 4 ||
	    line->start[3] == '$')
		return false;
	line->start += 3;
	*name = span_trimmed(span_split(line, '\t'));
	return true;
}

/* The lines are in the table's own text. */
static void add_moved(struct symbols *symbols, struct span text, uint64_t distance)
{
	ARRAY_RESERVE(&symbols->functions.symbols,
		      symbols->functions.symbols.count + span_length(text) / USUAL_LINE_SIZE);
	while (!span_is_empty(text)) {
		struct span line = span_split(&text, '\n');
		struct span name;
		uint64_t address;

		if (!take_symbol(&line, &address, &name) || (distance && !span_is_empty(line)))
			continue;
		if (span_equals(name, "_stext"))
			symbols->text_start = address + distance;
		symbol_table_add_in_place(&symbols->functions, address + distance, name);
	}
}

/* Ends what has been appended to the text since `start`, and gives it. */
static struct span lines_since(struct text *text, size_t start)
{
	text_add_char(text, '\n');
	return span_at(text->items + start, text->count - start);
}

void symbols_add_kallsyms(struct symbols *symbols, struct span lines)
{
	struct text *text = symbol_table_text(&symbols->functions);
	size_t start = text->count;

	text_add_span(text, lines);
	add_moved(symbols, lines_since(text, start), 0);
}

void symbols_add_function(struct symbols *symbols, struct listed_symbol symbol)
{
	symbol_table_add_sized(&symbols->functions, symbol);
}

static uint64_t address_in(struct span text, const char *symbol)
{
	while (symbol && !span_is_empty(text)) {
		struct span line = span_split(&text, '\n');
		struct span name;
		uint64_t address;

		if (take_symbol(&line, &address, &name) && span_equals(name, symbol))
			return address;
	}
	return 0;
}

void symbols_add_file(struct symbols *symbols, const char *path, struct kernel_anchor anchor,
		      bool may_move)
{
	struct text *text = symbol_table_text(&symbols->functions);
	size_t start = text->count;

	if (!path || symbols->functions.symbols.count || !text_add_file(text, path))
		return;
	struct span lines = lines_since(text, start);
	uint64_t own = address_in(lines, names_text(symbols->names, anchor.name));
	if (may_move || (own && own == anchor.address))
		add_moved(symbols, lines, own && anchor.address ? anchor.address - own : 0);
	else
		text->count = start;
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

uint64_t symbols_text_start(const struct symbols *symbols)
{
	return symbols->text_start;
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
