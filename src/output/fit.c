#include "output/fit.h"

/* A thread's name has at most 15 characters, and its tid may follow. */
#define USUAL_TEXT 22
#define NARROWEST_TEXT 15
#define WIDEST_UNCUT_TEXT 40
#define NARROWEST_BAR 10
#define NARROWEST_SENTENCE 30

bool column_is_sentence(const struct fitted_column *columns, size_t count, size_t place)
{
	return place + 1 == count && !*columns[place].column->title &&
	       columns[place].column->type == CELL_TEXT;
}

static size_t narrowest_of(const struct fitted_column *columns, size_t count, size_t place,
			   size_t text_width)
{
	const struct fitted_column *own = &columns[place];

	if (column_is_sentence(columns, count, place))
		return MIN(own->width, NARROWEST_SENTENCE);
	if (own->column->type == CELL_BAR)
		return MIN(own->width, NARROWEST_BAR);
	return own->column->type == CELL_TEXT ? MIN(own->width, text_width) : own->width;
}

static size_t narrowest_line(const struct fitted_column *columns, size_t count, size_t text_width)
{
	size_t total = 0;

	for (size_t i = 0; i < count; i++)
		if (!columns[i].is_left_out)
			total += (total ? COLUMN_GAP : 0) +
				 narrowest_of(columns, count, i, text_width);
	return total;
}

void fit_leave_out(struct fitted_column *columns, size_t count, size_t room)
{
	for (unsigned turn = 1; turn <= SPARE_LIMIT; turn++) {
		if (narrowest_line(columns, count, USUAL_TEXT) <= room)
			return;
		for (size_t i = 0; i < count; i++)
			columns[i].is_left_out |= columns[i].spare == turn;
	}
}

/* A bar loses less by it than a name does. */
static size_t surplus_of(const struct fitted_column *own)
{
	return own->width + (own->column->type == CELL_BAR ? USUAL_TEXT : 0);
}

void fit_narrow(struct fitted_column *columns, size_t count, size_t room)
{
	/* If the figures alone are too wide, short names would be cut for nothing. */
	size_t text_width = narrowest_line(columns, count, NARROWEST_TEXT) > room ?
				    WIDEST_UNCUT_TEXT :
				    NARROWEST_TEXT;
	size_t total = 0;

	for (size_t i = 0; i < count; i++)
		if (!columns[i].is_left_out)
			total += (total ? COLUMN_GAP : 0) +
				 (column_is_sentence(columns, count, i) ?
					  narrowest_of(columns, count, i, text_width) :
					  columns[i].width);
	for (; total > room; total--) {
		struct fitted_column *widest = NULL;

		for (size_t i = 0; i < count; i++)
			if (!columns[i].is_left_out && !column_is_sentence(columns, count, i) &&
			    columns[i].width > narrowest_of(columns, count, i, text_width) &&
			    (!widest || surplus_of(&columns[i]) > surplus_of(widest)))
				widest = &columns[i];
		if (!widest)
			break;
		widest->width--;
	}
}
