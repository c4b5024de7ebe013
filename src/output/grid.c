#include "output/escape.h"
#include "output/fit.h"
#include "output/paragraph.h"
#include "output/writers.h"

#include <math.h>

#define HELD_TEXT_LIMIT ((size_t)1 << 20)
#define BAR_WIDTH 40

/* Short cells are copied as so many bytes, and their padding likewise. */
#define COPY_STEP 32

/* Held lines start with one of these. Rows and titles go on with a count and cells, and the others
 * with a line of text. */
enum { LINE_ROW = 'r', LINE_TITLES = 't', LINE_HEADING = 'h', LINE_NOTE = 'n' };

/* It comes before a held cell's text. */
struct cell_size {
	uint32_t length;
	uint32_t width;
};

struct grid {
	struct output *out;
	const char *indent;
	struct text held;
	size_t held_length; /* of its cells as text */
	struct text heading;
	struct text scratch;
	struct text first_heading; /* of a fork, whose first row starts at `first_row_at` */
	size_t first_row_at;
	bool started;
	bool has_headings;
	const struct column *columns; /* of the latest row; a row of totals has its own */
	struct fitted_column shown[COLUMN_LIMIT];
	uint8_t count;
	bool has_written;
	double bar_scale;
};

struct grid *grid_new(struct output *out, const char *indent)
{
	struct grid *grid = NEW(struct grid);

	grid->out = out;
	grid->indent = indent;
	grid->bar_scale = 1;
	return grid;
}

/* Any share above zero gets a visible bar. Gives its width. */
static size_t write_bar(const struct output *out, struct text *to, double width)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	size_t steps_per_cell = out->unicode ? COUNT_OF(eighths) : 1;
	size_t steps = (size_t)ceil(width * (double)steps_per_cell);

	text_add_repeated(to, out->unicode ? "█" : "#", steps / steps_per_cell);
	text_add(to, eighths[steps % steps_per_cell]);
	return (steps + steps_per_cell - 1) / steps_per_cell;
}

/* True if it has surely written ASCII alone. To read that back at once would stall the CPU. */
static bool write_cell(const struct output *out, struct text *to, const struct cell *cell)
{
	if (cell->missing) {
		text_add(to, "-");
		return true;
	}
	if (cell->approximate)
		text_add_char(to, '~');
	switch (cell->type) {
	case CELL_COUNT:
		units_count(to, (uint64_t)cell->number);
		break;
	case CELL_DURATION:
		units_duration(to, cell->number);
		break;
	case CELL_EDGE:
		units_edge(to, cell->number, cell->apart_ns);
		break;
	case CELL_TIME:
		output_time(to, out, cell->number);
		break;
	case CELL_TEXT:
		return escape_span_for_terminal(to, span_of(cell->text));
	case CELL_SHARE:
		units_share(to, cell->share);
		break;
	default:
		cell_write_plain(to, cell, " ");
	}
	return true;
}

void grid_write_heading(const struct output *out, struct text *to, const struct column *columns,
			const void *row)
{
	for (; columns->size; columns++) {
		struct cell cell = cell_read(columns, row);

		if (!columns->heading || !columns->title || (cell.missing && columns->blank))
			continue;
		if (to->count)
			text_add(to, columns->title[0] >= 'a' ? " " : ", ");
		text_add(to, columns->title);
		text_add_char(to, ' ');
		write_cell(out, to, &cell);
	}
}

static inline void copy_in_steps(char *to, const char *from, size_t size)
{
	for (size_t done = 0; done < size; done += COPY_STEP)
		memcpy(to + done, from + done, COPY_STEP);
}

/* A name's start and its end both tell it from others, so its middle goes. Gives the width. */
static size_t write_shortened(struct grid *grid, struct span text, size_t width)
{
	const char *dots = grid->out->unicode ? "…" : "..";
	size_t room = width - terminal_width(span_of(dots));
	struct span head = terminal_prefix(text, (room + 1) / 2);
	struct span tail = { terminal_prefix(text, terminal_width(text) - room / 2).end, text.end };

	if (terminal_width(tail) > room / 2)
		tail.start = terminal_prefix(tail, 2).end;
	text_printf(&grid->out->text, "%.*s%s%.*s", SPAN_ARGS(head), dots, SPAN_ARGS(tail));
	return width - room + terminal_width(head) + terminal_width(tail);
}

/* The bars of a table stay comparable, so all are narrowed alike. */
static void fit_to_terminal(struct grid *grid)
{
	size_t room = grid->out->width - MIN(strlen(grid->indent), grid->out->width);
	size_t widths[COLUMN_LIMIT] = { 0 };

	if (!grid->has_written)
		fit_leave_out(grid->shown, grid->count, room);
	for (size_t i = 0; i < grid->count; i++)
		widths[i] = grid->shown[i].width;
	fit_narrow(grid->shown, grid->count, room);
	for (size_t i = 0; i < grid->count; i++)
		if (grid->shown[i].column->type == CELL_BAR && grid->shown[i].width < widths[i])
			grid->bar_scale = MIN(grid->bar_scale,
					      (double)grid->shown[i].width / (double)widths[i]);
}

