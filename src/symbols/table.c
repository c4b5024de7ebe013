#include "symbols/table.h"

#include "base/sort.h"

void symbol_table_add(struct symbol_table *table, uint64_t address, struct span name)
{
	if (!table->text.count)
		text_add_char(&table->text, '\0');
	ARRAY_PUSH(&table->symbols, (struct symbol){ address, table->text.count });
	text_add_span(&table->text, name);
	text_add_char(&table->text, '\0');
	table->is_sorted = false;
}

void symbol_table_add_end(struct symbol_table *table, uint64_t address)
{
	ARRAY_PUSH(&table->symbols, (struct symbol){ address });
	table->is_sorted = false;
}

/* A search ends on the last symbol at an address, so ends sort first and the first name last. */
static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a;
	const struct symbol *right = b;

	if (left->address != right->address)
		return COMPARE(left->address, right->address);
	return left->name_at && right->name_at ? COMPARE(right->name_at, left->name_at) :
						 COMPARE(left->name_at, right->name_at);
}

const char *symbol_table_find(struct symbol_table *table, uint64_t address, uint64_t size_limit)
{
	const struct symbol *symbols = table->symbols.items;

	if (!table->is_sorted)
		ARRAY_SORT(&table->symbols, compare_symbols);
	table->is_sorted = true;
	size_t low = FIRST_WHERE(i, 0, table->symbols.count, symbols[i].address > address);
	if (!low || !symbols[low - 1].name_at || address - symbols[low - 1].address >= size_limit)
		return NULL;
	return table->text.items + symbols[low - 1].name_at;
}

void symbol_table_clear(struct symbol_table *table)
{
	free(table->symbols.items);
	text_clear(&table->text);
	*table = (struct symbol_table){ 0 };
}
