/* Sorts and writes the rows of a listing. */
#include "output/table.h"

/* What is needed of a cell to sort by it. There may be a million. */
union sort_key {
	int64_t number;
	double share;
	const char *text;
	const int16_t *list;
};

struct sorting {
	union sort_key *keys;
	bool *are_missing;
	enum cell_type type;
};

static struct cell cell_of_key(const struct sorting *sorting, uint32_t place)
{
	struct cell cell = { sorting->type, sorting->are_missing[place] };
	union sort_key key = sorting->keys[place];

	if (cell.type == CELL_TEXT)
		cell.text = key.text;
	else if (cell.type == CELL_LIST)
		cell.list = key.list;
	else if (cell.type == CELL_SHARE)
		cell.share = key.share;
	else
		cell.number = key.number;
	return cell;
}

static union sort_key key_of_cell(const struct cell *cell)
{
	if (cell->type == CELL_TEXT)
		return (union sort_key){ .text = cell->text };
	if (cell->type == CELL_LIST)
		return (union sort_key){ .list = cell->list };
	return cell->type == CELL_SHARE ? (union sort_key){ .share = cell->share } :
					  (union sort_key){ cell->number };
}

static int compare_places(const void *a, const void *b, void *sorting)
{
	uint32_t left = *(const uint32_t *)a;
	uint32_t right = *(const uint32_t *)b;
	struct cell cells[] = { cell_of_key(sorting, left), cell_of_key(sorting, right) };

	return cell_compare(&cells[0], &cells[1]) ?: COMPARE(left, right);
}

/* Gives the rows' places from `first` on, in order. */
static uint32_t *sort_rows(struct listing *listing, const struct column *by, size_t first,
			   size_t count)
{
	uint32_t *places = alloc_resize(NULL, count, sizeof(*places));
	AUTO_FREE union sort_key *keys = alloc_resize(NULL, count, sizeof(*keys));
	AUTO_FREE bool *are_missing = alloc_resize(NULL, count, sizeof(*are_missing));
	struct sorting sorting = { keys, are_missing };

	for (uint32_t place = 0; place < count; place++) {
		struct cell cell = cell_read(by, listing->row(listing, first + place));

		keys[place] = key_of_cell(&cell);
		are_missing[place] = cell.missing;
		sorting.type = cell.missing ? sorting.type : cell.type;
		places[place] = place;
	}
	qsort_r(places, count, sizeof(*places), compare_places, &sorting);
	return places;
}

void table_list(struct output *out, struct listing *listing, size_t first, size_t end)
{
	const struct column *by = listing->sort && end - first > 1 ?
					  columns_find(listing->columns, listing->sort) :
					  NULL;
	AUTO_FREE uint32_t *places = by ? sort_rows(listing, by, first, end - first) : NULL;

	for (size_t i = 0; i < MIN(end - first, listing->limit) && !out->failure; i++) {
		size_t index = first + (places ? places[i] : i);

		if (listing->write)
			listing->write(listing, index);
		else
			table_row(out, listing->row(listing, index));
	}
}
