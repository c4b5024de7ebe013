/* One row of a result. Each cell carries its column, so a header cannot fall out of step. */
#pragma once

#include "base/nanos.h"
#include "base/text.h"

enum cell_type {
	CELL_ID, /* a number that names something */
	CELL_COUNT,
	CELL_DURATION,
	CELL_EDGE, /* a duration that must be told from its neighbour */
	CELL_TIME,
	CELL_TEXT,
	CELL_SHARE,
	CELL_FLAG,
	CELL_PRIOS,
	CELL_BAR,
	CELL_JSON, /* text that is JSON already */
};

struct cell {
	const char *key;   /* in CSV and JSON; NULL for a cell that only people see */
	const char *title; /* for people; NULL for a cell that only scripts see */
	enum cell_type type;
	bool missing;
	bool heading;	  /* people see it above its run of rows, not as a column */
	bool approximate; /* people see a mark */
	bool blank;	  /* people see nothing */
	int64_t number;	  /* an edge's too; the length of a list */
	union {
		const char *text;
		double share;
		int64_t apart_ns;
		const int16_t *prios;
	};
};

#define ROW_CELL_LIMIT 40

struct row {
	size_t count;
	struct cell cells[ROW_CELL_LIMIT];
};

static inline struct cell *row_add(struct row *row, const char *key, const char *title,
				   enum cell_type type, bool missing, int64_t number)
{
	row->cells[row->count] = (struct cell){ key, title, type, missing, .number = number };
	return &row->cells[row->count++];
}

static inline struct cell *row_id(struct row *row, const char *key, const char *title, int64_t id,
				  int64_t none)
{
	return row_add(row, key, title, CELL_ID, id == none, id);
}

static inline struct cell *row_count(struct row *row, const char *key, const char *title,
				     uint64_t count)
{
	return row_add(row, key, title, CELL_COUNT, false, (int64_t)MIN(count, INT64_MAX));
}

static inline struct cell *row_duration(struct row *row, const char *key, const char *title,
					int64_t ns)
{
	return row_add(row, key, title, CELL_DURATION, ns == TIME_NONE, ns);
}

static inline struct cell *row_time(struct row *row, const char *key, const char *title, int64_t ns)
{
	return row_add(row, key, title, CELL_TIME, ns == TIME_NONE, ns);
}

static inline struct cell *row_flag(struct row *row, const char *key, bool flag)
{
	return row_add(row, key, NULL, CELL_FLAG, false, flag);
}

/* The text must outlive the row. NULL is missing. */
static inline struct cell *row_text(struct row *row, const char *key, const char *title,
				    const char *text)
{
	struct cell *cell = row_add(row, key, title, CELL_TEXT, !text, 0);

	cell->text = text;
	return cell;
}

static inline struct cell *row_share(struct row *row, const char *key, const char *title,
				     int64_t part, int64_t whole)
{
	struct cell *cell = row_add(row, key, title, CELL_SHARE, whole <= 0, 0);

	cell->share = whole > 0 ? (double)part / (double)whole : 0;
	return cell;
}

/* A bar of `part` against the longest, `whole`. */
static inline struct cell *row_bar(struct row *row, int64_t part, int64_t whole)
{
	struct cell *cell = row_share(row, NULL, "", part, whole);

	cell->type = CELL_BAR;
	cell->missing = false;
	return cell;
}

/* Keeps the cells with these keys, which have spaces between, for scripts alone. */
void row_hide(struct row *row, const char *keys);
/* The cell with this key, which may lack its "_ns"; or NULL. */
const struct cell *row_find(const struct row *row, const char *key);
/* Measures go from the largest, and all else from the least. Missing ones are last. */
int cell_compare(const struct cell *a, const struct cell *b);

void cell_write_json(struct text *out, const struct cell *cell);
void cell_write_csv(struct text *out, const struct cell *cell);
/* "key": value, "key": value */
void row_write_members(struct text *out, const struct row *row);
