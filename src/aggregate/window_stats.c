#include "aggregate/window_stats.h"

#include "base/scratch.h"

#include <unistd.h>

#define RING_SIZE ((size_t)1 << 12)
#define ROWS_HELD 4096

static void write_rows(struct window_stats *windows)
{
	size_t size = windows->rows.count * sizeof(struct window_row);
	struct error unused;

	windows->is_spoiled =
		windows->is_spoiled ||
		!scratch_has_room(windows->written * sizeof(struct window_row), size, &unused) ||
		!scratch_append(&windows->fd, windows->rows.items, size, &unused);
	windows->written += windows->rows.count;
	windows->rows.count = 0;
}

static void close_window(struct window_stats *windows)
{
	struct stats *stats = &windows->stats;

	foreach (group, &windows->groups)
		ARRAY_PUSH(&windows->rows, (struct window_row){ windows->window, *group,
								stats_figures(stats, group, 1) });
	if (windows->with_totals && windows->groups.count > 1)
		ARRAY_PUSH(&windows->rows,
			   (struct window_row){ windows->window, NO_GROUP,
						stats_figures(stats, windows->groups.items,
							      windows->groups.count) });
	stats_empty(stats, windows->groups.items, windows->groups.count);
	windows->groups.count = 0;
	if (windows->rows.count >= ROWS_HELD)
		write_rows(windows);
}

static void take(struct window_stats *windows, const struct interval *interval)
{
	const struct selection *selection = windows->stats.groups.selection;

	if (interval->end_ns >= windows->window_end_ns ||
	    interval->end_ns < windows->window_end_ns - selection->query->every_ns) {
		int64_t window = selection_window_of(selection, interval);

		windows->is_spoiled |= windows->groups.count && window < windows->window;
		if (window != windows->window)
			close_window(windows);
		windows->window = window;
		windows->window_end_ns = selection_window(selection, window).end_ns;
	}
	uint32_t group = stats_take(&windows->stats, interval);
	if (windows->stats.tallies.items[group].count == 1)
		ARRAY_PUSH(&windows->groups, group);
}

static void add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct window_stats *windows = (struct window_stats *)analysis;

	(void)route;
	if (end_order_is_full(&windows->order))
		take(windows, &end_order_take(&windows->order)->interval);
	end_order_add(&windows->order, interval, 0);
}

static void forget(struct window_stats *windows)
{
	stats_clear(&windows->stats);
	if (windows->fd)
		close(windows->fd);
	windows->fd = 0;
	windows->order.head = windows->order.tail = windows->groups.count = windows->rows.count =
		windows->written = 0;
	windows->window = windows->window_end_ns = 0;
	windows->is_spoiled = false;
}

static void reset(struct analysis *analysis)
{
	forget((struct window_stats *)analysis);
}

void window_stats_init(struct window_stats *windows, const struct selection *selection, unsigned by,
		       bool with_totals)
{
	*windows = (struct window_stats){
		{ .reset = reset, .add = add, .add_batch = analysis_add_each },
		.with_totals = with_totals,
		.order = end_order_new(RING_SIZE)
	};
	stats_init(&windows->stats, selection, by);
}

void window_stats_finish(struct window_stats *windows)
{
	for (const struct ordered_interval *next; (next = end_order_take(&windows->order));)
		take(windows, &next->interval);
	close_window(windows);
	if (windows->written && windows->rows.count)
		write_rows(windows);
}

/* NULL at the end. */
static const struct window_row *next_row(struct window_stats *windows)
{
	if (windows->given == windows->rows.count && windows->read < windows->written) {
		size_t count = MIN(windows->written - windows->read, ROWS_HELD);
		size_t size = count * sizeof(struct window_row);

		ARRAY_RESERVE(&windows->rows, count);
		if (pread(windows->fd, windows->rows.items, size,
			  (off_t)(windows->read * sizeof(struct window_row))) != (ssize_t)size) {
			error_set(&windows->failure, "cannot read its temporary file again");
			return NULL;
		}
		windows->read += windows->rows.count = count;
		windows->given = 0;
	}
	return windows->given < windows->rows.count ? &windows->rows.items[windows->given] : NULL;
}

bool window_stats_next(struct window_stats *windows, struct window_rows *rows, size_t least)
{
	rows->count = 0;
	for (const struct window_row *row;
	     (row = next_row(windows)) &&
	     (rows->count < least || row->window == rows->items[rows->count - 1].window);
	     windows->given++)
		ARRAY_PUSH(rows, *row);
	return rows->count && !error_is_set(&windows->failure);
}

void window_stats_clear(struct window_stats *windows)
{
	forget(windows);
	free(windows->order.ring);
	free(windows->groups.items);
	free(windows->rows.items);
}
