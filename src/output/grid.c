#include "output/escape.h"
#include "output/writers.h"

#include <math.h>

#define HELD_TEXT_LIMIT ((size_t)1 << 20)
#define BAR_WIDTH 40
#define COLUMN_GAP 2

/* Held lines start with one of these. A tab ends each cell, as no escaped text has one. */
enum { LINE_ROW = 'r', LINE_TITLES = 't', LINE_HEADING = 'h', LINE_NOTE = 'n' };

struct grid {
	struct output *out;
	const char *indent;
	struct text held;
	struct text heading;
	struct text scratch;
	bool started;
	size_t widths[COLUMN_LIMIT];
	bool left_aligned[COLUMN_LIMIT];
};

struct grid *grid_new(struct output *out, const char *indent)
{
	struct grid *grid = NEW(struct grid);

	grid->out = out;
	grid->indent = indent;
	return grid;
}

/* Any share above zero gets a visible bar. */
static void write_bar(const struct output *out, struct text *to, double share)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	size_t steps_per_cell = out->unicode ? COUNT_OF(eighths) : 1;
	size_t steps = (size_t)ceil(share * BAR_WIDTH * (double)steps_per_cell);

	text_add_repeated(to, out->unicode ? "█" : "#", steps / steps_per_cell);
	text_add(to, eighths[steps % steps_per_cell]);
}

static void write_cell(const struct output *out, struct text *to, const struct cell *cell)
{
	if (cell->missing) {
		text_add(to, "-");
		return;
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
		escape_for_terminal(to, cell->text);
		break;
	case CELL_SHARE:
		units_share(to, cell->share);
		break;
	case CELL_BAR:
		write_bar(out, to, cell->share);
		break;
	default:
		cell_write_plain(to, cell, " ");
	}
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
		text_printf(to, "%s ", columns->title);
		write_cell(out, to, &cell);
	}
}

static void write_columns(struct grid *grid, struct span line)
{
	struct text *to = &grid->out->text;
	size_t owed = 0; /* spaces, which are not written at the end of a line */

	for (size_t column = 0; !span_is_empty(line); column++) {
		struct span cell = span_split(&line, '\t');
		size_t padding = grid->widths[column] - terminal_width(cell);

		owed += grid->left_aligned[column] ? 0 : padding;
		if (!span_is_empty(cell)) {
			text_add_repeated(to, " ", owed);
			text_add_span(to, cell);
			owed = 0;
		}
		owed += (grid->left_aligned[column] ? padding : 0) + COLUMN_GAP;
	}
}

static void write_held(struct grid *grid)
{
	struct output *out = grid->out;

	for (struct span rest = span_of(text_string(&grid->held)); !span_is_empty(rest);) {
		struct span line = span_split(&rest, '\n');
		char kind = *line.start++;
		bool emphasised = kind == LINE_TITLES || kind == LINE_HEADING;

		text_add(&out->text, span_is_empty(line) ? "" : grid->indent);
		if (emphasised)
			output_emphasise(out, kind == LINE_TITLES ? EMPHASIS_DIM : EMPHASIS_BOLD);
		if (kind == LINE_ROW || kind == LINE_TITLES)
			write_columns(grid, line);
		else
			text_add_span(&out->text, line);
		if (emphasised)
			output_plain(out);
		text_add_char(&out->text, '\n');
		output_drain(out);
	}
	grid->held.count = 0;
}

static void hold_line(struct grid *grid, const struct column *columns, const void *row, char kind)
{
	struct text *held = &grid->held;
	size_t column = 0;

	text_add_char(held, kind);
	for (; columns->size; columns++) {
		struct cell cell = cell_read(columns, row);
		size_t start = held->count;

		if (!columns->title || columns->heading)
			continue;
		if (kind == LINE_TITLES)
			text_add(held, columns->title);
		else if (!cell.missing || !columns->blank)
			write_cell(grid->out, held, &cell);
		grid->widths[column] =
			MAX(grid->widths[column],
			    terminal_width(span_at(held->items + start, held->count - start)));
		grid->left_aligned[column++] =
			cell.type == CELL_TEXT || cell.type == CELL_BAR || cell.type == CELL_LIST;
		text_add_char(held, '\t');
	}
	text_add_char(held, '\n');
}

struct text *grid_note(struct grid *grid)
{
	text_add_char(&grid->held, LINE_NOTE);
	return &grid->held;
}

void grid_row(struct grid *grid, const struct column *columns, const void *row)
{
	grid->scratch.count = 0;
	grid_write_heading(grid->out, &grid->scratch, columns, row);
	if (!grid->started ||
	    strcmp(text_string(&grid->scratch), text_string(&grid->heading)) != 0) {
		if (grid->started)
			text_add_char(grid_note(grid), '\n');
		if (grid->scratch.count)
			text_printf(&grid->held, "%c%s\n", LINE_HEADING,
				    text_string(&grid->scratch));
		hold_line(grid, columns, row, LINE_TITLES);
		grid->heading.count = 0;
		text_add(&grid->heading, text_string(&grid->scratch));
		grid->started = true;
	}
	hold_line(grid, columns, row, LINE_ROW);
	if (grid->held.count > HELD_TEXT_LIMIT)
		write_held(grid);
}

void grid_free(struct grid *grid)
{
	if (!grid)
		return;
	write_held(grid);
	text_clear(&grid->held);
	text_clear(&grid->heading);
	text_clear(&grid->scratch);
	free(grid);
}
