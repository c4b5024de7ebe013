#include "formats/tracepoint/layout.h"

#include "event/task_state.h"

#define NESTING_LIMIT 32

/* The constant expressions in print formats use these operators, loosest first. */
static const char *const operators[][2] = { { "|" }, { "<<" }, { "+", "-" } };

static uint64_t apply(char symbol, uint64_t left, uint64_t right)
{
	switch (symbol) {
	case '|':
		return left | right;
	case '<':
		return right < 64 ? left << right : 0;
	case '+':
		return left + right;
	default:
		return left - right;
	}
}

static bool take_expression(struct span *text, size_t level, int depth, uint64_t *value)
{
	if (level == COUNT_OF(operators)) {
		span_skip_blanks(text);
		if (!span_take(text, "("))
			return span_take_number(text, value);
		return depth < NESTING_LIMIT && take_expression(text, 0, depth + 1, value) &&
		       span_take(text, ")");
	}
	if (!take_expression(text, level + 1, depth, value))
		return false;
	for (;;) {
		uint64_t right;

		span_skip_blanks(text);
		const char *symbol = text->start;
		if (!span_take(text, operators[level][0]) &&
		    !(operators[level][1] && span_take(text, operators[level][1])))
			return true;
		if (!take_expression(text, level + 1, depth, &right))
			return false;
		*value = apply(*symbol, *value, right);
	}
}

/* ... { 0x02, "D" }, ... REC->prev_state & (1 << 8) ? "+" : "" */
void state_bits_parse(struct state_bits *bits, struct span print_format)
{
	struct span rest = print_format;
	uint64_t value;

	*bits = (struct state_bits){ 0 };
	while (span_skip_past(&rest, "{")) {
		if (!take_expression(&rest, 0, 0, &value) || !span_take(&rest, ","))
			continue;
		span_skip_blanks(&rest);
		if (span_take(&rest, "\"") && !span_is_empty(rest) &&
		    __builtin_popcountll(value) == 1 && value >> sizeof(bits->letters) == 0) {
			bits->letters[__builtin_ctzll(value)] = *rest.start;
			bits->known = true;
		}
	}
	rest = print_format;
	while (span_skip_past(&rest, "prev_state &"))
		if (take_expression(&rest, 0, 0, &value) && span_take(&rest, "? \"+\""))
			bits->preempted = value;
}

uint16_t state_bits_decode(const struct state_bits *bits, uint64_t raw)
{
	char letters[sizeof(bits->letters)];
	size_t count = 0;

	if (raw & bits->preempted)
		return STATE_PREEMPTED;
	for (size_t bit = 0; bit < sizeof(letters); bit++) {
		/* In a format file, x can only mean dead. */
		if ((raw >> bit & 1) && bits->letters[bit])
			letters[count++] =
				(char)(bits->letters[bit] == 'x' ? 'X' : bits->letters[bit]);
	}
	int state = task_state_of_letters(span_at(letters, count));
	return state < 0 ? task_state_of_number(raw) : (uint16_t)state;
}
