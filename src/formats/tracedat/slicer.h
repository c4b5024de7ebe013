/*
 * Cuts a trace.dat into slices of time. It reads the pages and walks their records' headers, which
 * is all that must be done in order. Decoding the records is left to the workers.
 */
#pragma once

#include "formats/tracedat/pages.h"
#include "formats/tracedat/ring_page.h"
#include "formats/tracedat/skim.h"

/* The records of one page that lie in a slice. */
struct piece {
	struct ring_page records;
	struct event loss; /* which comes before them, if its kind is EVENT_LOST */
	uint32_t next;	   /* the track's next piece, plus one */
};

/* A track that has pieces in the slice. */
struct piece_chain {
	const struct dat_track *track;
	uint32_t first; /* plus one */
};

struct dat_slice {
	ARRAY(struct piece) pieces;
	ARRAY(struct piece_chain) chains; /* in the order of the tracks */
	struct page_block *blocks;	  /* that no later slice uses */
};

struct slicer;

/* Without places, it starts at the start. */
struct slicer *slicer_new(const struct dat_file *file, const struct track_place *places);
/* Every slice must have been cleared. */
void slicer_free(struct slicer *slicer);
/* `slice` is zeroed, or an earlier one that has had its turn. False at the end. */
bool slicer_next(struct slicer *slicer, struct dat_slice *slice, float *progress);
void slicer_clear_slice(struct slicer *slicer, struct dat_slice *slice);
