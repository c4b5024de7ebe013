#include "output/columns.h"

#include "query/fields.h"

struct column *columns_add(struct column *columns, const struct column *more, size_t offset)
{
	size_t first = 0;

	while (columns[first].size)
		first++;
	for (size_t i = first; more->size; i++) {
		if (i + 1 == COLUMN_LIMIT)
			abort();
		columns[i] = *more++;
		columns[i].offset += (uint16_t)offset;
	}
	return &columns[first];
}

void column_add(struct column *columns, struct column one)
{
	columns_add(columns, (struct column[2]){ one }, 0);
}

void columns_hide(struct column *columns, const char *keys)
{
	for (; columns->size; columns++)
		if (columns->key && word_is_among(columns->key, keys))
			columns->title = NULL;
}

void columns_drop(struct column *columns, const char *keys)
{
	struct column *kept = columns;

	for (; columns->size; columns++)
		if (!columns->key || !word_is_among(columns->key, keys))
			*kept++ = *columns;
	while (kept < columns)
		*kept++ = (struct column){ 0 };
}

struct column *columns_find(const struct column *columns, const char *key)
{
	for (; columns->size; columns++) {
		struct span name = span_of(columns->key ? columns->key : "");

		if (columns->key && span_take(&name, key) &&
		    (span_is_empty(name) || span_equals(name, "_ns")))
			return (struct column *)columns;
	}
	return NULL;
}

static struct cell number_cell(const struct column *column, int64_t number, int64_t none)
{
	return (struct cell){ column->type, number == none, .number = number };
}

inline struct cell cell_read(const struct column *column, const void *row)
{
	const void *member = (const char *)row + column->offset;

	if (column->size == sizeof(struct cell))
		return *(const struct cell *)member;
	switch (column->type) {
	case CELL_TID:
		return number_cell(column, *(const int32_t *)member, TID_NONE);
	case CELL_PRIO:
		return number_cell(column, *(const int16_t *)member, PRIO_NONE);
	case CELL_CPU:
		return number_cell(column, *(const uint16_t *)member, CPU_NONE);
	case CELL_FLAG:
		return number_cell(column, *(const bool *)member, -1);
	case CELL_COUNT:
		return number_cell(column, *(const int64_t *)member, (int64_t)COUNT_NONE);
	case CELL_TEXT:
		return (struct cell){ column->type, !*(const char *const *)member,
				      .text = *(const char *const *)member };
	case CELL_SHARE:
		return (struct cell){ CELL_SHARE, *(const double *)member == SHARE_NONE,
				      .share = *(const double *)member };
	case CELL_BAR:
		return (struct cell){ CELL_BAR, .share = MAX(*(const double *)member, 0) };
	default:
		return number_cell(column, *(const int64_t *)member, TIME_NONE);
	}
}

int cell_compare(const struct cell *a, const struct cell *b)
{
	if (a->missing || b->missing)
		return COMPARE(a->missing, b->missing);
	switch (a->type) {
	case CELL_COUNT:
	case CELL_DURATION:
		return COMPARE(b->number, a->number);
	case CELL_SHARE:
		return COMPARE(b->share, a->share);
	case CELL_TEXT:
		return strcasecmp(a->text, b->text);
	case CELL_LIST:
		return COMPARE(a->list[0], b->list[0]);
	default:
		return COMPARE(a->number, b->number);
	}
}

void cell_write_plain(struct text *out, const struct cell *cell, const char *list_separator)
{
	if (cell->type == CELL_SHARE) {
		text_printf(out, "%.12g", cell->share);
	} else if (cell->type == CELL_FLAG) {
		text_add(out, cell->number ? "true" : "false");
	} else if (cell->type == CELL_LIST) {
		for (int64_t i = 0; i < cell->number; i++) {
			text_add(out, i ? list_separator : "");
			text_add_int(out, cell->list[i]);
		}
	} else {
		text_add_int(out, cell->number);
	}
}
