#include "symbols/kallsyms.h"

#include "base/sort.h"

#define BYTES_BETWEEN_MARKS 512
/* A search reads from a mark to the next, so the sorted part ends where none can be set. */
#define UNMARKED_LIMIT 16384

/* "ffffffff81000000 T _stext", and for a module's symbol a tab and "[module]". */
static bool read_line(struct span line, uint64_t distance, struct kernel_symbol *symbol)
{
	/* Hidden addresses read as 0, and ARM has $-named markers inside functions. */
	if (!span_take_hex(&line, &symbol->address) || !symbol->address || span_length(line) < 4 ||
	    line.start[3] == '$')
		return false;
	line.start += 3;
	symbol->name = span_trimmed(span_split(&line, '\t'));
	symbol->address += distance;
	return !distance || span_is_empty(line);
}

bool kallsyms_next(struct span *lines, uint64_t distance, struct kernel_symbol *symbol)
{
	while (!span_is_empty(*lines))
		if (read_line(span_split(lines, '\n'), distance, symbol))
			return true;
	return false;
}

static struct span lines_of(const struct kallsyms *kallsyms)
{
	return span_at(kallsyms->text.items ?: "", kallsyms->text.count);
}

uint64_t kallsyms_address(const struct kallsyms *kallsyms, const char *name)
{
	struct span lines = lines_of(kallsyms);

	for (struct kernel_symbol symbol;
	     name && kallsyms_next(&lines, kallsyms->distance, &symbol);)
		if (span_equals(symbol.name, name))
			return symbol.address;
	return 0;
}

/* False if the line has no symbol. */
static bool mark(struct kallsyms *kallsyms, struct span line)
{
	struct kernel_symbol symbol;

	if (!read_line(line, kallsyms->distance, &symbol))
		return false;
	ARRAY_PUSH(&kallsyms->marks,
		   (struct kallsyms_mark){ symbol.address - kallsyms->distance, line.start });
	return true;
}

struct span kallsyms_index(struct kallsyms *kallsyms)
{
	struct span rest = lines_of(kallsyms);
	const char *marked = rest.start;
	uint64_t previous = 0;
	bool needs_mark = true;

	for (struct span after = rest; !span_is_empty(after); rest = after) {
		struct span line = span_split(&after, '\n');
		uint64_t address;

		if ((span_take_hex(&(struct span){ line.start, line.end }, &address) &&
		     address < previous) ||
		    line.end - marked > UNMARKED_LIMIT)
			break;
		/* An address has its first name, so no mark may come after that. */
		needs_mark |= line.start - marked >= BYTES_BETWEEN_MARKS && address > previous;
		previous = MAX(previous, address);
		if (needs_mark && mark(kallsyms, line)) {
			marked = line.start;
			needs_mark = false;
		}
	}
	kallsyms->sorted_end = rest.start;
	return rest;
}

struct kernel_symbol kallsyms_find(const struct kallsyms *kallsyms, uint64_t address)
{
	const struct kallsyms_mark *marks = kallsyms->marks.items;
	const uint64_t distance = kallsyms->distance;
	const uint64_t listed = address - distance;
	const size_t past = FIRST_WHERE(i, 0, kallsyms->marks.count, marks[i].address > listed);
	struct kernel_symbol found = { 0 };

	if (!past)
		return found;
	struct span lines = { marks[past - 1].line, kallsyms->sorted_end };
	for (struct kernel_symbol next;
	     kallsyms_next(&lines, distance, &next) && next.address - distance <= listed;)
		if (!found.name.start || next.address != found.address)
			found = next;
	return found;
}

void kallsyms_clear(struct kallsyms *kallsyms)
{
	text_clear(&kallsyms->text);
	free(kallsyms->marks.items);
	*kallsyms = (struct kallsyms){ 0 };
}
