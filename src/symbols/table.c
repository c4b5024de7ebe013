#include "symbols/table.h"

#include "base/sort.h"

static void add(struct symbol_table *table, struct symbol symbol)
{
	const size_t count = table->symbols.count;
	const struct symbol last = count ? table->symbols.items[count - 1] : (struct symbol){ 0 };

	if (last.address == symbol.address && last.name_at)
		return;
	if (table->in_order == count && last.address <= symbol.address)
		table->in_order++;
	ARRAY_PUSH(&table->symbols, symbol);
	table->is_sorted = false;
}

void symbol_table_add(struct symbol_table *table, uint64_t address, struct span name)
{
	if (!table->text.count)
		text_add_char(&table->text, '\0');
	add(table, (struct symbol){ address, table->text.count });
	text_add_span(&table->text, name);
	text_add_char(&table->text, '\0');
}

void symbol_table_add_end(struct symbol_table *table, uint64_t address)
{
	add(table, (struct symbol){ address });
}

void symbol_table_add_sized(struct symbol_table *table, struct listed_symbol symbol)
{
	symbol_table_add(table, symbol.address, symbol.name);
	symbol_table_add_end(table, symbol.address + symbol.size);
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

/* The last symbol of a sorted range that is not past the address, or NULL. */
static const struct symbol *find_among(const struct symbol_table *table, size_t first, size_t end,
				       uint64_t address)
{
	size_t past = FIRST_WHERE(i, first, end, table->symbols.items[i].address > address);

	return past > first ? &table->symbols.items[past - 1] : NULL;
}

const char *symbol_table_find(struct symbol_table *table, uint64_t address, uint64_t size_limit)
{
	const size_t count = table->symbols.count;

	if (!table->is_sorted && table->in_order < count)
		qsort(table->symbols.items + table->in_order, count - table->in_order,
		      sizeof(struct symbol), compare_symbols);
	table->is_sorted = true;
	const struct symbol *found = find_among(table, 0, table->in_order, address);
	const struct symbol *other = find_among(table, table->in_order, count, address);
	if (!found || (other && compare_symbols(other, found) > 0))
		found = other;
	if (!found || !found->name_at || address - found->address >= size_limit)
		return NULL;
	return table->text.items + found->name_at;
}

void symbol_table_clear(struct symbol_table *table)
{
	free(table->symbols.items);
	text_clear(&table->text);
	*table = (struct symbol_table){ 0 };
}
