#include "output/escape.h"
#include "output/writers.h"

#include <math.h>

#define HELD_TEXT_LIMIT ((size_t)1 << 20)
#define BAR_WIDTH 40
#define COLUMN_GAP 2
#define NARROWEST_TEXT 15
#define WIDEST_UNCUT_TEXT 40
#define NARROWEST_BAR 10
/* What the figures beside a bar take. */
#define ROOM_BESIDE_BAR 48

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
	const struct column *shown[COLUMN_LIMIT];
	uint8_t count;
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
	int width = out->width ?
			    MIN(MAX((int)out->width - ROOM_BESIDE_BAR, NARROWEST_BAR), BAR_WIDTH) :
			    BAR_WIDTH;
	size_t steps = (size_t)ceil(share * width * (double)steps_per_cell);

	text_add_repeated(to, out->unicode ? "█" : "#", steps / steps_per_cell);
	text_add(to, eighths[steps % steps_per_cell]);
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
	case CELL_BAR:
		write_bar(out, to, cell->share);
		return false;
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

/* Narrows the widest columns of names until a line fits. A last column with no title is a sentence.
 */
static void fit_to_terminal(struct grid *grid)
{
	size_t count = grid->count - (grid->count && !*grid->shown[grid->count - 1]->title &&
				      grid->shown[grid->count - 1]->type == CELL_TEXT);
	size_t total = strlen(grid->indent);

	for (size_t i = 0; i < count; i++)
		total += grid->widths[i] + (i ? COLUMN_GAP : 0);
	size_t least = total;
	for (size_t i = 0; i < count; i++)
		if (grid->shown[i]->type == CELL_TEXT)
			least -= grid->widths[i] - MIN(grid->widths[i], NARROWEST_TEXT);
	/* If the figures alone are too wide, short names would be cut for nothing. */
	size_t narrowest = least > grid->out->width ? WIDEST_UNCUT_TEXT : NARROWEST_TEXT;
	for (; total > grid->out->width; total--) {
		size_t *widest = NULL;

		for (size_t i = 0; i < count; i++)
			if (grid->shown[i]->type == CELL_TEXT && grid->widths[i] > narrowest &&
			    (!widest || grid->widths[i] > *widest))
				widest = &grid->widths[i];
		if (!widest)
			return;
		--*widest;
	}
}

/* Gives the end of the held line. */
static const char *write_columns(struct grid *grid, const char *at)
{
	struct text *to = &grid->out->text;
	size_t owed = 0; /* spaces, which are not written at the end of a line */

	for (size_t column = 0, count = (uint8_t)*at++; column < count; column++) {
		struct cell_size size;

		memcpy(&size, at, sizeof(size));
		at += sizeof(size);
		if (UNLIKELY(size.width > grid->widths[column])) {
			text_add_repeated(to, " ", owed);
			owed = grid->widths[column] + COLUMN_GAP -
			       write_shortened(grid, span_at(at, size.length),
					       grid->widths[column]);
			at += size.length;
			continue;
		}
		size_t padding = grid->widths[column] - size.width;
		owed += grid->left_aligned[column] ? 0 : padding;
		if (size.length) {
			char *room = text_room(to, owed + size.length + COPY_STEP);

			for (size_t done = 0; done < owed; done += COPY_STEP)
				memset(room + done, ' ', COPY_STEP);
			copy_in_steps(room + owed, at, size.length);
			to->count += owed + size.length;
			at += size.length;
			owed = 0;
		}
		owed += (grid->left_aligned[column] ? padding : 0) + COLUMN_GAP;
	}
	return at;
}

static void write_held(struct grid *grid)
{
	struct output *out = grid->out;

	if (out->width)
		fit_to_terminal(grid);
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
			text_add_span(&out->text, span_split(&rest, '\n'));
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
		struct cell cell = cell_read(grid->shown[i], row);
		struct cell_size size;

		text_room(held, sizeof(size));
		size_t start = held->count += sizeof(size);
		bool is_ascii = true;
		if (kind == LINE_TITLES)
			text_add(held, grid->shown[i]->title);
		else if (!cell.missing || !grid->shown[i]->blank)
			is_ascii = write_cell(grid->out, held, &cell);
		size.length = size.width = (uint32_t)(held->count - start);
		grid->left_aligned[i] =
			cell.type == CELL_TEXT || cell.type == CELL_BAR || cell.type == CELL_LIST;
		if (!is_ascii)
			size.width =
				(uint32_t)terminal_width(span_at(held->items + start, size.length));
		memcpy(held->items + start - sizeof(size), &size, sizeof(size));
		grid->widths[i] = MAX(grid->widths[i], size.width);
		grid->held_length += size.length + 1;
	}
}

static void choose_columns(struct grid *grid, const struct column *columns)
{
	grid->columns = columns;
	for (grid->count = 0; columns->size; columns++) {
		grid->has_headings |= columns->title && columns->heading;
		if (columns->title && !columns->heading)
			grid->shown[grid->count++] = columns;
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
	for (size_t i = 0; i < fork->count; i++) {
		grid->widths[i] = MAX(grid->widths[i], fork->widths[i]);
		grid->left_aligned[i] = fork->left_aligned[i];
	}
	memset(fork->widths, 0, sizeof(fork->widths));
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

void grid_free(struct grid *grid)
{
	if (!grid)
		return;
	write_held(grid);
	grid_discard(grid);
}
