/*
 * Keeps the memory of an analysis flat under --every. Each volume is an analysis of its own, for a
 * series of windows. All but the latest two wait in a temporary file until they are written out.
 */
#pragma once

#include "query/groups.h"

/* The temporary file, as one volume is put into it or taken out. */
struct shelf {
	struct store *store;
	uint64_t offset; /* of what is taken next */
	bool is_taking;
};

void *shelf_move(struct shelf *shelf, void *items, size_t *count, size_t size);

/* Puts the array on the shelf, or fills it from there. Its items must not own memory. */
#define SHELF_MOVE(shelf, array)                                                              \
	((array)->items =                                                                     \
		 shelf_move(shelf, (array)->items, &(array)->count, sizeof(*(array)->items)), \
	 (void)((array)->capacity = (array)->count))

/* A volume starts with its analysis. */
struct volume_type {
	size_t size;
	void (*init)(void *volume, const void *owner);
	/* Optional. The volume gets no more intervals, and the holders of its waits are still
	 * known. */
	void (*finish)(void *volume);
	/* Moves all that is needed to write a finished volume out. It is taken into a new one. */
	void (*move)(void *volume, struct shelf *shelf);
	void (*clear)(void *volume);
};

struct open_volume {
	struct analysis *analysis; /* or NULL */
	int64_t first_window;
};

struct volumes {
	struct analysis analysis;
	const struct selection *selection;
	const struct volume_type *type;
	const void *owner;
	struct open_volume earlier;
	struct open_volume latest;
	int64_t last_window;
	uint64_t intervals; /* in the latest */
	bool stays_whole;
	bool is_spoiled; /* an interval came for a volume that was on the shelf */
	struct store *store;
	ARRAY(uint64_t) shelved; /* their offsets */
	void *taken;
};

void volumes_init(struct volumes *volumes, const struct selection *selection,
		  const struct volume_type *type, const void *owner);
/* What to give the intervals to. */
struct analysis *volumes_analysis(struct volumes *volumes);
/* After a run. False if the run has to be repeated, as the intervals were too far out of order. */
bool volumes_finish(struct volumes *volumes);
/* Runs the selection as often as that takes. */
bool volumes_run(struct volumes *volumes, struct selection *selection, struct error *err);
/* In the order of their windows; NULL past the last. It is valid until the next call. */
void *volumes_at(struct volumes *volumes, size_t index);
/* False if the temporary file has failed. */
bool volumes_check(const struct volumes *volumes, struct error *err);
void volumes_clear(struct volumes *volumes);