/* It starts at that column, and goes on under its first word. */
static void write_wrapped(struct grid *grid, struct span words, size_t column)
{
	if (!grid->out->width || column + terminal_width(words) <= grid->out->width) {
		text_add_span(&grid->out->text, words);
		return;
	}
	for (; span_take(&words, " "); column++)
		text_add_char(&grid->out->text, ' ');
	grid->scratch.count = 0;
	text_add_span(&grid->scratch, words);
	text_add_wrapped(&grid->out->text, text_string(&grid->scratch), column, column,
			 grid->out->width);
	grid->out->text.count--;
}

static size_t start_of(const struct grid *grid, size_t place)
{
	size_t column = strlen(grid->indent);

	for (size_t i = 0; i < place; i++)
		column += grid->shown[i].is_left_out ? 0 : grid->shown[i].width + COLUMN_GAP;
	return column;
}

/* A bar, a sentence, or a name that is too long. Gives its width. */
NOINLINE static size_t write_fitted(struct grid *grid, size_t place, struct span held)
{
	double width;

	if (column_is_sentence(grid->shown, grid->count, place)) {
		write_wrapped(grid, held, start_of(grid, place));
	} else if (grid->shown[place].column->type == CELL_BAR) {
		memcpy(&width, held.start, sizeof(width));
		width = MIN(width * grid->bar_scale, (double)grid->shown[place].width);
		return write_bar(grid->out, &grid->out->text, width);
	} else {
		return write_shortened(grid, held, grid->shown[place].width);
	}
	return 0;
}

/* Gives the end of the held line. */
static const char *write_columns(struct grid *grid, const char *at)
{
	struct text *to = &grid->out->text;
	size_t owed = 0; /* spaces, which are not written at the end of a line */
	struct cell_size size;

	for (size_t place = 0, count = (uint8_t)*at++; place < count; place++, at += size.length) {
		const struct fitted_column *shown = &grid->shown[place];

		memcpy(&size, at, sizeof(size));
		at += sizeof(size);
		if (UNLIKELY(shown->is_left_out))
			continue;
		if (UNLIKELY(size.width > shown->width || (size.length && shown->is_elastic))) {
			text_add_repeated(to, " ", owed);
			owed = shown->width + COLUMN_GAP -
			       write_fitted(grid, place, span_at(at, size.length));
			continue;
		}
		size_t padding = shown->width - size.width;
		owed += shown->is_left_aligned ? 0 : padding;
		if (size.length) {
			char *room = text_room(to, owed + size.length + COPY_STEP);

			for (size_t done = 0; done < owed; done += COPY_STEP)
				memset(room + done, ' ', COPY_STEP);
			copy_in_steps(room + owed, at, size.length);
			to->count += owed + size.length;
			owed = 0;
		}
		owed += (shown->is_left_aligned ? padding : 0) + COLUMN_GAP;
	}
	return at;
}

static void write_held(struct grid *grid)
{
	struct output *out = grid->out;

	if (out->width)
		fit_to_terminal(grid);
	grid->has_written = true;
	text_room(&grid->held, COPY_STEP);
	for (struct span rest = text_span(&grid->held); !span_is_empty(rest);) {
		char kind = *rest.start++;
		bool emphasised = kind == LINE_TITLES || kind == LINE_HEADING;
		bool has_cells = kind == LINE_ROW || kind == LINE_TITLES;

		if (*grid->indent && (has_cells || *rest.start != '\n'))
			text_add(&out->text, grid->indent);
		if (emphasised)
			output_emphasise(out, kind == LINE_TITLES ? EMPHASIS_DIM : EMPHASIS_BOLD);
		if (has_cells)
			rest.start = write_columns(grid, rest.start);
		else
			write_wrapped(grid, span_split(&rest, '\n'), strlen(grid->indent));
		if (emphasised)
			output_plain(out);
		text_add_char(&out->text, '\n');
		output_drain(out);
	}
	grid->held.count = grid->held_length = 0;
}

static void hold_line(struct grid *grid, const void *row, char kind)
{
	struct text *held = &grid->held;

	text_add_char(held, kind);
	text_add_char(held, (char)grid->count);
	grid->held_length += 2;
	for (size_t i = 0; i < grid->count; i++) {
		struct fitted_column *shown = &grid->shown[i];
		struct cell cell = cell_read(shown->column, row);
		const bool is_bar = cell.type == CELL_BAR && kind == LINE_ROW;
		struct cell_size size;

		text_room(held, sizeof(size));
		size_t start = held->count += sizeof(size);
		bool is_ascii = true;
		if (kind == LINE_TITLES)
			text_add(held, shown->column->title);
		else if (is_bar && cell.share > 0)
			text_add_span(held,
				      span_at(&(double){ cell.share * BAR_WIDTH }, sizeof(double)));
		else if (!is_bar && (!cell.missing || !shown->column->blank))
			is_ascii = write_cell(grid->out, held, &cell);
		size.length = size.width = (uint32_t)(held->count - start);
		shown->is_left_aligned =
			cell.type == CELL_TEXT || cell.type == CELL_BAR || cell.type == CELL_LIST;
		if (is_bar)
			size.width = (uint32_t)ceil(cell.share * BAR_WIDTH);
		else if (!is_ascii)
			size.width =
				(uint32_t)terminal_width(span_at(held->items + start, size.length));
		memcpy(held->items + start - sizeof(size), &size, sizeof(size));
		shown->width = MAX(shown->width, size.width);
		grid->held_length += size.length + 1;
	}
}

