#include "formats/tracepoint/symbols.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

/* A trimmed kallsyms must not lend its last name to everything after it. */
#define FUNCTION_SIZE_LIMIT (1 << 16)

struct symbol {
	uint64_t address;
	uint32_t name_at; /* in `text` */
	uint32_t name_length;
};

struct symbols {
	struct names *names;
	struct text text;
	ARRAY(struct symbol) functions;
	bool sorted;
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
	text_clear(&symbols->text);
	free(symbols->functions.items);
	map_clear(&symbols->named);
	free(symbols);
}

/* "ffffffff81000000 T _stext", with "\t[module]" after a module's */
void symbols_add_kallsyms(struct symbols *symbols, struct span text)
{
	while (!span_is_empty(text)) {
		struct span line = span_split(&text, '\n');
		uint64_t address;
		struct span name;

		/* Hidden addresses read as 0, and ARM has $-named markers inside functions. */
		if (!span_take_hex(&line, &address) || !address || span_length(line) < 4 ||
		    line.start[3] == '$')
			continue;
		line.start += 3;
		name = span_split(&line, '\t');
		ARRAY_PUSH(&symbols->functions,
			   (struct symbol){ address, (uint32_t)symbols->text.count,
					    (uint32_t)span_length(name) });
		text_add_span(&symbols->text, name);
	}
	symbols->sorted = false;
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

static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a;
	const struct symbol *right = b;

	/* Of several names for one address, the search ends on the first in the file. */
	return left->address != right->address ? COMPARE(left->address, right->address) :
						 COMPARE(right->name_at, left->name_at);
}

static const struct symbol *function_around(struct symbols *symbols, uint64_t address)
{
	size_t high = symbols->functions.count;
	size_t low = 0;

	if (!symbols->sorted)
		ARRAY_SORT(&symbols->functions, compare_symbols);
	symbols->sorted = true;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->functions.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - symbols->functions.items[low - 1].address >= FUNCTION_SIZE_LIMIT)
		return NULL;
	return &symbols->functions.items[low - 1];
}

name_id symbols_name(struct symbols *symbols, uint64_t address)
{
	name_id name = map_get(&symbols->named, address);
	const struct symbol *function;
	char number[24];

	if (name)
		return name;
	function = function_around(symbols, address);
	snprintf(number, sizeof(number), "0x%" PRIx64, address);
	name = names_intern(symbols->names, function ?
						    span_at(symbols->text.items + function->name_at,
							    function->name_length) :
						    span_of(number));
	map_put(&symbols->named, address, name);
	return name;
}
