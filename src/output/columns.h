/* A row is a plain struct. Each of its columns names a member, and says how to show it. */
#pragma once

#include "base/nanos.h"
#include "base/text.h"

#define COUNT_NONE UINT64_MAX
#define SHARE_NONE (-1.0)

/* Each with the type of its member, and the value that is shown as missing. */
enum cell_type {
	CELL_ID,       /* int64_t, TIME_NONE: a number that names something */
	CELL_TID,      /* int32_t, TID_NONE */
	CELL_PRIO,     /* int16_t, PRIO_NONE */
	CELL_CPU,      /* uint16_t, CPU_NONE */
	CELL_COUNT,    /* uint64_t, COUNT_NONE */
	CELL_DURATION, /* int64_t, TIME_NONE */
	CELL_TIME,     /* likewise */
	CELL_TEXT,     /* const char *, NULL */
	CELL_SHARE,    /* double, SHARE_NONE */
	CELL_BAR,      /* double */
	CELL_FLAG,     /* bool */
	CELL_EDGE,     /* struct cell: a duration that must be told from its neighbour */
	CELL_LIST,     /* struct cell: priorities or CPUs */
	CELL_TIDS,     /* struct cell: a list, which CSV too gives as JSON */
	CELL_TEXTS,    /* likewise */
};

/* One value. Where a plain value says too little, a row's member may be one of these. */
struct cell {
	enum cell_type type;
	bool missing;
	bool approximate; /* people see a mark */
	int64_t number;	  /* or the length of a list */
	union {
		const char *text;
		double share;
		int64_t apart_ns;
		const int16_t *list;
		const int32_t *tids;
		const char *const *texts;
	};
};

/* Lists of columns end with one that is zeroed. */
struct column {
	const char *key;   /* in CSV and JSON; NULL for a column that only people see */
	const char *title; /* for people; NULL for a column that only scripts see */
	enum cell_type type;
	uint16_t offset; /* AT() gives these two */
	uint16_t size;
	bool heading;  /* people see it above its run of rows, not as a column */
	uint8_t spare; /* if not 0, its turn to be left out on a narrow terminal */
	bool blank;    /* people see nothing, not a dash, where it is missing */
};

#define AT(row, member) offsetof(struct row, member), sizeof(__typeof__(((struct row *)0)->member))
/* Room for a list that is put together from others. */
#define COLUMN_LIMIT 56
#define SPARE_LIMIT 5

/* Appends the columns of a struct that lies at `offset` in the row. Gives the first of them. */
struct column *columns_add(struct column *columns, const struct column *more, size_t offset);
void column_add(struct column *columns, struct column one);
/* `keys` has spaces between. Hidden columns are for scripts alone; dropped ones are gone. */
void columns_hide(struct column *columns, const char *keys);
void columns_drop(struct column *columns, const char *keys);
/* The column with this key, which may lack its "_ns"; or NULL. */
struct column *columns_find(const struct column *columns, const char *key);

struct cell cell_read(const struct column *column, const void *row);
/* Measures go from the largest, and all else from the least. Missing ones are last. */
int cell_compare(const struct cell *a, const struct cell *b);
/* Any cell but a text, as scripts read it. */
void cell_write_plain(struct text *out, const struct cell *cell, const char *list_separator);

static inline struct cell cell_estimate(int64_t ns, bool exact)
{
	return (struct cell){ CELL_DURATION, ns == TIME_NONE, !exact, ns };
}

static inline struct cell cell_edge(int64_t ns, int64_t apart_ns)
{
	return (struct cell){ CELL_EDGE, .number = ns, .apart_ns = apart_ns };
}

static inline double share_of(int64_t part, int64_t whole)
{
	return whole > 0 ? (double)part / (double)whole : SHARE_NONE;
}