static void choose_columns(struct grid *grid, const struct column *columns)
{
	const struct column *sorted =
		grid->out->sort ? columns_find(columns, grid->out->sort) : NULL;

	grid->columns = columns;
	for (grid->count = 0; columns->size; columns++) {
		grid->has_headings |= columns->title && columns->heading;
		if (columns->title && !columns->heading)
			grid->shown[grid->count++].column = columns;
	}
	for (size_t i = 0; i < grid->count; i++) {
		struct fitted_column *shown = &grid->shown[i];

		shown->spare =
			sorted && sorted->spare == shown->column->spare ? 0 : shown->column->spare;
		shown->is_elastic = shown->column->type == CELL_BAR ||
				    column_is_sentence(grid->shown, grid->count, i);
	}
}

struct text *grid_note(struct grid *grid)
{
	text_add_char(&grid->held, LINE_NOTE);
	return &grid->held;
}

void grid_row(struct grid *grid, const struct column *columns, const void *row)
{
	if (columns != grid->columns)
		choose_columns(grid, columns);
	grid->scratch.count = 0;
	if (grid->has_headings)
		grid_write_heading(grid->out, &grid->scratch, columns, row);
	if (!grid->started || (grid->has_headings &&
			       !span_same(text_span(&grid->scratch), text_span(&grid->heading)))) {
		if (grid->started)
			text_add_char(grid_note(grid), '\n');
		if (grid->scratch.count)
			text_printf(&grid->held, "%c%s\n", LINE_HEADING,
				    text_string(&grid->scratch));
		hold_line(grid, row, LINE_TITLES);
		grid->heading.count = 0;
		text_add(&grid->heading, text_string(&grid->scratch));
		if (!grid->started) {
			text_add_span(&grid->first_heading, text_span(&grid->heading));
			grid->first_row_at = grid->held.count;
		}
		grid->started = true;
	}
	hold_line(grid, row, LINE_ROW);
	if (grid->held_length > HELD_TEXT_LIMIT && !grid->out->table.is_fork)
		write_held(grid);
}

void grid_join(struct grid *grid, struct grid *fork)
{
	bool goes_on = grid->started &&
		       span_same(text_span(&grid->heading), text_span(&fork->first_heading));
	size_t from = goes_on ? fork->first_row_at : 0;

	if (grid->started && !goes_on)
		text_add_char(grid_note(grid), '\n');
	text_add_span(&grid->held, span_at(fork->held.items + from, fork->held.count - from));
	grid->held_length += fork->held_length;
	grid->heading.count = 0;
	text_add_span(&grid->heading, text_span(&fork->heading));
	grid->started = true;
	choose_columns(grid, fork->columns);
	for (size_t i = 0; i < fork->count; i++) {
		grid->shown[i].width = MAX(grid->shown[i].width, fork->shown[i].width);
		grid->shown[i].is_left_aligned = fork->shown[i].is_left_aligned;
		fork->shown[i].width = 0;
	}
	fork->held.count = fork->held_length = fork->first_heading.count = 0;
	fork->started = false;
	if (grid->held_length > HELD_TEXT_LIMIT)
		write_held(grid);
}

void grid_discard(struct grid *grid)
{
	text_clear(&grid->held);
	text_clear(&grid->heading);
	text_clear(&grid->first_heading);
	text_clear(&grid->scratch);
	free(grid);
}

static void name_left_out(struct grid *grid)
{
	SCOPED(text) titles = { 0 };

	/* Neighbours that go together, such as before and after, have one name. */
	for (size_t i = 0; i < grid->count; i++)
		if (grid->shown[i].is_left_out &&
		    !(i && grid->shown[i - 1].column->spare == grid->shown[i].column->spare))
			text_printf(&titles, "%s%s", titles.count ? ", " : "",
				    grid->shown[i].column->title);
	if (!titles.count)
		return;
	output_emphasise(grid->out, EMPHASIS_DIM);
	paragraph_printf(&grid->out->text, grid->indent,
			 "A wider terminal, or a pipe, also gets: %s.", text_string(&titles));
	output_plain(grid->out);
}

void grid_free(struct grid *grid)
{
	if (!grid)
		return;
	write_held(grid);
	name_left_out(grid);
	grid_discard(grid);
}
